"""The questions that the dashboard asks about the check. They stand above the panes, and take no key away."""

from rich.text import Text

from apm_tui.evidence.own_run.accepting import NO_SANDBOX, WAS_OFFERED, check_to_offer
from apm_tui.journal.facts import CHECK, KNOWN_FAILURES
from apm_tui.model import RunView
from apm_tui.model.evidence import OWN_RUN, Failed, OwnRun
from apm_tui.support.plain import one_line
from apm_tui.support.secrets import mask
from apm_tui.ui.actions.context import ActionContext


class CheckOffers:
    def __init__(self, context: ActionContext) -> None:
        self.context, self.journal = context, context.project.journal
        self._proposal: tuple[object, str] = (None, "")  # what it was made from, and the command

    def update(self) -> None:
        context, run = self.context, self.context.board.run
        claims = [key for key in run.awaiting_review if key in run.judgements] if run and not run.archived else []
        context.offered_check = self._check_to_offer(run, claims) if run and claims else ""
        if command := context.offered_check:
            keys = self._keys(accept_check="yes", set_check="another command, or none")
            line = Text.assemble((one_line(mask(command), 200), "bold"), f"  {NO_SANDBOX}  ", keys)
            context.board.ask_in_passing("Check the agents' work with this?", line)
        elif run and claims and self._has_never_worked_in_a_copy(run, claims):
            line = Text.assemble(
                "If it passes in your checkout, the copy lacks something.  ", self._keys(check_options="choose")
            )
            context.board.ask_in_passing("Your check does not pass in a copy", line)
        else:
            context.board.ask_in_passing("", None)

    def _check_to_offer(self, run: RunView, claims: list[str]) -> str:
        if self.journal.get(CHECK) or self.journal.get(WAS_OFFERED) or not self.context.project.settings.verify.auto:
            return ""
        made_from = [(key, run.attempt(key)) for key in claims]
        if made_from != self._proposal[0]:
            self._proposal = (made_from, check_to_offer(self.journal, self.context.project.root, run))
        return self._proposal[1]

    def _has_never_worked_in_a_copy(self, run: RunView, claims: list[str]) -> bool:
        check, known_failures = self.journal.get(CHECK), self.journal.get(KNOWN_FAILURES)
        if check is None or check.in_place or known_failures:
            return False
        answers = {key: evidence.get(OWN_RUN) for key, evidence in run.evidence.items()}
        if any(isinstance(answer, OwnRun) and not answer.proof.still_failing for answer in answers.values()):
            return False
        open_answers = (answers.get(key) for key in claims)
        return any(isinstance(each, OwnRun) or (isinstance(each, Failed) and each.output) for each in open_answers)

    def _keys(self, **labels: str) -> Text:
        accent = f"bold {self.context.look.accent}"
        hints = (Text.assemble((self.context.key(action), accent), f"\xa0{label}") for action, label in labels.items())
        return Text("  ").join(hints)
