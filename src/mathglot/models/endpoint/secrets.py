"""Keeping keys out of everything that is stored or printed."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

HIDDEN = "REDACTED"
_SECRET_NAME = re.compile(
    r"(?i:(^|[-_]|api)(key|token|secret|password|sig|code)$|(^|[-_])auth)|(Key|Token|Secret)$"
)


def public_url(url: str) -> str:
    parts = urlsplit(url)
    query = [(k, HIDDEN if _SECRET_NAME.search(k) else v) for k, v in parse_qsl(parts.query)]
    host = parts.netloc.rpartition("@")[2]
    netloc = f"{HIDDEN}@{host}" if "@" in parts.netloc else host
    return parts._replace(netloc=netloc, query=urlencode(query)).geturl()


def secrets_in_url(url: str) -> list[str]:
    parts = urlsplit(url)
    found = [value for name, value in parse_qsl(parts.query) if _SECRET_NAME.search(name)]
    return [*found, parts.password or ""]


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


def without(secrets: Iterable[str], message: str) -> str:
    """An endpoint's message, which may quote the key that it refused."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) > 3:
            message = message.replace(secret, HIDDEN)
    return message
