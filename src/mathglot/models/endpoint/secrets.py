"""Keeping keys out of everything that is stored or printed."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

HIDDEN = "REDACTED"
_SECRET_NAME = re.compile(
    r"(?i:(^|[-_]|api)(key|token|secret|password|sig|signature|credential|code)s?$|(^|[-_])auth)"
    r"|(Key|Token|Secret)$"
)
# Any other part of a URL's path or query may be a key, whatever it is called.
_PUBLIC_SEGMENT = re.compile(
    r"|v\d{1,2}((alpha|beta)\d?)?|api|openai|chat|completions|deployments|engines|models|inference"
    r"|compatible-mode|compat|paas|serving-endpoints|endpoints|openapi|projects|locations|proxy"
)
_PUBLIC_PARAMETERS = ("api-version",)


def public_url(url: str) -> str:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(
        netloc=f"{HIDDEN}@{host}" if "@" in parts.netloc else host,
        path="/".join(text if is_public else HIDDEN for text, is_public in _segments(parts.path)),
        query="&".join(
            pair if pair.partition("=")[0] in _PUBLIC_PARAMETERS else HIDDEN
            for pair in parts.query.split("&")
            if pair
        ),
        fragment="",
    ).geturl()


def _segments(path: str) -> Iterator[tuple[str, bool]]:
    previous = ""
    for text in path.split("/"):
        # Azure names the model's deployment in the path.
        yield text, previous == "deployments" or _PUBLIC_SEGMENT.fullmatch(text) is not None
        previous = text


def public_settings(settings: Any) -> Any:
    """Nested settings, less the values whose names say that they are secret."""
    if isinstance(settings, list):
        return list(map(public_settings, settings))
    if not isinstance(settings, dict):
        return settings
    return {
        name: HIDDEN if isinstance(v, str) and _SECRET_NAME.search(name) else public_settings(v)
        for name, v in settings.items()
    }


def redactor(values: Iterable[str], *, urls: Iterable[str], settings: Any) -> Callable[[str], str]:
    """For an endpoint's messages, which may quote a key in any of the forms that it travels in."""
    secrets = {part for value in values for part in (value, value.rpartition(" ")[2])}
    secrets |= {*_secrets_in(settings), *(s for url in urls for s in _secrets_in_url(url))}
    secrets = {secret for secret in secrets if len(secret) > 3}
    forms = secrets | {form for secret in secrets for form in _in_base64(secret) if len(form) > 5}

    def redact(message: str) -> str:
        for form in sorted(forms, key=len, reverse=True):
            message = re.sub("".join(map(_in_any_escape, form)), HIDDEN, message)
        return message

    return redact


def _secrets_in_url(url: str) -> list[str]:
    parts = urlsplit(url)
    query = parse_qsl(parts.query.replace("+", "%2B"), keep_blank_values=True)
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    return [
        *(value or name for name, value in query if name not in _PUBLIC_PARAMETERS),
        *(unquote(text) for text, is_public in _segments(parts.path) if not is_public),
        *(user, password, f"{user}:{password}"),
    ]


def _secrets_in(settings: Any, name: str = "") -> Iterator[str]:
    if isinstance(settings, str) and _SECRET_NAME.search(name):
        yield settings
    for each in settings if isinstance(settings, list | dict) else ():
        is_named = isinstance(settings, dict)
        yield from _secrets_in(settings[each], each) if is_named else _secrets_in(each)


def _in_base64(secret: str) -> Iterator[str]:
    """The characters that it alone decides, at each of the three places where it can start."""
    data = secret.encode(errors="replace")
    for shift in range(3):
        encoded = base64.b64encode(bytes(shift) + data).decode()
        yield encoded[(8 * shift + 5) // 6 : 8 * (shift + len(data)) // 6]


def _in_any_escape(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    percent = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    spaced = "| " if character == "+" else r"|\+" if character == " " else ""
    return rf"(?:\\?{re.escape(character)}|(?i:{percent}|\\u{ord(character):04x}){spaced})"
