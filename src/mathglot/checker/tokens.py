"""Flattened text, cut into numbers, variables, symbols and words.

The hard part is a run of Latin letters, which may be a word (`or`), a unit (`cm`), a function
(`sqrt`) or a product (`mn`). Its mode and its neighbours decide.
"""

import re
from dataclasses import dataclass
from typing import Literal

from mathglot.checker.limits import Budget
from mathglot.checker.notation import WIDE_SPACE, Plain
from mathglot.checker.numerals import Style, read_digits
from mathglot.checker.spelled import read_spelled
from mathglot.checker.tree import Number
from mathglot.checker.vocabulary import LETTER, UNSPACED, Word, fold

Kind = Literal["number", "letter", "function", "symbol", "word"]

OPENING = frozenset("([{⦃⟦⌊⌈⟨")
CLOSING = frozenset(")]}⦄⟧⌋⌉⟩")
RELATIONS = frozenset("=≈≡<>≤≥≠∈∉")
POSTFIX = frozenset("!%‰°²³")
INFIX = RELATIONS | frozenset("+-*/^_±∓∪∩∖") | {"under"}

_FUNCTIONS = {
    name: name
    for name in re.findall(
        r"\w+",
        "sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan arccot ln log lg exp "
        "max min gcd lcm abs floor ceil cbrt factorial binom det",
    )
} | {
    "asin": "arcsin", "acos": "arccos", "atan": "arctan", "arctg": "arctan", "tg": "tan",
    "ctg": "cot", "sen": "sin", "cosec": "csc", "comb": "binom", "binomial": "binom",
}  # fmt: skip
_SPELLED_SYMBOLS = {
    "sqrt": "√", "pi": "π", "inf": "∞", "infinity": "∞", "oo": "∞", "mod": "\\mod",
    "alpha": "α", "beta": "β", "theta": "θ", "lambda": "λ", "omega": "ω", "phi": "φ",
}  # fmt: skip
_PUNCTUATION = {
    ",": "comma", ";": "comma", WIDE_SPACE: "comma", "\n": "stop", "。": "stop", "।": "stop",
    "৷": "stop", "?": "stop", "؟": "stop", "⇒": "so", "∨": "or", "∧": "and", "∀": "condition",
    "~": "range",
}  # fmt: skip
_MATHEMATICAL = OPENING | CLOSING | INFIX | POSTFIX | frozenset("|:'√∛∑∏∅&↵…∠△∫∂⊂⊆")

_PIECE = re.compile(
    r" *+(?:(?P<integer>[0-9]{1,18}+(?=[-+*/^)}=]))|(?P<operator>[-+*/^=_])"
    r"|(?P<digits>[0-9]|(?<![\w.)])\.(?=[0-9]))|(?P<greek>[α-ωΓΔΘΛΣΦΨΩℕℤℚℝℂ∞])"
    rf"|(?P<letters>(?:(?![α-ωℕℤℚℝℂ]){LETTER}){{1,64}})|(?P<command>\\[a-zA-Z]+)|(?P<other>\.\.\.|.))",
    re.DOTALL,
)
_LATIN = re.compile(r"[a-zA-Z]+")
_NEXT = re.compile(r" *(.?)", re.DOTALL)
_FUNCTION_START = re.compile(r"([a-z]?)(sqrt|sin|cos|tan|log|ln|pi)([a-z]?)")
_UNIT_TAIL = re.compile(
    r"(?: ?\^ ?(?:\{ ?(-?[1-4]) ?\}|([1-4])))?( ?[/*] ?[^\W\d]+(?:\^\{?-?\d\}?)?)*"
)
_BEFORE_OPERAND = re.compile(r" +(?:-?[0-9\\√(]|[a-z](?:_\S{1,3})? ?[=<>≤≥])")
_BEFORE_WORD = re.compile(r"(?: +|['-])([^\W\d_]{2})")
_TIMES = re.compile(r" ?\$?[0-9]")
_BRACKET_CONTENT = re.compile(r"[^()\[\]⦃⦄]{0,300}")
_GROUPED = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?")
_CLEARER_SEPARATOR = re.compile(r";|, |[0-9] +[^\W\d]+ +-?[0-9a-z]")
_ENDS_INTERVAL = re.compile(r" *(?:$|[∪∩∖.,;\n]|[^\W\d]{2})")


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str
    start: int
    end: int
    spaced: bool = False
    """A space precedes it."""
    number: Number | None = None
    role: str = ""
    """For a word or a punctuation mark: a cue's role, `unit`, `comma`, `stop`, or nothing."""
    meaning: str = ""
    """The unit, or the symbol, that a word stands for."""

    @property
    def ends_operand(self) -> bool:
        if self.kind == "symbol":
            return self.text in CLOSING or self.text in POSTFIX or self.text in "|∅'"
        return self.kind in ("number", "letter")

    @property
    def starts_operand(self) -> bool:
        if self.kind == "symbol":
            return self.text in OPENING or self.text in "√∛∑∏∅∠△…" or self.text[0] == "\\"
        return self.kind != "word"


def tokenize(plain: Plain, style: Style, budget: Budget) -> list[Token]:
    return _resolve_spelled_symbols(_Scanner(plain, style, budget).scan())


class _Scanner:
    def __init__(self, plain: Plain, style: Style, budget: Budget) -> None:
        self.text, self.modes, self.folded = plain.text, plain.modes, fold(plain.text)
        self.style, self.budget = style, budget
        self.tokens: list[Token] = []
        self.open: list[Token] = []

    def scan(self) -> list[Token]:
        text, tokens, position = self.text, self.tokens, 0
        while piece := _PIECE.match(text, position):
            kind = piece.lastgroup or ""
            start, end = piece.span(kind)
            if kind == "integer":
                token = Token("number", piece[kind], start, end, False, Number(int(piece[kind])))
            elif kind == "operator":
                token = Token("symbol", piece[kind], start, end)
            else:
                self.budget.spend(12)
                token = self._token(kind, start, end)
            token.spaced = start > position
            tokens.append(token)
            position = token.end
        self.budget.spend(3 * len(tokens))
        return tokens

    def _token(self, kind: str, start: int, end: int) -> Token:
        written = self.text[start:end]
        if kind == "digits":
            return self._digits(start)
        if kind == "greek":
            return Token("letter", written, start, end)
        if kind == "letters":
            return self._letters(start, end)
        if kind == "command" and written[1:] in _FUNCTIONS and written != "\\binom":
            return Token("function", _FUNCTIONS[written[1:]], start, end)
        if kind == "command":
            return Token("symbol", written, start, end)
        return self._mark("…" if written == "..." else written, start, end)

    def _digits(self, start: int) -> Token:
        number, end = read_digits(self.text, start, self.style, in_list=False)
        self.budget.spend(8 + (end - start) // 2)
        if "," in self.text[start:end] and self._commas_separate(start, end):
            self.budget.spend(40)
            number, end = read_digits(self.text, start, self.style, in_list=True)
        if longer := read_spelled(self.folded, end, self.style, self.budget, digits=number.value):
            number, end = Number(longer[0]), longer[1]
        return Token("number", self.text[start:end], start, end, number=number)

    def _commas_separate(self, start: int, end: int) -> bool:
        """Whether `1,5` is two items here. It is not where something clearer separates them."""
        if self.text[max(start - 2, 0) : start].removesuffix(",").isdecimal():
            return True  # the 2,3 of 1,2,3
        if self.open and self.open[-1].text in "([⦃⟨":
            content = _BRACKET_CONTENT.match(self.text, self.open[-1].end)
            scope = content[0] if content else ""
            if self.modes[start] == "p" and not self.style.several and scope.count(" ") > 1:
                return False  # an aside in a sentence, not a tuple
        elif self.style.several and not self.open:
            scope = re.sub(r"\([^()]*\)", "", self.text[max(start - 200, 0) : end + 200])
        else:
            return False
        if not _CLEARER_SEPARATOR.search(scope):
            return True
        grouped = _GROUPED.fullmatch(self.text, start, end) and not self.text.endswith(
            ",", 0, start
        )
        uses_point = self.style.vocabulary.language.decimal_mark == "."
        return uses_point and not grouped and ";" not in scope

    def _mark(self, mark: str, start: int, end: int) -> Token:
        previous = self.tokens[-1] if self.tokens else None
        after_operand = previous is not None and previous.ends_operand
        # French writes the open interval (0, 1) as ]0 ; 1[.
        if mark == "]" and not after_operand and not self.open:
            mark = "("
        elif mark == "[" and after_operand and self.open and _ENDS_INTERVAL.match(self.text, end):
            mark = ")"
        if word := self.style.vocabulary.words.match(self.folded, start):  # currency signs, °C
            return self._word(word[0], start, word[1])
        if mark == "." or (mark == "!" and self._exclaims(start, after_operand)):
            return Token("word", mark, start, end, role="stop")
        if (
            mark == '"'
            and previous
            and previous.kind == "number"
            and "°" in self.text[:start][-12:]
        ):
            return Token("symbol", "''", start, end)
        if mark not in _MATHEMATICAL or (mark in "'…" and self.modes[start] == "p"):
            return Token("word", mark, start, end, role=_PUNCTUATION.get(mark, "neutral"))
        token = Token("symbol", mark, start, end)
        if mark in OPENING:
            self.open.append(token)
        elif mark in CLOSING and self.open:
            self.open.pop()
        return token

    def _exclaims(self, start: int, after_operand: bool) -> bool:
        """ "The answer is 42!" is glad, and not a factorial."""
        ends_sentence = not self._next_char(start + 1).strip() or self._word_follows(start + 1)
        return not after_operand or (self.modes[start] == "p" and ends_sentence)

    def _letters(self, start: int, end: int) -> Token:
        self.budget.spend(10)
        mode = self.modes[start]
        end = start + len(self.modes[start:end]) - len(self.modes[start:end].lstrip(mode))
        latin = _LATIN.match(self.text, start, end)
        if latin and (latin.end() == end or UNSPACED.match(self.text, latin.end())):
            end = latin.end()
            if token := self._mathematics(start, end):
                return token
        known = self.style.vocabulary.words.match(self.folded, start)
        after_number = self.tokens and self.tokens[-1].kind == "number"
        if not after_number:
            spelled = read_spelled(self.folded, start, self.style, self.budget)
            if spelled and not (known and known[1] > spelled[1]):
                end = spelled[1]
                return Token("number", self.text[start:end], start, end, number=Number(spelled[0]))
        if known:
            return self._word(known[0], start, known[1])
        if end == start + 1 and latin and mode == "t" and after_number:
            return self._word(Word("unit", latin[0]), start, end)
        return self._word(Word(""), start, self._end_of_unknown(start, end))

    def _end_of_unknown(self, start: int, end: int) -> int:
        """In a script without spaces, an unknown word lasts until a known one begins."""
        if not UNSPACED.match(self.text, start) or self.text[start] >= "\uac00":
            return end
        vocabulary = self.style.vocabulary
        for at in range(start + 1, end):
            self.budget.spend(3)
            known = vocabulary.words.match(self.folded, at)
            if known or self.text[at].isascii() or vocabulary.numbers.match(self.folded, at):
                return at
        return end

    def _word(self, word: Word, start: int, end: int) -> Token:
        meaning = word.meaning
        if word.role in ("unit", "") and (tail := _UNIT_TAIL.match(self.text, end)):
            power = tail[1] or tail[2]
            if tail[3]:  # dollars/hour is neither dollars nor hours
                meaning = "count"
            elif power and meaning != "count":
                meaning += f"^{power}"
            end = tail.end()
        return Token("word", self.folded[start:end], start, end, role=word.role, meaning=meaning)

    def _mathematics(self, start: int, end: int) -> Token | None:
        """The first token of a run of Latin letters, unless the run is a word."""
        run, previous = self.text[start:end], self.tokens[-1] if self.tokens else None
        after, name = self._next_char(end), self.folded[start:end]
        if name in _SPELLED_SYMBOLS:
            symbol = _SPELLED_SYMBOLS[name]
            return Token("symbol" if symbol[0] in "√\\" else "letter", symbol, start, end)
        if name in _FUNCTIONS:
            unit_or_word = name in ("min", "max", "sec", "sen", "sin", "tan", "floor", "log")
            if not unit_or_word or after in ("(", "^", "_", "⦃") or self._takes_argument(name, end):
                return Token("function", _FUNCTIONS[name], start, end)
        glued = _FUNCTION_START.fullmatch(run) if self.modes[start] == "m" else None
        if glued and run != glued[2] and (after == "(" or run[-1] in "xr" or run[0] in "xkni"):
            if glued[1]:  # xsqrt(2), kpi
                return Token("letter", run[0], start, start + 1)
            return self._mathematics(start, start + len(glued[2]))  # sinx, pir
        if previous and previous.kind == "letter" and previous.end == start:
            continues_product = self.modes[start] == self.modes[start - 1]
            if continues_product:
                return Token("letter", run[0], start, start + 1)
        if len(run) == 1:
            if run in "xX" and previous and self._is_times(previous, start, end):
                return Token("symbol", "*", start, end)
            if run == "U" and previous and previous.text in (")", "]") and after in ("(", "["):
                return Token("symbol", "∪", start, end)
        is_word = self._lone_word if len(run) == 1 else self._longer_word
        return None if is_word(start, end, previous) else Token("letter", run[0], start, start + 1)

    def _takes_argument(self, name: str, end: int) -> bool:
        if name in ("sin", "tan", "log"):
            return not self._word_follows(end) and self._next_char(end) not in ("", ".")
        return False

    def _is_times(self, previous: Token, start: int, end: int) -> bool:
        balanced = (previous.end < start) == self.text.startswith(" ", end)
        follows = previous.kind in ("number", "word") or previous.text in (")", "%")
        return (
            follows
            and balanced
            and not previous.role.strip("unit")
            and bool(_TIMES.match(self.text, end))
        )

    def _lone_word(self, start: int, end: int, previous: Token | None) -> bool:
        """A single letter is a variable, unless it is plainly a unit or a word."""
        letter, mode, after = self.text[start], self.modes[start], self._next_char(end)
        known = self.style.vocabulary.words.match(self.folded, start)
        role = known[0].role if known else ""
        apart = previous is None or previous.end < start or self.modes[start - 1] != mode
        if previous and previous.kind == "symbol" and not previous.ends_operand:
            return False
        if known and known[1] > end + 1:  # m/s, a.m., o bien
            return apart or role == "unit"
        if known and known[1] > end:  # R$
            return True
        if previous and apart and role in ("or", "and", "range"):
            spaced = self.text[start - 1] == " " and self.text.startswith(" ", end)
            expected = letter in self.style.letters or (letter == "e" and self.style.euler)
            joins = not (expected or self.style.is_gold) and _BEFORE_OPERAND.match(self.text, end)
            if spaced and (mode == "t" or joins):  # Spanish "2 y 3", but not 2 y (x + 1)
                return after not in INFIX or after == "-"
        if previous and previous.ends_operand and apart and mode == "t":
            return letter not in "eixyznkMB"
        if previous and previous.kind == "number" and role == "unit" and after not in INFIX - {"^"}:
            return self.style.integer or (mode == "p" and apart)
        if not apart or not (following := _BEFORE_WORD.match(self.text, end)):
            return False
        cue = self.style.vocabulary.words.match(self.folded, following.start(1))
        if cue and cue[0].role in ("or", "and", "because", "condition", "copula", "unit"):
            return letter == "I" or (letter == "a" and cue[0].role == "unit")
        return mode != "m" or (letter in "aAI" and not (previous and previous.ends_operand))

    def _longer_word(self, start: int, end: int, previous: Token | None) -> bool:
        run, mode, after = self.text[start:end], self.modes[start], self._next_char(end)
        vocabulary = self.style.vocabulary
        known = vocabulary.words.match(self.folded, start)
        ascending = list(run) == sorted(set(run))
        if mode == "m" and self.style.letters.issuperset(run) and not known:
            return False
        if mode == "t" or (len(run) > 3 and not (mode == "m" and ascending and run[0] in "apw")):
            return True
        if previous and previous.text in ("∠", "△"):
            return False
        role = known[0].role if known else ""
        tight = previous is not None and previous.end == start and previous.kind != "word"
        tight = tight and not (role and self.text[start - 1] == "(")
        after_operator = previous is not None and previous.text in INFIX
        if role == "unit" and not (after_operator and mode == "m" and len(run) == 2):
            return after not in ("+", "_") or mode == "p"
        if run in ("st", "nd", "rd", "th", "er") and tight and not after_operator:
            return after not in INFIX
        if role and not tight and not after_operator and (previous or len(run) > 2):
            return after not in INFIX or after == "-" or mode == "p"
        if not known and vocabulary.numbers.match(self.folded, start) and not tight:
            return True
        if mode == "p" and not tight and self.text[end : end + 1] not in ("^", "_", "+"):
            return len(run) > 2 or not after_operator
        pronounceable = len(run) == 3 and re.search("[aeiou]", run, re.IGNORECASE)
        if tight or after_operator or after in INFIX - {"="} or ascending or not pronounceable:
            return not (tight or after_operator) and self._word_follows(end)
        return True

    def _next_char(self, position: int) -> str:
        match = _NEXT.match(self.text, position)
        return match[1] if match else ""

    def _word_follows(self, position: int) -> bool:
        return _BEFORE_WORD.match(self.text, position) is not None


def _resolve_spelled_symbols(tokens: list[Token]) -> list[Token]:
    """Makes "minus" and "times" symbols where they have operands: not in "3 times a week"."""
    for index, token in enumerate(tokens):
        if token.role != "symbol":
            continue
        left = index > 0 and tokens[index - 1].ends_operand
        right, beyond = (*tokens[index + 1 : index + 3], None, None)[:2]
        operand = right is not None and (right.starts_operand or right.meaning in ("-", "√"))
        if token.meaning in POSTFIX:
            fits = left
        elif token.meaning in ("-", "±", "√", "percent of"):
            fits = operand
        else:
            # "120 over 4 weeks" is not 30.
            counted = beyond is not None and beyond.kind == "word" and beyond.role in ("", "unit")
            fits = left and operand and not (counted and token.meaning == "/")
        token.role = ""
        if fits:
            token.kind, token.text = "symbol", token.meaning
    return tokens
