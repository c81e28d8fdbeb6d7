"""The review's rows on our own run of the user's check."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from apm_tui.model import FlagView, Task
from apm_tui.model.evidence import Absent, Answer, Failed, OwnRun, Pending
from apm_tui.model.proof import Proof
from apm_tui.support.plain import count, listed, one_line
from apm_tui.ui.widgets.canvas import joined
from apm_tui.ui.widgets.diff.notes import place_of, what_no_test_noticed
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.review.rows import LongText, RunningCheck, flag_entry, label, sign_of, sub_label

_MOST_NAMED = 5  # rows of one kind
_NAMES_BY_RULE = {
    "rerun-failed": "last failed",
    "still-failing": "still fails",
    "known-failure": "known",
    "test-gone": "gone",
    "flaky-test": "flaky",
    "count-differs": "count",
    "tests-changed-after-return": "test edited",
}


class OwnRunRows:
    def __init__(self, task: Task, answer: Answer | None, flags: Sequence[FlagView], look: Look, key: str) -> None:
        """`flags` are those that our own run raised, and `key` is the one that runs or cancels the check."""
        self.task, self.answer, self.flags, self.look, self.key = task, answer, flags, look, key

    def entries(self) -> Iterator[Entry]:
        look, answer, lead = self.look, self.answer, label("Your check", self.look)
        if isinstance(answer, OwnRun):
            yield self._headline(answer)
            yield from self._failures(answer.proof)
        elif isinstance(answer, Pending) and answer.doing:
            step = Text(f"… {answer.doing}", look.accent)
            yield Entry(lead, step, RunningCheck(self.task), aside=self._offer("cancels it"))
        elif isinstance(answer, Pending):
            yield Entry(lead, Text("…", look.muted))
        elif isinstance(answer, Failed):
            output = LongText(answer.reason, answer.output) if answer.output else None
            yield Entry(lead, Text(answer.reason, look.warn), output, aside=self._offer("tries again"))
        else:
            reason = answer.reason if isinstance(answer, Absent) else "not run"
            yield Entry(lead, Text(reason, look.muted), aside=self._offer("runs it"))
        for flag in self.flags:
            lead = self._lead(flag, _NAMES_BY_RULE.get(flag.rule, ""))
            if not flag.tests:
                yield flag_entry(flag, lead, look)
            elif not isinstance(answer, OwnRun):  # a failure stands while the check runs again
                yield from self._tests(flag.tests, lead, flag, None)
        if isinstance(answer, OwnRun):
            yield from self._passes(answer.proof)
            yield from self._not_noticed(answer.proof)

    def _offer(self, what: str) -> Text:
        return Text.assemble((self.key, f"bold {self.look.accent}"), (f" {what}", self.look.muted))

    def _lead(self, flag: FlagView | None, name: str) -> Text:
        if flag is None:  # its rule is turned off
            return sub_label("·", name, self.look.muted)
        return sub_label(sign_of(flag), name, self.look.flag(flag))

    def _headline(self, own_run: OwnRun) -> Entry:
        look, proof = self.look, own_run.proof
        failed = Text(f"{len(proof.failures)} failed" if proof.runners else "failed", look.bad)
        passed = Text(f"{proof.passed} passed" if proof.runners else "passed", "" if own_run.is_outdated else look.good)
        skipped = Text(f"{proof.skipped} skipped" if proof.skipped else "", look.muted)
        counts = [failed, Text(f"{proof.passed} passed" if proof.runners else "")] if proof.failures else [passed]
        where = "in place" if proof.in_place else f"in a copy of {own_run.commit or proof.tree[:7]}"
        stale = Text("outdated", look.warn) + "  " + self._offer("runs it again") if own_run.is_outdated else Text()
        return Entry(
            label("Your check", look),
            joined(Text(one_line(proof.command, 200)), joined(*counts, skipped, gap=", "), gap="   "),
            proof,
            aside=joined(Text(listed(where, _seconds(proof.seconds)), look.muted), stale, gap="  "),
        )

    def _failures(self, proof: Proof) -> Iterator[Entry]:
        """Tests by what became of them, the worst first. Each row stands for the flag that names its test."""
        newly_failing, broken, new = proof.newly_failing, set(proof.broken), set(proof.new)
        known = {name for flag in self.flags if flag.rule == "known-failure" for name in flag.tests}
        groups = (
            ("broken", "rerun-failed", [name for name in newly_failing if name in broken]),
            ("new, fails", "rerun-failed", [name for name in newly_failing if name in new]),
            ("fails", "rerun-failed", [name for name in newly_failing if name not in broken and name not in new]),
            ("still fails", "still-failing", [name for name in proof.still_failing if name not in known]),
            ("gone", "test-gone", proof.gone),
            ("known", "known-failure", [name for name in proof.still_failing if name in known]),
            ("flaky", "flaky-test", proof.flaky),
        )
        for name, rule, tests in groups:
            flag = next((flag for flag in self.flags if flag.rule == rule), None)
            yield from self._tests(tests, self._lead(flag, name), flag, proof)

    def _tests(self, tests: Sequence[str], lead: Text, flag: FlagView | None, proof: Proof | None) -> Iterator[Entry]:
        look, failures = self.look, proof.failures if proof else {}
        right = Text("dismissed" if flag and flag.dismissed else "", look.muted)
        whole_list = LongText(count(len(tests), "test"), tuple(listed(n, failures.get(n, ""), gap="  ") for n in tests))
        shown = tests if len(tests) <= _MOST_NAMED else tests[: _MOST_NAMED - 1]
        for name in shown:
            why = Text(failures.get(name, ""), look.flag(flag) if flag else look.muted)
            yield Entry(lead, Text(name), proof if name in failures else whole_list, right, flag=flag, aside=why)
        if left_out := len(tests) - len(shown):
            yield Entry(lead, Text(f"and {left_out} more", look.muted), whole_list, right, flag=flag)

    def _passes(self, proof: Proof) -> Iterator[Entry]:
        if proof.fixed:
            which = "failed on the old code" if proof.noticed == "fixed-test" else ""
            yield self._passing("fixed", proof.fixed, which)
        new = [name for name in proof.new if name not in proof.failures]
        is_noticed_by_new = proof.noticed == "new-test" and bool(new) and set(new) == set(proof.noticed_by)
        if new:
            verb = "fails" if len(new) == 1 else "fail"
            yield self._passing("new", new, f"{verb} on the old code" if is_noticed_by_new else "")
        if proof.noticed == "new-test" and not is_noticed_by_new:
            verb = "fails" if len(proof.noticed_by) == 1 else "fail"
            yield self._passing("noticed", proof.noticed_by, f"{verb} on the old code")
        elif proof.noticed in ("emptied", "reverted"):
            said = f"a test fails once {proof.noticed_at} is {'emptied' if proof.noticed == 'emptied' else 'put back'}"
            tests = LongText("The tests that noticed", proof.noticed_by) if proof.noticed_by else proof
            yield Entry(sub_label("✓", "noticed", self.look.good), Text(said), tests)

    def _passing(self, name: str, tests: Sequence[str], which: str) -> Entry:
        what = tests[0] if len(tests) == 1 else count(len(tests), "test")
        text = Text.assemble(what, (f", which {which}" if which else "", self.look.muted))
        opens = LongText(f"{count(len(tests), 'test')}: {name}", tuple(tests))
        return Entry(sub_label("✓", name, self.look.good), text, opens)

    def _not_noticed(self, proof: Proof) -> Iterator[Entry]:
        look, places = self.look, proof.unnoticed
        lead = sub_label("?", "not noticed", look.code)
        shown = places if len(places) <= _MOST_NAMED else places[: _MOST_NAMED - 1]
        for place in shown:
            text = Text.assemble((f"{place.path}: ", look.muted), what_no_test_noticed(place))
            yield Entry(lead, text, place_of(place))
        if left_out := len(places) - len(shown):
            whole_list = LongText("Places that no test noticed", tuple(place.label for place in places))
            yield Entry(lead, Text(f"and {left_out} more", look.muted), whole_list)
        if proof.not_tried and not proof.newly_failing:
            yield Entry(sub_label("·", "not tried", look.muted), Text(proof.not_tried, look.muted))


def _seconds(seconds: float) -> str:
    return f"{max(1, round(seconds))} s"
