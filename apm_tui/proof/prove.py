"""The way in: a verdict on one snapshot, from the cache or from a run that waits its turn."""

import errno
import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from apm_tui.model.proof import NoVerdict, Proof
from apm_tui.proof.request import NoVerdictError, Progress, ProofCancelledError, Request
from apm_tui.proof.verdict import VerdictMaker, last_lines
from apm_tui.support.folders import cache_folder
from apm_tui.support.locks import LockCancelledError, LockError, one_at_a_time
from apm_tui.support.plain import one_line
from apm_tui.support.secrets import mask


def prove(request: Request, cancelled: threading.Event, on_progress: Callable[[Progress], object]) -> Proof | NoVerdict:
    """Blocks until there is a verdict, or a reason why there is none. `on_progress` is called on this thread."""
    try:
        maker = VerdictMaker(request, cancelled, on_progress)
        if cached := maker.cached():
            return cached
        on_progress(Progress("waiting for another run"))
        with one_at_a_time(cache_folder() / "runs.lock", cancelled):
            # While we waited, another process may have judged the same code.
            return maker.cached() or maker.make()
    except (ProofCancelledError, LockCancelledError):
        return replace(_no_verdict(request, "it was cancelled"), is_cancelled=True)
    except NoVerdictError as error:
        return _no_verdict(request, error.reason, error.output)
    except (OSError, LockError) as error:
        return _no_verdict(request, _cause_of(error))


def _cause_of(error: Exception) -> str:
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or os.strerror(errno.ENOSPC) in str(error):
        return f"the disk is full: {getattr(error, 'strerror', None) or error}"
    if isinstance(error, OSError) and error.strerror:
        return ": ".join(filter(None, [error.strerror, str(error.filename or "")]))
    return str(error)


def _no_verdict(request: Request, reason: str, output: tuple[str, ...] = ()) -> NoVerdict:
    return NoVerdict(
        reason=one_line(mask(reason)),
        at=time.time(),
        command=mask(request.check.command),
        tree=request.tree,
        output=last_lines(output),
    )
