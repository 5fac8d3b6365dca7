"""Errors meant for users. Each message names the cause and the next step."""

from collections.abc import Iterable


class MathglotError(Exception):
    """The command line prints these without a traceback."""


class InputError(MathglotError, ValueError):
    """A setting or a file cannot be used as given."""


class RunStoppedError(MathglotError):
    """A run cannot go on. What it has recorded is kept, and it can be resumed."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the likeliest one suggested."""
    from difflib import get_close_matches

    choices = list(choices)
    close = get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    worth_listing = choices and not (close and len(choices) > 20)
    listing = f" Choose from: {', '.join(choices)}." if worth_listing else ""
    return InputError(f"Unknown {kind} {name!r}.{hint}{listing}")
