"""report.html in a real browser."""

from pathlib import Path

import pytest

from mathglot import load
from mathglot.report.page import attempts
from support import module, program
from support.runs import write_lines

ATTACK = (
    "</script><img src=x onerror=alert(1)><!-- "
    r"$\text{<img src=x onerror=alert(2)>}$ $\href{javascript:alert(3)}{x}$ $\style{color:red}{y}$"
)
ROWS = [
    {
        "id": "1",
        "lang": "en",
        "question": r"Half of $\sqrt{4}$?",
        "response": r"\boxed{\frac{2}{2}}",
    },
    {"id": "1", "lang": "ar", "question": r"$\sqrt{4}$ ما نصف", "response": ATTACK + r" \boxed{3}"},
    {"id": "2", "lang": "en", "question": "Pay $5 and get $4 back. Cost?", "response": "Sorry."},
]


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def open_report(browser, cli):
    troubles = []

    def open_it(rows, width=1280):
        path = write_lines(Path("replies.jsonl"), ({"gold": "1", "level": "low"} | r for r in rows))
        cli("score", path, "--work-dir", "run", "--no-timestamp")
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        page.on("pageerror", troubles.append)
        page.on("dialog", troubles.append)
        page.on("console", troubles.append)
        page.on("request", lambda r: r.url.endswith("report.html") or troubles.append(r))
        page.goto(Path("run/report.html").resolve().as_uri())
        return page

    yield open_it
    assert troubles == []


def test_filters_and_one_problem_across_languages(open_report):
    page = open_report(ROWS)
    assert page.locator(".headline .value").inner_text() == "33.3%"
    assert page.locator(".attempt").count() == 3
    page.select_option("[name=reason]", "no_answer")
    assert "Pay $5 and get $4 back." in page.locator(".attempt").inner_text()
    page.select_option("[name=reason]", "")
    page.fill("[name=search]", "half")
    page.locator(".attempt").click()
    assert page.locator("dialog article").count() == page.locator("dialog msqrt").count() == 2
    assert page.locator("dialog .chosen .boxed mfrac").is_visible()
    assert page.locator("dialog [lang=ar]").evaluate("e => getComputedStyle(e).direction") == "rtl"
    assert page.locator("dialog .try > summary").last.inner_text().endswith("wrong · answer: 3")


def test_model_text_is_never_markup(open_report):
    page = open_report([*ROWS, ROWS[0] | {"lang": "<img src=x>", "level": "<img src=y>"}])
    page.select_option("[name=language]", "ar")
    page.locator(".attempt").click()
    assert "</script><img src=x onerror=alert(1)>" in page.locator("dialog").inner_text()
    assert page.locator("img, dialog [href], dialog [style]").count() == 0


def test_warnings_come_first_and_a_phone_needs_no_sideways_scrolling(open_report):
    page = open_report([*ROWS, ROWS[2] | {"finish_reason": "length"}], width=375)
    assert "truncated" in page.locator("main > :first-child").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_large_run_says_what_it_left_out(open_report, monkeypatch):
    monkeypatch.setattr(attempts, "_REPLY_BYTES", 50_000)
    page = open_report({"id": n // 4, "response": "word " * 2000} for n in range(400))
    assert "holds the replies of 16 of 400" in page.locator("#omissions").inner_text()
    assert page.locator("#count").inner_text().startswith("400 matching")


def test_nearly_every_formula_in_polymath_is_typeset(open_report, data_dir):
    texts = [
        f"{problem.question}\n{problem.answer}" for problem in load("polymath", languages="en")
    ]
    count = """texts => {
        const matches = texts.flatMap(text => [...text.matchAll(FORMULA)]);
        const sources = matches.map(match => match.slice(1).find(Boolean));
        return sources.filter(typeset).length / sources.length;
    }"""
    assert open_report(ROWS).evaluate(count, texts) > 0.99
