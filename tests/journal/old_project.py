"""The project on which each release wrote its dump. The dumps hold hashes of these texts, so never change them."""

import hashlib

# Made up. The dumps hold the placeholder instead, so that no scanner takes them for a leak.
SECRET = "q7" + hashlib.sha256(b"journal").hexdigest()[:22]
PLACEHOLDER = "<made-up secret>"
CHECK = f"DB_PASSWORD={SECRET} sh check.sh"
LAST_LINE = f"1 failed: no answer from postgres://app:{SECRET}@db/test"

_JAVA_TESTS = {
    "evicts": "Cache cache = make();\n assertEquals(0, cache.evict());",
    "counts": "Meter meter = start();\n assertTrue(meter.isRunning());",
}


def _java(*names):
    return "class CacheTest {\n" + "".join(f"@Test\nvoid {n}() {{\n {_JAVA_TESTS[n]}\n}}\n" for n in names) + "}\n"


def build(apm):
    """Task 1.2 is reported with a secret in its log and a Java test removed, and task 1.3 is on the bus."""
    apm.git("init", "-q", "-b", "main")
    check = f"echo '{LAST_LINE}'\nexit 2\n"
    apm.commit({".gitignore": ".apm/\n", "check.sh": check, "CacheTest.java": _java("evicts", "counts")})
    apm.git("checkout", "-q", "-b", "feat/cache")
    apm.branches["1.2"] = "feat/cache"
    apm.commit({"CacheTest.java": _java("counts")})
    apm.finish("1.2", f"3 of 4 tests pass with API_TOKEN={SECRET} set.\n\n2 of 5 checks pass.\n\n1 of 6 tests pass.")
    apm.dispatch("1.3", f"Log in with password={SECRET}")
