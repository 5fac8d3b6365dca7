"""Searches for replies that crash `check`, and for those that take it longest.

    python benchmarks/fuzz_checker.py [--seconds 60] [--seed 0]

A reply is a few fragments of mathematics, prose and markup, each repeated some number of times,
since random characters would rarely get past the tokenizer. The slowest replies so far are mutated
further. What this finds belongs in tests/checker/cases/: fuzzed.txt, or costly.py.
"""

import argparse
import random
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

from mathglot import check

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "checker" / "cases"))
from fragments import FRAGMENTS, GOLDS, LANGUAGES, WRAPPERS

MAX_BYTES = 200_000
REPEATS = (1, 1, 1, 1, 2, 5, 12, 40, 150, 400, 1_000, 4_000, 30_000, 200_000)


@dataclass(frozen=True)
class Case:
    gold: str
    lang: str
    strict: bool
    wrapper: str
    pieces: tuple[tuple[str, int], ...]

    def reply(self) -> str:
        room = MAX_BYTES // len(self.pieces)
        text = "".join(piece * min(times, room // len(piece)) for piece, times in self.pieces)
        return self.wrapper.replace("@", text)

    def seconds(self, tries: int = 1) -> float:
        reply, times = self.reply(), []
        for _ in range(tries):
            start = time.process_time()
            try:
                check(self.gold, reply, lang=self.lang, strict=self.strict, question=reply)
            except Exception as error:
                error.add_note(repr(self))
                raise
            times.append(time.process_time() - start)
        return min(times)


def new_piece(rng: random.Random) -> tuple[str, int]:
    return "".join(rng.choices(FRAGMENTS, k=rng.randint(1, 5))), rng.choice(REPEATS)


def new_case(rng: random.Random) -> Case:
    pieces = tuple(new_piece(rng) for _ in range(rng.randint(1, 3)))
    options = rng.choice(GOLDS), rng.choice(LANGUAGES), rng.random() < 0.2, rng.choice(WRAPPERS)
    return Case(*options, pieces)


def mutated(case: Case, rng: random.Random) -> Case:
    pieces, other = list(case.pieces), new_case(rng)
    at = rng.randrange(len(pieces))
    text, times = pieces[at]
    pieces[at : at + 1] = rng.choice(
        [
            [new_piece(rng)],
            [pieces[at], new_piece(rng)] if len(pieces) < 5 else [],
            [(text + rng.choice(FRAGMENTS), times)],
            [(rng.choice(FRAGMENTS) + text, times)],
            [(text, max(1, int(times * rng.uniform(0.3, 3))))],
        ]
    )
    kept = rng.choice(["gold", "lang", "wrapper", "pieces", "pieces", "pieces"])
    return replace(case, **{kept: tuple(pieces) if kept == "pieces" else getattr(other, kept)})


def slowest(seconds: float, seed: int = 0) -> list[tuple[float, Case]]:
    """The slowest case for each wrapper and set of rules, so that no one kind takes over."""
    rng, end = random.Random(seed), time.monotonic() + seconds
    best: dict[tuple[str, bool], tuple[float, Case]] = {}
    while time.monotonic() < end:
        known = list(best.values())
        case = mutated(rng.choice(known)[1], rng) if known and rng.random() < 0.6 else new_case(rng)
        record = best.get((case.wrapper, case.strict), (0.0,))[0]
        # A second look leaves out start-up, and the machine's slow spells.
        if case.seconds() > record and (spent := case.seconds(3)) > record:
            best[case.wrapper, case.strict] = spent, case
    return sorted(((case.seconds(7), case) for _, case in best.values()), key=lambda row: -row[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for spent, case in slowest(args.seconds, args.seed):
        print(f"{spent * 1e3:.1f} ms: {case!a}")
