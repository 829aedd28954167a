"""A line on the terminal that shows that a long run is alive."""

import shutil
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import Self

from ptosim.service.wire.reports import one_line

_SECONDS = 0.5


class Progress:
    """It shows nothing unless standard error is a terminal."""

    def __init__(self, programs: Sequence[Path]) -> None:
        self._programs, self._done, self._began = programs, 0, perf_counter()
        self._lock, self._over = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._tick, daemon=True)
        self._shown = False

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self.advance():
            self._over.set()

    @contextmanager
    def advance(self) -> Iterator[None]:
        """One more program is done. The line is out of the way while its result is printed."""
        with self._lock:
            if self._shown:
                self._show("")
            self._done += 1
            yield

    def _tick(self) -> None:
        while not self._over.wait(_SECONDS):
            with self._lock:
                if self._done < (total := len(self._programs)) and not self._over.is_set():
                    name = one_line(self._programs[self._done].name)
                    seconds = perf_counter() - self._began
                    self._show(f"[{self._done + 1}/{total}, {seconds:.0f} s] running {name}")

    def _show(self, text: str) -> None:
        sys.stderr.write(f"\r{text[: shutil.get_terminal_size().columns - 1]}\x1b[K")
        sys.stderr.flush()
        self._shown = bool(text)
