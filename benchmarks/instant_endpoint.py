"""A chat endpoint that answers at once: instant_endpoint.py REPLY_BYTES PORT"""

import itertools
import sys

from aiohttp import web

SIZE, PORT = map(int, sys.argv[1:])
STEP = "Next we add the amounts that the problem gives, so \\( {0} + 7 = {1} \\) are left. "
SERIAL = itertools.count()


async def complete(request):
    await request.read()
    serial = next(SERIAL)
    working = STEP.format(serial % 997, serial % 997 + 7) * (SIZE // len(STEP))
    message = {"role": "assistant", "content": f"{working}The answer is \\boxed{{{serial % 23}}}."}
    return web.json_response(
        {
            "id": f"reply-{serial}",
            "object": "chat.completion",
            "created": 0,
            "model": "instant",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 500, "completion_tokens": 170, "total_tokens": 670},
        }
    )


app = web.Application()
app.router.add_post("/v1/chat/completions", complete)
web.run_app(app, host="127.0.0.1", port=PORT, access_log=None, print=None)
