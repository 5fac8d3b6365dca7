"""The Open Reward Standard on the wire, for what the SDKs cannot be made to send."""

import json
import urllib.error
import urllib.request
import uuid


def request(url, body=None, session=None, **headers):
    """The status and the JSON, or the events, or the text."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    headers |= {"X-Session-ID": session} if session else {}
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    try:
        response = urllib.request.urlopen(urllib.request.Request(url, data, headers), timeout=60)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        text, kind = response.read().decode(), response.headers.get_content_type()
    if kind == "text/event-stream":
        return response.status, read_events(text)
    return response.status, json.loads(text) if kind == "application/json" else text


def read_events(text):
    pairs = (block.split("\n") for block in text.strip("\n").split("\n\n"))
    return {name.removeprefix("event: "): data.removeprefix("data: ") for name, data in pairs}


def begin(url, env="fresh", index=0, split="test"):
    session = str(uuid.uuid4())
    status, body = request(
        f"{url}/create", {"env_name": env, "split": split, "index": index}, session
    )
    assert status == 200, body
    return session


def submit(url, session, answer, tool="submit_answer", **more):
    status, events = request(
        f"{url}/call", {"name": tool, "input": {"answer": answer}, **more}, session
    )
    assert status == 200, events
    return json.loads(events["end"])


def reward(*arguments, **options):
    return submit(*arguments, **options)["output"]["reward"]
