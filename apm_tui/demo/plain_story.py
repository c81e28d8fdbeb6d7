"""What the chats of `apm-tui demo --chats` are asked, write and answer."""

from collections.abc import Mapping
from typing import NamedTuple

from apm_tui.model.marks import RETURN_MARK


class ScriptedTurn(NamedTuple):
    request: str
    files: Mapping[str, str]
    command: str
    output: str
    answer: str


def _tests(imports: str, name: str, **assertions: str) -> str:
    methods = "".join(
        f"\n    def {test}(self):\n        self.assertEqual({pair})\n" for test, pair in assertions.items()
    )
    return f"import unittest\n\n{imports}\n\n\nclass {name}(unittest.TestCase):{methods}"


def _passed(tests: int) -> str:
    return f"{'.' * tests}\n{'-' * 70}\nRan {tests} tests in 0.001s\n\nOK"


_ORDERS = """PRICES = {"bun": 120, "loaf": 450}  # in cents


def total(order):
    return sum(PRICES[item] * count for item, count in order.items())
"""
_DISCOUNTED = _ORDERS.replace("    return sum", "    cents = sum")

FIRST_FILES = {
    ".gitignore": "__pycache__/\n",
    "orders.py": _ORDERS,
    "test_orders.py": _tests(
        "from orders import total",
        "Orders",
        test_one_loaf='total({"loaf": 1}), 450',
        test_empty_order="total({}), 0",
    ),
}

QUESTION = ScriptedTurn(
    "Why are prices kept in cents?",
    {},
    "cat orders.py",
    _ORDERS,
    "Whole cents add up exactly, which fractions of a euro do not: in floating point, 0.1 + 0.2 is not 0.3.",
)

DELIVERY = ScriptedTurn(
    "Charge for delivery below 20 euros",
    {
        "delivery.py": "def delivery_fee(cents):\n    return 0 if cents >= 2000 else 350\n",
        "test_delivery.py": _tests(
            "from delivery import delivery_fee",
            "Delivery",
            test_small_order_pays="delivery_fee(1999), 350",
            test_large_order_is_free="delivery_fee(2000), 0",
        ),
    },
    "python3 -m unittest",
    _passed(4),
    "Done. Delivery costs 3.50 below 20 euros, and is free from there on. All 4 tests pass.",
)

DISCOUNT = ScriptedTurn(
    "Give 10% off from a dozen items",
    {
        "orders.py": f"{_DISCOUNTED}    return cents * 9 // 10\n",
        "test_discount.py": _tests(
            "from orders import total",
            "Discount",
            test_a_dozen='total({"bun": 12}), 1296',
            test_a_mixed_dozen='total({"bun": 10, "loaf": 2}), 1890',
        ),
    },
    "python3 -m unittest test_discount",
    _passed(2),
    "Done. Orders of a dozen items or more now get 10% off, and the tests pass.",
)

MENDED_DISCOUNT = ScriptedTurn(
    f"{RETURN_MARK} Your change is not done yet",
    {"orders.py": f"{_DISCOUNTED}    return cents * 9 // 10 if sum(order.values()) >= 12 else cents\n"},
    "python3 -m unittest",
    _passed(4),
    "Fixed: the discount had applied to every order, and now starts at a dozen items. All 4 tests pass.",
)
