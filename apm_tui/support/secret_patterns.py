"""What secrets look like. `secrets.mask` applies these patterns, and docs/journal.md lists them for users.

Patterns are kept as text, so that a process compiles only those that it needs. Every repeat is bounded or possessive,
or can start only once in a word, which keeps the time linear.
"""

from typing import NamedTuple


class SecretPattern(NamedTuple):
    """One way in which a secret is written."""

    hints: tuple[bytes, ...]  # lower case; the regex is tried only on lines that hold one of them
    regex: str  # its last group that matched is the secret; a group `name` is what the secret is called there
    after_hint: bytes = b""  # a regex for what must follow a hint that is a common word


# A value in quotes, which may be escaped as in JSON within JSON. A quote before a space or an operator closes a string.
_OPENS = r"(?![\s,;|&)\]}>])"
_ESCAPED_QUOTES = rf'\\"{_OPENS}(?P<escaped>(?:[^"\\\n]|\\[^"\n])++)'
_DOUBLE_QUOTES = rf'"{_OPENS}(?P<double>(?:[^"\\\n]|\\.)++)'
_SINGLE_QUOTES = rf"'{_OPENS}(?P<single>[^'\n]++)"
# A value without quotes ends where a shell's word does, or at punctuation that ends the word.
_BARE = r"""(?P<bare>(?![=:\[{])(?:[^\s"'`\\;&|<>()$,\]}]|\$(?![({])|\\[ $!&;#()]|[,\]}](?=\w))++)"""
_VALUE = rf"(?:[bru]?(?:{_ESCAPED_QUOTES}|{_DOUBLE_QUOTES}|{_SINGLE_QUOTES})|{_BARE})"

_SECRET_WORD = (
    r"(?:(?i:pass(?:word|wd|phrase)|secret|token|credentials?|[_.-](?:pass|pwd|auth)"
    r"|(?:api|access|account|app|auth|client|encryption|license|master|private|secret|signing)[_.-]?key)"
    r"|_KEY|_PAT|(?<=;)Pwd)"
    r"(?i:[_-]?\d{1,2}|[_-](?:base|value|data|b64|base64|prod|production|staging|dev|test|live|old|new))?"
)

_ASSIGNMENT = SecretPattern(
    (b"pass", b"pwd", b"secret", b"token", b"credential", b"key", b"auth", b"_pat"),
    rf"(?<![\w.-])(?P<name>[\w.-]{{0,80}}?{_SECRET_WORD})(?:\\?[\"']\]?)?"
    rf"(?P<sign>=|(?:: ?(?:str|string))?[ \t]{{0,40}}(?::=|=>|=|:)[ \t]{{1,40}}|:(?=\\?[\"'])){_VALUE}",
    rb"""[\w-]{0,17}+[\\"'\]]{0,3}+[ \t]{0,40}+[=:]""",
)
_FLAG = SecretPattern(
    (b"--",), rf"(?<![\w-])(?P<name>--(?!no-)[\w-]{{0,40}}?{_SECRET_WORD}) {{1,9}}(?!-){_VALUE}", b"[a-z]"
)

_SAME_COMMAND = r"\b[^\n;|&]{0,400}?"
_USER_FLAG = SecretPattern(
    (b"curl",),
    rf"\bcurl{_SAME_COMMAND} (?:-[a-zA-Z]{{0,5}}[uU] ?|--(?:proxy-)?user[ =])[\"']?[\w.@+${{}}-]{{0,100}}:{_BARE}",
)
_MYSQL_FLAG = SecretPattern(
    (b"mysql", b"mariadb"), rf"\b(?:mysql|mariadb)[a-z-]{{0,9}} (?:[^\n;|&]{{0,400}}? )?-p{_VALUE}"
)
_SHORT_FLAG = SecretPattern(
    (b"sshpass", b" login ", b"redis-cli"),
    rf"\b(?:sshpass -p|(?:docker|podman|az) login{_SAME_COMMAND} -p|redis-cli{_SAME_COMMAND} -a) ?{_VALUE}",
)

_URL_PASSWORD = SecretPattern(
    (b"://",), r"""://[^\s:/@"'`]{0,200}+:([^\s/"'`\\]{1,500}(?=@)|(?!\d*+/)[\w+/=]{1,200}+)@"""
)
_URL_TOKEN_AS_USER = SecretPattern((b"://",), r"://((?=[A-Za-z_-]{0,200}+\d)[\w-]{20,200}+)(?=@|:[^\s/@]{0,500}+@)")
_URL_PARAMETER = SecretPattern(
    (b"://",), r"[?&](?i:key|sig|signature|x-amz-signature|x-goog-signature|auth|jwt|pass|pwd)=([\w%+/=.~-]{8,}+)"
)
_WEBHOOK = SecretPattern(
    (b"://",),
    r"://(?:hooks\.slack\.com/services/\w{1,20}/\w{1,20}|discord(?:app)?\.com/api/webhooks/\d{1,30})/([\w-]++)",
)

_HEADER_SIGN = r"""(?:\\?["']\]?)?[ \t]?[:=][ \t]{0,9}(?:\\?["'])?"""
_SCHEME = r"(?i:bearer|basic|token|digest|negotiate|apikey|api-key|bot) "
_AUTHORIZATION = SecretPattern(
    (b"authorization",),
    rf"(?i:authorization){_HEADER_SIGN}(?:{_SCHEME}([\w.~+/=:-]++)|((?=[A-Za-z_-]{{0,200}}+\d)[\w.~+/=:-]{{8,}}+))",
)
_BEARER = SecretPattern((b"bearer ",), r"\b[Bb]earer ((?=[A-Za-z_.-]{0,200}+\d)[\w.~+/=-]{16,}+)")
_IN_COOKIE = r"[\w.~+/=%:-]"
_QUOTED_COOKIE = rf"""(?<==)(?:"{_IN_COOKIE}++"|\\"{_IN_COOKIE}++\\")"""
_COOKIES = rf"[\w.-]{{1,80}}=(?:{_IN_COOKIE}|{_QUOTED_COOKIE}|; (?=[\w.-]{{1,80}}=))++"
_COOKIE = SecretPattern((b"cookie",), rf"""(?i:cookie{_HEADER_SIGN}|--cookie ["']?)({_COOKIES})""")

# Keys that their issuers mark with a prefix.
_KEY_SHAPES = {
    (b"ghp_", b"gho_", b"ghu_", b"ghs_", b"ghr_", b"github_pat_"): r"gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_\w{30,}+",
    (b"glpat-",): r"glpat-[\w.-]{20,}+",
    (b"akia", b"asia"): r"A[KS]IA[A-Z0-9]{16}\b",
    (b"aiza", b"ya29.", b"gocspx-"): r"AIza[\w-]{35}|ya29\.[\w-]{30,}+|GOCSPX-[\w-]{20,}+",
    (b"sk-",): r"sk-(?=[\w-]{0,60}?[A-Za-z0-9]{16})(?=[\w-]{0,60}?[A-Z0-9])[\w-]{20,}+",
    (b"k_live_", b"k_test_", b"whsec_"): r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}+",
    (b"xox", b"xapp-"): r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}+",
    (b"npm_", b"pypi-ag", b"hf_"): r"(?:npm|hf)_[A-Za-z0-9]{34,}+|pypi-Ag[\w-]{50,}+",
    (b"sg.",): r"SG\.[\w-]{22}\.[\w-]{43}",
    (b"eyj",): r"eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+(?:\.[\w-]++)?",
}
# A key may also follow an escaped line end, a colour code or a diff's minus sign.
_WORD_START = r"(?:(?<![\w\\-])|(?<=\\[nrt])|(?<=\[\dm)|(?<=[\[;]\d\dm)|(?<=^-))"

PATTERNS = (
    *(SecretPattern(hints, f"{_WORD_START}({shape})") for hints, shape in _KEY_SHAPES.items()),
    _URL_PASSWORD,
    _URL_TOKEN_AS_USER,
    _URL_PARAMETER,
    _WEBHOOK,
    _AUTHORIZATION,
    _BEARER,
    _COOKIE,
    _USER_FLAG,
    _MYSQL_FLAG,
    _SHORT_FLAG,
    _FLAG,
    _ASSIGNMENT,
)

# A private key is rows of base64. Between rows stand line ends, real or escaped, quotes, and a listing's margins.
_MARGIN = r"(?:\\{1,4}[rn]|[^A-Za-z0-9]|\d{1,6}(?=[\t→:|])|E(?= ))"
_GAP = rf"{_MARGIN}{{0,60}}?"
_ROW = r"(?<![\\])(?!(?<=\n)\+)[A-Za-z0-9+/=]"
_MARKER = r"[A-Z0-9 ]{0,20} PRIVATE KEY(?: BLOCK)?-----"
_KEY_HEADERS = rf"(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,80}}+){{0,4}}"
PRIVATE_KEY = (
    rf"(?P<begin>-----BEGIN{_MARKER}{_KEY_HEADERS}{_GAP})?"
    rf"(?P<rows>{_ROW}{{40,}}+(?:{_GAP}{_ROW}{{40,}}+)*+(?:(?:{_GAP}{_ROW}++){{1,2}}?(?={_GAP}(?:-----END|\Z)))?)"
    rf"(?P<end>{_GAP}-----END{_MARKER})?"
)
PRIVATE_KEY_ROW = rf"\\+[rn]|(?m:^)(?:E |\+|\s*\d+[\t→:|])|({_ROW}++)"
