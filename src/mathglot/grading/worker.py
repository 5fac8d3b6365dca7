"""math-verify in a process of its own: one JSON job a line in, one result a line out.

Run as a script, so that nothing of the caller's `__main__` is imported again.
"""

import json
import logging
import os
import signal
import sys
from contextlib import suppress
from itertools import product
from typing import Any

MEMORY_BYTES = 2**30


def compare(gold: str, reply: str, latex_only: bool) -> dict[str, Any]:
    from math_verify import ExprExtractionConfig, LatexExtractionConfig, parse, verify

    def tolerant(function: Any, *args: Any, **kwargs: Any) -> Any:
        # math-verify would report running out of memory as a wrong answer.
        try:
            return function(*args, **kwargs, raise_on_error=True)
        except MemoryError:
            raise
        except Exception:
            return []

    kinds = [LatexExtractionConfig(), *([] if latex_only else [ExprExtractionConfig()])]
    golds = tolerant(parse, gold, kinds, parsing_timeout=None)
    answers = tolerant(parse, reply, kinds, parsing_timeout=None)
    pairs = product(golds, answers)
    return {
        "correct": any(tolerant(verify, g, a, timeout_seconds=None) for g, a in pairs),
        "parsed": all(any(not isinstance(x, str) for x in side) for side in (golds, answers)),
        "answer": next((answer for answer in answers if isinstance(answer, str)), None),
    }


def limit_cpu(seconds: float) -> None:
    """CPU time, so that a busy machine changes no verdict. The signal ends the process."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def main(seconds: float, niceness: int) -> None:
    results, sys.stdout = sys.stdout, sys.stderr
    logging.disable(logging.CRITICAL)
    if sys.platform != "win32":
        import resource

        os.nice(niceness)
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        with suppress(ValueError, OSError):  # Already lower, or not supported, as on macOS.
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    compare("$1$", r"$\frac{2}{2}$", False)  # Loading the grammar is not the first job's cost.
    print("ready", file=results, flush=True)
    for line in sys.stdin:
        limit_cpu(seconds)
        try:
            result = compare(**json.loads(line))
        except MemoryError:
            result = None
        limit_cpu(0)
        print(json.dumps(result), file=results, flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))
