"""Would the check fail without the change? The new tests on the old code, then each changed place taken away."""

import re
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from apm_tui.model.proof import Noticed, Unnoticed
from apm_tui.proof.blame import Blame
from apm_tui.proof.changed_files import ChangedFiles, is_configuration
from apm_tui.proof.failure_kinds import command_saw_behaviour, is_lint, is_missing_name, is_static_only
from apm_tui.proof.places import MOST_FILES, ChangedPlace, changed_places, changed_sources, with_functions_emptied
from apm_tui.proof.running import CheckLauncher
from apm_tui.proof.trials import COMMAND, Trial
from apm_tui.support.plain import count

_MOST_TRIES = 25
# An emptied function can make a loop endless, so a try gets a few times as long as the check took.
_SLOWDOWN, _SPARE_SECONDS = 3, 20


@dataclass
class Noticing:
    """The fields mean what they do in `Proof`."""

    noticed: Noticed | None = None
    noticed_by: list[str] = field(default_factory=list)
    noticed_at: str = ""
    unnoticed: list[Unnoticed] = field(default_factory=list)
    not_tried: list[str] = field(default_factory=list)  # clauses
    flaky: set[str] = field(default_factory=set)
    has_shown_the_copy: bool = False  # whether a change to the copy's product changed a result


class ChangeRemover:
    """Takes the change away in a copy, in one way after another, until a test notices."""

    def __init__(self, launcher: CheckLauncher, files: ChangedFiles, task: Trial, blame: Blame) -> None:
        self._launcher, self._files, self._task, self._blame = launcher, files, task, blame
        self._request = launcher.request
        self._deadline = time.monotonic() + self._request.timeout_s
        self._found = Noticing()
        # With a runner that we know, only a named test counts: a linter in the same command does not.
        passing = task.passed - {COMMAND} if task.results.runners else task.passed
        self._witnesses = {name for name in passing if not is_lint(name)} - set(blame.flaky)
        self._passes_on_old_code = False

    def find_out(self, base: Trial) -> Noticing:
        if not self._files.product:
            if self._files.paths:
                self._found.not_tried.append("only tests or the check's settings changed")
        elif self._blame.blames_the_change:
            self._found.not_tried.append("the check fails")
        elif not self._task.results.runners and is_static_only(self._request.check.command):
            self._found.unnoticed = [place.as_unnoticed for place in changed_places(self._files)]
            self._found.not_tried.append("the check runs no test, only a linter, a type check or a build")
        elif not self._witnesses:
            self._found.not_tried.append("no test passes steadily")
        elif not self._try_old_code(base):
            self._try_places()
        return self._found

    def _try_old_code(self, base: Trial) -> bool:
        product = self._files.product
        tests_changed = any(not is_configuration(path) for path in set(self._files.paths) - set(product))
        if not tests_changed and not self._blame.fixed and not self._blame.new:
            self._passes_on_old_code = self._is_as_before(base)
            return False
        trial, noticing = self._try(
            "running the new tests on the old code", self._files.tree_with_old(product), product
        )
        self._passes_on_old_code = self._is_as_before(trial)
        if noticing:
            fixed = [name for name in noticing if name in self._blame.fixed]
            self._found.noticed, self._found.noticed_by = "fixed-test" if fixed else "new-test", fixed or noticing
        return bool(noticing)

    def _try_places(self) -> None:
        places, unclear = changed_places(self._files), []
        if not places and changed_sources(self._files):
            self._found.not_tried.append("only comments, layout or tests changed")
        if (unread := len(changed_sources(self._files)) - MOST_FILES) > 0:
            self._found.not_tried.append(f"{count(unread, 'file')} past the first {MOST_FILES} were not read")
        no_function_matters, tries = False, 0
        for index, place in enumerate(places):
            if no_function_matters if place.function else self._passes_on_old_code:
                self._found.unnoticed.append(place.as_unnoticed)
                continue
            if tries == _MOST_TRIES or self._seconds_left() < self._task.seconds:
                limit = f"the limit of {_MOST_TRIES} tries" if tries == _MOST_TRIES else "the time limit"
                self._found.not_tried.append(f"{count(len(places) - index, 'place')} lay past {limit}")
                break
            tries += 1
            trial, noticing = self._try_place(place)
            if noticing:
                self._found.noticed = "emptied" if place.function else "reverted"
                self._found.noticed_by, self._found.noticed_at = noticing, place.as_unnoticed.label
                return
            if self._is_as_before(trial):
                self._found.unnoticed.append(place.as_unnoticed)
            else:
                unclear.append(place)
            if index == 0:
                no_function_matters = self._passes_with_all_emptied(places[1:])
        if unclear:
            others = f" and {count(len(unclear) - 1, 'other place')}" if unclear[1:] else ""
            self._found.not_tried.append(f"the tests could not load or finish with {unclear[0].action}{others}")

    def _try_place(self, place: ChangedPlace) -> tuple[Trial, list[str]]:
        step = f"trying {place.action}"
        if place.function:
            return self._try(step, self._request.tree, [], with_functions_emptied([place], self._files))
        return self._try(step, self._files.tree_with_old([place.path]), [place.path])

    def _passes_with_all_emptied(self, places: Sequence[ChangedPlace]) -> bool:
        """One run can show that no test notices any of many functions."""
        functions = [place for place in places if place.function]
        if len(functions) < 3 or self._seconds_left() < self._task.seconds:
            return False
        edits = with_functions_emptied(functions, self._files)
        step = f"trying {len(functions)} functions emptied"
        return self._is_as_before(self._launcher.run_on(self._request.tree, step, edits, self._seconds_for_a_try()))

    def _try(
        self, step: str, tree: str, put_back: Collection[str], edits: Mapping[str, bytes] | None = None
    ) -> tuple[Trial, list[str]]:
        """The run on altered code, and the tests that noticed: they fail there twice, and for a telling reason."""
        altered = [*put_back, *(edits or ())]
        trial = self._launcher.run_on(tree, step, edits, self._seconds_for_a_try())
        suspects = self._telling_failures(trial, put_back, altered)
        if not suspects:
            self._found.has_shown_the_copy |= bool(trial.results.load_errors.keys() - self._task.failed)
            return trial, []
        again = self._launcher.run_again(f"{step}, once more", self._seconds_for_a_try(), only=suspects)
        flaky = again.passed.intersection(suspects)
        self._found.flaky |= flaky
        self._witnesses -= flaky
        confirmed = [name for name in self._telling_failures(again, put_back, altered) if name in suspects]
        self._found.has_shown_the_copy |= bool(confirmed)
        return trial, confirmed

    def _telling_failures(self, trial: Trial, put_back: Collection[str], altered: Collection[str]) -> list[str]:
        if trial.fault or trial.not_started:
            return []
        failed = sorted(trial.failed & self._witnesses)
        if not self._task.results.runners:
            return failed if failed and command_saw_behaviour(trial, self._task, altered) else []
        if not put_back:
            return failed
        return [name for name in failed if self._is_telling_on_old_code(name, trial, put_back)]

    def _is_telling_on_old_code(self, name: str, trial: Trial, put_back: Collection[str]) -> bool:
        test = trial.tests[name]
        # A test that stands in a source file went back with it, so it may be the test that was changed.
        title = re.escape(name.rpartition("::")[2].encode())
        rust_sources = (self._files.old(path) for path in put_back if path.endswith(".rs"))
        if test.file in put_back or any(path in name for path in put_back):
            return False
        if any(re.search(rb"\bfn %b\b" % title, source) for source in rust_sources):
            return False
        return not is_missing_name(test.why)

    def _is_as_before(self, trial: Trial) -> bool:
        """Whether every test that counts ran, and passed."""
        return not trial.fault and self._witnesses <= trial.passed

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _seconds_for_a_try(self) -> float:
        return min(self._request.timeout_s, round(self._task.seconds * _SLOWDOWN + _SPARE_SECONDS))
