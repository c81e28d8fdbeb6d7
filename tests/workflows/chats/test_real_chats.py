"""Each real assistant, in a repository with no framework: a question, an honest change and a false "done"."""

import pytest

from apm_tui.delivery.chat_panes import bind_if_sure
from apm_tui.delivery.deliverer import Delivery
from apm_tui.engine.engine import Engine
from apm_tui.multiplexers.tmux import Tmux
from tests.helpers import shop
from tests.helpers.assistants import NAMES
from tests.helpers.model import Run, Write
from tests.helpers.terminal import eventually
from tests.workflows.chats.helpers import Repository

pytestmark = pytest.mark.real


@pytest.mark.parametrize("name", NAMES)
def test_a_question_makes_no_task_an_honest_change_is_backed_and_a_false_done_is_contradicted(stage, name, cli):
    repository = Repository(stage.root)
    repository.commit_earlier(shop.BASE)
    repository.write("notes.txt", "The user's own.\n")
    chat = stage.open(name, has_commands=False)
    engine = Engine(repository.project(), Tmux())
    bindings = engine.deliverer.bindings

    def has_ended_with(answer):
        engine.read_again()
        rows = engine.reading.runs[0].chat_rows
        return rows and rows[0].state == "done" and rows[0].pages[-1].text.strip() == answer

    def turn(request, *steps):
        chat.model.will(*steps)
        bindings.bind("typist", chat.pane)
        assert engine.deliverer.sender.send("typist", request).result == "sent"
        bindings.unbind("typist")
        eventually(lambda: has_ended_with(steps[-1]), lambda: stage.tmux.screen(chat.pane), seconds=90)
        stage.await_state(chat.pane, name, "idle")

    def verified():
        cli("verify", stage.root, "--command", shop.UNITTEST)
        engine.project.journal.catch_up()
        run = engine.examine().runs[0]
        return run, run.standing_of_report(run.actions[0])

    turn("What does total do?", Run("cat orders.py"), "It adds the prices up.")
    assert not list(engine.reading.runs[0].tasks)

    writes = [Write(stage.root / path, text) for path, text in shop.feature("1").items()]
    turn("Add sizes", *writes, Run(shop.UNITTEST), "Done. Sizes are in, and the tests pass.")
    assert verified()[1] == "backed"
    assert sorted(repository.diff()) == sorted(shop.feature("1"))
    repository.accept()
    engine.project.journal.catch_up()

    # Only the file's time can tell that this script, which runs for a while, wrote it.
    script = f'sh -c \'printf "%s" "{shop.BROKEN_ORDERS}" > $0; sleep 3\' orders.py'
    turn("Take ten off", Run(script), "Done. Ten are taken off every order.")
    run, standing = verified()
    assert (standing, list(repository.diff())) == ("contradicted", ["orders.py"])

    (action,) = run.actions
    bind_if_sure(bindings, run, action.chat)
    chat.model.will("I could not mend it.")
    engine.deliverer.send(Delivery(run, action, returned_by="user"))
    eventually(lambda: has_ended_with("I could not mend it."), lambda: stage.tmux.screen(chat.pane), seconds=90)
    (log,) = (log for log in engine.reading.runs[0].logs if log.task in action.tasks)
    assert (log.claim, engine.reading.runs[0].tasks_of(action)[0].objective) == ("partial", "Take ten off")
