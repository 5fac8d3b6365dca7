r"""Answers in `\boxed{}`: the last one, and any that are offered beside it."""

import re
from collections.abc import Iterator
from itertools import islice

from mathglot.checker.limits import MAX_ANSWER_CHARS, MAX_TOKENS, Refusal, too_costly
from mathglot.checker.spans import (
    ALPHANUMERIC,
    DIGIT,
    LAYOUT,
    LONE_LETTER,
    MARKUP,
    SENTENCE_END,
    Span,
)
from mathglot.checker.vocabulary import Vocabulary, fold

_MAX_BOXES = 64
_MAX_GAP = 200
"""Boxes further apart than this are steps of a solution, not a list or a hedge."""
_BOX_OPENING = re.compile(r"\\(?:boxed|fbox|framebox)(?![a-zA-Z])\s{0,9}")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_FLAT = re.compile(r"\{([^{}\\]*+)\}")
_UNBRACED = re.compile(r"[^\s$]{1,80}?(?=\.?(?:[\s$]|\\[)\]]|$))")
_PLACEHOLDER = re.compile(r"(?:\\text\s*\{)?[\s.…?]*(?:\\[lc]?dots|(?:your |final )*answer)?[\s}]*")
_VALUE = r"-?(?:\d[\d.,/]*(?: ?\\?%)?|\\d?frac(?:\{\w+\}|\d){2})"
_TRAILING_VALUE = re.compile(rf"{_VALUE}(?=[\s$,]*$)")
_RIVAL = re.compile(rf"[\s$]*(?P<word>[^\W\d]+ )?[\s$]*(?P<value>(?>{_VALUE}))")
_LISTED = re.compile(r", (-?\d+)(?=, -?\d|\.?$)")
_NOUN = re.compile(r"[^\s\d]{1,20} \(?")
_BEFORE_WORD = MARKUP + ",，（"


def boxed(text: str, vocabulary: Vocabulary, several: bool) -> tuple[Span, ...]:
    if "\\" not in text:
        return ()
    backwards = boxes(text)
    last = next(backwards, None)
    if last is None:
        return ()
    start, end, content = last
    contents = [content]
    # Looking further back costs a scan of the reply, so first see whether a box is near.
    near = "box" in text[max(start - 10 * _MAX_GAP, 0) : start]
    for earlier_start, earlier_end, earlier in islice(backwards, _MAX_BOXES) if near else ():
        if not 0 <= start - earlier_end <= _MAX_GAP or end - earlier_start > MAX_ANSWER_CHARS:
            break
        if earlier not in contents:
            if several and "," in content:
                several = False  # the last box is the list; earlier ones built up to it
            if not _side_by_side(text[earlier_end:start], vocabulary, several):
                break
            contents.insert(0, earlier)
        start = earlier_start
    spans = [Span(content) for content in contents]
    head = fold(text[max(start - 60, 0) : start]).removesuffix("\\text{").rstrip(MARKUP)
    if vocabulary.ending(head, "denial") is not None:
        raise Refusal("no_answer", "it only says what the answer is not")
    if (cut := vocabulary.ending(head, "or")) and (rival := _TRAILING_VALUE.search(head[:cut])):
        spans.insert(0, Span(rival[0], "p", "first"))
    return (*spans, *_rival_after(text[end : end + 60], vocabulary))


def boxes(text: str) -> Iterator[tuple[int, int, str]]:
    """Each box's start, end and content, from the last one back. An empty box is skipped."""
    is_last, end = True, len(text)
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
        return (bare.end(), bare[0]) if bare and DIGIT.search(bare[0]) else (start, "")
    if flat := _FLAT.match(text, start):
        return flat.end(), flat[1]
    depth = 0
    for count, brace in enumerate(_BRACE.finditer(text, start)):
        if count > MAX_TOKENS:
            raise too_costly(f"its box has more than {MAX_TOKENS:,} parts")
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.end(), text[start + 1 : brace.start()]
    return None


def _rival_after(tail: str, vocabulary: Vocabulary) -> list[Span]:
    r"""The 25 of "\boxed{24} or 25"."""
    tail = tail.partition("\n\n")[0].lstrip(MARKUP)
    if len(tail) < 2:
        return []
    if listed := _LISTED.match(tail):
        return [Span(listed[1], "p", "first")]
    tail = fold(tail.lstrip(_BEFORE_WORD))
    word = vocabulary.words.match(tail, 0)
    if word and word[0].role == "unit":
        word = vocabulary.words.match(tail, word[1])  # \boxed{12}개가 아닙니다
    if word and word[0].role == "denial_after":
        raise Refusal("no_answer", "it only says what the answer is not")
    if not DIGIT.search(tail):
        return []
    if rival := _alternative(tail, vocabulary):
        return [Span(rival, "p", "first")]
    sentence, following, *_ = *SENTENCE_END.split(tail, maxsplit=2), ""
    following = following.lstrip()
    if not sentence and not LONE_LETTER.match(following):  # "Or maybe 25."
        word = vocabulary.words.match(following, 0)
        sentence = following if word and word[0].role == "or" else ""
    if DIGIT.search(sentence) and "doubt" in vocabulary.roles_in(sentence):
        return [Span(sentence, "p", "last")]
    return []


def _alternative(tail: str, vocabulary: Vocabulary) -> str | None:
    """The value after an "or", unless it restates the answer: "120 minutes, or 2 hours"."""
    first_word = _NOUN.match(tail)
    for start in (0, first_word.end()) if first_word else (0,):
        word = vocabulary.words.match(tail, start)
        if word and word[0].role in ("or", "doubt") and (rival := _RIVAL.match(tail, word[1])):
            break
    else:
        return None
    noun, rest = tail[:start].strip(_BEFORE_WORD + "."), tail[rival.end() :].lstrip(MARKUP)
    if noun:
        return rival["value"] if rest.startswith(noun) else None
    if not rest[:1].isalpha():
        return rival["value"] if rest[:1] in ",.?!。।" else None
    following = vocabulary.words.match(rest, 0)
    role = following[0].role if following else ""
    works_it_out = role != "condition" and DIGIT.search(SENTENCE_END.split(rest)[0])  # 7 rows of 8
    converts = following and role in ("unit", "symbol") and following[0].meaning != "count"
    if rival["word"] or converts or works_it_out:
        return None
    return tail[rival.start("value") :]


def _side_by_side(gap: str, vocabulary: Vocabulary, several: bool) -> bool:
    """Whether the text between two different boxes offers both, rather than moving on."""
    gap = LAYOUT.sub(" ", gap.replace("\\Rightarrow", "=>").replace("\\implies", "=>"))
    roles = vocabulary.roles_in(gap)
    if "correction" in roles or "denial_after" in roles:
        return False
    if "doubt" in roles:
        return True
    if "=>" in gap or ("so" in roles and "or" not in roles):
        return False
    if several or not ALPHANUMERIC.search(gap):
        return several or ("=" not in gap and "≈" not in gap)
    sentences = SENTENCE_END.split(gap.strip() if roles & {"or", "and"} else gap)
    if len(sentences) == 1:
        return bool(roles & {"or", "and"}) or ("=" not in gap and not DIGIT.search(gap))
    return any("or" in vocabulary.roles_in(sentence.strip()[:12]) for sentence in sentences)
