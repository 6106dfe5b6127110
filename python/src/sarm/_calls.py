"""Runs Java's work so that it fails, shows its progress and stops as Python's does."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import jpype
import numpy as np
from numpy.typing import DTypeLike

from . import _arrays
from ._jvm import java, sarm

T = TypeVar("T")

_POLL_SECONDS = 0.2
_QUIET_SECONDS = 2

_ERRORS: dict[str, type[Exception]] = {
    "dev.sarm.tensor.InvalidInputException": ValueError,
    "java.lang.ArithmeticException": ArithmeticError,
    "java.nio.file.NoSuchFileException": FileNotFoundError,
    "java.nio.file.AccessDeniedException": PermissionError,
    "java.io.IOException": OSError,
    "java.io.UncheckedIOException": OSError,
}


@contextmanager
def translated() -> Iterator[None]:
    """Raises Python's exceptions in place of Java's."""
    java("java.lang.Object")
    try:
        yield
    except OverflowError as failure:
        raise ValueError(f"a number is too large: {failure}") from None
    except jpype.JException as failure:
        if isinstance(failure, java("java.lang.OutOfMemoryError")):
            raise MemoryError(f"{failure.getMessage()}; set a larger heap, as in JAVA_OPTS=-Xmx16g") from None
        for name, kind in _ERRORS.items():
            if isinstance(failure, java(name)):
                raise kind(str(failure.getMessage())) from None
        raise RuntimeError(str(failure.stacktrace())) from None


@dataclass(frozen=True)
class Setting:
    """Where and how a call computes. With `verbose` of None, progress is shown on a terminal or in a notebook."""

    backend: str | None = None
    threads: int | None = None
    verbose: bool | None = False
    dtype: DTypeLike = np.float32
    seed: int = 0

    def run(self, work: Callable[[Any], T]) -> T:
        """Gives the work its `Options`. It has a thread of its own, so that this one can hear Ctrl-C."""
        watched = sys.stderr.isatty() or "ipykernel" in sys.modules if self.verbose is None else self.verbose
        display = _Display(0 if self.verbose else _QUIET_SECONDS)
        thread: Future[Any] = Future()

        def in_thread(options: Any) -> T:
            threads = java("java.lang.Thread")
            thread.set_result(threads.currentThread())
            try:
                with translated():
                    return work(options.withProgress(display.hear) if watched else options)
            finally:
                threads.interrupted()
                threads.detach()

        with translated(), ThreadPoolExecutor(1) as pool:
            result = pool.submit(in_thread, self._options())
            try:
                while not wait([result], _POLL_SECONDS).done:
                    display.show()
            except BaseException:
                thread.result().interrupt()
                raise
            finally:
                display.close()
            return result.result()

    def _options(self) -> Any:
        backends = sarm("backend.Backend")
        backend = backends.preferred() if self.backend is None else backends.named(self.backend)
        backend = backend.withDType(_arrays.java_dtype(self.dtype))
        if self.threads is not None:
            backend = backend.withThreads(self.threads)
        return sarm("learn.Options").on(backend).withSeed(self.seed)


class _Display:
    """Java's threads only leave word of their progress here, and the caller's thread draws it."""

    def __init__(self, delay: float) -> None:
        self._delay = delay
        self._latest: tuple[str, int, int] | None = None
        self._bar: Any = None

    def hear(self, stage: object, done: int, total: int) -> None:
        self._latest = str(stage), int(done), int(total)

    def show(self) -> None:
        if self._latest is None:
            return
        if self._bar is None:
            from tqdm.auto import tqdm

            self._bar = tqdm(delay=self._delay, leave=False, bar_format="{l_bar}{bar}| {elapsed}", miniters=0)
        self._bar.desc, self._bar.n, self._bar.total = self._latest
        self._bar.update(0)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
