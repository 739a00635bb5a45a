"""From the user's tables to the arrays that the extension takes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from crowdsage import _core
from crowdsage._columns import add, add_lists, as_numbers, at_rows, axis_of, axis_of_frame, distinct_list, plain
from crowdsage._layout import Layout, Table, as_column, as_frame, as_list, as_text, find_column, is_frame, read_options
from crowdsage._values import Codes, Labels, Values, holds_whole_floats, name_of, names, spellings


def _with_draws(table: Table, known: Layout, items: Codes) -> Table:
    """Adds which known labels were drawn or picked. A drawn row stays although its label is blank."""
    labels = np.full(len(items), -1, np.int64)
    labels[table["row"]] = table["label"]
    chances = np.nan_to_num(as_numbers(known["chance"], "known")) if "chance" in known else np.zeros(len(items))
    if (wrong := (chances < 0) | (chances > 1)).any():
        raise ValueError(f"known, row {np.argmax(wrong)}: the chance must be from 0 to 1, as audit() gave it")
    picked = known["picked"].astype("boolean").to_numpy(bool, na_value=False) if "picked" in known else chances < 0
    rows = np.flatnonzero((labels != -1) | (chances > 0))
    table = table | {"row": rows, "item": items[rows], "label": labels[rows], "exposed": np.flatnonzero(picked[rows])}
    return table | ({"chance": chances[rows]} if "chance" in known else {})


def taxonomy_text(taxonomy: object) -> Table:
    if isinstance(taxonomy, Mapping | pd.Series):
        pairs = [[None if pd.isna(name) else name_of(name) for name in pair] for pair in taxonomy.items()]
        taxonomy = pd.DataFrame(pairs, columns=["label", "parent"])
    frame = as_frame(taxonomy, "taxonomy")
    is_named = None not in frame.index.names and not frame.columns.isin(frame.index.names).any()
    return as_text(frame.reset_index() if is_named else frame, "taxonomy")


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
        **options: Any,
    ) -> None:
        self._options = read_options(**options)
        self._items, self._annotators, self._labels = Values(), Values(), Labels(options.get("separator", "|"))
        self._no_vote = spellings(as_list(options.get("no_vote", ())))
        self._item_list = None if items is None else distinct_list(items, "items")
        self._class_list = None if classes is None else distinct_list(classes, "classes")
        self._wide_rows: pd.Index | None = None  # As in cleanlab, a matrix has the rows of wide votes.
        self.arrays: Table = {"reading": self._options, "notes": [], "used_columns": []}
        if examples is not None and features is None:
            raise ValueError("examples are rows of features, so give those too")
        if votes is not None:
            self.arrays["votes"] = self._votes(votes)
        several = isinstance(priors, list | tuple) and all(is_frame(one) or np.ndim(one) == 2 for one in priors)
        classifiers = enumerate(priors) if several and isinstance(priors, Sequence) else []
        self.arrays["priors"] = [self._priors(one, f"priors[{place}]") for place, one in classifiers]
        if priors is not None and not several:
            self.arrays["priors"] = [self._priors(priors, "priors")]
        for name, table, read in (
            ("quiz_answers", quiz_answers, self._quiz_answers),
            ("features", features, self._features),
            ("known", known, self._known),
            ("examples", examples, lambda table: self._known(table, "examples")),
            ("taxonomy", taxonomy, taxonomy_text),
            ("classes", self._class_list, self._classes),
        ):
            if table is not None:
                self.arrays[name] = read(table)
        self.arrays["list_sizes"] = np.concatenate(self._labels.sizes)
        self.arrays["list_members"] = np.concatenate(self._labels.members)
        self.values = {"items": self._items.all(), "annotators": self._annotators.all(), "labels": self._labels.all()}
        self.arrays["given"] = {kind: len(values) for kind, values in self.values.items()}

    def _layout(self, table: object, argument: str, kind: str) -> Layout:
        layout = Layout(as_frame(table, argument), argument, kind, self._options)
        role = "answer" if kind == "quiz_answers" else "label"
        if kind != "priors" and role in layout and layout[role].dtype.kind == "O" and not self._options["raw"]:
            # A column of JSON has some among its first answers.
            first = layout[role].iloc[:10_000]
            layout.is_plain = not any(
                isinstance(cell, str) and cell[:1] in "[{" and _core.is_packed(cell) for cell in first
            )
        if layout.is_plain:
            self.arrays["notes"] += layout.notes
            self.arrays["used_columns"] += layout.used
        return layout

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

    def _answers(self, layout: Layout, role: str) -> Table:
        """The label, annotator and choices of the rows that are not skips."""
        rows, labels = self._without_skips(layout[role])
        codes = add_lists(self._labels, labels, layout.argument, rows)
        rows, codes = rows[codes != -1], codes[codes != -1]
        table = {"name": layout.argument, "row": rows, "label": codes}
        table["annotator"] = add(self._annotators, at_rows(layout["annotator"], rows), layout.argument, rows)
        if "choices" in layout:
            table["choices"] = add_lists(self._labels, at_rows(layout["choices"], rows), layout.argument, rows)
        return table

    def _votes(self, votes: object) -> Table:
        is_matrix = isinstance(votes, np.ndarray) and votes.ndim == 2
        layout = self._layout(pd.DataFrame(votes) if is_matrix else votes, "votes", "votes")
        if not layout.is_plain:
            return as_text(layout.frame, "votes")
        if layout.wide:
            return self._wide_votes(
                layout.columns(layout.wide), distinct_list(layout["item"], "the index of wide votes")
            )
        items = add(self._items, layout["item"], "votes", np.arange(len(layout.frame)))
        table = self._answers(layout, "label")
        table["item"] = at_rows(items, table["row"])
        if "shown" in layout:
            shown = at_rows(layout["shown"], table["row"])
            if shown.dtype.kind == "b" and self._labels.all().dtype.kind != "b":
                raise ValueError("votes: column 'shown' must hold the class that was suggested, and not True or False")
            table["reference"] = add(
                self._labels, shown.mask(shown.isin(self._no_vote)), "votes", table["row"], needed=False
            )
        if "exposed" in layout:
            exposed = at_rows(layout["exposed"], table["row"])
            if not exposed.dropna().isin([0, 1, False, True]).all():
                raise ValueError("votes: column 'exposed' must be True or False")
            table["exposed"] = np.flatnonzero(exposed.astype("boolean").fillna(False).to_numpy(dtype=bool))
        return table

    def _wide_votes(self, frame: pd.DataFrame, rows_named: pd.Index) -> Table:
        self._wide_rows = rows_named
        items = add(self._items, rows_named, "votes", np.arange(len(frame)))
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
        return {"name": "votes", "row": rows, "item": items[rows], "annotator": annotators, "label": codes[codes != -1]}

    def _quiz_answers(self, answers: object) -> Table:
        layout = self._layout(answers, "quiz_answers", "quiz_answers")
        if not layout.is_plain:
            return as_text(layout.frame, "quiz_answers")
        table = self._answers(layout, "answer")
        table["reference"] = add(self._labels, at_rows(layout["truth"], table["row"]), "quiz_answers", table["row"])
        return table

    def _known(self, known: object, argument: str = "known") -> Table:
        if isinstance(known, Mapping):
            known = pd.Series(list(known.values()), index=pd.Index(list(known), tupleize_cols=False))
        if isinstance(known, pd.Series):
            layout, item, label = None, known.index.to_flat_index(), as_column(known).rename("label")
        elif (layout := self._layout(known, argument, argument)).is_plain:
            item, label = layout["item"], layout["label"]
        else:
            return as_text(layout.frame, argument)
        items = add(self._items, item, argument, np.arange(len(label)))
        rows, label = self._without_skips(label)
        labels = add(self._labels, label, argument, rows)
        table = {"name": argument, "row": rows, "item": items[rows], "label": labels}
        return _with_draws(table, layout, items) if layout and ("chance" in layout or "picked" in layout) else table

    def _matrix_rows(self, argument: str, size: int) -> pd.Index:
        given = self._wide_rows if self._item_list is None else self._item_list
        return axis_of(argument, size, given, self._items, "items")

    def _features(self, features: Any) -> Table:
        if is_frame(features):
            frame = as_frame(features, "features")
            frame = frame if (name := find_column(frame, "item")) is None else frame.set_index(name)
            ids = axis_of_frame("features", frame.index, self._item_list, self._items, "items", self._wide_rows)
            matrix = np.transpose([as_numbers(column, "features") for _, column in frame.items()])
        else:
            matrix = np.asarray(features)
            ids = self._matrix_rows("features", len(np.atleast_1d(matrix)))
        if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
            raise ValueError("features must be a data frame, or a matrix of numbers with a row for each item")
        rows = np.arange(len(ids))
        table = {"name": "features", "row": rows, "item": add(self._items, ids, "features", rows)}
        return table | {"numbers": np.array(matrix, np.float32, order="C")}

    def _classes(self, classes: pd.Index) -> Table:
        rows = np.arange(len(classes))
        return {"name": "classes", "row": rows, "label": add(self._labels, classes, "classes", rows)}

    def _priors(self, priors: Any, argument: str) -> Table:
        if is_frame(priors):
            layout = self._layout(priors, argument, "priors")
            if not layout.is_plain:
                return as_text(layout.frame, argument)
            frame = layout.columns([place for place, _, _ in layout.scores])
            matrix = np.stack([as_numbers(column, argument) for _, column in frame.items()], axis=1)
            matrix /= np.float32([100 if percent else 1 for _, _, percent in layout.scores])
            if not layout.wide:
                items = add(self._items, layout["item"], argument, np.arange(len(frame)))
                labels = add(self._labels, layout["label"], argument, np.arange(len(frame)), needed=False)
                rows = np.flatnonzero(labels >= 0)
                table = {"name": argument, "row": rows, "item": at_rows(items, rows), "label": at_rows(labels, rows)}
                return table | {"probability": at_rows(matrix[:, 0], rows)}
            own_rows = layout["item"] if isinstance(layout["item"], pd.Index) else pd.Index(layout["item"].to_numpy())
            own = layout.frame.columns if frame.shape == layout.frame.shape else frame.columns
            own = (
                own
                if all(label is None for _, label, _ in layout.scores)
                else pd.Index([label or name for (_, label, _), name in zip(layout.scores, own, strict=True)])
            )
            row_ids = axis_of_frame(argument, own_rows, self._item_list, self._items, "items", self._wide_rows)
            column_ids = axis_of_frame(argument, own, self._class_list, self._labels, "classes")
            matrix[np.isnan(matrix)] = -np.inf if self._options["logits"] else 0  # A gap is a class that is not listed.
        else:
            matrix = priors if scipy.sparse.issparse(priors) else np.asarray(priors)
            if matrix.ndim != 2 or matrix.dtype.kind not in "iuf":
                raise ValueError(f"{argument} must be a data frame, or a matrix of numbers with a row for each item")
            matrix = matrix / 100 if self._options["percent"] else matrix
            row_ids = self._matrix_rows(argument, matrix.shape[0])
            column_ids = axis_of(argument, matrix.shape[1], self._class_list, self._labels, "classes")
        if scipy.sparse.issparse(matrix):
            cells = scipy.sparse.coo_array(matrix, copy=True)
            cells.sum_duplicates()
            rows, places, scores = cells.row.astype(np.int64), cells.col, cells.data
        else:
            rows, places = np.nonzero(np.ones(matrix.shape, bool) if self._options["logits"] else matrix)
            rows, scores = np.ascontiguousarray(rows), matrix[rows, places]
        items = add(self._items, row_ids, argument, np.arange(len(row_ids)))
        labels = add(self._labels, column_ids, f"the columns of {argument}", np.arange(len(column_ids)))
        table = {"name": argument, "row": rows, "item": items[rows], "label": labels[places]}
        return table | {"probability": scores.astype(np.float32)}


def for_extension(arrays: Table, values: Mapping[str, pd.Index]) -> Table:
    return arrays | {kind: names(index[: arrays["given"][kind]]) for kind, index in values.items()}
