"""Real parts on loopback, for the tests."""

import importlib
import os
import shutil

import pytest


def absent(reason):
    """Skip for a user who lacks some data or program; fail in CI, which must have them all."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return absent(f"install {name}, which the extra `dev` has")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or absent(f"install {names[0]}")
