"""Would the check fail without the change? The new tests on the old code, then each changed place taken away."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from apm_tui.model.proof import Noticed, Unnoticed
from apm_tui.proof.blame import Blame
from apm_tui.proof.changed_files import ChangedFiles, is_configuration
from apm_tui.proof.failure_kinds import is_static_only
from apm_tui.proof.passing_tests import PassingTests
from apm_tui.proof.places import MOST_FILES, ChangedPlace, changed_places, changed_sources, with_functions_emptied
from apm_tui.proof.running import CheckLauncher
from apm_tui.proof.trials import Trial
from apm_tui.support.plain import count

_MOST_TRIES = 30
_MOST_SUSPECTS = 10
# An emptied function can make a loop endless, so a try gets a few times as long as the check took.
_SLOWDOWN, _SPARE_SECONDS = 3, 20
# One run more is made where it keeps the whole verdict within about three times the check, plus 2 s.
_CHEAP_RUN_SECONDS = 0.75


@dataclass
class Noticing:
    """What came of taking a change away. `Proof` describes the fields."""

    noticed: Noticed | None = None
    noticed_by: list[str] = field(default_factory=list)
    noticed_at: str = ""
    unnoticed: list[Unnoticed] = field(default_factory=list)
    not_tried: list[str] = field(default_factory=list)  # clauses
    flaky: set[str] = field(default_factory=set)
    has_shown_the_copy: bool = False  # whether a change to the copy's product changed a result


@dataclass(frozen=True)
class Removal:
    """The task's code with some of its change taken away."""

    tree: str
    put_back: Sequence[str] = ()  # the files that `tree` has as the base does
    emptied: Mapping[str, bytes] = field(default_factory=dict)  # files to lay over `tree`, with functions emptied


class ChangeRemover:
    """Takes the change away in a copy, in one way after another, until a test notices."""

    def __init__(self, launcher: CheckLauncher, files: ChangedFiles, task: Trial, blame: Blame) -> None:
        self._launcher, self._files, self._task, self._blame = launcher, files, task, blame
        self._request = launcher.request
        self._deadline = time.monotonic() + self._request.timeout_s
        self._found = Noticing()
        self._passing = PassingTests(files, task, blame)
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
        elif not self._passing.names:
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
        removal = Removal(tree, put_back=product)
        trial, noticing = self._try("running the tests on the old code", removal, base if is_the_base else None)
        self._passes_on_old_code = self._passing.all_pass(trial)
        if noticing:
            fixed = [name for name in noticing if name in self._blame.fixed]
            self._found.noticed, self._found.noticed_by = "fixed-test" if fixed else "new-test", fixed or noticing
        return bool(noticing)

    def _try_places(self) -> None:
        places = changed_places(self._files)
        groups, unclear = _in_groups(places), []
        for tries in range(_MOST_TRIES + 1):
            if groups and not groups[0][0].function and self._passes_on_old_code:
                self._found.unnoticed += [place.as_unnoticed for group in groups for place in group]
                groups = []
            if not groups or tries == _MOST_TRIES or self._seconds_left() < self._task.seconds:
                break
            group = groups.pop(0)
            trial = self._try_together(group) if group[1:] else self._try_place(group[0])
            if self._found.noticed:
                return
            if self._passing.all_pass(trial):
                self._found.unnoticed += [place.as_unnoticed for place in group]
            elif half := len(group) // 2:
                groups[:0] = [group[:half], group[half:]]
            else:
                unclear += group
        self._say_what_was_not_tried(places, unclear, left=sum(map(len, groups)))

    def _say_what_was_not_tried(self, places: Sequence[ChangedPlace], unclear: list[ChangedPlace], left: int) -> None:
        clauses, sources = self._found.not_tried, len(changed_sources(self._files))
        if sources and not places:
            clauses.append("only comments, layout or tests changed")
        if sources > MOST_FILES:
            clauses.append(f"{count(sources - MOST_FILES, 'file')} lay past the limit of {MOST_FILES} files")
        if left:
            is_late = self._seconds_left() < self._task.seconds
            limit = "the time limit" if is_late else f"the limit of {_MOST_TRIES} tries"
            clauses.append(f"{count(left, 'place')} lay past {limit}")
        if unclear:
            others = f" and {count(len(unclear) - 1, 'other place')}" if unclear[1:] else ""
            clauses.append(f"the tests could not load or finish with {unclear[0].action}{others}")

    def _try_place(self, place: ChangedPlace) -> Trial:
        if place.function:
            removal = Removal(self._request.tree, emptied=with_functions_emptied([place], self._files))
        else:
            removal = Removal(self._files.tree_with_old([place.path]), put_back=[place.path])
        trial, noticing = self._try(f"trying {place.action}", removal)
        if noticing:
            self._found.noticed = "emptied" if place.function else "reverted"
            self._found.noticed_by, self._found.noticed_at = noticing, place.as_unnoticed.label
        return trial

    def _try_together(self, functions: Sequence[ChangedPlace]) -> Trial:
        """One run can show that no test notices any of many functions."""
        removal = Removal(self._request.tree, emptied=with_functions_emptied(functions, self._files))
        return self._run(f"trying {len(functions)} functions emptied", removal)

    def _try(self, step: str, removal: Removal, first: Trial | None = None) -> tuple[Trial, list[str]]:
        """The run on altered code, and the tests that noticed, twice. `first` is an earlier run on that very code."""
        trial = first or self._run(step, removal)
        suspects = self._passing.who_noticed(trial, removal.put_back, removal.emptied)
        if not suspects:
            self._found.has_shown_the_copy |= not first and bool(trial.results.load_errors.keys() - self._task.failed)
            return trial, []
        suspects = sorted(suspects, key=lambda name: name not in self._blame.fixed)[:_MOST_SUSPECTS]
        step = step if first else f"{step}, once more"
        again = self._run(step, removal, only=suspects)
        if self._was_narrowed(again) and not again.tests.keys() & suspects and not again.results.load_errors:
            again = self._run(step, removal)  # a command may stop at a runner that was left with no test
        self._name_as_flaky(again.passed.intersection(suspects))
        noticed_again = self._passing.who_noticed(again, removal.put_back, removal.emptied)
        confirmed = [name for name in suspects if name in noticed_again]
        if confirmed and again.seconds <= self._task.seconds / 2 + _CHEAP_RUN_SECONDS:
            confirmed = self._still_passing(confirmed)
        self._found.has_shown_the_copy |= bool(confirmed)
        return trial, confirmed

    def _still_passing(self, names: list[str]) -> list[str]:
        """A test also fails twice if it can pass only once, or if a service has gone down since it passed."""
        step, nothing = "making sure that they pass with the change", Removal(self._request.tree)
        control = self._run(step, nothing, only=names)
        if self._was_narrowed(control) and control.passed.isdisjoint(names):
            control = self._run(step, nothing)  # a test may need those that run before it
        self._name_as_flaky(control.failed.intersection(names))
        return [name for name in names if name in control.passed]

    def _was_narrowed(self, trial: Trial) -> bool:
        return len(trial.results.tests) < len(self._task.results.tests)

    def _run(self, step: str, removal: Removal, only: Collection[str] = ()) -> Trial:
        seconds = min(self._request.timeout_s, round(self._task.seconds * _SLOWDOWN + _SPARE_SECONDS))
        return self._launcher.run_on(removal.tree, step, removal.emptied, seconds, only)

    def _name_as_flaky(self, names: frozenset[str]) -> None:
        self._found.flaky |= names
        self._passing.names -= names

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()


def _in_groups(places: Sequence[ChangedPlace]) -> list[list[ChangedPlace]]:
    """The two largest functions each alone, the other functions together, then each file."""
    functions = [place for place in places if place.function]
    files = [[place] for place in places if not place.function]
    return [group for group in (functions[:1], functions[1:2], functions[2:], *files) if group]
