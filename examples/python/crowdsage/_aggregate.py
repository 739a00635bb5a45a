"""From votes to labels."""

import importlib
import os
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self, cast

import numpy as np
import pandas as pd
import scipy.sparse

from crowdsage import _core
from crowdsage._messages import Progress, as_callback, count, one_of, share, tell, thread_count
from crowdsage._released import upgraded_arrays
from crowdsage._results import Claim, number_strata
from crowdsage._tables import Tables, for_extension
from crowdsage._values import take, with_new_names

_STATUSES = ["validated", "open", "tied", "known"]
_MOST_DENSE_CELLS = 500_000_000
_PICKLE_VERSION = 2
# A pickle of an earlier release may have fixed these.
_RETIRED_PARAMETERS = {
    "class_detail",
    "difficulty",
    "ease_odds",
    "group_kin_odds",
    "lead_factor",
    "proportion_strength",
    "sibling_strength",
    "unlisted_strength",
    "vote_correlation",
}


class Precision(NamedTuple):
    """How the known labels fared while hidden. It holds for the other items if those were picked at random."""

    precision: float | None
    """`right / validated`, or None if fewer than 30 were validated."""
    low: float
    """The ends of the 95% interval."""
    high: float
    validated: int
    right: int
    threshold: float


class Aggregator:
    """Combines votes into labels, and keeps the fit for a closer look. It can be pickled.

    Args:
        method: "pooled", "majority", "vibcc" or "vibcc2".
        threshold: The probability at which an item is validated.
        precision: Validate the largest set that an audit shows to have this precision. Until then none is validated.
        folds: Measure the precision on known labels with this many refits. `pooled` needs none.
        fixed: Values of `pooled`'s parameters to use instead of fitting them.
        max_iterations: Stop here if the method has not converged.
        threads: By default, all the cores that the process may use. The result is the same with any number.
        progress: True prints each iteration. A function gets (iteration, change), and may raise to stop the fit.
    """

    _item, _annotator = "item", "annotator"

    def __init__(
        self,
        method: str = "pooled",
        *,
        threshold: float = 0.99,
        precision: float | None = None,
        folds: int = 0,
        fixed: Mapping[str, float] | None = None,
        max_iterations: int | None = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self._settings: dict[str, Any] = {
            "method": one_of("method", method, "pooled", "majority", "vibcc", "vibcc2"),
            "threshold": share("threshold", threshold),
            "precision": None if precision is None else share("precision", precision),
            "folds": count("folds", folds, 0, 1000),
            "fix": [f"{name}={value}" for name, value in dict(fixed or {}).items()],
            "max_iterations": None if max_iterations is None else count("max_iterations", max_iterations, 1),
            "threads": thread_count(threads),
        }
        self._progress = as_callback(progress)
        self._fitted: _Fitted | None = None

    def fit(self, votes: object = None, priors: object = None, **inputs: Any) -> Self:
        """Infer the labels. The arguments are the inputs of `crowdsage.aggregate`."""
        if votes is None and priors is None and inputs.get("features") is None:
            raise ValueError("give votes, priors or features")
        tables = Tables(votes, priors, **inputs)
        fit = _core.Fit(for_extension(tables.arrays, tables.values), self._settings, self._progress)
        columns, summary = fit.labels(), fit.summary()
        values = with_new_names(tables.values, summary.pop("new_names"))
        index = pd.Index(take(values["items"], columns.pop("item")), name=self._item, tupleize_cols=False)
        for name in {"label", "runner_up", "taxon"} & columns.keys():
            columns[name] = take(values["labels"], columns[name], one_type=name == "taxon")
        columns["status"] = pd.Categorical.from_codes(columns["status"], _STATUSES)
        if not summary["converged"]:
            summary["notes"].append(f"warning: {self._settings['method']} had not converged when it stopped")
        summary["notes"] = tell(summary["notes"])
        result = pd.DataFrame(columns, index, copy=False)
        result.attrs["measured"] = summary["measured"]
        self._fitted = _Fitted(tables.arrays, values, result, summary, [fit])
        return self

    def fit_predict(self, votes: object = None, priors: object = None, **inputs: Any) -> pd.Series:
        """Fit, and return `labels_`."""
        return self.fit(votes, priors, **inputs).labels_

    def fit_predict_proba(self, votes: object = None, priors: object = None, **inputs: Any) -> pd.DataFrame:
        """Fit, and return `probas_`."""
        return self.fit(votes, priors, **inputs).probas_

    @property
    def result_(self) -> pd.DataFrame:
        """What `crowdsage.aggregate` returns."""
        return self._state().result.copy()

    @property
    def labels_(self) -> pd.Series:
        """Each item's likeliest class."""
        return self._state().result["label"].rename("agg_label").copy()

    @property
    def classes_(self) -> pd.Index:
        """The classes, in the order of the columns of probabilities."""
        return self._state().ids("labels", "classes", "label")

    @property
    def probas_(self) -> pd.DataFrame:
        """Every item's probability of every class. With thousands of classes, use `sparse_probabilities`."""
        return self._dense(np.arange(len(self._state().result)))

    def _dense(self, places: Any) -> pd.DataFrame:
        state = self._state()
        classes = state.ids("labels", "classes", "label")
        _check_size(len(places) * len(classes), "sparse_probabilities()")
        cells = np.empty((len(places), len(classes)))
        self._fit(state).fill_dense(places, cells)
        return pd.DataFrame(cells, state.result.index.take(places), classes, copy=False)

    @property
    def priors_(self) -> pd.Series:
        """The expected share of the items that each class has."""
        return pd.Series(self._state().summary["proportions"], self.classes_, name="prior", dtype=float, copy=True)

    @property
    def errors_(self) -> pd.DataFrame:
        """For each annotator and answer, its probability under each true class. It is dense."""
        state = self._state()
        people, classes = (
            state.ids("annotators", "annotators", self._annotator),
            state.ids("labels", "classes", "label"),
        )
        _check_size(len(people) * len(classes) ** 2, "annotators()")
        rows = pd.MultiIndex.from_product([people, classes])
        return pd.DataFrame(np.reshape(self._fit(state).confusion(), (len(rows), len(classes))), rows, classes)

    @property
    def precision_(self) -> Precision | None:
        """The measured precision of validated labels, or None without 30 known labels."""
        measured = self._state().summary["precision"]
        return None if measured is None else Precision(*measured)

    @property
    def claim_(self) -> Claim | None:
        """What the audit shows, or None if no `precision` was asked for."""
        claim = self._state().summary.get("claim")
        return None if claim is None else Claim(*claim)

    @property
    def notes_(self) -> list[str]:
        """The warnings and notes on the inputs, the classifier and the voters."""
        return list(self._state().summary["notes"])

    def audit(self, size: int | None = None, *, counts: bool = False, seed: int = 0) -> pd.DataFrame:
        """Draw items for an expert, as item, label and chance. Fill in the labels, and fit again with it as `known`.

        It aims at `precision` if that was given, and otherwise at counts; `counts=True` aims at both. Without a size it
        draws as many as are likely to be needed. For a further round, give the earlier ones in their order.
        """
        state = self._state()
        aim = 0 if size is None else count("size", size, 1), self._settings["precision"], bool(counts)
        columns = self._fit(state).audit(*aim, count("seed", seed, 0, 2**64 - 1))
        items = take(state.values["items"], columns["item"])
        return pd.DataFrame({self._item: items, "label": None, "chance": columns["chance"].astype(float)})

    def counts(self, strata: object = None) -> pd.DataFrame:
        """Each class's and group's label, count, low and high. The 95% interval is missing without an audit for counts.

        `strata` is a series or a data frame by item, or with the column item. Its other columns then come first.
        """
        state = self._state()
        numbers, cells = number_strata(strata, state.result.index)
        columns = self._fit(state).counts(numbers)
        notes, stratum = columns.pop("notes"), columns.pop("stratum")
        columns["label"] = take(state.values["labels"], columns["label"], one_type=True)
        frame = pd.DataFrame(columns)
        if cells is not None:
            frame = pd.concat([cells.take(stratum).reset_index(drop=True), frame], axis=1)
        frame.attrs["note"] = tell(notes)[0]
        return frame

    def queue(self) -> pd.DataFrame:
        """The open items, with the wrong labels that an expert's label and one more vote are expected to mend."""
        state = self._state()
        columns = self._fit(state).queue()
        items = take(state.values["items"], columns.pop("item"))
        return pd.DataFrame(columns, pd.Index(items, name=self._item, tupleize_cols=False))

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """The web page that `aggregate --report` writes. With a path, it is saved there too."""
        page = str(self._fit(self._state()).report())
        if path is not None:
            Path(path).write_text(page, encoding="utf-8")
        return page

    def sparse_probabilities(self) -> scipy.sparse.csr_array:
        """The leading classes, with rows as `labels_` and columns as `classes_`. The rest of 1 is the others'."""
        return self._fit(self._state()).sparse()

    def annotators(self) -> pd.DataFrame:
        """A row for each annotator: their votes, accuracy with its 95% interval, mastered classes and confusions."""
        state = self._state()
        columns = self._fit(state).annotators()
        labels = state.values["labels"].tolist()
        columns["mastered"] = [[labels[code] for code in codes] for codes in columns["mastered"]]
        columns["confusions"] = [
            [{"truth": labels[a], "answer": labels[b], "count": times} for a, b, times in row]
            for row in columns["confusions"]
        ]
        return pd.DataFrame(columns, state.ids("annotators", "annotators", self._annotator))

    def explain(self, item: Hashable) -> pd.DataFrame:
        """How far the classifier and each vote moved an item's label against its runner-up, in log odds."""
        state = self._state()
        if self._settings["method"] != "pooled":
            raise ValueError(f"only the method pooled can explain its labels, and not {self._settings['method']}")
        place = state.result.index.get_loc(item) if item in state.result.index else None
        if not isinstance(place, int | np.integer):  # "2020-01" finds a whole month.
            raise ValueError(f"there is no item {item!r}")
        rows = self._fit(state).explanation(place)
        frame = pd.DataFrame(rows, columns=["label", "runner_up", "source", "annotator", "vote", "log_odds"])
        for name in ("label", "runner_up", "annotator", "vote"):
            frame[name] = take(
                state.values["annotators" if name == "annotator" else "labels"], frame[name], one_type=name == "vote"
            )
        return frame

    def _state(self) -> "_Fitted":
        if self._fitted is None:
            raise NotFittedError("call fit() first")
        return self._fitted

    def _fit(self, state: "_Fitted") -> Any:
        """The extension's fit. After unpickling it is made again from the inputs, which gives the same."""
        if not state.fit:
            settings = self._settings | {"folds": 0, "threads": thread_count(None)}
            state.fit.append(_core.Fit(for_extension(state.arrays, state.values), settings, None))
        return state.fit[0]

    def __getstate__(self) -> dict[str, Any]:
        fitted = None if self._fitted is None else tuple(self._fitted[:-1])
        return {"version": _PICKLE_VERSION, "settings": self._settings, "fitted": fitted}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise ValueError(f"this pickle has version {state['version']}; use a newer crowdsage")
        self._settings, self._progress = state["settings"], None
        if retired := [entry for entry in self._settings["fix"] if entry.partition("=")[0] in _RETIRED_PARAMETERS]:
            tell([f"warning: new fits leave out {', '.join(retired)}, since the model no longer has such parameters"])
            self._settings["fix"] = [entry for entry in self._settings["fix"] if entry not in retired]
        self._fitted = None
        if state["fitted"] is not None:
            arrays, values, result, summary = state["fitted"]
            self._fitted = _Fitted(upgraded_arrays(arrays, values), values, result, summary, [])


class NotFittedError(ValueError, AttributeError):
    """A result was asked for before `fit`."""


class _Fitted(NamedTuple):
    """One fit. It is replaced whole, so a thread never sees half of two."""

    arrays: dict[str, Any]
    values: dict[str, pd.Index]
    result: pd.DataFrame
    summary: dict[str, Any]
    fit: list[Any]

    def ids(self, kind: str, part: str, name: str) -> pd.Index:
        return pd.Index(take(self.values[kind], self.summary[part]), name=name, tupleize_cols=False)


def _check_size(cells: int, instead: str) -> None:
    if cells > _MOST_DENSE_CELLS:
        raise ValueError(f"that would be {cells} numbers, and the limit is {_MOST_DENSE_CELLS}; use {instead}")


def __getattr__(name: str) -> type:
    """Pickles of earlier releases look for `DawidSkene` here."""
    if name != "DawidSkene":
        raise AttributeError(name)
    return cast(type, importlib.import_module("crowdsage.aggregation").DawidSkene)


def aggregate(
    votes: object = None,
    priors: object = None,
    *,
    quiz_answers: object = None,
    known: object = None,
    features: object = None,
    examples: object = None,
    taxonomy: object = None,
    classes: object = None,
    items: object = None,
    method: str = "pooled",
    threshold: float = 0.99,
    precision: float | None = None,
    folds: int = 0,
    fixed: Mapping[str, float] | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> pd.DataFrame:
    """Combine votes into a label and a probability for each item.

    Args:
        votes: A data frame of pandas, polars or Arrow in any form that the programs read: item, annotator and label,
            a row per item and a column per annotator, or a platform's export. A missing label is a skip, and a list
            or "a|b" hesitates.
        priors: A classifier's probabilities: a data frame with the columns item, label and probability, or with a
            row per item and a column per class; or such a NumPy array or SciPy sparse matrix. A list combines several.
        quiz_answers: A data frame with the columns annotator, truth and answer, and optionally choices.
        known: True labels that hold against any votes: a data frame with item and label, a series or a dict. A
            column chance marks those of `Aggregator.audit`, and a true in a column picked those that measure nothing.
        features: A matrix or a data frame with a row of numbers for each item and example, to learn a classifier from.
        examples: The labels of rows of features that only teach, given as `known` is. They are no items.
        taxonomy: A data frame with label and parent, with ranks, or with a whole checklist; or a dict of parents.
        classes: The columns of a matrix of priors, which are else numbers from 0; and classes that no table has.
        items: The rows of a matrix of priors or features, which are else those of wide votes, or numbers from 0.
        method, threshold, precision, folds, fixed, threads, progress: As in `Aggregator`.
        **options: How the tables are read, as in the programs.
            none: Labels that mean none of the classes.
            no_vote: Labels that mean no answer, such as -1.
            layout: "long", "wide" or "people", where the columns' names mislead.
            columns: Columns with unusual names, such as {"item": "photo"}.
            separator: What joins the classes of a list in a string: "|", another text, or None.
            duplicates: Which of an annotator's votes on one item counts: "last", "first", or "error".
            question, workflow: Which to read, where an export has several.
            logits, percent: Whether the priors are logits, or percentages.
            rank: The rank of the classes in a taxonomy: "species", another rank, or "leaves".
            rename: Labels to read as others, such as {"Oak": "oak"}.
            allow: Doubts that are not to raise an error, such as "odd-names" or "all".
            raw: Take cells and the names of columns as they stand.

    Returns:
        A data frame indexed by item, with label, probability, status, votes_for, votes_total, runner_up and
        runner_up_probability, and with a taxonomy also taxon and taxon_probability. Its `attrs["measured"]` says
        whether experts' labels have measured the precision of the validated ones, or it is only modelled.

    Raises:
        ValueError: For bad input, naming the table and the row's position. Where a keyword settles the matter, it is
            an `InputError`, whose `options` name it.
    """
    if precision is not None and known is None:
        raise ValueError("precision needs known labels; Aggregator.audit draws the items for them")
    model = Aggregator(
        method, threshold=threshold, precision=precision, folds=folds, fixed=fixed, threads=threads, progress=progress
    )
    model.fit(
        votes,
        priors,
        quiz_answers=quiz_answers,
        known=known,
        features=features,
        examples=examples,
        taxonomy=taxonomy,
        classes=classes,
        items=items,
        **options,
    )
    return model._state().result
