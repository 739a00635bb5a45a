"""Ids of any type, as codes for the extension and back.

A code is a position in the list of all the values of one kind, and -1 is none. The extension takes two values for one
id if they are written alike, as 1 and "1" are, and answers with the code of the first.
"""

import re
from collections.abc import Mapping
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

Codes: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]

LISTS = (list, tuple, set, frozenset, np.ndarray)


def name_of(value: object) -> str:
    return str(int(value)) if isinstance(value, float | np.floating) and float(value).is_integer() else str(value)


def holds_whole_floats(column: pd.Series | pd.Index) -> bool:
    if column.dtype.kind != "f":
        return False
    values = column.dropna()
    return bool(((values % 1 == 0) & (abs(values) < 2**53)).all())


def distinct(column: Any) -> tuple[Codes, pd.Index]:
    """A column's codes and different values. "" is a gap. Whole numbers that gaps made floats are turned back."""
    codes, found = pd.factorize(column)
    values = pd.Index(found, tupleize_cols=False)
    if isinstance(values, pd.CategoricalIndex):
        values = values.astype(values.categories.dtype)
    for blank in np.flatnonzero(values.isin([""])) if values.dtype.kind == "O" else []:
        codes, values = np.where(codes == blank, -1, codes - (codes > blank)), values.delete(blank)
    if holds_whole_floats(values) and (codes < 0).any():
        values = values.astype(np.int64)
    return codes.astype(np.int64, copy=False), values


def _joined(parts: list[pd.Index]) -> pd.Index:
    if any(part.dtype != parts[0].dtype for part in parts):  # Appending would make floats of ints.
        return pd.Index(np.concatenate([part.astype(object) for part in parts]), dtype=object, tupleize_cols=False)
    return parts[0].append(parts[1:])


def _is_number(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch("0|-?[1-9][0-9]{0,17}", text) is not None


def _as_numbers(values: pd.Index) -> pd.Index:
    """Texts that are all whole numbers, as those."""
    return values.astype(np.int64) if values.dtype.kind == "O" and all(map(_is_number, values)) else values


def with_new_names(values: Mapping[str, pd.Index], new_names: Mapping[str, list[str]]) -> dict[str, pd.Index]:
    """Append the names that the readers found in text. Digits become a number, unless the others are texts."""
    joined = dict(values)
    for kind, texts in new_names.items():
        if len(values[kind]) == 0:
            joined[kind] = _as_numbers(pd.Index(texts)) if texts else values[kind]
        elif texts:
            numbered = values[kind].dtype.kind in "iuf"
            added = pd.Index([int(text) if numbered and _is_number(text) else text for text in texts])
            joined[kind] = _joined([values[kind], added])
    return joined


class Values:
    """The values of one kind, such as items, from all the tables."""

    def __init__(self) -> None:
        self._parts: list[pd.Index] = []
        self._size = 0

    def add_distinct(self, values: pd.Index) -> int:
        """Return the code of the first."""
        self._parts.append(values)
        self._size += len(values)
        return self._size - len(values)

    def add(self, column: Any) -> Codes:
        codes, values = distinct(column)
        first = self.add_distinct(values)
        return np.where(codes < 0, -1, codes + first) if first > 0 else codes

    def all(self) -> pd.Index:
        parts = [part for part in self._parts if len(part) > 0] or self._parts or [pd.Index([])]
        return _joined([_as_numbers(part) for part in parts] if parts[0].dtype.kind in "iu" else parts)

    def has_whole_numbers(self) -> bool:
        return any(part.dtype.kind in "iu" for part in self._parts)


def names(values: pd.Index) -> Codes | list[str]:
    """The values as the extension takes them."""
    if values.dtype.kind == "i" or holds_whole_floats(values):
        return np.ascontiguousarray(values.to_numpy(dtype=np.int64))
    listed: list[Any] = np.asarray(values, dtype=object).tolist()
    if pd.api.types.infer_dtype(values) == "string":
        return listed
    if any(pd.api.types.is_integer(value) or pd.api.types.is_float(value) for value in listed):
        listed = [int(value) if pd.api.types.is_bool(value) else value for value in listed]  # True equals 1.
    return [name_of(value) for value in listed]


def spellings(values: list[object]) -> list[object]:
    """The values, and what is written alike: 9 for "9", and the other way round."""
    texts = [name_of(value) for value in values]
    return [*values, *texts, *(int(text) for text in texts if _is_number(text))]


class Labels(Values):
    """Classes and groups, and lists of them, whose codes are -2, -3 and so on."""

    def __init__(self, separator: str | None) -> None:
        super().__init__()
        self._separator = separator
        self.sizes = [np.zeros(0, np.int64)]
        self.members = [np.zeros(0, np.int64)]

    def _parts_of(self, cell: object) -> list[object]:
        if isinstance(cell, str) and self._separator and self._separator in cell:
            return [part.strip() for part in cell.split(self._separator) if part.strip()]
        return [part for part in cell if not pd.isna(part)] if isinstance(cell, LISTS) else [cell]

    def add_lists(self, column: Any) -> Codes:
        """The same as add() for a column whose cells may be lists. An empty one is none."""
        try:
            codes, cells = distinct(column)
        except TypeError:  # A list cannot be hashed.
            codes, cells = distinct(
                pd.Series(column).map(lambda cell: tuple(cell) if isinstance(cell, LISTS) else cell)
            )
        lists = [self._parts_of(cell) for cell in cells] if cells.dtype.kind == "O" else []
        if all(len(parts) == 1 and parts[0] is cell for parts, cell in zip(lists, cells, strict=False)):
            return np.where(codes < 0, -1, codes + self.add_distinct(cells))
        members, values = distinct(pd.Series(list(chain.from_iterable(lists)), dtype=object))
        values = values.infer_objects()
        if self.has_whole_numbers() and all(isinstance(v, str) and v.isdecimal() and str(int(v)) == v for v in values):
            values = pd.Index([int(value) for value in values])  # They are text only for having been joined.
        sizes = np.array([len(parts) for parts in lists], dtype=np.int64)
        numbers = np.where(sizes > 0, -1 - np.cumsum(sizes > 0) - sum(map(len, self.sizes)), -1)
        self.sizes.append(sizes[sizes > 0])
        self.members.append(members + self.add_distinct(values))
        return np.where(codes < 0, -1, numbers[codes])


def take(values: pd.Index, codes: Any, *, one_type: bool = False) -> Any:
    """The values of these codes, in their own type, with that type's gap for -1.

    With `one_type`, numbers that stand beside texts become texts, as classes do beside the groups of a taxonomy.
    """
    codes = np.asarray(codes, dtype=np.int64)
    gaps = codes < 0
    if values.dtype == object:  # The values that are used are mostly of one type.
        used, places = np.unique(codes[~gaps], return_inverse=True)
        values = values.take(used).infer_objects()
        if one_type and pd.api.types.infer_dtype(values) == "mixed-integer":
            values = values.map(name_of)
        codes = codes.copy()
        codes[~gaps] = places
    if gaps.any() and values.dtype.kind in "iub":
        return pd.array(values.to_numpy()).take(codes, allow_fill=True)
    return values.array.take(codes, allow_fill=True) if gaps.any() else values.take(codes).array
