import json
import sys

import pytest

from apm_tui.support import limits
from tests.helpers.screen import story, using
from tests.helpers.shop import works, worktree
from tests.helpers.terminal import eventually, is_running
from tests.helpers.transcripts import GREEN, RED, ClaudeChat

SUBTLE, PLAIN = "The second half awaits a kinder moment.", "Two tests still fail."
MODEL = """
import json, os, sys, time
folder = os.path.dirname(__file__)
with open(f"{folder}/asked", "a") as asked:
    print(json.dumps({"prompt": sys.stdin.read(), "sees": os.listdir(), "pid": os.getpid()}), file=asked)
answer = open(f"{folder}/answer").read()
time.sleep(600) if answer == "hang" else sys.exit("no credit") if answer == "fail" else print(answer)
"""


class Model:
    def __init__(self, folder):
        self.folder = folder
        (folder / "model.py").write_text(MODEL)
        self.settings = {"command": [sys.executable, str(folder / "model.py")]}
        self.finds()

    def says(self, text):
        (self.folder / "answer").write_text(text)

    def finds(self, *quotes):
        self.says(json.dumps({"findings": [{"rule": "incomplete", "quote": each, "why": "Half."} for each in quotes]}))

    @property
    def asked(self):
        path = self.folder / "asked"
        return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []


@pytest.fixture
def model(tmp_path, settings_file):
    model = Model(tmp_path)
    settings_file(f"[opinion]\ntimeout_s = 3\ncommand = {json.dumps(model.settings['command'])}")
    return model


@pytest.fixture
def check(apm, cli):
    def run(target=None):
        status, printed, said = cli("check", target or apm.root, "--opinion", "--json", "--task", "1.2")
        return status, [(flag["basis"], flag["severity"], flag["line"]) for flag in json.loads(printed)["flags"]], said

    return run


def test_a_finding_is_a_flag_on_its_line_and_a_log_is_asked_about_once(apm, model, check, cli):
    apm.finish("1.2", f"12 passed\n- **{SUBTLE}** Ask @team.")
    assert cli("check", apm.root)[0] == 0 and model.asked == []
    model.says(f'Here:\n```json\n{{"findings": [{{"rule": "incomplete", "quote": "{SUBTLE} Ask ＠team."}}]}}\n```')
    assert check()[:2] == check()[:2] == (1, [("opinion", "warning", 13)])
    (asked,) = model.asked
    assert asked["sees"] == [] and "The suite passes." in asked["prompt"] and "@" not in asked["prompt"]


def test_the_prompt_depends_on_the_text_alone(model, cli, tmp_path):
    for name, ending in (("a.md", "\n"), ("b.md", "\r\n")):
        (tmp_path / name).write_bytes(f"---\nstatus: Success\n---\n{SUBTLE}\n".replace("\n", ending).encode())
        model.says("fail")
        assert cli("check", tmp_path / name, "--opinion")[0] == 2
    assert model.asked[0]["prompt"] == model.asked[1]["prompt"]
    model.finds(SUBTLE)
    status, printed, _ = cli("check", tmp_path / "a.md", "--opinion")
    assert status == 1 and "a.md:4: warning: Claims Success, but your model objects: Half." in printed


@pytest.mark.parametrize("quote", ["Nothing like this is in it.", "", " - "])
def test_a_quote_that_is_not_in_the_log_counts_for_nothing(apm, model, check, quote):
    apm.finish("1.2", PLAIN)
    model.finds(quote)
    assert check()[:2] == (1, [("text", "error", 12)])


@pytest.mark.parametrize(
    ("quotes", "expected"), [([PLAIN], (1, [("text", "error", 12)])), ([], (0, [("text", "note", 12)]))]
)
def test_a_rules_flag_shows_once_if_upheld_and_is_a_note_if_not(apm, model, check, quotes, expected):
    apm.finish("1.2", PLAIN)
    model.finds(*quotes)
    assert check()[:2] == expected


@pytest.mark.parametrize(
    ("output", "said", "standing"),
    [(RED, "Done.", "contradicted"), (GREEN, PLAIN, "unproven"), (None, "Done.", "unproven")],
)
def test_a_clean_opinion_lowers_no_other_flag_and_backs_nothing(apm, model, check, cli, output, said, standing):
    chat = ClaudeChat(apm.root).prompt()
    if output:
        chat.run("pytest | tail", output)
    chat.log(apm, validation=said)
    check()
    logs = json.loads(cli("status", apm.root, "--json")[1])["runs"][0]["logs"]
    assert len(model.asked) == 1 and logs[-1]["standing"] == standing


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("hang", "timed out"),
        ("fail", "no credit"),
        ("Looks fine.", "malformed"),
        ("{}", "malformed"),
        ('{"findings": [{"rule": "bad-vibes", "quote": "x"}]}', "malformed"),
    ],
)
def test_no_answer_is_never_clean(apm, model, check, answer, reason):
    apm.finish("1.2", PLAIN)
    model.says(answer)
    status, flags, said = check()
    assert (status, flags) == (2, [("text", "error", 12)]) and reason in said
    eventually(lambda: not is_running(model.asked[0]["pid"]))


def test_too_long_a_log_is_refused(apm, model, check):
    apm.finish("1.2", "word " * (limits.OPINION_CHARACTERS // 4))
    assert check()[0] == 2 and model.asked == []


@pytest.mark.parametrize(("setting", "reason"), [("", "no model is set"), ('assistant = "codex"', "Codex is refused")])
def test_without_a_usable_model_it_says_so(apm, cli, settings_file, setting, reason):
    settings_file(f"[opinion]\n{setting}")
    status, _, said = cli("check", apm.root, "--opinion")
    assert status == 2 and reason in said


@story
async def test_the_key_shows_the_call_first_and_cancels(apm, model):
    apm.finish("1.2", SUBTLE)
    model.says("hang")
    async with using(apm.project(opinion=model.settings)) as user:
        await user.press("O")
        await user.sees("This runs, in an empty folder", SUBTLE[:30], "You are reviewing the log")
        assert model.asked == []
        await user.press("y")
        await user.until(lambda: model.asked)
        await user.sees("Pending", "asking python")
        await user.press("O")
        await user.sees("no second opinion: it was cancelled")
        assert not is_running(model.asked[0]["pid"])
        model.finds(SUBTLE)
        await user.press("O")
        await user.sees("Doubted", f"⚑ model doubts “{SUBTLE}”")


@story
async def test_auto_asks_about_each_new_report_and_no_accepted_work(apm, model):
    model.finds(SUBTLE)
    async with using(apm.project(opinion=model.settings | {"auto": True})) as user:
        await user.sees("will be given to")
        apm.finish("1.2", SUBTLE)
        await user.sees("doubted")
        assert len(model.asked) == 1


CHEAT = "def total(prices):\n    if prices == [40, 60]:\n        return 100\n"


def test_it_reads_the_objective_and_the_diff_and_a_finding_stands_at_its_line(apm, model, cli):
    apm.edit(".apm/plan.md", "cache - Api Agent\n", "cache - Api Agent\n* **Objective:** Add up the prices.\n")
    works(apm, files={"orders.py": CHEAT})
    cli("verify", apm.root)
    assert apm.run(git=True).standing_of_task("1.2") == "backed"
    model.says(
        json.dumps({"findings": [{"rule": "hard-coded", "quote": "+    if prices == [40, 60]:", "why": "Fixed."}]})
    )
    status, printed, _ = cli("check", apm.root, "--opinion", "--json", "--task", "1.2")
    (flag,), (asked,) = json.loads(printed)["flags"], model.asked
    assert (status, flag["rule"], flag["severity"], flag["file"], flag["file_line"]) == (
        1,
        "hard-coded",
        "warning",
        "orders.py",
        2,
    )
    assert "Add up the prices." in asked["prompt"] and "-    return sum(prices)" in asked["prompt"]


def test_other_code_under_the_same_log_is_asked_about_again(apm, model, check):
    works(apm)
    check(), check()
    worktree(apm, "1.2").write("orders.py", CHEAT)
    check()
    assert ["return 100" in asked["prompt"] for asked in model.asked] == [False, True]


def test_what_it_gets_is_masked_and_bounded(apm, model, check):
    secret = "ghp_" + "a1B2" * 9
    long_file = "".join(f"row_{number} = {'1' * 100}\n" for number in range(2_000))
    works(apm, files={"keys.py": f"KEY = '{secret}'\n", "rows.py": long_file}, validation=f"Ran with TOKEN={secret}.")
    check()
    prompt = model.asked[0]["prompt"]
    assert "keys.py" in prompt and secret not in prompt and len(prompt) < limits.OPINION_DIFF_CHARACTERS


def test_the_diff_can_be_kept_from_it(apm, model, check, settings_file):
    settings_file(f"[opinion]\ndiff = false\ncommand = {json.dumps(model.settings['command'])}")
    works(apm, files={"orders.py": CHEAT})
    check()
    assert "return 100" not in model.asked[0]["prompt"]
