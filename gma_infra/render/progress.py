"""Progress on standard error: a live line in a terminal, and a line now and then in a log."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOG_EVERY = 20.0


@contextmanager
def progress(doing: str, total: int = 0, quiet: bool = False) -> Iterator[Callable[[], None]]:
    """Yields a function to call for each of `total` steps. If `quiet`, quick work leaves no line."""
    from rich.console import Console

    console = Console(stderr=True)
    start, steps, over = time.monotonic(), list[None](), threading.Event()

    def line() -> str:
        done = f"{len(steps):,} of {total:,}, " if total else ""
        return f"{doing} ({done}{time.monotonic() - start:.0f} s)"

    def tick() -> None:
        if console.is_terminal:
            with console.status(line()) as status:
                while not over.wait(0.2):
                    status.update(line())
        else:
            pause = 2.0 if quiet else _LOG_EVERY
            while not over.wait(pause):
                print(line(), file=sys.stderr, flush=True)
                pause = _LOG_EVERY

    if not quiet:
        print(f"{doing}…", file=sys.stderr, flush=True)
    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield lambda: steps.append(None)
    finally:
        over.set()
        ticker.join()
