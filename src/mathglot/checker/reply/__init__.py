"""From raw text to what the model said to its user.

This is the one place in the product that knows reasoning tags, end tokens and run-ons.
"""

import re
from collections import deque
from functools import cache
from typing import NamedTuple

from mathglot.checker.spans import MAX_SENTENCE
from mathglot.checker.vocabulary import backwards

_REASONING = {
    "<think>": "</think>",  # DeepSeek, Qwen and most others
    "<thinking>": "</thinking>",
    "<seed:think>": "</seed:think>",
    "<mm:think>": "</mm:think>",  # MiniMax
    "<|channel>thought": "<channel|>",  # Gemma
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",  # gpt-oss
    "<|im_start|>think": "<|im_start|>answer",  # s1
}
# These are respelled first, so that every search can start on a "<", which is quick to find.
_RESPELLED = {
    "[THINK]": "<think>",  # Magistral
    "[/THINK]": "</think>",
    "◁think▷": "<think>",  # Kimi
    "◁/think▷": "</think>",
    "assistantfinal": "</think>",  # gpt-oss without its special tokens
}
_BARE_OPENING = re.compile(r"analysis(?=[^\sa-z:,.])")
_OPENING = re.compile("|".join(map(re.escape, _REASONING)))
_CLOSING = re.compile("|".join(map(re.escape, _REASONING.values())))
_END_TOKEN = re.compile(
    r"<(?:/s|eos|end_of_turn|\|(?:endoftext|end_of_text|im_end|eot_id|end|return)\|"
    r"|｜end▁of▁sentence｜)>"
)
_CALCULATION = re.compile(r"=(?<=\d=)|=(?<=\d =)")
_MAX_QUESTIONS = 8
_MAX_ANSWER = 20_000
"""A new question is looked for in this many characters after the reasoning."""


class Reply(NamedTuple):
    said: str
    """Outside the reasoning, and before any run-on."""
    reasoning: str | None = None
    """All before the last closing tag. The chat template may have supplied the opening one."""
    unclosed: str | None = None
    """Reasoning that was opened after `said`, and never closed."""
    run_on: str = ""
    """All from an end token or a new question, where a base model goes on past its answer."""


def split(response: str) -> Reply:
    reasoning, text, unclosed = None, response, None
    if ("K" in text and "THINK]" in text) or "◁" in text or "assistantfinal" in text:
        for tag, usual in _RESPELLED.items():
            text = text.replace(tag, usual)
    if text[:1] == "a" and (bare := _BARE_OPENING.match(text)):
        text = "<think>" + text[bare.end() :]
    tagged = "<" in text and ">" in text
    for closing in deque(_CLOSING.finditer(text), maxlen=1) if tagged else ():
        reasoning = _OPENING.sub("", text[: closing.start()], 1)
        text = text[closing.end() :].lstrip()
    token = _END_TOKEN.search(text, 1) if tagged else None
    said = _before_new_question(text[: token.start()] if token else text)
    run_on = text[len(said) :]
    if '"' in said and "\\\\boxed" in said:  # a box inside JSON
        said = said.replace("\\\\", "\\")
    if tagged and "|" in said:  # GLM's box
        said = said.replace("<|begin_of_box|>", "\\boxed{").replace("<|end_of_box|>", "}")
    if tagged and (opening := _OPENING.search(said)):
        said, unclosed = said[: opening.start()], said[opening.end() :]
    return Reply(said, reasoning, unclosed, run_on)


def opened_reasoning(prompt: str) -> str:
    """The opening tag that a chat template has put at a prompt's end, if any."""
    tags = (*_REASONING, *(tag for tag, usual in _RESPELLED.items() if usual == "<think>"))
    return next((tag for tag in tags if prompt.rstrip().endswith(tag)), "")


def _before_new_question(text: str) -> str:
    """Without the "Question: ..." that a base model invents after it has answered."""
    # Reversed, and with one kind of colon, the pattern starts on a literal, which is quick to find.
    head = text[:_MAX_ANSWER].replace("：", ":")
    if (colon := head.rfind(":")) < 0:
        return text
    question, answer = _patterns()
    if not question.search(head := head[colon::-1]):
        return text
    starts = [len(head) - found.end() for found in question.finditer(head)]
    for start in starts[: -_MAX_QUESTIONS - 1 : -1]:
        before = text[max(start - MAX_SENTENCE, 0) : start]
        last = before.rstrip(" *#")[-1:]
        if not (last in "\n.。।}$" or last.isdecimal()):
            continue
        # Where no answer is marked on either side, a calculation shows that one was given.
        marked_later = answer.search(text[: -MAX_SENTENCE - 1 : -1]) or "\\boxed" in text[start:]
        if answer.search(before[::-1]) or (_CALCULATION.search(before) and not marked_later):
            return text[:start]
    return text


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For reversed text, in all languages: "Question:", and a box, `####` or "answer is 5"."""
    return (
        re.compile(rf":[ *]{{0,3}}{backwards('question')}"),
        re.compile(rf"[^}}\s]\{{dexob|\d[-$ ]{{0,3}}####|\d[^\d\n.]{{0,40}}?{backwards('answer')}"),
    )
