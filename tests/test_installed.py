"""The main job through the installed command. CI points MATHGLOT_COMMAND at a built wheel's."""

import os
import subprocess
import sys
from pathlib import Path

from mathglot import load
from support.ors import begin, reward
from support.processes import free_port, listening
from support.runs import packed_texts, read_json

COMMAND = os.environ.get("MATHGLOT_COMMAND") or Path(sys.executable).with_name("mathglot")
# Neither Python nor the locale may bring UTF-8.
ASCII_LOCALE = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def mathglot(*arguments):
    done = subprocess.run([COMMAND, *arguments], env=ASCII_LOCALE, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def test_evaluate_score_and_report(endpoint, data_dir):
    names = ["mgsm", "gsm1k", "polymath", "fresh"]
    url = endpoint(lambda call: r"答え: \boxed{18}").url
    task = ["--model", "M", "--api-url", url, "--datasets", *names, "--limit", "1"]
    mathglot("eval", *task, "--work-dir", "run", "--no-timestamp")
    mathglot("score", "run", "--grader", "math-verify", "--work-dir", "again", "--no-timestamp")
    for folder in ("run", "again"):
        scores = read_json(f"{folder}/summary.json")["benchmarks"]
        assert [scores[name]["n"] for name in names] == [11, 1, 72, 18]
        assert scores["mgsm"]["accuracy"]["value"] == 1  # MGSM's first gold is 18.
        assert "答え" in packed_texts(Path(folder, "report.html"))
    assert "The graders differ" in mathglot("report", "run", "again")


def test_serve():
    port = free_port()
    with listening([COMMAND, "serve", "fresh", "--port", port], port, env=ASCII_LOCALE) as server:
        assert reward(server.url, begin(server.url), load("fresh")[0].answer) == 1
