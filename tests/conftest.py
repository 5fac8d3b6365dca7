import os
from pathlib import Path

import pytest

# Nothing that the tests run may report home or look for updates.
os.environ.update(
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_UPDATE_CHECK="1",
    OPENREWARD_DISABLE_UPDATE_CHECK="1",
    RAY_USAGE_STATS_ENABLED="0",
    DO_NOT_TRACK="1",
)


def absent(reason):
    """Skip for a user who lacks some data or program; fail in CI, which must have them all."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def folder_from(variable, holding):
    if not os.environ.get(variable) or not Path(os.environ[variable]).is_dir():
        absent(f"set {variable} to a folder with {holding}")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def data_dir():
    return folder_from("MATHGLOT_DATA", "the benchmarks (see `mathglot data download`)")


@pytest.fixture(scope="session")
def cases_dir():
    return folder_from("MATHGLOT_CASES", "the labelled checker cases")


@pytest.fixture(scope="session")
def samples_dir():
    return folder_from("MATHGLOT_SAMPLES", "other tools' files")
