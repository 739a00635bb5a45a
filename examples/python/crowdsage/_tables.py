"""From the user's tables to the arrays that the extension takes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from crowdsage._messages import one_of
from crowdsage._values import Codes, Labels, Values, distinct, name_of, names

Table = dict[str, Any]

_NAMES = {
    "item": ("item", "task"),
    "annotator": ("annotator", "worker", "performer"),
    "label": ("label",),
    "truth": ("truth", "true_label"),
    "answer": ("answer", "label"),
    "known": ("label", "true_label", "truth", "agg_label"),
    "probability": ("probability",),
}
_RANKS = ("species", "subgenus", "genus", "tribe", "subfamily", "family", "order", "class", "phylum", "kingdom")


def _find(frame: pd.DataFrame, role: str) -> str | None:
    return next((name for name in _NAMES.get(role, (role,)) if name in frame.columns), None)


def _column(frame: pd.DataFrame, argument: str, role: str) -> pd.Series:
    name = _find(frame, role)
    if name is None:
        wanted = " or ".join(map(repr, _NAMES.get(role, (role,))))
        raise ValueError(f"{argument} has no column {wanted}; its columns are {list(frame.columns[:10])}")
    if frame[name].ndim != 1:
        raise ValueError(f"{argument} has two columns {name!r}")
    return frame[name]


def _frame(table: object, argument: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"{argument} must be a pandas data frame, and is a {type(table).__name__}")
    return table


def _add(values: Values, column: Any, argument: str, rows: Codes, *, needed: bool = True) -> Codes:
    """Add a column of single values. `rows` has the position of each in the user's table."""
    title = f"column {column.name!r}" if isinstance(column, pd.Series) else "the index"
    try:
        codes = values.add(column)
    except TypeError:
        row = next(row for row, cell in zip(rows, column, strict=True) if not pd.api.types.is_hashable(cell))
        raise ValueError(f"{argument}, row {row}: {title} must hold one value, and not a list") from None
    if needed and (codes < 0).any():
        raise ValueError(f"{argument}, row {rows[np.argmax(codes < 0)]}: {title} has no value")
    return codes


def _where(column: Any, rows: Codes) -> Any:
    return column if len(rows) == len(column) else column.take(rows)


class Tables:
    """All the inputs of one call. The arguments are those of `crowdsage.aggregate`."""

    def __init__(
        self,
        votes: object,
        priors: object,
        *,
        quiz_answers: object = None,
        known: object = None,
        taxonomy: object = None,
        classes: Iterable[object] | None = None,
        items: Iterable[object] | None = None,
        none: Iterable[object] = (),
        no_vote: Iterable[object] = (),
        layout: str = "auto",
        separator: str | None = "|",
        duplicates: str = "last",
        logits: bool = False,
    ) -> None:
        self._items, self._annotators, self._labels = Values(), Values(), Labels(separator)
        self._no_vote = ["", *_listed(no_vote)]
        self._item_list = None if items is None else _distinct_list(items, "items")
        self._class_list = None if classes is None else _distinct_list(classes, "classes")
        self.arrays: Table = {
            "duplicates": one_of("duplicates", duplicates, "last", "first", "error"),
            "none": [name_of(label) for label in _listed(none)],
            "logits": bool(logits),
        }
        if votes is not None:
            self.arrays["votes"] = self._votes(votes, one_of("layout", layout, "auto", "long", "wide"))
        several = isinstance(priors, list | tuple) and all(np.ndim(one) == 2 for one in priors)
        classifiers = enumerate(priors) if several and isinstance(priors, Sequence) else []
        self.arrays["priors"] = [self._priors(one, f"priors[{place}]") for place, one in classifiers]
        if priors is not None and not several:
            self.arrays["priors"] = [self._priors(priors, "priors")]
        for name, table, read in (
            ("quiz_answers", quiz_answers, self._quiz_answers),
            ("known", known, self._known),
            ("taxonomy", taxonomy, self._taxonomy),
            ("classes", self._class_list, self._classes),
        ):
            if table is not None:
                self.arrays[name] = read(table)
        self.arrays["list_sizes"] = np.concatenate(self._labels.sizes)
        self.arrays["list_members"] = np.concatenate(self._labels.members)
        self.values = {"items": self._items.all(), "annotators": self._annotators.all(), "labels": self._labels.all()}

    def _answered(self, labels: Any) -> Codes:
        """The rows that are not skips."""
        labels = pd.Series(labels)
        skips = labels.isna().to_numpy()
        marks = self._no_vote if labels.dtype.kind == "O" else self._no_vote[1:]
        return np.flatnonzero(~(skips | labels.isin(marks).to_numpy()) if marks else ~skips)

    def _answers(self, frame: pd.DataFrame, argument: str, role: str) -> tuple[Table, pd.DataFrame]:
        """The label, annotator and choices of the rows that are not skips, and those rows."""
        rows = self._answered(_column(frame, argument, role))
        label = _column(frame, argument, role)
        label = label.astype("Int64") if len(rows) < len(frame) and _has_gappy_ints(label) else label
        codes = self._labels.add_lists(_plain(_where(label, rows)))
        rows, codes = rows[codes != -1], codes[codes != -1]
        frame = _where(frame, rows)
        table = {"name": argument, "row": rows, "label": codes}
        table["annotator"] = _add(self._annotators, _column(frame, argument, "annotator"), argument, rows)
        if "choices" in frame.columns:
            table["choices"] = self._labels.add_lists(_blank_to_gap(_column(frame, argument, "choices")))
        return table, frame

    def _votes(self, votes: object, layout: str) -> Table:
        frame = pd.DataFrame(votes) if isinstance(votes, np.ndarray) and votes.ndim == 2 else _frame(votes, "votes")
        if layout == "wide" or (layout == "auto" and not any(_find(frame, role) for role in ("annotator", "label"))):
            return self._wide_votes(frame, check=layout == "auto")
        items = _add(self._items, _column(frame, "votes", "item"), "votes", np.arange(len(frame)))
        table, frame = self._answers(frame, "votes", "label")
        table["item"] = _where(items, table["row"])
        if "shown" in frame.columns:
            shown = _blank_to_gap(_column(frame, "votes", "shown"))
            table["reference"] = _add(self._labels, shown, "votes", table["row"], needed=False)
        return table

    def _wide_votes(self, frame: pd.DataFrame, *, check: bool) -> Table:
        if (name := _find(frame, "item")) is not None:
            frame = frame.set_index(name)
        if check:
            _check_wide(frame)
        if self._item_list is None:  # As in cleanlab, a matrix of priors has the same rows.
            self._item_list = frame.index
        items = _add(self._items, frame.index, "votes", np.arange(len(frame)))
        kinds = set(frame.dtypes)
        is_number = all(kind.kind in "iuf" for kind in kinds) and not (len(kinds) == 1 and kinds.pop() == np.int64)
        cells = frame.to_numpy(dtype=float, na_value=np.nan) if is_number else frame.to_numpy()
        filled = self._answered(cells.ravel())
        label = pd.Series(cells.ravel()[filled]).infer_objects()
        codes = self._labels.add_lists(label.astype(np.int64) if _has_gappy_ints(label) else label)
        rows, columns = np.divmod(filled[codes != -1], max(frame.shape[1], 1))
        annotators = self._annotators.add(frame.columns.to_flat_index().take(columns))
        if (annotators < 0).any():
            raise ValueError("votes has a column without a name")
        return {"name": "votes", "row": rows, "item": items[rows], "annotator": annotators, "label": codes[codes != -1]}

    def _quiz_answers(self, answers: object) -> Table:
        table, frame = self._answers(_frame(answers, "quiz_answers"), "quiz_answers", "answer")
        table["reference"] = _add(self._labels, _column(frame, "quiz_answers", "truth"), "quiz_answers", table["row"])
        return table

    def _known(self, known: object) -> Table:
        if isinstance(known, Mapping):
            known = pd.Series(list(known.values()), index=pd.Index(list(known), tupleize_cols=False))
        if isinstance(known, pd.Series):
            item, label = known.index.to_flat_index(), known.rename("label")
        else:
            frame = _frame(known, "known")
            item, label = _column(frame, "known", "item"), _column(frame, "known", "known")
        rows = self._answered(label)
        items = _add(self._items, item, "known", np.arange(len(label)))
        label = label.astype("Int64") if len(rows) < len(label) and _has_gappy_ints(label) else label
        labels = _add(self._labels, _plain(_where(label, rows)), "known", rows)
        return {"name": "known", "row": rows, "item": items[rows], "label": labels}

    def _classes(self, classes: pd.Index) -> Table:
        rows = np.arange(len(classes))
        return {"name": "classes", "row": rows, "label": _add(self._labels, classes, "classes", rows)}

    def _taxonomy(self, taxonomy: object) -> Table:
        if isinstance(taxonomy, Mapping | pd.Series):
            taxonomy = pd.DataFrame(list(taxonomy.items()), columns=["label", "parent"])
        frame = _frame(taxonomy, "taxonomy")
        is_path = "parent" not in frame.columns
        ranks = [rank for rank in _RANKS if rank in frame.columns] if is_path else ["label", "parent"]
        if len(ranks) < 2:
            raise ValueError("taxonomy must have the columns label and parent, or ranks such as species and genus")
        rows = np.arange(len(frame))
        below, gap, links = np.full(len(frame), -1), np.zeros(len(frame), np.int64), []
        for rank in ranks:
            nodes = _add(self._labels, _blank_to_gap(_column(frame, "taxonomy", rank)), "taxonomy", rows, needed=False)
            found = nodes >= 0
            if is_path:  # A path may repeat a name where a group has one member.
                values = np.append(np.asarray(self._labels.all(), dtype=object), None)
                found &= values[nodes] != values[below]
            starts = below < 0
            links.append(np.stack([rows, np.where(starts, nodes, below), np.where(starts, -1, nodes), gap])[:, found])
            below, gap = np.where(found, nodes, below), np.where(found, 0, gap + 1)
        columns = np.ascontiguousarray(np.concatenate(links, axis=1))
        return {"name": "taxonomy", **dict(zip(("row", "label", "parent", "gap"), columns, strict=True))}

    def _priors(self, priors: Any, argument: str) -> Table:
        if isinstance(priors, pd.DataFrame) and (_find(priors, "probability") or _find(priors, "label")):
            items = _add(self._items, _column(priors, argument, "item"), argument, np.arange(len(priors)))
            labels = _add(
                self._labels, _column(priors, argument, "label"), argument, np.arange(len(priors)), needed=False
            )
            rows = np.flatnonzero(labels >= 0)
            labels = _where(labels, rows)
            scores = _where(_numbers(_column(priors, argument, "probability"), argument), rows)
            return {"name": argument, "row": rows, "item": _where(items, rows), "label": labels, "probability": scores}
        if isinstance(priors, pd.DataFrame):
            priors = priors if (name := _find(priors, "item")) is None else priors.set_index(name)
            row_ids, column_ids = priors.index.to_flat_index(), priors.columns.to_flat_index()
            columns = [_numbers(priors.iloc[:, place], argument) for place in range(priors.shape[1])]
            matrix = np.stack(columns, axis=1) if columns else np.zeros(priors.shape)
            matrix[np.isnan(matrix)] = -np.inf if self.arrays["logits"] else 0  # A gap is a class that is not listed.
        else:
            matrix = priors if scipy.sparse.issparse(priors) else np.asarray(priors)
            if matrix.ndim != 2 or matrix.dtype.kind not in "iuf":
                raise ValueError(f"{argument} must be a data frame, or a matrix of numbers with a row for each item")
            row_ids = _axis(argument, matrix.shape[0], self._item_list, self._items, "items")
            column_ids = _axis(argument, matrix.shape[1], self._class_list, self._labels, "classes")
        if scipy.sparse.issparse(matrix):
            cells = scipy.sparse.coo_array(matrix, copy=True)
            cells.sum_duplicates()
            rows, places, scores = cells.row.astype(np.int64), cells.col, cells.data
        else:
            rows, places = np.nonzero(np.ones(matrix.shape, bool) if self.arrays["logits"] else matrix)
            rows, scores = np.ascontiguousarray(rows), matrix[rows, places]
        items = _add(self._items, row_ids, argument, np.arange(len(row_ids)))
        labels = _add(self._labels, column_ids, f"the columns of {argument}", np.arange(len(column_ids)))
        table = {"name": argument, "row": rows, "item": items[rows], "label": labels[places]}
        return table | {"probability": scores.astype(np.float32)}


def for_extension(arrays: Table, values: Mapping[str, pd.Index]) -> Table:
    return arrays | {kind: names(index) for kind, index in values.items()}


def _listed(values: Any) -> list[object]:
    return list(values) if pd.api.types.is_list_like(values) else [values]


def _distinct_list(values: Any, argument: str) -> pd.Index:
    if not pd.api.types.is_list_like(values, allow_sets=False):
        raise ValueError(f"{argument} must be a list, in the order of the priors")
    index = pd.Index(values, tupleize_cols=False).to_flat_index()
    if index.has_duplicates:
        raise ValueError(f"{argument}, row {np.argmax(index.duplicated())}: this value is there twice")
    return index


def _has_gappy_ints(column: pd.Series) -> bool:
    values = column.dropna()
    return column.dtype.kind == "f" and bool(((values % 1 == 0) & (values.abs() < 2**53)).all())


def _plain(column: pd.Series) -> pd.Series:
    """Without gaps, whole numbers need no type that can hold them."""
    return column.astype(np.int64) if column.dtype == "Int64" else column


def _blank_to_gap(column: pd.Series) -> pd.Series:
    return column.mask(column.isin([""])) if column.dtype.kind == "O" else column


def _numbers(column: pd.Series, argument: str) -> Any:
    numbers = pd.to_numeric(column, errors="coerce") if column.dtype.kind == "O" else column
    wrong = (numbers.isna() & column.notna()).to_numpy() | (numbers.dtype.kind not in "iuf")
    if wrong.any():
        row = np.argmax(wrong)
        raise ValueError(f"{argument}, row {row}: column {column.name!r} holds {column.iloc[row]!r}, and not a number")
    return numbers.to_numpy(dtype=np.float32, na_value=np.nan)


def _axis(argument: str, size: int, given: pd.Index | None, voted: Values, keyword: str) -> pd.Index:
    """What the rows or columns of a matrix stand for: those that are given, or else numbers from 0."""
    axis = "rows" if keyword == "items" else "columns"
    if given is not None and len(given) != size:
        raise ValueError(f"{argument} has {size} {axis}, and there are {len(given)} {keyword}")
    numbered = pd.Index(np.arange(size))
    if given is None:
        used = voted.all()
        fits = used.isin(numbered) if used.dtype.kind in "iuf" else used.map(name_of).isin(numbered.astype(str))
        counts_from_one = (used == size).any() and not (used == 0).any()
        if 2 * fits.sum() < len(used) or counts_from_one:
            example = used[~fits][0]
            raise ValueError(f"{argument} has {size} {axis}, and {example!r} is none of their numbers; give {keyword}=")
    return numbered if given is None else given


def _check_wide(frame: pd.DataFrame) -> None:
    """Annotators share their labels. A column that shares none is something else, as in a long table."""
    first = frame.head(200)
    codes, values = distinct(pd.Series(first.to_numpy(dtype=object).ravel()).map(name_of, na_action="ignore"))
    codes = codes.reshape(first.shape)
    pairs = np.unique(np.stack([codes[codes >= 0], np.nonzero(codes >= 0)[1]]), axis=1)
    shared = np.append(np.bincount(pairs[0], minlength=len(values)) > 1, False)[codes].any(axis=0)
    odd = ~shared & (2 * (codes >= 0).sum(axis=0) > len(first))
    if odd.any() and len(first) > 2 and frame.shape[1] > 1:
        raise ValueError(
            "votes has neither the columns item, annotator and label nor one for each annotator, since "
            f"{frame.columns[np.argmax(odd)]!r} shares no value with another; rename or drop columns, or give "
            "layout='wide'"
        )
