import weakref

import pytest

from apm_tui.evidence.protocol import Source
from apm_tui.evidence.questions import Question
from apm_tui.evidence.queue import Asked, Queue
from apm_tui.model.evidence import Failed, Pending, TextReview
from apm_tui.support import pacing
from apm_tui.support.git import GitError


class Scripted(Source):
    name = "scripted"

    def __init__(self, **outcomes):
        self.outcomes, self.asked, self.state = outcomes, [], 0

    def outside_state(self, runs):
        return self.state

    def answers(self, run, questions):
        for question in questions:
            self.asked.append(question.key)
            if isinstance(outcome := self.outcomes[question.key], Exception):
                raise outcome
            yield outcome


def asking(apm, source, open_keys=()):
    asked = Asked(apm.run(), [Question(key, "same", None, key in open_keys, (key,)) for key in source.outcomes])
    queue = Queue(source)
    queue.ask([asked])
    queue.work()
    return queue, asked


def test_accepted_work_is_judged_once_and_open_work_again_only_when_something_outside_has_changed(apm):
    gap = TextReview(skipped=("too large",))
    source = Scripted(open=TextReview(), accepted=TextReview(), gap=gap, failed=Failed(reason="no"), slow=Pending())
    queue, _ = asking(apm, source, open_keys=["open"])
    source.asked.clear()
    queue.work()
    assert source.asked == ["slow"]
    source.asked, source.state = [], 1
    queue.work()
    assert source.asked == ["open", "gap", "failed", "slow"]


@pytest.mark.parametrize("error", [GitError("bad object"), OSError("bad object")])
def test_a_fault_fails_its_own_question_and_no_other(apm, error):
    queue, asked = asking(apm, Scripted(first=TextReview(), second=error, third=TextReview()))
    answers, _ = queue.gathered(asked)
    assert "bad object" in answers["second"].reason
    assert answers["first"] == answers["third"] == TextReview()


def test_a_dear_poll_is_made_less_often_unless_something_has_just_changed(monkeypatch):
    clock = iter(range(1_000))
    monkeypatch.setattr(pacing.time, "thread_time", lambda: next(clock) * 0.003)
    pace = pacing.Pace()
    for _ in range(5):
        with pace.measuring():
            pass
    assert pace.seconds == pytest.approx(20)
    pace.hurry()
    assert pace.seconds < 1


def test_equal_answers_are_held_once(apm):
    queue, asked = asking(apm, Scripted(first=TextReview(), second=TextReview()))
    answers, _ = queue.gathered(asked)
    assert answers["first"] is answers["second"]


def test_a_question_that_is_made_anew_keeps_its_answer_and_frees_the_old_one(apm):
    class CacheKey(set):
        """Unlike a string, it can be weakly referred to."""

    source, run = Scripted(only=TextReview()), apm.run()
    queue, cache_keys = Queue(source), []
    for _ in range(2):
        asked = Asked(run, [Question("only", CacheKey())])
        cache_keys.append(weakref.ref(asked.questions[0].cache_key))
        queue.ask([asked])
        queue.work()
    assert source.asked == ["only"]
    assert [each() is None for each in cache_keys] == [True, False]


def test_a_question_that_asks_something_else_takes_over_no_answer(apm):
    source = Scripted(only=TextReview())
    queue, asked = asking(apm, source)
    queue.ask([Asked(asked.run, [Question("only", "other")])])
    queue.work()
    assert source.asked == ["only", "only"]
