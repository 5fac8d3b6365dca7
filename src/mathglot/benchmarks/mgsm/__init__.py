"""MGSM: 250 GSM8K problems, translated by people into ten languages (arXiv:2210.03057)."""

from mathglot.benchmarks.benchmark import Benchmark
from mathglot.benchmarks.mgsm import data
from mathglot.benchmarks.mgsm.published import PROTOCOLS

MGSM = Benchmark(
    name="mgsm",
    title="MGSM",
    read=data.read,
    identify=data.identify,
    protocols=PROTOCOLS,
    exemplars=data.exemplars,
    languages=data.LANGUAGES,
    source=data.SOURCE,
    published=250,
)
