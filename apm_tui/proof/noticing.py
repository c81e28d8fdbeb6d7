"""Would the check fail without the change? The new tests on the old code, then each changed place taken away."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from apm_tui.model.proof import Noticed, Unnoticed
from apm_tui.proof.blame import Blame
from apm_tui.proof.changed_files import ChangedFiles, is_configuration
from apm_tui.proof.failure_kinds import is_static_only
from apm_tui.proof.places import MOST_FILES, ChangedPlace, changed_places, changed_sources, with_functions_emptied
from apm_tui.proof.running import CheckLauncher
from apm_tui.proof.trials import Trial
from apm_tui.proof.witnesses import Witnesses
from apm_tui.support.plain import count

_MOST_TRIES = 25
# An emptied function can make a loop endless, so a try gets a few times as long as the check took.
_SLOWDOWN, _SPARE_SECONDS = 3, 20
# One run more is made where it keeps the whole verdict within about three times the check, plus 2 s.
_CHEAP_RUN_SECONDS = 0.75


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
        self._witnesses = Witnesses(files, task, blame)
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
        elif not self._witnesses.names:
            self._found.not_tried.append("no test passes steadily")
        elif not self._try_old_code(base):
            self._try_places()
        return self._found

    def _try_old_code(self, base: Trial) -> bool:
        product = self._files.product
        # With the same tests, and no sign that their settings matter, the base is the old code.
        tests_changed = any(not is_configuration(path) for path in set(self._files.paths) - set(product))
        is_the_base = product == self._files.paths or not (tests_changed or self._blame.fixed or self._blame.new)
        tree = self._request.base_tree if is_the_base else self._files.tree_with_old(product)
        trial, noticing = self._try(
            "running the tests on the old code", tree, product, {}, base if is_the_base else None
        )
        self._passes_on_old_code = self._witnesses.all_pass(trial)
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
            if self._witnesses.all_pass(trial):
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
        return self._try(step, self._files.tree_with_old([place.path]), [place.path], {})

    def _passes_with_all_emptied(self, places: Sequence[ChangedPlace]) -> bool:
        """One run can show that no test notices any of many functions."""
        functions = [place for place in places if place.function]
        if len(functions) < 3 or self._seconds_left() < self._task.seconds:
            return False
        edits = with_functions_emptied(functions, self._files)
        step = f"trying {len(functions)} functions emptied"
        return self._witnesses.all_pass(
            self._launcher.run_on(self._request.tree, step, edits, self._seconds_for_a_try())
        )

    def _try(
        self, step: str, tree: str, put_back: Collection[str], edits: Mapping[str, bytes], first: Trial | None = None
    ) -> tuple[Trial, list[str]]:
        """The run on altered code, and the tests that noticed, twice. `first` is an earlier run on that very code."""
        seconds = self._seconds_for_a_try()
        trial = first or self._launcher.run_on(tree, step, edits, seconds)
        suspects = self._witnesses.who_noticed(trial, put_back, edits)
        if not suspects:
            self._found.has_shown_the_copy |= not first and bool(trial.results.load_errors.keys() - self._task.failed)
            return trial, []
        if first:
            again = self._launcher.run_on(tree, step, edits, seconds, only=suspects)
        else:
            again = self._launcher.run_again(f"{step}, once more", seconds, only=suspects)
        self._name_as_flaky(again.passed.intersection(suspects))
        confirmed = sorted(set(self._witnesses.who_noticed(again, put_back, edits)).intersection(suspects))
        if confirmed and again.seconds <= self._task.seconds / 2 + _CHEAP_RUN_SECONDS:
            confirmed = self._still_passing(confirmed)
        self._found.has_shown_the_copy |= bool(confirmed)
        return trial, confirmed

    def _still_passing(self, names: list[str]) -> list[str]:
        """A test also fails twice if it can pass only once, or if a service has gone down since it passed."""
        step = "making sure that they pass with the change"
        control = self._launcher.run_on(self._request.tree, step, {}, self._seconds_for_a_try(), only=names)
        self._name_as_flaky(control.failed.intersection(names))
        return [name for name in names if name in control.passed]

    def _name_as_flaky(self, names: frozenset[str]) -> None:
        self._found.flaky |= names
        self._witnesses.names -= names

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _seconds_for_a_try(self) -> float:
        return min(self._request.timeout_s, round(self._task.seconds * _SLOWDOWN + _SPARE_SECONDS))
