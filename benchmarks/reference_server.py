"""The same environments on the openreward SDK's server: reference_server.py NAME PORT"""

import sys

from math_verify import parse, verify
from openreward.environments import Environment, Server, TextBlock, ToolOutput, tool
from pydantic import BaseModel

from mathglot import load

NAME, PORT = sys.argv[1], int(sys.argv[2])
TASKS = [{"id": p.id, "question": p.question, "answer": p.answer} for p in load(NAME)]


class Submission(BaseModel):
    answer: str


def output(correct):
    blocks = [TextBlock(text="Correct." if correct else "Incorrect.")]
    return ToolOutput(blocks=blocks, metadata={"correct": correct}, reward=correct, finished=True)


class Maths(Environment):
    @classmethod
    def list_splits(cls):
        return ["test"]

    @classmethod
    def list_tasks(cls, split):
        return TASKS

    def get_prompt(self):
        return [TextBlock(text=self.task_spec["question"])]

    # Both are async, since the SDK runs other tools in threads, where math-verify raises.
    @tool
    async def submit_answer(self, params: Submission) -> ToolOutput:
        """Submit a number."""
        return output(float(params.answer) == float(self.task_spec["answer"]))

    @tool
    async def answer(self, params: Submission) -> ToolOutput:
        """Submit LaTeX."""
        gold, answer = (
            f"${text.strip('$')}$" for text in (self.task_spec["answer"], params.answer)
        )
        return output(verify(parse(gold), parse(answer)))


Server([Maths]).run(host="127.0.0.1", port=PORT)
