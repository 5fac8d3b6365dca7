"""Every language file is complete, and the checker can use each entry in it."""

from fractions import Fraction

import pytest

from mathglot.checker import check
from mathglot.languages import language_code, languages

each_language = pytest.mark.parametrize("language", languages().values(), ids=languages())
REQUIRED_CUES = {"answer", "copula", "question", "checking", "or", "and", "range", "doubt"} | {
    *("correction", "so", "because", "condition")
}
OPTIONAL_CUES = {"denial", "denial_after", "bound", "bound_after", "neutral", "telltale"}


@pytest.mark.parametrize("text", ["de", "DE", "de-DE", "de_DE", "deu", "German", " Deutsch"])
def test_language_code(text):
    assert language_code(text) == "de"


def test_an_unknown_language_has_no_code():
    assert [language_code(text) for text in ("", "xx", "Klingon")] == [None] * 3


@each_language
def test_the_file_is_complete(language):
    assert r"\boxed{}" in language.instruction
    assert "submit" in language.tool_instruction.format(tool="submit")
    assert language.code in language.detected_as
    assert language.decimal_mark in (".", ",")
    assert REQUIRED_CUES <= language.cues.keys() <= REQUIRED_CUES | OPTIONAL_CUES
    assert language.answers.keys() == {"yes", "no", "even", "odd", "empty", "reals", "infinity"}


@each_language
def test_every_number_word_reads_back(language):
    for value, words in language.numbers.items():
        for word in words:
            assert check(str(Fraction(value)), rf"\boxed{{\text{{{word}}}}}", lang=language.code), (
                word
            )


@each_language
def test_a_magnitude_multiplies(language):
    for value, words in language.magnitudes.items():
        for word in words if int(value) >= 1000 else ():
            assert check(3 * int(value), rf"\boxed{{3 \text{{ {word}}}}}", lang=language.code), word


@each_language
def test_a_unit_leaves_the_number_alone(language):
    for word in (word for words in language.units.values() for word in words):
        assert check(37, rf"\boxed{{37 \text{{ {word}}}}}", lang=language.code), word


@each_language
def test_an_answer_phrase_is_found_whatever_the_question_was_in(language):
    for noun in language.cues["answer"]:
        for lang in (language.code, "en"):
            assert check(37, f"{noun}: 37. Shelf 4 holds 12.", lang=lang), noun


@each_language
def test_an_alternative_is_a_hedge(language):
    for word in language.cues["or"]:
        for response in (f"Answer: 24 {word} 25", rf"\boxed{{25}} {word} \boxed{{24}}"):
            assert check(24, response, lang=language.code).reason == "hedged", response


@each_language
def test_yes_and_no(language):
    for meaning, opposite in (("yes", "no"), ("no", "yes")):
        for word in language.answers[meaning]:
            assert check(meaning, rf"\boxed{{\text{{{word}}}}}", lang=language.code), word
            assert not check(opposite, rf"\boxed{{\text{{{word}}}}}", lang=language.code), word
