"""Task 1.2 as a change that is worth reviewing: real code in a few files, with the chat that wrote it."""

from apm_tui.evidence.own_run.accepting import WAS_OFFERED
from tests.helpers import shop
from tests.helpers.transcripts import ClaudeChat

ORDERS = '''"""Orders and their totals."""

from prices import price_of

FREE_SHIPPING_FROM = 100


def total(names):
    """The price of an order, in cents."""
    return sum(price_of(name) for name in names)


def ships_free(names):
    return total(names) >= FREE_SHIPPING_FROM
'''
CACHED_ORDERS = ORDERS.replace("from prices import price_of", "from cache import cached_price").replace(
    "price_of(name) for name in names", "cached_price(name) for name in names"
)
CARELESS_ORDERS = CACHED_ORDERS.replace("for name in names)", "for name in set(names))")
CACHE = '''"""Keeps each price in memory once it is known."""

from prices import price_of

_known = {}


def cached_price(name):
    if name not in _known:
        _known[name] = price_of(name)
    return _known[name]


def evict(name):
    # The next read goes to the database again.
    _known.pop(name, None)
'''
BASE = {
    "prices.py": 'PRICES = {"delta": 40, "box": 20}\n\n\ndef price_of(name):\n    return PRICES[name]\n',
    "orders.py": ORDERS,
    "test_orders.py": shop.suite("orders", total='assertEqual(total(["delta", "delta", "box"]), 100)'),
    "uv.lock": "version = 1\n",
}
CACHE_TESTS = shop.suite("cache", price='assertEqual(cached_price("box"), 20)', evict='assertIsNone(evict("box"))')


def start(apm, check="python3 -m unittest"):
    apm.edit(
        ".apm/plan.md",
        "Add the cache - Api Agent\n* **Validation:** The suite passes.",
        "Add the cache - Api Agent\n* **Objective:** Look each price up only once.\n"
        "* **Validation:** The whole suite passes.",
    )
    shop.open_shop(apm, BASE, check)
    apm.project().journal.put(WAS_OFFERED, True)


def works(apm, orders=CACHED_ORDERS, more=None):
    """The Worker runs only its own tests, commits, and reports Success."""
    checkout = shop.worktree(apm, "1.2")
    files = {"cache.py": CACHE, "orders.py": orders, "test_cache.py": CACHE_TESTS, "uv.lock": "version = 2\n"}
    chat = ClaudeChat(apm.root).prompt()
    chat.run(f"cd {checkout.root} && python3 -m unittest test_cache", "Ran 2 tests in 0.001s\n\nOK")
    checkout.commit(files | (more or {}))
    chat.log(apm, validation="Both cache tests pass.").record("system", subtype="turn_duration")
