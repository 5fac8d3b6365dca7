"""Numbers in words, alone or mixed with digits: forty-two, 4万6000, milioni 8, 2.5 lakh."""

import re
from collections.abc import Sequence
from fractions import Fraction

from mathglot.checker.limits import Budget
from mathglot.checker.read.numerals import read_digits
from mathglot.checker.style import Style
from mathglot.checker.tree import Rational
from mathglot.checker.vocabulary import NumberWord, ends_word, within_korean_word

_MAX_WORDS = 48
_BETWEEN = re.compile(r"-| {1,3}")
_BEFORE_DIGITS = ("magnitude", "joiner", "offset")
_COMMA = NumberWord("joiner")
# A magnitude and the count after it. H: hundred, M: more, T: tens, U: units, j: joiner, d: digits.
_COUNTED = (re.compile("H[Ud]"), re.compile("M(?:d|UH(?:j?T)?(?:j?U)?|T(?:jU)?|U)"))
_HALF = Fraction(1, 2)


def read_spelled(
    text: str,
    start: int,
    style: Style,
    budget: Budget,
    *,
    digits: Rational | None = None,
) -> tuple[Rational, int] | None:
    """The longest number at `start` of the folded text, going on from `digits` if they precede."""
    if not style.vocabulary.numbers.match(text, _skip_space(text, start), whole=False):
        return None
    words = [] if digits is None else [NumberWord("digits", digits)]
    given = len(words)
    ends = [start] * given
    end = start
    while len(words) < _MAX_WORDS:
        found = _next_word(text, end, words, style)
        if found is None:
            break
        budget.spend(12)
        word, end = found
        words.append(word)
        ends.append(end)
    for count in range(len(words), given, -1):
        budget.spend(6 * count)
        if _can_end(text, ends[count - 1], style):
            value = _value(words[:count])
            if not given and count > 2 and ends[count - 1] - start == count:
                value = _digit_by_digit(words[:count]) or value
            if value is not None:
                return value.numerator if value.denominator == 1 else value, ends[count - 1]
    return None


def _skip_space(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _next_word(
    text: str, end: int, words: Sequence[NumberWord], style: Style
) -> tuple[NumberWord, int] | None:
    if text.startswith(", ", end):  # "two thousand, five hundred", but "ten, five" is a list
        spelled = all(word.kind != "digits" for word in words)
        return (_COMMA, end + 1) if spelled and any(w.value >= 1000 for w in words) else None
    start = _skip_space(text, end) if words else end
    if "0" <= text[start : start + 1] <= "9":
        if text.startswith("-", end) or not (words and words[-1].kind in _BEFORE_DIGITS):
            return None
        number, end = read_digits(text, start, style, in_list=False)
        return NumberWord("digits", number.value), end
    found = style.vocabulary.numbers.match(text, start, whole=False)
    if not found and words and start == end and text[end - 1] in "aeiou":  # cento + otto: centotto
        found = style.vocabulary.numbers.match(text, start - 1, whole=False)
    other = found and style.vocabulary.words.match(text, start)
    if found and other and found[0].kind != "joiner":
        # 千米 is a kilometre though it starts with 千, and "50 cents" is money even in French.
        after_digits = bool(words) and words[-1].kind == "digits" and other[0].role == "unit"
        if other[1] > found[1] or (other[1] == found[1] and after_digits):
            return None
    return found


def _can_end(text: str, end: int, style: Style) -> bool:
    if ends_word(text, end) and not within_korean_word(text, end):
        return True
    # Only a known ending may be glued on: তিনটি is three of something, but 사과 is an apple.
    word = None if text[end].isascii() else style.vocabulary.words.match(text, end)
    return word is not None and word[0].role in ("unit", "copula", "symbol")


def _value(words: Sequence[NumberWord]) -> Rational | None:
    kinds = [word.kind for word in words]
    if kinds[0] in ("joiner", "point") or kinds[-1] in ("joiner", "point"):
        return None
    if kinds[:2] in (["offset", "number"], ["offset", "digits"]):
        return _whole([NumberWord("digits", words[0].value + words[1].value), *words[2:]])
    if "point" in kinds:
        point = kinds.index("point")
        return _decimal(words[:point], words[point + 1 :])
    language = words[0].language
    if kinds[0] == "magnitude" and language and language.magnitude_first:
        counted = len(words) - 2 * (kinds[-2:] == ["joiner", "part"])  # "milioni na nusu"
        words = [*_counts_first(words[:counted]), *words[counted:]]
    if words[-1].kind == "part":
        return _fraction(words[:-1], words[-1].value)
    if len(words) > 2 and words[-2].value == _HALF and words[-1].kind == "magnitude":
        count = _fraction(words[:-2], _HALF)
        return count and count * words[-1].value
    return _whole(words)


def _digit_by_digit(words: Sequence[NumberWord]) -> int | None:
    """二〇二四"""
    if all(word.kind == "number" and word.value in range(10) for word in words):
        return int("".join(str(word.value) for word in words))
    return None


def _decimal(before: Sequence[NumberWord], after: Sequence[NumberWord]) -> Rational | None:
    scale: Rational = 1
    if len(after) > 1 and after[-1].kind == "magnitude" and after[-1].value >= 1000:
        after, scale = after[:-1], after[-1].value
    if before[0].kind == "digits" or (whole := _whole(before)) is None:
        return None
    if all(word.kind == "number" and word.value in range(10) for word in after):
        digits = "".join(str(word.value) for word in after)
    elif (rest := _whole(after)) in range(100):
        digits = str(rest)
    else:
        return None
    return (whole + Fraction(int(digits), 10 ** len(digits))) * scale


def _fraction(before: Sequence[NumberWord], part: Rational) -> Rational | None:
    """Two thirds; two and a half; hai triệu rưỡi. But "3 quarters" are coins."""
    if not before:
        return part if part == _HALF else None
    if before[0].kind == "joiner":
        return None
    joined = before[-1].kind == "joiner"
    count = _whole(before[:-1] if joined else before)
    if count is None:
        return None
    if joined:  # the half of "a million and a half" is half a million
        large = before[-2].kind == "magnitude" and before[-2].value >= 1000
        return count + part * (before[-2].value if large else 1)
    if part == _HALF and (count != 1 or before[-1].kind == "digits"):
        return count + part * (before[-1].value if before[-1].kind == "magnitude" else 1)
    return None if before[-1].kind == "digits" and part.denominator < 100 else count * part


def _counts_first(words: Sequence[NumberWord]) -> list[NumberWord]:
    """Reorders "elfu mbili mia tano" (thousand two hundred five) as two thousand five hundred."""
    ordered = list(words)
    for pattern in _COUNTED:
        for found in pattern.finditer("".join(map(_letter, ordered))):
            start, end = found.span()
            ordered[start:end] = [*ordered[start + 1 : end], ordered[start]]
    return ordered


def _letter(word: NumberWord) -> str:
    if word.kind == "magnitude":
        return "H" if word.value == 100 else "M"
    if word.kind == "number":
        return "U" if word.value < 10 else "T"
    return "," if word is _COMMA else word.kind[0]


def _whole(words: Sequence[NumberWord]) -> Rational | None:
    """Adds up the terms, each of which must fit into the zeros of the one before."""
    terms: list[Rational] = []
    previous = None
    for place, word in enumerate(words, 1):
        if word.kind == "magnitude":
            count: Rational = 0
            while terms and terms[-1] < word.value:
                count += terms.pop()
            if not count and previous and previous.kind == "digits":  # 1500 million
                count = terms.pop() if terms else 0
            elif not count:
                count = 1
            term = count * word.value
        elif word.kind in ("digits", "number") or (word.kind == "part" and not terms):
            term = word.value
            if terms and previous and previous.kind == "digits":
                return None
            if terms and previous and previous.kind == "joiner":
                if word.kind == "digits":
                    return None
                if 0 < terms[-1] < 10 and term in range(20, 100, 10):  # zweiundvierzig
                    term += terms.pop()
            elif terms and term == 0:  # 一百零五
                previous = NumberWord("joiner")
                continue
            elif place == len(words) and previous:
                term *= _unsaid_place(previous, word)
        elif word.kind == "joiner" and previous and previous.kind != "joiner":
            previous = word
            continue
        else:
            return None
        if terms and term >= _room(terms[-1]):
            return None
        terms.append(term)
        previous = word
    return sum(terms)


def _unsaid_place(previous: NumberWord, last: NumberWord) -> Rational:
    short = previous.language is not None and previous.language.short_last_place
    if short and previous.kind == "magnitude" and previous.value >= 100 and last.value < 10:
        return previous.value // 10
    return 1


def _room(term: Rational) -> int:
    """The place of a term's last non-zero digit: 100 for 2,300."""
    place = 1
    while term and place < 10**15 and term % (place * 10) == 0:
        place *= 10
    return place
