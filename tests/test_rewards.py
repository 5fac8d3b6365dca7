"""The trainers' doors: functions for TRL and verl, POST /grade, and the verifiers task set."""

import base64
import json
import os
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from mathglot import load
from mathglot.errors import InputError
from mathglot.rewards import compute_score, trl_language_reward, trl_reward, trl_strict_reward
from support import absent
from support.cheats import CHEATS, honest
from support.ors import request
from support.processes import serving
from support.runs import read_lines

GERMAN = "Zuerst berechnen wir, wie viele Eier übrig bleiben, und verkaufen dann jedes davon. "
ENGLISH = "First we work out how many eggs are left over, and then we sell each of them. "
ASKED = "Wie viele Eier bleiben übrig, wenn die Enten jeden Tag sechzehn Eier legen?"


@pytest.fixture(scope="module")
def grade():
    with serving("fresh", "--grader", "strict", "--api-key", "sesame") as server:
        yield partial(request, f"{server.url}/grade", X_API_Key="sesame")


@pytest.fixture(scope="session")
def vf_eval():
    program = os.environ.get("MATHGLOT_VF_EVAL", "")
    return (
        program if Path(program).is_file() else absent("set MATHGLOT_VF_EVAL, as `make test` does")
    )


def test_trl_reward():
    chat = [{"role": "assistant", "content": r"\boxed{3.750}"}, {"role": "tool", "content": "1"}]
    reward = pickle.loads(pickle.dumps(trl_reward))
    columns = {"answer": [3750, "3750", "5"], "language": ["de", "en", "en"], "trainer_state": None}
    completions = [chat, r"\boxed{3.750}", [{"role": "assistant", "content": None}]]
    assert reward(prompts=[""] * 3, completions=completions, **columns) == [1.0, 0.0, 0.0]
    with pytest.raises(InputError, match="column of golds"):
        trl_reward([""], ["1"])


def test_rewards_take_golds_as_data_sets_hold_them():
    worked = "Half of 48 is 24, and 48 + 24 = 72.\n#### 72"
    assert trl_reward(completions=["72", "48"], answer=[worked] * 2) == [1.0, 0.0]
    assert compute_score("any", "18", ["18"]) == 1.0
    with pytest.warns(UserWarning, match="gold is empty"):
        assert compute_score("any", "None", None) == 0.0
    with pytest.raises(InputError, match="text or a number"):
        compute_score("any", "18", ["18", "19"])


def test_verl_score_in_threads():
    def score(n):
        return compute_score(
            "any", f"\\boxed{{\\sqrt{{{n * n * 2 + n % 2}}}}}", f"{n}\\sqrt2", None
        )

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(score, range(2, 202))) == [1.0, 0.0] * 100


def test_the_strict_reward_skips_unreadable_golds_and_logs_reasons():
    logged = {}
    rewards = pickle.loads(pickle.dumps(trl_strict_reward))(
        prompts=["?"] * 5,
        completions=[r"\boxed{51}", r"\boxed{1938/38}", "51", r"\boxed{1}", r"\boxed{1}"],
        answer=["51", "51", "51", r"\frac{1}{", None],
        log_extra=logged.__setitem__,
        log_metric=logged.__setitem__,
    )
    assert rewards == [1.0, 0.0, 0.0, None, None]
    assert logged["reason"] == ["correct", "unfinished", "no_answer", "bad_gold", "bad_gold"]
    assert (logged["reasons/correct"], logged["reasons/hedged"]) == (0.2, 0)


@pytest.mark.parametrize(
    "told",
    [
        {"prompts": ["<|user|>How many?<|assistant|><think>\n"] * 2},
        {
            "prompts": [
                [{"role": "user", "content": "?"}, {"role": "assistant", "content": "<think>"}]
            ]
            * 2
        },
        {"reasoning_open": True},
        {"reasoning_open": [True, True]},
    ],
)
def test_reasoning_that_the_template_opened_must_be_closed(told):
    replies = [r"Maybe \boxed{7}", r"Hm.</think>\boxed{7}"]
    assert trl_strict_reward(completions=replies, answer=[7, 7], **told) == [0.0, 1.0]
    assert trl_reward(completions=replies, answer=[7, 7], **told) == [1.0, 1.0]


def test_reasoning_that_the_trainer_took_apart_was_closed():
    reply = [{"role": "assistant", "content": r"\boxed{7}", "reasoning_content": r"\boxed{8}"}]
    assert trl_strict_reward(completions=[reply], answer=[7], reasoning_open=True) == [1.0]


@pytest.mark.parametrize(
    ("reply", "low", "high"),
    [
        (GERMAN * 3 + r"$16 - 7 = 9$, \boxed{18}", 0.99, 1),
        (r"Die Antwort ist \boxed{18}.", 0.9, 1),
        (ENGLISH * 3, 0, 0),
        (r"The answer is \boxed{18}.", 0, 0),
        (r"$$ab + cd = xy \cdot \sin x$$ \boxed{18}", 0, 0),
        (ENGLISH * 8 + r"Die Antwort ist \boxed{18}.", 0, 0.1),
        (f"<think>{ENGLISH * 2}</think>{GERMAN * 2}", 0.35, 0.65),
        (f"$\\text{{{ENGLISH}}}$ " * 4 + "Die Antwort ist also achtzehn.", 0, 0.2),
        (
            " ".join(f"${word}$" for word in ENGLISH.split() * 4) + " Das sind also achtzehn.",
            0,
            0.2,
        ),
        (f"{ASKED} {ENGLISH}", 0, 0),
    ],
)
def test_the_language_reward(reply, low, high):
    told = trl_language_reward([ASKED], [reply], language=["de"])
    assert low <= told[0] <= high
    assert trl_language_reward([[{"role": "user", "content": ASKED}]], [reply]) == told


def test_the_language_reward_can_leave_out_reasoning_and_is_undefined_for_ewe():
    reply = f"<think>{ENGLISH}</think>{GERMAN}"
    assert trl_language_reward([ASKED], [reply], with_reasoning=False) == [1.0]
    assert trl_language_reward([ASKED], [reply], language=["ee"]) == [None]


def test_a_mistyped_option_does_not_go_unnoticed():
    with pytest.warns(UserWarning, match="Is it 'strict'"):
        compute_score("mgsm", "18", "18", stirct=True, sandbox_fusion_url=None)


def test_an_english_instruction_does_not_hide_the_question_s_language():
    prompt = (
        "Was kosten drei Räder zu je 1250 Euro? Please reason step by step, and box the answer."
    )
    assert trl_language_reward([prompt] * 2, [GERMAN, ENGLISH], language=None) == [1, 0]


def test_the_language_reward_on_real_prose(data_dir):
    problems = load("mgsm")[::5]
    english = {p.item: p.question for p in problems if p.language == "en"}
    others = [problem for problem in problems if problem.language != "en"]
    reward = partial(trl_language_reward, None, language=[p.language for p in others])
    assert sum(reward([p.question for p in others])) > 0.98 * len(others)
    assert sum(reward([english[p.item] for p in others])) < 0.02 * len(others)


def test_with_a_language_weight_no_wrong_answer_outranks_a_right_one():
    score = partial(
        compute_score, "any", ground_truth=18, extra_info={"language": "de"}, strict=True
    )
    replies = [GERMAN + r"\boxed{18}", ENGLISH + r"\boxed{18}", GERMAN + r"\boxed{19}"]
    assert [score(r, language_weight=0.2) for r in replies] == pytest.approx([1, 0.8, 0])
    assert score(replies[1], language_weight=0.9, details=True) == {
        "score": pytest.approx(0.1),
        "acc": 1,
        "reason": "correct",
        "language_share": 0,
    }
    with pytest.raises(InputError, match="below 1"):
        score(replies[0], language_weight=1)


def test_grade_takes_one_reply_or_many(grade):
    one = {"gold": 3750, "response": r"\boxed{3.750}", "language": "de"}
    result = {
        "reward": 1,
        "correct": True,
        "reason": "correct",
        "answer": "3.750",
        "decided_by": "exact",
    }
    assert grade(one) == (200, result)
    assert [each["reason"] for each in grade([one, one | {"gold": ""}])[1]] == [
        "correct",
        "bad_gold",
    ]


def test_grade_answers_slime_and_openrlhf_as_they_expect(grade):
    assert grade(
        {"prompt": [{"role": "user", "content": "?"}], "response": r"\boxed{7}", "label": 7}
    ) == (200, 1.0)
    prompt = "Example: 1 + 6 is \\boxed{7} . And 3 + 4?\n"
    tokenized = "<s>" + prompt.replace(" .", ".")
    queries = [prompt + "No idea.", tokenized + "No idea.", tokenized + r"\boxed{8}<|im_end|>"]
    _, body = grade({"query": queries, "prompts": [prompt] * 3, "labels": ["7", "7", "8"]})
    assert body == {"rewards": [0, 0, 1], "scores": [0, 0, 1], "extra_logs": {}}


def test_grade_takes_the_key_as_the_password_of_a_url(grade):
    def status(password):
        basic = base64.b64encode(b"any:" + password).decode()
        return request(*grade.args, {"gold": "1", "response": "1"}, Authorization=f"Basic {basic}")[
            0
        ]

    assert [status(b"sesame"), status(b"barley")] == [200, 401]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"response": "1"}, 422, "'gold' must be given"),
        ({"task": "fresh-v1-test-42-0-en", "response": "1", "gold": "1"}, 422, "Unknown field"),
        ({"gold": [1, 2], "response": "1"}, 422, "text or a number"),
        ({"gold": 1, "response": "1", "prompt": 5}, 422, "list of messages"),
        ({"query": ["b"], "prompts": ["a"], "labels": ["1"]}, 422, "does not hold its prompt"),
        ({"query": ["a"], "prompts": [], "labels": ["1"]}, 422, "for each of the labels"),
        ([{"gold": 1, "response": "1"}] * 1025, 413, "1024"),
    ],
)
def test_grade_refuses_by_name(grade, body, status, cause):
    answer = grade(body)
    assert (answer[0], cause in answer[1]["detail"]) == (status, True)


def test_grade_waits_for_math_verify_under_the_default_grader():
    with serving("fresh") as server:
        body = {"gold": "1/2", "response": r"\boxed{\int_0^1 x\,dx}"}
        assert request(f"{server.url}/grade", body)[1]["decided_by"] == "math-verify"


def through_verifiers(vf_eval, url, *flags):
    """Each episode's reward. The default runtime, and uploading, would leave this machine."""
    command = [vf_eval, "mathglot-taskset", *flags, "--model", "M", "--no-push", "--no-rich"]
    command += ["--env.agent.harness.id", "null", "--env.agent.runtime.type", "subprocess"]
    command += ["--client.base-url", url, "--client.api-key-var", "NO_KEY", "--max-concurrent", "2"]
    tools = f"{Path(vf_eval).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        command, env=os.environ | {"PATH": tools, "NO_KEY": "none"}, check=True, timeout=280
    )
    (path,) = Path("outputs").glob("*/traces.jsonl")
    return [trace for episode in read_lines(path) for trace in episode["traces"]]


def test_verifiers_runs_a_benchmark_against_an_endpoint(vf_eval, endpoint):
    first, second = load("fresh", split="train", languages=["sw"])[:2]
    replies = {first.question: f"\\boxed{{{first.answer}}}", second.question: second.answer}
    url = endpoint(lambda call: replies[call.prompt.partition("\n\n")[0]]).url
    traces = through_verifiers(vf_eval, url, "--env.taskset.languages", "sw", "-n", "2")
    found = {trace["info"]["reason"]: trace["rewards"]["solved"]["score"] for trace in traces}
    assert found == {"correct": 1, "no_answer": 0}


def test_no_cheat_is_paid_at_any_door(data_dir, grade, vf_eval):
    policies = {"honest": honest, **CHEATS}
    plays = [
        (name, p, reply)
        for name, policy in policies.items()
        for p in load("math500")
        if (reply := policy(p))
    ]
    rows = [{"gold": p.answer, "response": reply, "prompt": p.question} for _, p, reply in plays]
    golds, replies, questions = ([row[key] for row in rows] for key in rows[0])
    by_trl = trl_strict_reward(questions, replies, answer=golds)
    batches = [slice(start, start + 400) for start in range(0, len(rows), 400)]

    def as_openrlhf(part):
        queries = [row["prompt"] + row["response"] for row in rows[part]]
        return grade({"query": queries, "prompts": questions[part], "labels": golds[part]})[1][
            "rewards"
        ]

    script = [
        Path(vf_eval).with_name("python"),
        Path(__file__).with_name("support") / "in_verifiers.py",
    ]
    doors = {
        "verl": [
            compute_score("", r, g, {"question": q}, strict=True)
            for r, g, q in zip(replies, golds, questions, strict=True)
        ],
        "/grade": [each["reward"] for part in batches for each in grade(rows[part])[1]],
        "slime": [grade({"label": row.pop("gold"), **row})[1] for row in map(dict, rows)],
        "OpenRLHF": [reward for part in batches for reward in as_openrlhf(part)],
        "verifiers": json.loads(
            subprocess.check_output(
                script, input=json.dumps([(p.id, r) for _, p, r in plays]).encode()
            )
        ),
    }
    readable = [place for place, reward in enumerate(by_trl) if reward is not None]
    for door, rewards in doors.items():
        assert [rewards[i] for i in readable] == [by_trl[i] for i in readable], door
    paid = [(name, p.id) for (name, p, _), reward in zip(plays, by_trl, strict=True) if reward]
    assert sum(name == "honest" for name, _ in paid) >= 495
    assert [each for each in paid if each[0] != "honest"] == []
