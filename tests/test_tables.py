"""Tables as people really save them."""

import datetime
import json
import re
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.feather
import pyarrow.parquet
import pytest

from mathglot import load
from mathglot.errors import InputError
from mathglot.files import text
from mathglot.files.tables import Layout, read_table

BIG = "9007199254740993"
ROWS = [
    ("Wie groß ist die Fläche; in m²?", "1234.5", "de"),
    ('Sie sagt "zwei",\nund für später?', BIG, "de"),
    ("What is left?", "-0.25", "en"),
]
OBJECTS = [dict(zip(("question", "answer", "language"), row, strict=True)) for row in ROWS]
GERMAN = f"""Problem;Ground Truth;LANG
"Wie groß ist die Fläche; in m²?";1.234,5;de-DE
"Sie sagt ""zwei"",
und für später?";{BIG};German
What is left?;-0,25;EN
"""


def read(path, **layout):
    rows = read_table(Path(path), ["question", "answer"], Layout(**layout))
    return [tuple(map(row.text, ("question", "answer", "language"))) for row in rows]


def saved(content, name="table.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save("table.xlsx")
    return "table.xlsx"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("above", ["", "sep=;\n", "Aufgaben, Mai 2024;;\n;;\n"])
def test_german_excel(encoding, newline, above):
    assert read(saved((above + GERMAN + ";;\n\n").replace("\n", newline).encode(encoding))) == ROWS


@pytest.mark.parametrize(
    ("question", "encoding"),
    [
        ("У Маши было пять яблок, и она купила ещё три. Сколько яблок стало у Маши?", "cp1251"),
        ("太郎さんはりんごを五個持っています。あと三個買うと、全部で何個になりますか。", "cp932"),
        ("小明有五个苹果，他又买了三个。现在他一共有多少个苹果？", "gb18030"),
        ("Jürgen kauft fünf Äpfel für Großmutter. Wie viele sind übrig?", "mac_roman"),
    ],
)
def test_other_code_pages(question, encoding):
    assert read(saved(f'question,answer\n"{question}",8'.encode(encoding)))[0][0] == question


def test_every_other_format():
    lines = [
        json.dumps(row).replace(f'"{BIG}"', BIG).replace('"-0.25"', "-0.25") for row in OBJECTS
    ]
    table = pyarrow.Table.from_pylist(OBJECTS)
    pyarrow.parquet.write_table(table, "table.parquet")
    pyarrow.feather.write_feather(table, "table.arrow")
    cells = [[q, gold if gold == BIG else float(gold), code] for q, gold, code in ROWS]
    paths = [
        saved("\n\n".join(lines), "table.jsonl"),
        saved("\n".join(lines), "lines.json"),
        saved(f"[{','.join(lines)}]", "list.json"),
        saved(json.dumps({"name": "mine", "data": OBJECTS}, indent=1), "wrapped.json"),
        saved(GERMAN.replace(";", "\t").replace("Fläche\t", "Fläche;"), "table.tsv"),
        "table.parquet",
        "table.arrow",
        workbook([["Notes"]], [["My set"], [], list(OBJECTS[0]), *cells]),
    ]
    assert {path: read(path) for path in paths} == dict.fromkeys(paths, ROWS)


def test_a_script_s_tsv_has_no_quoting():
    assert read(saved('question\tanswer\n"Two" plus two?\t4', "t.tsv"))[0][0] == '"Two" plus two?'


def test_columns_can_be_mapped():
    path = saved("Aufgabe;Lösung\nZwei mal zwei?;4")
    assert load(path, columns={"question": "aufgabe", "gold": "Lösung"})[0].answer == "4"


def test_formulas_and_lists_keep_their_commas():
    golds = ["2,5", "(1,2)", "1,2,3", r"\frac{1}{2},3", "12,5 %"]
    rows = read(saved("\n".join(["question;answer", *(f"q;{gold}" for gold in golds)])))
    assert [row[1] for row in rows] == ["2.5", "(1,2)", "1,2,3", r"\frac{1}{2},3", "12.5 %"]


@pytest.mark.parametrize(("mark", "gold"), [("comma", "1250"), ("point", "1.250")])
def test_the_user_settles_an_ambiguous_mark(mark, gold):
    assert read(saved("question;answer\nq;1.250"), decimal=mark)[0][1] == gold


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "question;answer\nq;7\nr;1.250", "row 3: the gold '1.250' may be a decimal or"),
        ("t.csv", 'question,answer\nq,"5,1"', "row 2: the gold '5,1' may have a decimal comma"),
        ("t.csv", "question,answer\nq,2,5", "row 2: 3 cells under a header of 2"),
        ("t.csv", 'question,answer\nq,1\n"r,2\ns,3', "row 3: broken quoting"),
        ("t.csv", "question;answer\nq;02. Jan", "row 2: the gold '02. Jan' looks like"),
        ("t.csv", "question;answer\nq;9,0072E+15", "a spreadsheet rounded"),
        ("t.csv", "question,answer\nq,", "row 2: the answer is empty"),
        ("t.csv", "question,answer,gold\nq,1,2", "both 'answer' and 'gold'"),
        ("t.csv", "question,answer,answer\nq,1,2", "two columns are named"),
        ("t.csv", "Frage;Zahl\nq;1", "Its columns are 'Frage', 'Zahl'. Say which with --columns"),
        ("t.csv", "id,question,answer\n1,q,1\n1,r,2", "row 3: an earlier row has the id"),
        (
            "t.csv",
            "question,answer\nÄpfel für Bär,1\n".encode() + b"\xff,2",
            "line 3: neither UTF-8",
        ),
        ("t.csv", "", "has no rows"),
        ("t.jsonl", '{"question": "q", "answer": 1}\n{"question"', "line 2: not valid JSON"),
        ("t.jsonl", '{"question": "q", "answer": 1}\n{"question": "r"}', "row 2 has no column"),
        ("t.jsonl", '{"question": "q", "answer": [1, 2]}', "row 1: the answer is a list"),
        ("t.xlsx", "not a workbook", "not a readable workbook"),
        ("t.xls", "", "no known type"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{re.escape(message)}"):
        load(saved(content, name))


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        (
            [[["question", "answer"], ["q", datetime.date(2024, 1, 2)]]],
            "row 2: the gold is the date",
        ),
        ([[["question", "answer"], ["q", int(BIG)]]], "rounded"),
        ([[["question", "answer"], ["q", 1]]] * 2, "Save one sheet a file"),
    ],
)
def test_what_excel_did_is_named(sheets, message):
    with pytest.raises(InputError, match=message):
        load(workbook(*sheets))


def test_a_line_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE", 2**20)
    with pytest.raises(InputError, match="line 2: longer than the limit"):
        load(saved("question,answer\n" + "x" * 2**21))
