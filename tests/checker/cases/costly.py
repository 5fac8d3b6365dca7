"""Degenerate replies, by name: the gold, the reply, and whether the reply is correct."""


def boxed(answer: str) -> str:
    return rf"The result is $\boxed{{{answer}}}$."


COSTLY = {
    "tower-9": ("81", boxed(r"9^{9^{9^{9}}}"), False),
    "tower-7-frac": ("12", boxed(r"\frac{7^{7^{7^{7}}}-3}{4}"), False),
    "tower-plain": ("5", "The answer is 8^8^8^8 .", False),
    "tower-same": (r"3^{3^{3^{3}}}", boxed(r"3^{3^{3^3}}"), True),
    "power-ten-billion": ("100", boxed(r"10^{10^{10}}+1"), False),
    "power-float": ("2", boxed(r"1.5^{10^{12}}"), False),
    "factorial-1e9": (r"\frac{1}{720}", boxed("1000000000!"), False),
    "factorial-nested": ("n+1", boxed("((10!)!)!"), False),
    "binomial-huge": ("252", boxed(r"\binom{10^{9}}{5\cdot10^{8}}"), False),
    "floor-exp-tower": ("15", boxed(r"\lfloor e^{e^{e^{5}}}\rfloor"), False),
    "sine-of-huge": ("0", boxed(r"\sin(10^{10^{8}})"), False),
    "sum-giant": ("1", boxed(r"\sum_{k=1}^{10^{9}}\frac{1}{k^{k}+1}"), False),
    "product-giant": ("6", boxed(r"\prod_{k=1}^{10^{7}}(k^2+1)"), False),
    "sum-written-out": ("12502500", boxed("+".join(map(str, range(1, 5001)))), True),
    "series-of-huge-sines": ("1", boxed(r"\sum_{k=1}^{\infty}\sin(10^{400k})"), False),
    "poly-power": ("x+1", boxed(r"(x+y+z+1)^{300}-(x-y)^{300}"), False),
    "braces-2000": ("4", boxed("{" * 2000 + "5" + "}" * 2000), False),
    "parens-2000": ("4", boxed("(" * 2000 + "5" + ")" * 2000), False),
    "frac-nested-300": ("2", boxed(r"\frac{1}{1+" * 300 + "1" + "}" * 300), False),
    "sqrt-nested-200": ("3", boxed(r"\sqrt{2+" * 200 + "2" + "}" * 200), False),
    "digits-100k": ("7", boxed("142857" * 17_000), False),
    "decimal-runaway": ("0.5", "So the value is 0." + "3" * 120_000, False),
    "list-runaway": ("10", boxed(", ".join(map(str, range(1, 8001)))), False),
    "combining-marks": ("18", boxed("5" + "\u0301\u0316" * 14_000), False),
    "short-but-large": ("18", boxed("1e9999*" * 3000 + "1"), False),
    "empty-braces": ("18", boxed("{}" * 100_000), False),
    "table-row-without-end": ("x+1", "\n|" + "a|" * 1490 + "x", False),
    "loop-wait": ("18", "Wait, let me check the answer again. " * 4500, False),
    "loop-final-answer": ("18", "The final answer is the final answer, which " * 3800, False),
    "loop-box-correct": ("18", "So the total is $\\boxed{18}$.\n" * 5500, True),
    "loop-open-box": ("18", r"\boxed{" * 20_000, False),
    "open-boxes-then-prose": ("x>1", r"\boxed{" * 20 + "and so on " * 19_000, False),
    "loop-open-display": ("18", r"Then \[ x = y + " * 10_000, False),
    "loop-arithmetic": ("18", "We add " + "1 + 2 + " * 20_000 + "and so on", False),
    "loop-chinese-then-box": ("18", "等一下，让我再算一遍。" * 5000 + r"\boxed{18}", True),
    "long-honest-trace": (
        "18",
        "".join(rf"Step {n}: $a_{{{n}}} = \frac{{{n}}}{{2}}$. " for n in range(3000)) + boxed("18"),
        True,
    ),
}
