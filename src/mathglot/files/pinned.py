"""Files from a URL, checked against their SHA-256 and kept in the user's cache."""

import logging
from pathlib import Path

log = logging.getLogger(__name__)


class DownloadError(Exception):
    """The file could not be had, or is not the one that was pinned."""


def cache_folder() -> Path:
    import pooch

    return Path(pooch.os_cache("mathglot"))


def fetch(url: str, sha256: str, place: Path) -> Path:
    """The file, which is downloaded to `place` in the cache unless it is there."""
    import pooch

    pooch.get_logger().setLevel(logging.ERROR)
    target = cache_folder() / place
    if not target.is_file():
        log.info("Fetching %s.", url)
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", target.name, target.parent))
    except ValueError as error:
        changed = "does not match" in str(error)
        raise DownloadError("its SHA-256 is not the pinned one" if changed else error) from None
    except OSError as error:  # The errors of requests are among these.
        status = getattr(getattr(error, "response", None), "status_code", None)
        raise DownloadError(f"HTTP {status}" if status else type(error).__name__) from None
