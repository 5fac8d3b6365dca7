"""Where a reply states its answer.

Every search runs from the reply's end, and looks at a bounded stretch round what it finds, so the
time taken is linear in the reply's length. Nothing here sees the gold's value.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby, islice

from mathglot.checker.limits import MAX_ANSWER_CHARS, Refusal, too_costly
from mathglot.checker.read import Span
from mathglot.checker.vocabulary import (
    LETTER,
    UNSPACED,
    Vocabulary,
    ends_word,
    every_spelling,
    fold,
    vocabulary_for,
)

_MAX_BOXES = 64
_MAX_PHRASES = 8
_MAX_GAP = 200
"""Boxes further apart than this are steps of a solution, not a list or a hedge."""
_MAX_SENTENCE = 500

_BOX_OPENING = re.compile(r"\\(?:boxed|fbox|framebox)(?![a-zA-Z])\s{0,9}")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_UNBRACED = re.compile(r"[^\s$]{1,80}?(?=\.?(?:[\s$]|\\[)\]]|$))")
_PLACEHOLDER = re.compile(r"(?:\\text\s*\{)?[\s.…?]*(?:\\[lc]?dots|(?:your |final )*answer)?[\s}]*")
_MARKUP = " \t\r\n$*\\()[]{}"
_LAYOUT = re.compile(r"\\[a-zA-Z]+|\\.|[$*{}]")
_SENTENCE_END = re.compile(r"[.!?](?=\s)|[\n。।৷]")
_NEW_SENTENCE = re.compile(r"[.!?。।]\s*\w")
_BOLD_NUMBER = re.compile(r"\*\*[^*\d]{0,80}\d[^*]{0,80}\*\*")
_BEFORE_NUMBER = re.compile(r" ?(?=[*$]*-?\d)")
_NUMBERS = re.compile(r"(-?\d+(?:[.,/]\d+)*)")
_DIGIT = re.compile(r"\d")
_ALPHANUMERIC = re.compile(r"[^\W_]|[∞∅]")
_FORMULA_END = re.compile(r"[\d$]|[)\]]\\")  # searched for in reversed text
_TRAILING_NUMBER = re.compile(r"-?\d[\d.,/]*(?=[\s$,]*$)")
_WORD = re.compile(rf"(?<![\\\w])[^\W\d_]{{3}}|{UNSPACED.pattern}")
_PROSE = re.compile(
    rf"(?<![\\\w{{])[^\W\d_]{{2,}}+,? [^\W\d_]{{2}}|(?<![\\\w{{])[^\W\d_]{{4,}}+[ :]"
    rf"|(?![α-ω])(?![\x00-\x7f]){LETTER}{{2}}"
)
_HEADING = re.compile(r"[\s*]*(?:\d+[.)]\s+\S|[^\s\d$\\(\[{€£¥₹+−-])")
_WORKING = re.compile(r"[\s*$]*(?:[^\W\d_]{2,} |[^=\n]{0,60}\d ?[-+*/x×] ?\$?\d[^=\n]{0,60}=)")


@dataclass(frozen=True, slots=True)
class Found:
    rule: str
    spans: tuple[Span, ...]
    """More than one if answers stand side by side."""


def without_reasoning(response: str) -> str:
    """What follows the last `</think>`. An unclosed `<think>` stays only if it ends on an answer."""
    text = response.rpartition("</think>")[2]
    before, opened, thought = text.partition("<think>")
    if not opened:
        return text
    return before + thought if _ends_on_answer(thought) else before


def has_final_box(response: str) -> bool:
    """Whether the last box outside the reasoning is complete."""
    text = response.rpartition("</think>")[2].partition("<think>")[0]
    try:
        return next(_boxes(text, len(text)), None) is not None
    except Refusal:
        return False


def _ends_on_answer(thought: str) -> bool:
    """Whether an answer is stated near the end, with no more thinking after it."""
    tail = thought[-_MAX_SENTENCE:].rstrip()
    try:
        box = next(_boxes(tail, len(tail)), None)
    except Refusal:
        return False
    if box:
        answer, after = box[2], tail[box[1] :]
    elif rest := _marked(tail) or next(_phrases(tail), None):
        answer, after = [*_SENTENCE_END.split(rest.strip(), maxsplit=1), ""][:2]
    else:
        return _BOLD_NUMBER.search(tail.rpartition("\n")[2]) is not None
    after = _LAYOUT.sub("", after).strip()
    if len(after) < 30 and not _NEW_SENTENCE.search(after) and "," not in after:  # a unit
        return True
    for sentence in _SENTENCE_END.split(fold(after)):
        doubts = vocabulary_for("en").roles_in(sentence.strip()[:12]) & {"correction", "doubt"}
        if doubts or _patterns().checking.search(sentence):
            return False
    digits = set(re.findall(r"\d+", answer.replace(",", "")))
    restates = not digits.isdisjoint(re.findall(r"\d+", after.replace(",", "")))
    return restates or "---" in after or bool(_BOLD_NUMBER.search(tail[-len(after) - 8 :]))


def find(text: str, vocabulary: Vocabulary, *, several: bool, numeric: bool) -> Iterator[Found]:
    """Places to read, best first. A later one is for when those before it state nothing."""
    if spans := _boxed(text, vocabulary, several):
        yield Found("the last box" if len(spans) == 1 else "boxes side by side", spans)
        return
    text = _before_run_on(text)
    if (marked := _marked(text)) is not None:
        yield Found("an answer marker", (*_repeated(text), _after_phrase(marked)))
        return
    phrased = False
    for rest in islice(_phrases(text), 3):
        phrased = True
        yield Found("an answer phrase", (*_repeated(text), _after_phrase(rest)))
    if phrased:
        return
    if _breaks_off(text, vocabulary):
        raise Refusal("no_answer", "it breaks off in the middle of a sentence")
    if not _PROSE.search(text, 0, 2000):
        yield Found("the whole reply", (Span(text),))
    else:
        yield Found("the concluding value", (Span(_conclusion(text, numeric), "p", "last"),))


def _breaks_off(text: str, vocabulary: Vocabulary) -> bool:
    tail = fold(text[-_MAX_SENTENCE:].rstrip())
    in_formula = tail.rfind("\\(") > tail.rfind("\\)") or tail.rfind("\\[") > tail.rfind("\\]")
    dangling = tail.endswith(("=", "+", "，")) or vocabulary.ending(tail, "so")
    return in_formula or bool(dangling)


def _repeated(text: str) -> list[Span]:
    """The 24 of "Answer: 24 Answer: 25", where the same words offer one number after another."""
    pieces = _NUMBERS.split(text[-80:])
    if len(pieces) < 5:
        return []
    before, earlier, between, _, after = pieces[-5:]
    lead = between.strip().removeprefix(after.strip()).strip()
    if not before.rstrip().endswith(lead):
        return []
    is_phrase = "####" in lead or _patterns().answer_backwards.search(fold(lead)[::-1])
    return [Span(earlier, "p", "first")] if is_phrase else []


def _after_phrase(rest: str) -> Span:
    if len(rest) <= _MAX_SENTENCE:
        return Span(rest, "p", "first")
    # Cutting inside a number or a formula would change its value.
    ends = [end.end() for end in _SENTENCE_END.finditer(rest, 0, _MAX_SENTENCE)]
    return Span(rest[: ends[-1]] if ends else rest, "p", "first")


def _boxes(text: str, end: int) -> Iterator[tuple[int, int, str]]:
    """Each box's start, end and content, from the last one back. An empty box is skipped."""
    is_last = True
    for _ in range(4 * _MAX_BOXES):
        end = text.rfind("box", 0, end)
        if end < 0:
            return
        start = text.rfind("\\", max(end - 6, 0), end)
        opening = _BOX_OPENING.match(text, start) if start >= 0 else None
        if not opening:
            # Word problems are full of boxes, and only LaTeX's are wanted.
            start = max(text.rfind(name, 0, end) for name in ("\\boxed", "\\fbox", "\\framebox"))
            if start < 0:
                return
            opening = _BOX_OPENING.match(text, start)
        end = start
        box = opening and _box_content(text, opening.end())
        if opening and not box and is_last and text[opening.end() : opening.end() + 1] in ("{", ""):
            raise Refusal("no_answer", "its last box is never closed")
        if box and not _PLACEHOLDER.fullmatch(box[1][:80]):
            is_last = False
            yield start, *box
        elif not box and not is_last:
            return


def _box_content(text: str, start: int) -> tuple[int, str] | None:
    if not text.startswith("{", start):
        bare = _UNBRACED.match(text, start)
        return (bare.end(), bare[0]) if bare and _DIGIT.search(bare[0]) else (start, "")
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.end(), text[start + 1 : brace.start()]
    return None


def _boxed(text: str, vocabulary: Vocabulary, several: bool) -> tuple[Span, ...]:
    boxes = _boxes(text, len(text))
    last = next(boxes, None)
    if last is None:
        return ()
    start, end, content = last
    contents = [content]
    # Looking further back costs a scan of the reply, so first see whether a box is near.
    near = "box" in text[max(start - 10 * _MAX_GAP, 0) : start]
    for earlier_start, earlier_end, earlier in islice(boxes, _MAX_BOXES * near):
        if not 0 <= start - earlier_end <= _MAX_GAP:
            break
        if earlier not in contents:
            if several and "," in content:
                several = False  # the last box is the list; earlier ones built up to it
            if not _side_by_side(text[earlier_end:start], vocabulary, several):
                break
            contents.insert(0, earlier)
        start = earlier_start
    spans = [Span(content) for content in contents]
    head = fold(text[max(start - 60, 0) : start]).removesuffix("\\text{").rstrip(_MARKUP)
    if vocabulary.ending(head, "denial") is not None:
        raise Refusal("no_answer", "it only says what the answer is not")
    if (cut := vocabulary.ending(head, "or")) and (rival := _TRAILING_NUMBER.search(head[:cut])):
        spans.insert(0, Span(rival[0], "p", "first"))
    return (*spans, *_rival_after(text[end : end + 60], vocabulary))


def _rival_after(tail: str, vocabulary: Vocabulary) -> list[Span]:
    r"""The 25 of "\boxed{24} or 25"."""
    tail = fold(tail.lstrip(_MARKUP + ",，（"))
    word = vocabulary.words.match(tail, 0) if tail else None
    if word and word[0].role == "denial_after":
        raise Refusal("no_answer", "it only says what the answer is not")
    if word and word[0].role in ("or", "doubt"):
        rival = re.match(
            r"[\s$]*(?:[^\W\d]+ )?[\s$]*(-?\d[\d.,/]*(?: ?\\?%)?)(?![^\s$).。]| \w)",
            tail[word[1] :],
        )
        if rival:
            return [Span(rival[1], "p", "first")]
    return []


def _side_by_side(gap: str, vocabulary: Vocabulary, several: bool) -> bool:
    """Whether the text between two different boxes offers both, rather than moving on."""
    gap = _LAYOUT.sub(" ", gap.replace("\\Rightarrow", "=>").replace("\\implies", "=>"))
    roles = vocabulary.roles_in(gap)
    if "correction" in roles:
        return False
    if "doubt" in roles:
        return True
    if "=>" in gap or ("so" in roles and "or" not in roles):
        return False
    if several or not _ALPHANUMERIC.search(gap):
        return several or "=" not in gap and "≈" not in gap
    sentences = _SENTENCE_END.split(gap.strip())
    if len(sentences) == 1:
        return bool(roles & {"or", "and"}) or ("=" not in gap and not _DIGIT.search(gap))
    return any("or" in vocabulary.roles_in(sentence.strip()[:12]) for sentence in sentences)


def _marked(text: str) -> str | None:
    """What follows `####` or stands in `<answer>`."""
    start = text.rfind("<answer>")
    if start >= 0:
        return text[start + len("<answer>") :].partition("</answer>")[0]
    start = text.rfind("####")
    if start < 0:
        return None
    rest = text[start + 4 :].strip()
    line, _, further = rest.partition("\n")
    is_heading = _HEADING.match(line) and (further or ":" in line or len(line) > 40)
    return None if is_heading or not rest else line if _DIGIT.search(line) else rest


@dataclass(frozen=True, slots=True)
class _Patterns:
    """The phrases of all languages. Those searched for from a text's end are spelled backwards."""

    answer_backwards: re.Pattern[str]
    question_backwards: re.Pattern[str]
    checking: re.Pattern[str]
    denial: re.Pattern[str]
    link: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    copulas = every_spelling("copula")
    glued = _any_of(word for word in copulas if UNSPACED.match(word))
    spaced = _any_of(word for word in copulas if not UNSPACED.match(word))
    filler = r"[^\s\d.,;:!?。，：$\\=]"
    link = (
        # "the answer to this task is:", "答案是", "**Answer** (in euros):"
        rf"(?:(?:{filler}{{0,8}}(?: +{filler}{{1,20}}){{0,4}}?) +\**{spaced}(?!{LETTER})"
        rf"| ?{filler}{{0,4}}?{glued})[ *]*[:：]?"
        rf"|{filler}{{0,4}}(?: +{filler}{{1,20}}){{0,3}} ?[:：=]|[ *]+[-–—] "
        # A heading, or a language that needs no verb: "উত্তর 6।"
        r"|[ *]*\n|(?<=ঃ)|(?= ?\**\$?-?\d[\d.,]*\**(?:[.।৷。]|\s*$))"
    )
    return _Patterns(
        re.compile(_any_of(word[::-1] for word in every_spelling("answer"))),
        re.compile(
            rf"[:：][ *]{{0,3}}{_any_of(word[::-1] for word in every_spelling('question'))}"
        ),
        re.compile(_any_of(every_spelling("checking"))),
        re.compile(_any_of(w for w in every_spelling("denial") if " " in w or not w.isascii())),
        re.compile(link),
    )


def _any_of(words: Iterable[str]) -> str:
    """An alternation, longest first, that tries each first letter once."""
    ordered = sorted(words, key=lambda word: (word[0], -len(word)))
    branches = (
        f"{re.escape(first)}(?:{'|'.join(re.escape(word[1:]) for word in group)})"
        for first, group in groupby(ordered, key=lambda word: word[0])
    )
    return f"(?:{'|'.join(branches)})"


def _before_run_on(text: str) -> str:
    """Without the "Question: ..." that a base model invents after it has answered."""
    if ":" not in text and "：" not in text:
        return text
    found = _patterns().question_backwards.finditer(fold(text)[::-1])
    starts = [len(text) - match.end() for match in found]
    for start in starts[: -_MAX_PHRASES - 1 : -1]:
        head = text[max(start - _MAX_SENTENCE, 0) : start]
        begins_sentence = head.rstrip(" *#")[-1:] in "\n.。।" or head.rstrip()[-1:].isdecimal()
        if begins_sentence and _DIGIT.search(_marked(head) or next(_phrases(head), "")):
            return text[:start]
    return text


def _phrases(text: str) -> Iterator[str]:
    """What follows each "the answer is", from the last one back."""
    patterns, folded = _patterns(), fold(text)
    for match in islice(patterns.answer_backwards.finditer(folded[::-1]), _MAX_PHRASES):
        start, end = len(text) - match.end(), len(text) - match.start()
        lead = folded[max(start - 24, 0) : start].rpartition("\n")[2].rpartition(". ")[2]
        link = patterns.link.match(folded, end, end + 120)
        if not link and len(lead.split()) < 2 - match[0].isascii():  # "Jawabannya 36 buah"
            link = _BEFORE_NUMBER.match(folded, end)
        if not link or (start and not ends_word(folded, start)):
            continue
        if len(match[0]) == 1 and link.end() > end + 3:  # 答 and 답 are parts of many words
            continue
        if patterns.checking.search(lead):
            continue
        if not patterns.denial.search(link[0]):  # "no es 40" is read from the "no"
            end = link.end()
        rest = text[end : end + MAX_ANSWER_CHARS + 1]
        if _ALPHANUMERIC.search(rest) and not _opens_working(rest):
            yield rest


def _opens_working(rest: str) -> bool:
    """Whether "Answer:" is followed by a whole solution, whose result comes at its end."""
    rest = rest.lstrip()
    stop = _SENTENCE_END.search(rest, 0, _MAX_SENTENCE) if "=" in rest else None
    return bool(stop and _WORKING.match(rest, 0, stop.start()) and "=" in rest[stop.end() :])


def _conclusion(text: str, numeric: bool) -> str:
    """The last sentence that holds a number, or for other golds a formula."""
    last = (_DIGIT if numeric else _FORMULA_END).search(text[::-1])
    at = len(text) - 1 - last.start() if last else len(text.rstrip(_MARKUP + ".。।")) - 1
    floor = max(at - _MAX_SENTENCE, 0)
    starts = [end.end() for end in _SENTENCE_END.finditer(text, floor, at)]
    if not starts and floor:
        word = _WORD.search(text, floor, at)
        if word is None:
            raise too_costly("it ends in a calculation that is too long")
        starts = [word.start()]
    start = starts[-1] if starts else 0
    if len(starts) > 1 and not _WORD.search(text, start, at) and at - starts[-2] < 40:
        start = starts[-2]  # a bare value on its own line may be one of a list
    end = _SENTENCE_END.search(text, at, at + 80)
    return text[start : end.start() if end else at + 80].lstrip().removeprefix("- ")
