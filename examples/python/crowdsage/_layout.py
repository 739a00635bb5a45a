"""Asks the programs' readers what a data frame's columns hold, so that frames and files follow the same rules."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from crowdsage import _core
from crowdsage._messages import one_of
from crowdsage._values import LISTS, name_of

Table = dict[str, Any]


def as_frame(table: Any, argument: str) -> pd.DataFrame:
    """A frame of pandas whose columns have no types of Arrow's."""
    if not isinstance(table, pd.DataFrame):
        if not is_frame(table):
            raise ValueError(
                f"{argument} must be a data frame of pandas, polars or Arrow, and is a {type(table).__name__}"
            )
        import narwhals  # noqa: PLC0415 - most callers never need it.

        frame = narwhals.from_native(table).lazy().collect()
        return pd.DataFrame({name: _as_array(frame[name]) for name in frame.columns})
    table = table.copy(deep=False)
    for place in np.flatnonzero([isinstance(dtype, pd.ArrowDtype) for dtype in table.dtypes]):
        table.isetitem(int(place), as_column(table.iloc[:, place]).array)
    return table


def is_frame(table: object) -> bool:
    is_table = type(table).__name__ in {"DataFrame", "LazyFrame", "Table"}
    return isinstance(table, pd.DataFrame) or (is_table and type(table).__module__.startswith(("polars", "pyarrow")))


def _as_array(column: Any) -> Any:
    """Whole numbers with gaps stay whole."""
    return pd.array(column.to_list()) if column.dtype.is_integer() and column.null_count() else column.to_numpy()


def as_column(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.ArrowDtype):
        return column
    return column.astype(object) if column.dtype.kind in "OU" else column.convert_dtypes()


def as_list(values: Any) -> list[Any]:
    return list(values) if pd.api.types.is_list_like(values) else [values]


def find_column(frame: pd.DataFrame, role: str) -> Any:
    """The name of the column for the item or the label, or None."""
    place = _core.find_column([str(name) for name in frame.columns], role)
    return None if place is None else frame.columns[place]


def _pairs(given: object) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{name_of(key)}={name_of(value)}" for key, values in given.items() for value in as_list(values)]
    return [str(entry) for entry in as_list(given)]


def read_options(
    *,
    none: object = (),
    no_vote: object = (),
    layout: str = "auto",
    separator: str | None = "|",
    duplicates: str = "last",
    logits: bool = False,
    percent: bool = False,
    raw: bool = False,
    columns: object = (),
    question: object = "",
    workflow: object = "",
    rank: str = "species",
    rename: object = (),
    allow: object = (),
) -> Table:
    """The options as the extension takes them."""
    return {
        "none": [name_of(label) for label in as_list(none)],
        "no_vote": [name_of(label) for label in as_list(no_vote)],
        "layout": one_of("layout", layout, "auto", "long", "wide", "people"),
        "split": separator or "",
        "duplicates": one_of("duplicates", duplicates, "last", "first", "error"),
        "logits": bool(logits),
        "percent": bool(percent),
        "raw": bool(raw),
        "columns": _pairs(columns),
        "question": ",".join(map(name_of, as_list(question))),
        "workflow": ",".join(map(name_of, as_list(workflow))),
        "rank": str(rank),
        "rename": _pairs(rename),
        "allow": [one_of("allow", kind, *_core.doubt_kinds()) for kind in as_list(allow)],
    }


def _as_cell(value: object) -> object:
    if isinstance(value, LISTS):
        return json.dumps([_as_cell(part) for part in value], default=str)
    return json.dumps(value, default=str) if isinstance(value, dict) else value


def as_text(frame: pd.DataFrame, argument: str) -> Table:
    """The frame as CSV, whose first column is the index and has no name."""
    frame = frame.set_axis(frame.index.to_flat_index()).set_axis(frame.columns.to_flat_index(), axis=1)
    try:
        for place in np.flatnonzero(frame.dtypes == np.dtype(object)):
            frame.isetitem(int(place), pd.Series(map(_as_cell, frame.iloc[:, place]), frame.index, dtype=object))
        return {"name": argument, "text": frame.to_csv(index_label="", lineterminator="\n").encode()}
    except UnicodeEncodeError as error:
        raise ValueError(f"{argument} has text that is not valid Unicode: {error}") from None


class Layout:
    """Where a frame has each role. Unless it `is_plain`, the readers have to see all of it as text."""

    def __init__(self, frame: pd.DataFrame, argument: str, kind: str, options: Table) -> None:
        options = options if kind == "votes" else options | {"layout": "auto"}
        rows = min(200, 3 + 100_000 // (frame.shape[1] + 1))
        try:
            found = _core.find_layout(as_text(frame.head(rows), argument), kind, options)
        except ValueError:
            if None in frame.index.names or frame.columns.isin(frame.index.names).any():
                raise
            frame = frame.reset_index()  # A named index may have the item or the annotator.
            found = _core.find_layout(as_text(frame.head(rows), argument), kind, options)
        self.frame, self.argument, self.is_plain = frame, argument, bool(found)
        self.wide: list[int] = found.pop("wide", [])
        self.scores: list[tuple[int, str | None, bool]] = found.pop("scores", [])
        self.notes: list[str] = found.pop("notes", [])
        self.used: list[int] = found.pop("used", [])
        self._places: dict[str, int] = found

    def __contains__(self, role: str) -> bool:
        return role in self._places

    def __getitem__(self, role: str) -> Any:
        """The column, or the index."""
        place = self._places[role]
        return self.frame.iloc[:, place - 1] if place > 0 else self.frame.index

    def columns(self, places: list[int]) -> pd.DataFrame:
        return self.frame.iloc[:, [place - 1 for place in places]]
