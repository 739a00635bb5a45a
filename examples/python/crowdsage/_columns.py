"""Checking the columns of the user's tables."""

from typing import Any

import numpy as np
import pandas as pd

from crowdsage._messages import InputError
from crowdsage._values import LISTS, Codes, Labels, Values, name_of


def add(values: Values, column: Any, argument: str, rows: Codes, *, needed: bool = True) -> Codes:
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


def add_lists(labels: Labels, column: pd.Series, argument: str, rows: Codes) -> Codes:
    """The same as add() for a column whose cells may be lists, or empty."""
    try:
        return labels.add_lists(column)
    except TypeError:
        flat = [all(map(pd.api.types.is_hashable, cell if isinstance(cell, LISTS) else [cell])) for cell in column]
        place = f"{argument}, row {rows[flat.index(False)]}"
        title = "a cell" if column.name is None else f"column {column.name!r}"
        raise ValueError(f"{place}: {title} must hold a label or a flat list of them") from None


def at_rows(column: Any, rows: Codes) -> Any:
    return column if len(rows) == len(column) else column.take(rows)


def distinct_list(values: Any, argument: str) -> pd.Index:
    if not pd.api.types.is_list_like(values, allow_sets=False):
        raise ValueError(f"{argument} must be a list, in the order of the priors")
    index = pd.Index(values, tupleize_cols=False).to_flat_index()
    if index.has_duplicates:
        raise ValueError(f"{argument}, row {np.argmax(index.duplicated())}: this value is there twice")
    return index


def plain(column: pd.Series) -> pd.Series:
    """Without gaps, whole numbers need no type that can hold them."""
    return column.astype(np.int64) if column.dtype == "Int64" else column


def as_numbers(column: pd.Series, argument: str, dtype: str = "float32") -> Any:
    numbers = pd.to_numeric(column, errors="coerce") if column.dtype.kind == "O" else column
    wrong = (numbers.isna() & column.notna()).to_numpy() | (numbers.dtype.kind not in "iuf")
    if wrong.any():
        row = np.argmax(wrong)
        cell = column.tolist()[row]
        raise ValueError(f"{argument}, row {row}: column {column.name!r} holds {cell!r}, and not a number")
    return numbers.to_numpy(dtype=dtype, na_value=np.nan, copy=True)


def axis_of(argument: str, size: int, given: pd.Index | None, voted: Values, keyword: str) -> pd.Index:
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
            example = used[~fits].tolist()[0]
            raise InputError(
                f"{argument} has {size} {axis}, and {example!r} is none of their numbers; give {keyword}=", [keyword]
            )
    return numbered if given is None else given


def axis_of_frame(
    argument: str, own: pd.Index, given: pd.Index | None, voted: Values, keyword: str, rows: pd.Index | None = None
) -> pd.Index:
    """A frame's own labels, unless those only number its rows or columns, as in a matrix. `rows` are wide votes'."""
    if isinstance(own, pd.RangeIndex) and own.equals(pd.RangeIndex(len(own))):
        if given is None and rows is not None and len(rows) == len(own):
            if not rows.equals(own) and rows.isin(own).all():
                raise InputError(
                    f"{argument} numbers its rows, and the votes have those numbers in another order; give items=",
                    ["items"],
                )
            return rows
        return axis_of(argument, len(own), given, voted, keyword)
    if keyword == "items" and given is not None and given.tolist() != own.tolist():
        raise InputError(f"{argument} names its own items, and items= names others", ["items"])
    return own.to_flat_index()
