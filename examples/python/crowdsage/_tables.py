"""From the user's tables to the arrays that the extension takes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from crowdsage._columns import (
    add,
    add_lists,
    as_frame,
    as_list,
    as_numbers,
    at_rows,
    axis_of,
    axis_of_frame,
    check_wide,
    column_of,
    distinct_list,
    find,
    plain,
)
from crowdsage._messages import one_of
from crowdsage._values import Codes, Labels, Values, holds_whole_floats, name_of, names, spellings

Table = dict[str, Any]

_RANKS = ("species", "subgenus", "genus", "tribe", "subfamily", "family", "order", "class", "phylum", "kingdom")


def _with_draws(table: Table, known: pd.DataFrame, items: Codes) -> Table:
    """Adds which known labels were drawn or picked. A drawn row stays although its label is blank."""
    labels = np.full(len(known), -1, np.int64)
    labels[table["row"]] = table["label"]
    chances = np.nan_to_num(as_numbers(known["chance"], "known")) if "chance" in known else np.zeros(len(known))
    if (wrong := (chances < 0) | (chances > 1)).any():
        raise ValueError(f"known, row {np.argmax(wrong)}: the chance must be from 0 to 1, as audit() gave it")
    picked = known["picked"].astype("boolean").to_numpy(bool, na_value=False) if "picked" in known else chances < 0
    rows = np.flatnonzero((labels != -1) | (chances > 0))
    table = table | {"row": rows, "item": items[rows], "label": labels[rows], "exposed": np.flatnonzero(picked[rows])}
    return table | ({"chance": chances[rows]} if "chance" in known else {})


class Tables:
    """All the inputs of one call. The arguments are those of `crowdsage.aggregate`."""

    def __init__(
        self,
        votes: object,
        priors: object,
        *,
        quiz_answers: object = None,
        known: object = None,
        features: object = None,
        examples: object = None,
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
        self._no_vote = spellings(as_list(no_vote))
        self._item_list = None if items is None else distinct_list(items, "items")
        self._matrix_rows = self._item_list
        self._class_list = None if classes is None else distinct_list(classes, "classes")
        self.arrays: Table = {
            "duplicates": one_of("duplicates", duplicates, "last", "first", "error"),
            "none": [name_of(label) for label in as_list(none)],
            "logits": bool(logits),
        }
        if examples is not None and features is None:
            raise ValueError("examples are rows of features, so give those too")
        if votes is not None:
            self.arrays["votes"] = self._votes(votes, one_of("layout", layout, "auto", "long", "wide"))
        several = isinstance(priors, list | tuple) and all(np.ndim(one) == 2 for one in priors)
        classifiers = enumerate(priors) if several and isinstance(priors, Sequence) else []
        self.arrays["priors"] = [self._priors(one, f"priors[{place}]") for place, one in classifiers]
        if priors is not None and not several:
            self.arrays["priors"] = [self._priors(priors, "priors")]
        for name, table, read in (
            ("quiz_answers", quiz_answers, self._quiz_answers),
            ("features", features, self._features),
            ("known", known, self._known),
            ("examples", examples, lambda table: self._known(table, "examples")),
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
        marks = [mark for mark in ("", *self._no_vote) if labels.dtype.kind == "O" or not isinstance(mark, str)]
        return np.flatnonzero(~(skips | labels.isin(marks).to_numpy()) if marks else ~skips)

    def _without_skips(self, labels: Any) -> tuple[Codes, Any]:
        """Those rows and their labels. Whole numbers that gaps had turned into floats are whole again."""
        rows = self._answered(labels)
        whole = len(rows) < len(labels) and holds_whole_floats(labels)
        return rows, plain(at_rows(labels.astype("Int64") if whole else labels, rows))

    def _answers(self, frame: pd.DataFrame, argument: str, role: str) -> tuple[Table, pd.DataFrame]:
        """The label, annotator and choices of the rows that are not skips, and those rows."""
        rows, labels = self._without_skips(column_of(frame, argument, role))
        codes = add_lists(self._labels, labels, argument, rows)
        rows, codes = rows[codes != -1], codes[codes != -1]
        frame = at_rows(frame, rows)
        table = {"name": argument, "row": rows, "label": codes}
        table["annotator"] = add(self._annotators, column_of(frame, argument, "annotator"), argument, rows)
        if "choices" in frame.columns:
            table["choices"] = add_lists(self._labels, column_of(frame, argument, "choices"), argument, rows)
        return table, frame

    def _votes(self, votes: object, layout: str) -> Table:
        frame = pd.DataFrame(votes) if isinstance(votes, np.ndarray) and votes.ndim == 2 else as_frame(votes, "votes")
        if layout == "wide" or (layout == "auto" and not any(find(frame, role) for role in ("annotator", "label"))):
            return self._wide_votes(frame, check=layout == "auto")
        items = add(self._items, column_of(frame, "votes", "item"), "votes", np.arange(len(frame)))
        table, frame = self._answers(frame, "votes", "label")
        table["item"] = at_rows(items, table["row"])
        if "shown" in frame.columns:
            shown = column_of(frame, "votes", "shown")
            if shown.dtype.kind == "b" and self._labels.all().dtype.kind != "b":
                raise ValueError("votes: column 'shown' must hold the class that was suggested, and not True or False")
            table["reference"] = add(self._labels, shown, "votes", table["row"], needed=False)
        if "exposed" in frame.columns:
            exposed = column_of(frame, "votes", "exposed").dropna()
            if not exposed.isin([0, 1, False, True]).all():
                raise ValueError("votes: column 'exposed' must be True or False")
            table["exposed"] = np.flatnonzero(frame["exposed"].astype("boolean").fillna(False).to_numpy(dtype=bool))
        return table

    def _wide_votes(self, frame: pd.DataFrame, *, check: bool) -> Table:
        if (name := find(frame, "item")) is not None:
            frame = frame.set_index(name)
        distinct_list(frame.index, "the index of wide votes")
        distinct_list(frame.columns, "the columns of wide votes")
        if check:
            check_wide(frame)
        if self._item_list is None:  # As in cleanlab, a matrix of priors has the same rows.
            self._matrix_rows = frame.index
        items = add(self._items, frame.index, "votes", np.arange(len(frame)))
        kinds = set(frame.dtypes)
        is_number = all(kind.kind in "iuf" for kind in kinds) and not (len(kinds) == 1 and kinds.pop() == np.int64)
        cells = frame.to_numpy(dtype=float, na_value=np.nan) if is_number else frame.to_numpy()
        if is_number and np.nanmax(cells, initial=0) >= 2**53:  # A float would round them.
            cells = frame.to_numpy(dtype=object)
        filled = self._answered(cells.ravel())
        label = pd.Series(cells.ravel()[filled]).infer_objects()
        label = label.astype(np.int64) if holds_whole_floats(label) else label
        codes = add_lists(self._labels, label, "votes", filled // max(frame.shape[1], 1))
        rows, columns = np.divmod(filled[codes != -1], max(frame.shape[1], 1))
        annotators = self._annotators.add(frame.columns.to_flat_index().take(columns))
        if (annotators < 0).any():
            raise ValueError("votes has a column without a name")
        return {"name": "votes", "row": rows, "item": items[rows], "annotator": annotators, "label": codes[codes != -1]}

    def _quiz_answers(self, answers: object) -> Table:
        table, frame = self._answers(as_frame(answers, "quiz_answers"), "quiz_answers", "answer")
        table["reference"] = add(self._labels, column_of(frame, "quiz_answers", "truth"), "quiz_answers", table["row"])
        return table

    def _known(self, known: object, argument: str = "known") -> Table:
        if isinstance(known, Mapping):
            known = pd.Series(list(known.values()), index=pd.Index(list(known), tupleize_cols=False))
        if isinstance(known, pd.Series):
            item, label = known.index.to_flat_index(), known.rename("label")
        else:
            frame = as_frame(known, argument)
            item, label = column_of(frame, argument, "item"), column_of(frame, argument, "known")
        items = add(self._items, item, argument, np.arange(len(label)))
        rows, label = self._without_skips(label)
        labels = add(self._labels, label, argument, rows)
        table = {"name": argument, "row": rows, "item": items[rows], "label": labels}
        if argument == "known" and isinstance(known, pd.DataFrame) and {"chance", "picked"} & set(known.columns):
            return _with_draws(table, known, items)
        return table

    def _features(self, features: Any) -> Table:
        if isinstance(features, pd.DataFrame):
            frame = features if (name := find(features, "item")) is None else features.set_index(name)
            ids = axis_of_frame("features", frame.index, self._item_list, self._items, "items")
            matrix = np.transpose([as_numbers(column, "features") for _, column in frame.items()])
        else:
            matrix = np.asarray(features)
            ids = axis_of("features", len(np.atleast_1d(matrix)), self._matrix_rows, self._items, "items")
        if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
            raise ValueError("features must be a data frame, or a matrix of numbers with a row for each item")
        rows = np.arange(len(ids))
        table = {"name": "features", "row": rows, "item": add(self._items, ids, "features", rows)}
        return table | {"numbers": np.array(matrix, np.float32, order="C")}

    def _classes(self, classes: pd.Index) -> Table:
        rows = np.arange(len(classes))
        return {"name": "classes", "row": rows, "label": add(self._labels, classes, "classes", rows)}

    def _taxonomy(self, taxonomy: object) -> Table:
        if isinstance(taxonomy, Mapping | pd.Series):
            taxonomy = pd.DataFrame(list(taxonomy.items()), columns=["label", "parent"])
        frame = as_frame(taxonomy, "taxonomy")
        is_path = "parent" not in frame.columns
        ranks = [rank for rank in _RANKS if rank in frame.columns] if is_path else ["label", "parent"]
        if len(ranks) < 2:
            raise ValueError("taxonomy must have the columns label and parent, or ranks such as species and genus")
        rows = np.arange(len(frame))
        below, gap, links = np.full(len(frame), -1), np.zeros(len(frame), np.int64), []
        for rank in ranks:
            nodes = add(self._labels, column_of(frame, "taxonomy", rank), "taxonomy", rows, needed=False)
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
        if isinstance(priors, pd.DataFrame) and (find(priors, "probability") or find(priors, "label")):
            items = add(self._items, column_of(priors, argument, "item"), argument, np.arange(len(priors)))
            labels = add(
                self._labels, column_of(priors, argument, "label"), argument, np.arange(len(priors)), needed=False
            )
            rows = np.flatnonzero(labels >= 0)
            labels = at_rows(labels, rows)
            scores = at_rows(as_numbers(column_of(priors, argument, "probability"), argument), rows)
            return {"name": argument, "row": rows, "item": at_rows(items, rows), "label": labels, "probability": scores}
        if isinstance(priors, pd.DataFrame):
            priors = priors if (name := find(priors, "item")) is None else priors.set_index(name)
            row_ids = axis_of_frame(argument, priors.index, self._item_list, self._items, "items")
            column_ids = axis_of_frame(argument, priors.columns, self._class_list, self._labels, "classes")
            columns = [as_numbers(priors.iloc[:, place], argument) for place in range(priors.shape[1])]
            matrix = np.stack(columns, axis=1) if columns else np.zeros(priors.shape)
            matrix[np.isnan(matrix)] = -np.inf if self.arrays["logits"] else 0  # A gap is a class that is not listed.
        else:
            matrix = priors if scipy.sparse.issparse(priors) else np.asarray(priors)
            if matrix.ndim != 2 or matrix.dtype.kind not in "iuf":
                raise ValueError(f"{argument} must be a data frame, or a matrix of numbers with a row for each item")
            row_ids = axis_of(argument, matrix.shape[0], self._matrix_rows, self._items, "items")
            column_ids = axis_of(argument, matrix.shape[1], self._class_list, self._labels, "classes")
        if scipy.sparse.issparse(matrix):
            cells = scipy.sparse.coo_array(matrix, copy=True)
            cells.sum_duplicates()
            rows, places, scores = cells.row.astype(np.int64), cells.col, cells.data
        else:
            rows, places = np.nonzero(np.ones(matrix.shape, bool) if self.arrays["logits"] else matrix)
            rows, scores = np.ascontiguousarray(rows), matrix[rows, places]
        items = add(self._items, row_ids, argument, np.arange(len(row_ids)))
        labels = add(self._labels, column_ids, f"the columns of {argument}", np.arange(len(column_ids)))
        table = {"name": argument, "row": rows, "item": items[rows], "label": labels[places]}
        return table | {"probability": scores.astype(np.float32)}


def for_extension(arrays: Table, values: Mapping[str, pd.Index]) -> Table:
    return arrays | {kind: names(index) for kind, index in values.items()}
