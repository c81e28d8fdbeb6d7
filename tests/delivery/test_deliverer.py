import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from apm_tui.assistants import ASSISTANTS
from apm_tui.delivery.deliverer import AskFirstError, Deliverer, Delivery, NotBoundError, NotDeliveredError
from apm_tui.delivery.pane_sender import Outcome
from apm_tui.demo.chats import PretendChats
from apm_tui.engine.engine import Engine
from apm_tui.journal import Journal
from apm_tui.model import Evidence
from apm_tui.model.evidence import Pending
from tests.helpers.others import gem_plan
from tests.helpers.terminal import states_of


class Post:
    """A deliverer on one reading, with a pretend pane for the first action's chat."""

    def __init__(self, folder, examined=True, logs=True):
        self.project, self.chats = folder.project(send={"delay_ms": 0}), PretendChats()
        engine = Engine(self.project, self.chats, self.project.read(logs))
        self.run = (engine.examine() if examined else engine.view()).runs[0]
        self.delivery, self.deliverer = Delivery(self.run, self.run.actions[0]), engine.deliverer
        self.pane = self.chats.open((), folder.root)
        self.deliverer.bindings.bind(self.delivery.chat, self.pane)
        self.pasted = []
        paste = self.chats.paste
        self.chats.paste = lambda pane, text: (self.pasted.append(text), paste(pane, text))

    def refuses(self, error, reason, **changes):
        delivery = self.delivery._replace(**changes)
        with pytest.raises(error, match=reason):
            self.deliverer.send(delivery)
        with pytest.raises(error, match=reason):
            self.deliverer.copy(delivery, (), self.pasted.append)
        assert self.pasted == []


@pytest.mark.parametrize("change", ["rewritten", "deleted"])
def test_a_message_that_has_changed_on_disk_does_not_go(apm, change):
    apm.finish("1.2")
    post = Post(apm)
    apm.log("1.2", "Something else.")
    if change == "deleted":
        (apm.root / apm.log_path("1.2")).unlink()
    post.refuses(NotDeliveredError, "changed or gone")


@pytest.mark.parametrize("change", ["accepted", "added to"])
def test_a_message_that_a_newer_reading_has_overtaken_does_not_go(apm, change):
    apm.finish("1.2")
    post = Post(apm)
    if change == "accepted":
        apm.track({"1.2": "Done"})
    else:
        apm.log("1.2", more="One more thing.")
    post.deliverer.current_view = post.project.read
    post.refuses(NotDeliveredError, "changed or gone")


def test_a_message_that_changes_while_its_pane_is_awaited_does_not_go(apm):
    apm.finish("1.2")
    post = Post(apm)
    look = post.deliverer.bindings.look
    post.deliverer.bindings.look = lambda *arguments: (apm.log("1.2", "Something else."), look(*arguments))[1]
    with pytest.raises(NotDeliveredError, match="changed or gone"):
        post.deliverer.send(post.delivery)
    assert post.pasted == []


def test_what_another_copy_has_just_delivered_goes_again_only_after_a_question(apm):
    apm.dispatch("1.2")
    post, other = Post(apm), apm.project()
    other.history.mark(post.run, post.delivery.action, "delivered")
    other.journal.catch_up()
    post.refuses(AskFirstError, "already with api-agent")
    assert post.deliverer.send(post.delivery, {"again"}).startswith("Sent")


def test_a_gate_with_a_caution_always_asks_but_a_refusal_of_it_does_not(folder):
    gem_plan(folder, ("completed", "completed", "pending"), more=("", "", "requires_approval: true"))
    post = Post(folder)
    post.refuses(AskFirstError, "This lets gem-devops act")
    assert post.deliverer.send(post.delivery._replace(note="Not yet.")).startswith("Sent")


@pytest.mark.parametrize("state", [{"examined": False}, {"logs": False}])
def test_an_approval_waits_for_the_evidence_and_a_plain_delivery_does_not(apm, state):
    apm.finish("1.2")
    post = Post(apm, **state)
    post.refuses(NotDeliveredError, "still being checked", is_approval=True)
    assert post.deliverer.send(post.delivery).startswith("Sent")
    assert apm.run().actions[0].approval == ""


def test_an_approval_asks_about_flags_and_a_plain_delivery_does_not(apm):
    apm.finish("1.2", "No tests were run.")
    post = Post(apm)
    post.refuses(AskFirstError, "despite 1 flag", is_approval=True)
    assert post.deliverer.send(post.delivery).startswith("Sent")


def test_nothing_goes_while_the_journal_has_never_been_read(apm):
    apm.dispatch("1.2")
    post = Post(apm)
    post.project.journal.catch_up()
    path = post.project.journal.database.path
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        post.project.journal = Journal(path)
        post.refuses(NotDeliveredError, "journal is locked")


def test_a_shell_command_and_an_unbound_chat_are_not_sent_to(apm):
    apm.dispatch("1.2")
    post = Post(apm)
    with pytest.raises(NotDeliveredError, match="for a shell"):
        post.deliverer.send(Delivery(post.run, replace(post.delivery.action, chat="shell")))
    post.deliverer.bindings.unbind("api-agent")
    with pytest.raises(NotBoundError):
        post.deliverer.send(post.delivery)
    assert (post.pasted, apm.run().actions[0].progress) == ([], "new")


def test_a_busy_chat_is_sent_to_once_agreed_and_one_with_a_draft_never(apm):
    apm.dispatch("1.2")
    post = Post(apm)
    post.chats.busy, post.chats.typed[post.pane] = {post.pane}, "half a thought"
    with pytest.raises(NotDeliveredError, match="holds a draft"):
        post.deliverer.send(post.delivery, {"pane"})
    post.chats.typed[post.pane] = ""
    with pytest.raises(AskFirstError, match="is busy"):
        post.deliverer.send(post.delivery)
    assert apm.run().actions[0].progress == "new"
    post.deliverer.send(post.delivery, {"pane"})
    assert apm.run().actions[0].progress == "delivered"


def test_the_pane_of_a_chat_that_has_handed_off_is_not_sent_to(apm):
    apm.bus("api-agent", "handoff", "You take over from instance 1.", age=5)
    post = Post(apm)
    post.deliverer.bindings.replace(
        "api-agent", (bound := post.deliverer.bindings.of("api-agent")), replace(bound, at=1)
    )
    with pytest.raises(NotBoundError):
        post.deliverer.send(post.delivery)


def bound_to(post, assistant):
    post.deliverer.bindings.bind(post.delivery.chat, post.pane, assistant)
    return post


def test_the_prefix_follows_the_bound_assistant(apm):
    apm.finish("1.2")
    apm.dispatch("1.3")
    bound_to(Post(apm), "codex")
    report, prompt = apm.run().actions
    assert (report.text[0], report.request_opening[0], prompt.text[0]) == ("$", "$", "/")


def test_a_command_that_would_reach_the_model_as_a_bare_name_is_asked_about(apm):
    apm.finish("1.2")
    post = bound_to(Post(apm), "codex")
    with pytest.raises(AskFirstError, match=r"does not seem to know apm-5-check-reports.*`apm add`"):
        post.deliverer.send(post.delivery)
    apm.write(".agents/skills/apm-5-check-reports/SKILL.md", "Review.")
    with pytest.raises(NotDeliveredError, match="Codex no longer runs there"):
        post.deliverer.send(post.delivery)


def test_a_changed_note_is_shown_first_and_copied_as_it_would_be_sent(apm):
    apm.finish("1.2")
    post = Post(apm)
    post.refuses(AskFirstError, "See ＠a.py", note="See @a.py")
    delivery = post.delivery._replace(note="See @a.py")
    post.deliverer.send(delivery, {"wording"})
    assert "".join(post.pasted).strip() == post.deliverer.text_of(delivery)
    assert "type /apm-5-check-reports there first" in post.deliverer.advice_on_pasting(delivery._replace(note="a\nb"))
    assert post.deliverer.advice_on_pasting(post.delivery) == ""


def test_without_tmux_nothing_is_sent(apm):
    apm.dispatch("1.2")
    post = Post(apm)
    with pytest.raises(NotBoundError, match="no tmux"):
        Deliverer(post.project, post.deliverer.current_view, None).send(post.delivery)


def test_a_command_that_the_chat_rejects_is_not_marked_and_the_way_to_install_it_is_told(apm):
    apm.dispatch("1.2")
    post = Post(apm)
    post.deliverer.sender.send = lambda *_, **__: Outcome("rejected", "it is unknown there")
    with pytest.raises(NotDeliveredError, match="Install the commands"):
        post.deliverer.send(post.delivery)
    assert apm.run().actions[0].progress == "new"


def test_plain_words_and_an_unbound_chat_raise_no_question_about_commands(apm):
    post = bound_to(Post(apm), "codex")
    with pytest.raises(NotDeliveredError, match="Codex no longer runs there"):
        post.deliverer.send(post.delivery)
    apm.finish("1.2")
    apm.write(".apm/metadata.json", '{"assistants": ["codex"]}')
    post = Post(apm)
    post.deliverer.bindings.unbind("manager")
    with pytest.raises(NotBoundError):
        post.deliverer.send(post.delivery)


def test_what_needs_guidance_does_not_go_without_it(folder):
    gem_plan(folder, ("completed", "needs_revision", "pending"))
    Post(folder).refuses(NotDeliveredError, "needs your guidance")


def test_a_command_of_the_palette_goes_though_it_is_nobodys_turn(apm):
    post = Post(apm)
    command = next(command for command in post.run.commands if command.chat == "manager" and not command.new_chat)
    assert post.deliverer.send(Delivery(post.run, command)).startswith("Sent")


def test_an_approval_asks_about_slow_work_that_is_still_going_on(apm):
    apm.finish("1.2")
    post = Post(apm)
    run = replace(post.run, evidence={"1.2": Evidence({"check": Pending(doing="running make")})})
    (concern,) = post.deliverer.concerns(Delivery(run, post.delivery.action, is_approval=True))
    assert concern.detail == "We are still running make."


def test_a_message_that_comes_back_after_another_is_new_again(apm):
    apm.dispatch("1.2")
    post = Post(apm)
    post.deliverer.send(post.delivery)
    apm.finish("1.2")
    post.project.observe(post.project.read())
    apm.dispatch("1.2")
    (apm.root / apm.log_path("1.2")).unlink()
    assert apm.run().actions[0].progress == "new"


def test_a_binding_is_dropped_once_another_program_has_its_panes_id(apm):
    apm.dispatch("1.2")
    post = Post(apm)
    bindings, bound = post.deliverer.bindings, post.deliverer.bindings.of("api-agent")
    bindings.replace("api-agent", bound, replace(bound, identity="of an earlier server"))
    assert bindings.look(bindings.of("api-agent")) is None
    assert (states_of(bindings), bindings.all()) == ({}, {})


def test_a_chats_state_follows_its_screen(apm):
    apm.dispatch("1.2")
    post = Post(apm)
    assert states_of(post.deliverer.bindings) == {"api-agent": "idle"}
    post.chats.busy = {post.pane}
    assert states_of(post.deliverer.bindings) == {"api-agent": "working"}


def test_a_closed_pane_is_not_sent_to(apm):
    apm.dispatch("1.2")
    post = Post(apm)
    del post.chats.typed[post.pane]
    with pytest.raises(NotBoundError):
        post.deliverer.send(post.delivery)


def test_a_status_file_that_tells_of_a_dialog_outranks_a_screen_that_is_not_recognised(apm, monkeypatch):
    apm.dispatch("1.2")
    post = Post(apm)
    post.chats._screen = lambda pane: "Something\nelse\naltogether"
    monkeypatch.setitem(ASSISTANTS, "claude", ASSISTANTS["claude"]._replace(own_state=lambda pids: "needs you"))
    with pytest.raises(NotDeliveredError, match="asking you something"):
        post.deliverer.send(post.delivery, {"pane"})
