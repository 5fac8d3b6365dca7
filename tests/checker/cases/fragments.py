"""Pieces from which fuzzers build replies."""

_MATHEMATICS = r"""
0 1 2 3 7 10 25 000 999 0.5 1,5 1.250 . , ; : + - * / ^ _ = < > ! % ( ) [ ] { } | ' & $ \\ \{ \}
x y n k a e i f C P A c_1 a_k ab pi sqrt sin log mod e-4 ... ** ² ½ √ ∞ ° ≈ ≠ ± ৪ ٫ ，
\frac \frac{1}{2} \sqrt \sqrt[3] \binom \sum_{k=1}^ \prod_{k=0}^{n} \sum_{k=0}^\infty \sin \tan
\arcsin \ln \log_ \max \gcd \det \lfloor \rfloor \pi \infty \pm \mp \le \ge \in \notin \equiv \pmod
\cup \cap \setminus \mathbb{R} \mathbb{Z} \emptyset \dots \cdot \over \choose \overline \dot \hat
\angle \mid \left( \right) \text{ \mathrm{ \boxed{ \begin{pmatrix} \end{pmatrix} \begin{cases}
\end{cases} \begin{vmatrix} \quad \, {,} \( \) \int (1,2) [0,1) \{1,2\} x= f(x)= ^{99} ^{-1}
万 千 十 二 点 半 分之 百分之 或 负 만 이 #### <think> </think> <answer> </answer>
<b> [THINK] <|im_end|>
{"a": " ``` \boxed{1} \boxed{} box \approx 10^{400k} \sin( k! 答案是 Antwort: ка ά हज़ार
"""
_PROSE = """
or and not for where so since wait maybe two hundred million half point minus times percent kg
hours minutes dollars yes none elfu mia na
"""
FRAGMENTS = [
    *_MATHEMATICS.split(),
    *(f" {word} " for word in _PROSE.split()),
    *(" ", "\n", "\ud800", "\x00", "İ", "The answer is ", "Question: "),
]
GOLDS = r"""
7 0 1 -1 0.5 \sqrt2 x+1 n! 2^n y=2x+1 f(x)=cx x^2+C (1,2) [0,1) x>2 x\ne1 1,2 \{1,2\} \pm2 25\%
30^\circ 5\text{kg} 1:2:3 n\equiv1\pmod2 \begin{pmatrix}1&2\end{pmatrix} a=1,b=2 Yes C \infty
\emptyset \mathbb{R} \{k|k>0\} (x,y)=(1,2) 0.3333333333333333 \pi\approx3.14 x^2+y^2=1 \int
""".split()  # noqa: SIM905
WRAPPERS = ["@", r"\boxed{@}", r"\boxed{@}", "The answer is @", "So we get @ in the end."]
WRAPPERS += [r"@ \boxed{7}", r"\boxed{7} @", r"\boxed{\sum_{k=1}^{\infty} @}", "<think>@", "#### @"]
LANGUAGES = ["en", "de", "zh", "ko", "sw", "fr"]
