"""The standard's requests and responses."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from mathglot.benchmarks.tool import decode_json
from mathglot.files.writing import to_json

MAX_BODY_BYTES = 2**20
_LONGEST_SESSION_ID = 200


async def fields(request: Request, required: dict[str, type], **optional: type) -> dict[str, Any]:
    """The request's JSON object, checked against the fields that the route takes."""
    return checked(await json_of(request), required, optional)


async def json_of(request: Request) -> Any:
    try:
        return decode_json((await _body(request)).decode())
    except (ValueError, RecursionError):
        raise HTTPException(422, "The body is not valid JSON.") from None


def checked(body: Any, required: dict[str, type], optional: dict[str, type]) -> dict[str, Any]:
    """A field of the type `object` may hold anything."""
    if not isinstance(body, dict):
        raise HTTPException(422, "The body must be a JSON object.")
    kinds = required | optional
    for name in body.keys() | required.keys():
        if name not in kinds:
            raise HTTPException(422, f"Unknown field {name[:80]!r}. Send: {', '.join(kinds)}.")
        value = body.get(name)
        fits = name in body if kinds[name] is object else type(value) is kinds[name]
        if not fits and (value is not None or name in required):
            wanted = "given" if kinds[name] is object else f"of type {kinds[name].__name__}"
            raise HTTPException(422, f"The field {name!r} must be {wanted}.")
    return body


async def _body(request: Request) -> bytearray:
    too_large = HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES} bytes.")
    if int(request.headers.get("content-length") or 0) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(408, "The body did not arrive in time.") from None
    return body


def session_of(request: Request) -> str:
    session = request.headers.get("x-session-id", "").strip()
    if not 0 < len(session) <= _LONGEST_SESSION_ID:
        raise HTTPException(400, "Send the id from /create_session in the X-Session-ID header.")
    return session


def as_json(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(to_json(value), status, headers, "application/json")


def as_events(**events: str) -> Response:
    """Server-sent events, as one body. Results are short, so they need no `chunk` events."""
    text = "".join(f"event: {name}\ndata: {data}\n\n" for name, data in events.items())
    return Response(text, media_type="text/event-stream", headers={"Cache-Control": "no-store"})


def blocks(text: str) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text, "detail": None}]
