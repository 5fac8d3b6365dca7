"""Making room for one socket per request in flight."""

import sys

from mathglot.errors import InputError

_SPARE = 64


def reserve(sockets: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = sockets + _SPARE
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
    except (ValueError, OSError):
        raise InputError(
            f"{sockets} connections need {needed} open files, but the open-file limit is {hard}. "
            f"Raise it with `ulimit -n {needed}`, or lower --eval-batch-size."
        ) from None
