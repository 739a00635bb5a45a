"""Finding and checking the columns of the user's tables."""

from typing import Any

import numpy as np
import pandas as pd

from crowdsage._values import Codes, Values, distinct, name_of

_NAMES = {
    "item": ("item", "task"),
    "annotator": ("annotator", "worker", "performer"),
    "label": ("label",),
    "truth": ("truth", "true_label"),
    "answer": ("answer", "label"),
    "known": ("label", "true_label", "truth", "agg_label"),
    "probability": ("probability",),
}


def find(frame: pd.DataFrame, role: str) -> str | None:
    return next((name for name in _NAMES.get(role, (role,)) if name in frame.columns), None)


def column_of(frame: pd.DataFrame, argument: str, role: str) -> pd.Series:
    name = find(frame, role)
    if name is None:
        wanted = " or ".join(map(repr, _NAMES.get(role, (role,))))
        raise ValueError(f"{argument} has no column {wanted}; its columns are {list(frame.columns[:10])}")
    if frame[name].ndim != 1:
        raise ValueError(f"{argument} has two columns {name!r}")
    return frame[name]


def as_frame(table: object, argument: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"{argument} must be a pandas data frame, and is a {type(table).__name__}")
    return table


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


def at_rows(column: Any, rows: Codes) -> Any:
    return column if len(rows) == len(column) else column.take(rows)


def as_list(values: Any) -> list[object]:
    return list(values) if pd.api.types.is_list_like(values) else [values]


def distinct_list(values: Any, argument: str) -> pd.Index:
    if not pd.api.types.is_list_like(values, allow_sets=False):
        raise ValueError(f"{argument} must be a list, in the order of the priors")
    index = pd.Index(values, tupleize_cols=False).to_flat_index()
    if index.has_duplicates:
        raise ValueError(f"{argument}, row {np.argmax(index.duplicated())}: this value is there twice")
    return index


def holds_whole_floats(column: pd.Series) -> bool:
    values = column.dropna()
    return column.dtype.kind == "f" and bool(((values % 1 == 0) & (values.abs() < 2**53)).all())


def plain(column: pd.Series) -> pd.Series:
    """Without gaps, whole numbers need no type that can hold them."""
    return column.astype(np.int64) if column.dtype == "Int64" else column


def blank_to_gap(column: pd.Series) -> pd.Series:
    return column.mask(column.isin([""])) if column.dtype.kind == "O" else column


def as_numbers(column: pd.Series, argument: str) -> Any:
    numbers = pd.to_numeric(column, errors="coerce") if column.dtype.kind == "O" else column
    wrong = (numbers.isna() & column.notna()).to_numpy() | (numbers.dtype.kind not in "iuf")
    if wrong.any():
        row = np.argmax(wrong)
        raise ValueError(f"{argument}, row {row}: column {column.name!r} holds {column.iloc[row]!r}, and not a number")
    return numbers.to_numpy(dtype=np.float32, na_value=np.nan)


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
            example = used[~fits][0]
            raise ValueError(f"{argument} has {size} {axis}, and {example!r} is none of their numbers; give {keyword}=")
    return numbered if given is None else given


def check_wide(frame: pd.DataFrame) -> None:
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
