"""`fresh`: word problems made from a seed, the same in every language."""

from mathglot.benchmarks.benchmark import Benchmark
from mathglot.benchmarks.fresh.problems import read
from mathglot.benchmarks.fresh.wording import locales
from mathglot.benchmarks.problem import LEVELS
from mathglot.benchmarks.protocols import EVALSCOPE, NATIVE

FRESH = Benchmark(
    name="fresh",
    title="Fresh",
    read=read,
    languages=tuple(locales()),
    levels=LEVELS,
    splits=("test", "train"),
    protocols=(NATIVE, EVALSCOPE),
    options=frozenset({"seed", "size"}),
)
