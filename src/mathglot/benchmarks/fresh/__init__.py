"""`fresh`: word problems made from a seed, the same in every language."""

from mathglot.benchmarks.benchmark import Benchmark
from mathglot.benchmarks.fresh.problems import Generated
from mathglot.benchmarks.fresh.wording import locales
from mathglot.benchmarks.problem import LEVELS
from mathglot.benchmarks.prompts import NATIVE

FRESH = Benchmark(
    name="fresh",
    title="Fresh",
    read=Generated,
    languages=tuple(locales()),
    levels=LEVELS,
    splits=("test", "train"),
    template=NATIVE,
    options=frozenset({"seed", "size"}),
)
