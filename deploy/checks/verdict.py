"""Steps, expectations and the exit status."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

PATIENCE_SECONDS = 90


class CheckError(Exception):
    """The deployment is not as it should be."""


def conclude(check: Callable[[], None]) -> NoReturn:
    """Runs a check and exits. SIGTERM unwinds it too, so that it cleans up."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        check()
    except CheckError as error:
        sys.exit(f"FAILED: {error}")
    except KeyboardInterrupt:
        sys.exit("interrupted")
    sys.exit(0)


@contextmanager
def step(claim: str) -> Iterator[None]:
    start = time.monotonic()
    try:
        yield
    except CheckError as error:
        raise CheckError(f"{claim}: {error}") from error
    print(f"ok  {claim} ({time.monotonic() - start:.0f} s)")


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise CheckError(f"{what}: found {found!r}, wanted {wanted!r}")


def expect_in(what: str, text: str, part: str) -> None:
    if part not in text:
        raise CheckError(f"{what}: {text!r} lacks {part!r}")


def eventually(attempt: Callable[[], object]) -> None:
    """Repeats an attempt until it passes, and gives up with its last failure."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            attempt()
        except CheckError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.3)
        else:
            return
