"""Check one reply against a gold answer, and explain the verdict."""

import argparse
import re
import sys

from mathglot.files.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the right answer, bare or in LaTeX")
    parser.add_argument("response", metavar="RESPONSE", help="the reply; - reads standard input")
    parser.add_argument("--lang", default="en", help="the question's language (default: en)")
    parser.add_argument("--integer", action="store_true", help="answers are whole numbers")
    parser.add_argument(
        "--strict", action="store_true", help="the rules for training: a finished answer in a box"
    )
    parser.add_argument("--question", help="with --strict, a formula copied from it is refused")
    # argparse has no public way to say that -x^2 and -\frac{1}{2} are values, as -5 is.
    parser._negative_number_matcher = re.compile(r"-[^-]")


def run(args: argparse.Namespace) -> int:
    from mathglot.checker.pipeline import trace

    response = sys.stdin.read() if args.response == "-" else args.response
    explanation = trace(
        args.gold, response, args.lang, args.integer, args.strict, args.question
    ).explanation()
    rows = {
        "verdict": explanation.verdict.reason,
        "answer": explanation.verdict.answer,
        "found by": explanation.found_by,
        "read as": explanation.answer_read_as,
        "gold as": explanation.gold_read_as,
        "why": explanation.why,
    }
    for label, text in rows.items():
        if text is not None:
            print(f"{label:<9} {printable(' '.join(text.split()))}")
    return 0 if explanation.verdict.correct else 1
