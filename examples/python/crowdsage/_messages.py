"""Checks of arguments, errors and warnings."""

import numbers
import os
import sys
import warnings
from collections.abc import Callable, Iterable

Progress = Callable[[int, float], object] | bool | None


class CrowdsageWarning(UserWarning):
    """Something is amiss with the votes or the classifier. The result allows for it as far as it can."""


class InputError(ValueError):
    """Bad input. `options` has the names of the keywords that the message gives as a way out."""

    def __init__(self, message: str, options: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.options = tuple(options)


def tell(lines: Iterable[str]) -> list[str]:
    """Issue the warnings among the lines, at the caller's own line, and return them all."""
    notes = list(lines)
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for note in notes:
        if note.startswith("warning: "):
            warnings.warn(note.removeprefix("warning: "), CrowdsageWarning, stacklevel=level)
    return notes


def as_callback(progress: Progress) -> Callable[[int, float], object] | None:
    if progress is True:
        return lambda iteration, change: print(f"iteration {iteration}, change {change:.6f}", file=sys.stderr)
    if progress and not callable(progress):
        raise ValueError(f"progress is {progress!r}; it must be True or a function")
    return progress or None


def one_of(name: str, value: str, *allowed: str) -> str:
    if value not in allowed:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(allowed)}")
    return value


def share(name: str, value: float) -> float:
    if not (isinstance(value, numbers.Real) and 0 <= value <= 1):
        raise ValueError(f"{name} is {value!r}; it must be a number from 0 to 1")
    return float(value)


def count(name: str, value: int, low: int = 0, high: int = 2**32 - 2) -> int:
    if not (isinstance(value, numbers.Integral) and low <= value <= high):
        raise ValueError(f"{name} is {value!r}; it must be a whole number from {low} to {high}")
    return int(value)


def thread_count(threads: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 1024) if threads is None else count("threads", threads, 1, 1024)
