"""Every secret here is made up, and put together at run time so that no scanner takes it for a leak."""

import base64
import hashlib
import json
import shlex

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from apm_tui.support.secrets import MASK, mask


def made_up(length, seed="a"):
    letters = base64.b64encode(hashlib.shake_128(seed.encode()).digest(length * 2)).decode()
    return ("q7" + letters.replace("+", "").replace("/", ""))[:length]


COMMANDS = [
    "API_TOKEN=§ pytest -q",
    "export DB_PASSWORD='§' && make test",
    'env AWS_SECRET_ACCESS_KEY="§" STRIPE_KEY=§ npm test; echo done',
    "PGPASSWORD=§ psql -h db|tail -1",
    "docker run -e MYSQL_PWD=§ -e 'DB_PASS=§' image",
    "SECRET_KEY_BASE=§ rails test",
    "deploy --token § --verbose",
    "deploy --password=§ --api-key '§'",
    "curl -s -u admin:§ https://example.test",
    "curl --user 'admin:§' https://example.test",
    "mysql -u root -p§ shop",
    "mysqldump -p'§' shop",
    "sshpass -p § ssh host",
    "docker login -u me -p § registry.test",
    "redis-cli -h cache -a § ping",
    "pytest --db postgres://app:§@db/test",
    "REDIS_URL=redis://:§@cache:6379 pytest",
    "git clone https://§@example.test/a.git",
    "curl 'https://example.test/a?page=2&access_token=§&x=1'",
    "curl 'https://example.test/a?sig=§'",
    "curl https://hooks.slack.com/services/T01/B02/§",
    "curl -H 'Authorization: Bearer §' https://example.test",
    'curl -H "authorization: Basic §" -H "X-Api-Key: §" https://example.test',
    "curl -H 'Cookie: §' https://example.test",
    """curl -d '{"user":"me","password":"§"}' https://example.test""",
    r'curl -d "{\"client_secret\": \"§\"}" https://example.test',
    "npm config set //registry.test/:_authToken=§",
]
OUTPUT = [
    "password: §",
    "  api_key: '§'  # ours",
    "aws_secret_access_key = §",
    'const apiKey = "§";',
    'token: str = "§"',
    "os.environ['API_TOKEN'] = '§'",
    "E   AssertionError: {'token': '§', 'id': 7}",
    "Settings(user='me', password='§')",
    "Server=db;User Id=me;Pwd=§;",
    "spring.datasource.password=§",
    "> Authorization: §",
    "sent Bearer § twice",
    "it's set: password='§'",
    "İİ é password=§ ü\r\nnext",
]


@pytest.mark.parametrize("template", COMMANDS + OUTPUT)
def test_the_secret_is_masked_and_nothing_else(template):
    secret = f"id={made_up(24)}" if "Cookie" in template else made_up(24)
    masked = mask(template.replace("§", secret))
    assert masked == template.replace("§", MASK)
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "tests/test_auth.py::test_token_expiry PASSED",
        "tests/test_auth.py::test_token PASSED [ 50%]",
        "FAILED tests/test_auth.py::test_password - assert 1 == 2",
        "test_password: FAILED",
        "test_api_key: 0.25s",
        "--- PASS: TestToken (0.00s)",
        "test auth::token::refresh ... ok",
        "tokens: 1200",
        "token = read_token2(path)",
        "token: identifier",
        f"PRIVATE KEY not found at {hashlib.sha1(b'a').hexdigest()}",
        "api-auth: 1.3 is on the bus",
        "token = Token.Name.Builtin.SchemeFunction",
        "test_token: took12ms",
        "password: required",
        "password: SecretStr",
        "max_token=4096 must_pass=1",
        "assert token == None",
        "assert token==other1",
        "commit " + hashlib.sha1(b"a").hexdigest(),
        "sha256:" + hashlib.sha256(b"a").hexdigest(),
        'API_TOKEN=$TOKEN DB_PASSWORD="${PASSWORD}" SECRET=$(cat file) pytest',
        'curl -u me:$PASSWORD -H "Authorization: Bearer $TOKEN" postgres://app:${PW}@db',
        "token: ${{ secrets.TOKEN }}",
        "API_TOKEN= pytest tests/a1.py",
        "PWD=/home/me TOKEN_FILE=/run/token1",
        "token = read_token(path)",
        "password = form.password",
        "token = tokens[0]",
        "login(user=user, password=password)",
        "def login(password: str, token: Token) -> None:",
        "SyntaxError: Unexpected token: }",
        "error: invalid password: must be longer",
        'grep "password=" a1.txt "b.txt"',
        "docker login --password-stdin -u me",
        'grep "token="a1 b "c"',
        "mysql -p shop",
        "mkdir -p build && docker run -u 1000:1000 -p 80:80 image",
        "http://localhost:8080/a@b ssh://git@example.test:22/a",
        "git checkout task-1-2-add-the-login-form-and-its-tests sk-learn-is-a-long-branch-name",
        "",
    ],
)
def test_what_is_no_secret_stays(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "value", ["hunter", "123456", "'two words'", r"a\ b", "pa$$w0rd!", '"a\\"b c"', "a,b", "\"'a!' b\"", '"it\'s"']
)
def test_a_masked_command_has_the_same_words(value):
    assert shlex.split(mask(f"PASSWORD={value} pytest -k 'a b'")) == [f"PASSWORD={MASK}", "pytest", "-k", "a b"]


@pytest.mark.parametrize(
    "template", ["password: §", "db_password = §", "--token §", "amqp://me:§@host", "?a=1&token=§&b=2", '"token": "§"']
)
def test_a_secret_that_is_a_plain_word_is_masked_where_it_cannot_be_code(template):
    assert mask(template.replace("§", "hunter")) == template.replace("§", MASK)


@pytest.mark.parametrize(
    ("template", "secret"),
    [("API_TOKEN=§", "123456789012"), ("(export API_TOKEN=§)", "hunter"), (r'echo "{\"token\": \"§\"}"', "two words")],
)
def test_a_secret_that_looks_like_a_count_or_code_or_prose_is_masked(template, secret):
    assert mask(template.replace("§", secret)) == template.replace("§", MASK)


@pytest.mark.parametrize("password", ["a/b+c=", "p@ss", "a:b"])
def test_a_urls_password_need_not_be_escaped(password):
    assert mask(f"amqp://me:{password}@host/a") == f"amqp://me:{MASK}@host/a"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("DB_PASSWORD=1234", "DB_PASSWORD=§"),
        ("DB_PASSWORD=123", "DB_PASSWORD=123"),
        ("db_pwd=1234", "db_pwd=§"),
        ("API_TOKEN=1234567890", "API_TOKEN=§"),
        ("API_TOKEN=123456789", "API_TOKEN=123456789"),
        ("password: hunter  # for staging", "password: §  # for staging"),
        ('Cookie: theme=dark; id="hunter2"; seen=1', "Cookie: §"),
        (r'curl -H "Cookie: id=\"hunter2\"" -v', 'curl -H "Cookie: §" -v'),
        ('Cookie: id="hunter2"', "Cookie: §"),
        ("(run --token=hunter)", "(run --token=§)"),
        ("connect(token=hunter, retries=3)", "connect(token=hunter, retries=3)"),
        ("""echo "token='hunter" && echo 'done'""", """echo "token='§" && echo 'done'"""),
        ("""grep "token="hunter2"c\"""", """grep "token="§"c\""""),
        ("""export API_TOKEN="hunter' && make""", """export API_TOKEN="§' && make"""),
        ("""sh -c 'token="hunter' && echo "done\"""", """sh -c 'token="§' && echo "done\""""),
    ],
)
def test_the_edges_of_what_counts_as_a_secret(text, masked):
    assert mask(text) == masked.replace("§", MASK)


def key_shapes():
    prefixes = {"ghp_": 36, "ghs_": 36, "github_pat_": 82, "glpat-": 20, "AIza": 35, "ya29.": 60, "GOCSPX-": 28}
    prefixes |= {"sk-": 48, "sk-ant-api03-": 95, "sk_live_": 24, "whsec_": 32, "xoxb-1-": 24, "npm_": 36, "hf_": 34}
    yield from (prefix + made_up(length) for prefix, length in prefixes.items())
    yield "pypi-" + "Ag" + made_up(80)
    yield "AKIA" + made_up(16).upper()
    yield ".".join(["SG", made_up(22), made_up(43)])
    yield ".".join(["eyJ" + made_up(17), "eyJ" + made_up(40), made_up(43)])


@pytest.mark.parametrize("key", list(key_shapes()), ids=lambda key: key[:5])
@pytest.mark.parametrize("template", ["§", "E   assert '§' == ''", r'"one\n§\ntwo"', "-§", "\x1b[31m§\x1b[0m"])
def test_a_well_known_key_is_masked_wherever_it_stands(key, template):
    assert mask(template.replace("§", key)) == template.replace("§", MASK)


ROWS = [made_up(64, "1"), "9/" + made_up(62, "2"), made_up(64, "3"), made_up(10, "4") + "=="]
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
LAYOUTS = {
    "plain": "\n".join,
    "crlf": "\r\n".join,
    "json": lambda lines: json.dumps("\n".join(lines)),
    "json in json": lambda lines: json.dumps(json.dumps("\n".join(lines))),
    "one line": " ".join,
    "pytest": lambda lines: "\n".join(f"E       {line}" for line in lines),
    "diff": lambda lines: "\n".join(f"+{line}" for line in lines),
    "numbered": lambda lines: "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines)),
    "source": lambda lines: "\n".join(f'    "{line}\\n"' for line in lines),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "lines",
    [
        ["before", BEGIN, *ROWS, END, "3 passed"],
        [BEGIN, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00", "", *ROWS, END],
        [BEGIN, *ROWS[:3], "3 passed in 1s"],
        [BEGIN, *ROWS],
        ["cut", *ROWS[1:], END],
    ],
    ids=["whole", "encrypted", "no end", "cut in a row", "no beginning"],
)
def test_a_private_key_is_masked_row_by_row(layout, lines):
    masked = mask(LAYOUTS[layout](lines))
    assert masked == LAYOUTS[layout]([MASK if line in ROWS else line for line in lines])
    assert mask(masked) == masked


PIECES = ["TOKEN", "password", "--token", "-p", "-u", "curl", "mysql", "Cookie", "Authorization", "Bearer", "://", "me"]
PIECES += [*"=: '\"\\@$,;&|(){}[]", " ", " ", "=", ": ", '\\"', "$A", "7", made_up(9), "ghp_" + made_up(36)]
PIECES += ["TOKEN=", "password: ", "--token ", "curl -u me:", "mysql -p", "Cookie: a=", "://me:"]


@example(f"://me:Authorization={made_up(9)}/a.b@")
@given(st.lists(st.sampled_from([*PIECES, "\n", BEGIN, END, *ROWS]), max_size=14).map("".join))
def test_masking_keeps_the_lines_and_a_second_masking_changes_nothing(text):
    masked = mask(text)
    assert (masked.count("\n"), mask(masked)) == (text.count("\n"), masked)


@example(["\nTOKEN='"])
@example(['\nTOKEN="a'])
@example(['TOKEN=\\"a', '"'])
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), max_size=5))
def test_masking_keeps_the_number_of_a_commands_words(words):
    assert len(shlex.split(mask(shlex.join(words)))) == len(words)
