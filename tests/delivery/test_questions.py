"""What the deliverer asks or refuses before a message goes, and what it then remembers, from given evidence."""

from dataclasses import replace

import pytest

from apm_tui.delivery.deliverer import AskFirstError, NotBoundError, NotDeliveredError, quoted_flags
from apm_tui.delivery.pane_sender import Outcome
from apm_tui.model.evidence import Pending
from tests.helpers.given import GivenEvidence


@pytest.fixture
def report(apm):
    apm.finish("1.2")
    return GivenEvidence(apm)


def with_action(delivery, **changes):
    return delivery._replace(action=replace(delivery.action, **changes))


def asked_by(send):
    with pytest.raises(AskFirstError) as raised:
        send()
    return raised.value.concern


@pytest.mark.parametrize(("kind", "verb"), [("deliver-report", "approve"), ("accept", "accept")])
def test_an_approval_shows_the_flags_under_its_own_verb(report, kind, verb):
    report.flag("incomplete")
    report.answer(Pending(doing="running make"))
    flags, unfinished = report.deliverer.concerns(with_action(report.delivery(is_approval=True), kind=kind))
    assert flags == ("flags", f"{verb.title()} despite 1 flag?", "", verb, report.run.flags)
    assert (unfinished.name, unfinished.verb) == ("unfinished", verb)


def test_a_held_message_is_said_to_be_held(report):
    (concern,) = report.deliverer.concerns(with_action(report.delivery(), progress="held"))
    assert concern.detail == "You held it for changes."


@pytest.mark.parametrize(
    ("change", "name"),
    [({"progress": "delivered"}, "again"), ({"relayed_at": 1.0}, "again"), ({"caution": "!"}, "caution")],
)
def test_a_question_has_the_name_that_the_screen_knows_it_by(report, change, name):
    assert [concern.name for concern in report.deliverer.concerns(with_action(report.delivery(), **change))] == [name]


def test_an_approval_with_nothing_to_pass_on_asks_first_and_is_recorded(report):
    report.flag("incomplete")
    concern = asked_by(lambda: report.deliverer.approve_only(report.delivery(is_approval=True), ()))
    assert report.run.actions[0].approval == ""
    report.deliverer.approve_only(report.delivery(is_approval=True), {concern.name})
    assert (report.run.actions[0].approval, report.chats.submits) == ("approved", [])


def test_a_return_needs_a_flag_or_a_comment_and_a_second_one_a_question_or_a_comment(report):
    with pytest.raises(NotDeliveredError, match="Nothing speaks against"):
        report.deliverer.send(report.delivery(returned_by="user"))
    report.deliverer.send(report.delivery(returned_by="user", comments="Why this?"))
    assert report.chats.submits[0].endswith("Why this?")
    report.flag("tests-weakened", "warning")
    assert report.deliverer.concerns(report.delivery(returned_by="user", comments="And this?")) == []
    concern = asked_by(lambda: report.deliverer.send(report.delivery(returned_by="user")))
    assert concern.name == "again"
    report.deliverer.send(report.delivery(returned_by="user"), {concern.name})
    assert "tests-weakened" in report.chats.submits[1]


@pytest.mark.parametrize("change", [{"kind": "accept"}, {"needs_note": True}], ids=str)
def test_what_has_no_text_of_its_own_goes_only_with_a_note_or_as_a_return(report, change):
    (run,) = report.reading.runs
    changed = replace(run, actions=(replace(run.actions[0], **change),))
    report.reading = replace(report.reading, runs=(changed,))
    report.fails()
    with pytest.raises(NotDeliveredError, match=r"nothing to send|needs your guidance"):
        report.deliverer.send(report.delivery())
    assert report.deliverer.send(report.delivery(returned_by="user")).startswith("Sent")
    assert report.deliverer.send(report.delivery(note="Smaller")).startswith("Sent")


def test_a_note_on_a_prompt_goes_to_the_manager_and_holds_the_prompt(apm):
    apm.dispatch("1.2")
    given = GivenEvidence(apm)
    assert given.deliverer.send(given.delivery(note="Smaller")).startswith("Sent to manager")
    assert given.run.actions[0].progress == "held"


def test_a_request_for_changes_starts_with_the_flags(report):
    report.flag("incomplete", quote="It is partly done")
    report.flag("open-blocker")
    assert quoted_flags(report.run, report.run.actions[0]).splitlines() == [
        'About incomplete: "It is partly done" (log.md:3).',
        'About open-blocker: "" (log.md:3).',
    ]


@pytest.mark.parametrize(
    ("chosen", "installed", "expected"),
    [("", ("codex",), "codex"), ("", ("codex", "claude"), ""), ("", ("other",), ""), ("gemini", ("codex",), "gemini")],
)
def test_an_unbound_chats_assistant_is_known_only_if_it_can_be_no_other(
    report, monkeypatch, chosen, installed, expected
):
    report.bindings.unbind("manager")
    monkeypatch.setattr(type(report.project), "chosen_assistant", chosen)
    delivery = report.delivery()
    assert report.deliverer.assistant_of(delivery._replace(run=replace(delivery.run, assistants=installed))) == expected


def test_the_bound_assistant_shapes_a_return_and_a_command_of_the_palette(report):
    handed = []
    report.deliverer.sender.send = lambda chat, text, **options: handed.append((text, options)) or Outcome("pasted", "")
    for chat in ("manager", "api-agent"):
        report.bindings.bind(chat, report.chats.pane_of[chat], "codex")
    report.deliverer.send(report.delivery(returned_by="user", comments="$total"))
    command = next(each for each in report.run.commands if each.chat == "manager" and each.text.startswith("$"))
    delivery = report.delivery()._replace(action=replace(command.with_prefix("/"), new_chat=True))
    concern = asked_by(lambda: report.deliverer.send(delivery))
    report.deliverer.send(delivery, {concern.name})
    (returned, _), (text, options) = handed
    assert returned.endswith("＄total") and text == command.text and options["new_chat"]


def test_the_way_to_install_a_command_names_the_chats_assistant(report):
    report.deliverer.sender.send = lambda *_, **__: Outcome("rejected", "it is unknown there")
    command = next(each for each in report.run.commands if each.chat == "manager")
    run = replace(report.run, install_command="init --assistant {}")
    with pytest.raises(NotDeliveredError, match="with init --assistant claude,"):
        report.deliverer.send(report.delivery()._replace(run=run, action=command))


def test_a_command_for_an_unbound_chat_keeps_its_prefix(report, monkeypatch):
    copied = []
    monkeypatch.setattr("apm_tui.delivery.clipboard.copy", lambda text, _: copied.append(text))
    report.bindings.unbind("manager")
    monkeypatch.setattr(type(report.project), "chosen_assistant", "codex")
    command = next(each for each in report.run.commands if each.chat == "manager").with_prefix("/")
    report.deliverer.copy(report.delivery()._replace(action=command), (), print)
    assert copied == [command.text]


def test_a_busy_pane_is_typed_into_once_its_question_is_agreed_to(report):
    report.chats.busy.add(report.chats.pane_of["manager"])
    concern = asked_by(lambda: report.deliverer.send(report.delivery()))
    assert report.deliverer.send(report.delivery(), {concern.name})


def test_a_refusal_names_its_cause(report):
    report.bindings.unbind("manager")
    with pytest.raises(NotBoundError, match="manager"):
        report.deliverer.send(report.delivery())
    lock = report.project.journal.lock_path("send")
    lock.unlink(missing_ok=True)
    lock.mkdir()
    with pytest.raises(NotDeliveredError, match="Not sent: cannot lock"):
        report.deliverer.send(report.delivery())
