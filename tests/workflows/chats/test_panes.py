"""Finding a chat's pane by what it shows."""

import pytest

from apm_tui.delivery.bindings import Bindings
from apm_tui.delivery.chat_panes import bind_if_sure
from apm_tui.demo.chats import PretendChats

ANSWER, SHOWN = "Done: the **cache** is in, and `evict` is tested.", "● Done: the cache is in,\n  and evict is tested."


class Panes(PretendChats):
    def __init__(self, folder, *screens):
        super().__init__()
        self.folder = folder
        self.said = {self.open((), folder): screen for screen in screens}

    def panes(self, look_at=()):
        return [pane._replace(folder=str(self.folder)) for pane in super().panes()]


def found(repository, panes):
    project, run = repository.project(), repository.reading()
    bindings = Bindings(panes, project.journal, project.root)
    bind_if_sure(bindings, run, run.actions[0].chat)
    return [binding.pane for binding in bindings.all().values()]


@pytest.mark.parametrize(
    ("answer", "screens", "pane"),
    [
        (ANSWER, ["● Hello", SHOWN], ["%2"]),
        (ANSWER, [SHOWN, SHOWN], []),
        ("Done.", ["❯ Something else\n● Done.", "❯ Add a cache\n● Done."], ["%2"]),
    ],
)
def test_a_chat_is_bound_only_to_the_one_pane_that_shows_it(repository, answer, screens, pane):
    repository.chat().write("cache.py").answers(answer)
    assert found(repository, Panes(repository.root, *screens)) == pane


def test_a_pane_elsewhere_or_a_second_chat_with_the_same_answer_leaves_it_unsure(repository):
    repository.chat().write("cache.py").answers(ANSWER)
    assert found(repository, Panes(repository.root.parent, SHOWN)) == []
    repository.chat("Again").answers(ANSWER)
    assert found(repository, Panes(repository.root, SHOWN)) == []


def test_a_pane_that_holds_another_chat_by_now_is_let_go_unless_the_user_bound_it(repository):
    repository.chat().write("cache.py").answers(ANSWER)
    panes = Panes(repository.root, SHOWN)
    assert found(repository, panes) == ["%1"]
    panes.said["%1"] = "● A new chat"
    assert found(repository, panes) == []
    project = repository.project()
    Bindings(panes, project.journal, project.root).bind(repository.reading().actions[0].chat, "%1")
    assert found(repository, panes) == ["%1"]
