"""Fuzzes `check` with atheris: no exception, no overrun, and the quick path agrees with the full.

    pip install atheris
    python benchmarks/fuzz_checker.py -max_total_time=60

Each input byte picks a fragment of mathematics or of prose, since random characters would rarely
get past the tokenizer. What it finds belongs in tests/checker/cases/fuzzed.txt.
"""

import sys
import time
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mathglot"]):
    import mathglot.checker.pipeline  # noqa: F401
    from mathglot.checker import check, explain

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "checker" / "cases"))
from fragments import FRAGMENTS, GOLDS, LANGUAGES, WRAPPERS

# Instrumented code runs many times slower than the 50 ms that a check is allowed.
MAX_SECONDS = 1.0


def one_input(data: bytes) -> None:
    if len(data) < 4:
        return
    lang, wrapper = LANGUAGES[data[0] % len(LANGUAGES)], WRAPPERS[data[1] % len(WRAPPERS)]
    text = "".join(FRAGMENTS[byte % len(FRAGMENTS)] for byte in data[3:])
    gold = GOLDS[data[2]] if data[2] < len(GOLDS) else text[: data[2] % 32]
    response = wrapper.replace("@", text)
    start = time.process_time()
    try:
        verdict = check(gold, response, lang=lang)
        assert time.process_time() - start < MAX_SECONDS, "overrun"
        assert verdict == explain(gold, response, lang=lang).verdict, "the two paths disagree"
    except Exception as error:
        error.add_note(f"check({gold!r}, {response!r}, lang={lang!r})")
        raise


if __name__ == "__main__":
    atheris.Setup([*sys.argv, "-max_len=64"], one_input)
    atheris.Fuzz()
