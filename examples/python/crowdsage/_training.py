"""Quizzes and assignments in batches."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from crowdsage import _core
from crowdsage import _messages as checks
from crowdsage._tables import Tables, for_extension
from crowdsage._values import name_of, take, with_new_names


def _shared(
    min_success: float, threshold: float, seed: int, threads: int | None, progress: checks.Progress
) -> dict[str, Any]:
    return {
        "min_success": checks.share("min_success", min_success),
        "threshold": checks.share("threshold", threshold),
        "seed": checks.count("seed", seed, 0, 2**64 - 1),
        "threads": checks.thread_count(threads),
        "progress": checks.as_callback(progress),
    }


def quizzes(
    votes: object = None,
    priors: object = None,
    *,
    size: int = 8,
    count: int = 10,
    item: Hashable = None,
    min_success: float = 0,
    unlisted: str = "auto",
    threshold: float = 0.99,
    seed: int = 0,
    threads: int | None = None,
    progress: checks.Progress = None,
    **inputs: Any,
) -> pd.DataFrame:
    """Draw sets of classes that are easily mixed up, from the probabilities of open items.

    Args:
        votes, priors, **inputs: The inputs of `crowdsage.aggregate`. Votes, priors or features are enough.
        size: The choices in a quiz.
        count: The quizzes in all.
        item: Draw every quiz from this item, rather than from random open ones.
        min_success: Prefer quizzes with at least this expected success.
        unlisted: Which classes fill a quiz up: "even", "look-alikes", "relatives" or "auto".
        threshold: The probability at which an item is no longer open.
        seed: The same seed gives the same quizzes.

    Returns:
        A data frame with item, choices (a list) and expected_success.
    """
    if votes is None and priors is None and inputs.get("features") is None:
        raise ValueError("give priors, features or votes, from which the quizzes are drawn")
    if unlisted == "relatives" and inputs.get("taxonomy") is None:
        raise ValueError("unlisted='relatives' needs a taxonomy")
    settings = _shared(min_success, threshold, seed, threads, progress) | {
        "size": checks.count("size", size, 1),
        "count": checks.count("count", count),
        "item": "" if item is None else name_of(item),
        "unlisted": checks.one_of("unlisted", unlisted, "auto", "even", "look-alikes", "relatives"),
    }
    tables = Tables(votes, priors, **inputs)
    columns = _core.draw_quizzes(for_extension(tables.arrays, tables.values), settings)
    values = with_new_names(tables.values, columns.pop("new_names"))
    checks.tell(columns.pop("notes"))
    choices = np.asarray(take(values["labels"], columns["choices"]), dtype=object).reshape(-1, size).tolist()
    return pd.DataFrame(columns | {"item": take(values["items"], columns["item"]), "choices": choices})


def assign(
    votes: object = None,
    priors: object = None,
    *,
    budget: int | None = None,
    method: str | None = None,
    per_annotator: int = 20,
    per_item: int = 3,
    min_success: float | None = None,
    threshold: float = 0.99,
    seed: int = 0,
    threads: int | None = None,
    progress: checks.Progress = None,
    **inputs: Any,
) -> pd.DataFrame:
    """Give open items to annotators who are likely to get them right. If nobody is, a warning says what would do.

    Args:
        votes, priors, **inputs: The inputs of `crowdsage.aggregate`. It takes votes, or quiz_answers and scores.
        budget: The most votes in all, which go where they are worth most. By default, as many as there are open items.
        method: "greedy", "coverage", "optimal" or "random". Without a budget, it alone chooses the items too.
        per_annotator: The most items that an annotator gets.
        per_item: The most annotators that an item gets.
        min_success: The least chance of a right vote: 0, or 0.9 with a method and no budget.
        threshold: The probability at which an item is no longer open.
        seed: The same seed gives the same result.

    Returns:
        A data frame with item, annotator and success.
    """
    if votes is None and ((priors is None and inputs.get("features") is None) or inputs.get("quiz_answers") is None):
        raise ValueError("give votes, or quiz_answers with priors or features: it takes items and annotators")
    settings = _shared(min_success or 0, threshold, seed, threads, progress) | {
        "method": None
        if method is None
        else checks.one_of("method", method, "greedy", "coverage", "optimal", "random"),
        "budget": None if budget is None else checks.count("budget", budget, 1),
        "min_success": min_success,
        "per_annotator": checks.count("per_annotator", per_annotator),
        "per_item": checks.count("per_item", per_item),
    }
    tables = Tables(votes, priors, **inputs)
    columns = _core.match_items(for_extension(tables.arrays, tables.values), settings)
    values = with_new_names(tables.values, columns.pop("new_names"))
    checks.tell(columns.pop("notes"))
    for name in ("item", "annotator"):
        columns[name] = take(values[name + "s"], columns[name])
    return pd.DataFrame(columns)
