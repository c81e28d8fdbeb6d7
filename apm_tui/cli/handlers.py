"""The handler of each command that prints and ends, by the command's name."""

from argparse import Namespace
from collections.abc import Callable

from apm_tui.cli import all_projects, carry, check, digest, doctor, hooks, lifecycle, relay, status, trace, verify

HANDLERS: dict[str, Callable[[Namespace], int]] = {
    "status": lambda options: (all_projects.status_of_all if options.all_projects else status.status)(options),
    "next": carry.next_action,
    "bind": carry.bind,
    "check": check.check,
    "trace": trace.trace,
    "verify": verify.verify,
    "relay": relay.relay,
    "digest": digest.digest,
    "hooks": hooks.hooks,
    "init": lifecycle.init,
    "archive": lifecycle.archive,
    "doctor": doctor.doctor,
}
