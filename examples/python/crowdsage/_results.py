"""What is done with results: claims, strata and comparisons."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from crowdsage._layout import as_frame, find_column
from crowdsage._messages import tell
from crowdsage._values import name_of


class Claim(NamedTuple):
    """What an audit shows with 95% confidence."""

    sentence: str
    """For a paper."""
    precision: float
    validated: int
    """The labels that have that precision; 0 if the audit shows it for none."""
    audited: int
    """The drawn items that are as sure as those."""
    wrong: int
    undecided: int
    """The audited items that got no class, and count as wrong."""
    more_labels: int
    """The size of a further round that would probably show it for `more_items` labels; 0 if none would."""
    more_items: int


def _by_item(table: object, argument: str) -> pd.DataFrame:
    frame = table.to_frame(table.name or argument) if isinstance(table, pd.Series) else as_frame(table, argument)
    frame = frame if (name := find_column(frame, "item")) is None else frame.set_index(name)
    if frame.index.has_duplicates:
        raise ValueError(f"{argument} has several rows for the item {frame.index[frame.index.duplicated()][0]!r}")
    return frame


def _labels_of(frame: pd.DataFrame, argument: str) -> Any:
    if (name := find_column(frame, "label")) is None:
        raise ValueError(f"{argument} has no column 'label'; its columns are {list(frame.columns[:10])}")
    return frame[name]


def _rows_for(frame: pd.DataFrame, items: pd.Index, argument: str) -> Any:
    """Each item's position in the frame, or -1. As in all tables, 7 and "7" are one item."""
    rows = frame.index.get_indexer(items)
    if (rows < 0).any():
        rows = np.where(rows < 0, frame.index.astype(str).get_indexer(items.astype(str)), rows)
    if len(rows) > 0 and (rows < 0).all():
        raise ValueError(f"{argument} has none of the items, such as {items[0]!r}; index it by item")
    return rows


def number_strata(strata: object, items: pd.Index) -> tuple[Any, pd.DataFrame | None]:
    """Each item's stratum, and each stratum's values."""
    if strata is None:
        return np.zeros(0, np.uint32), None
    frame = _by_item(strata, "strata")
    if frame.columns.empty:
        raise ValueError("strata has no column beside the item's")
    rows = _rows_for(frame, items, "strata")
    if (rows < 0).any():
        tell([f"warning: strata has no row for {(rows < 0).sum()} items; they are counted under missing values"])
    values = frame.reset_index(drop=True).reindex(rows)
    numbers = values.groupby(list(values.columns), dropna=False, observed=True).ngroup().to_numpy(np.uint32)
    return numbers, values.take(np.unique(numbers, return_index=True)[1])


def changes(previous: object, current: object) -> pd.DataFrame:
    """The rows of a result whose label differs from that in an earlier one, which is in the column previous.

    Items that only one of the two has are left out.
    """
    before, now = _by_item(previous, "previous"), _by_item(current, "current")
    rows = _rows_for(before, now.index, "previous")
    now = now[rows >= 0].copy()
    labels = _labels_of(now, "current")
    earlier = _labels_of(before, "previous").take(rows[rows >= 0]).set_axis(now.index)
    now.insert(0, "previous", earlier)
    return now[(earlier.astype(object).map(_text) != labels.astype(object).map(_text)).to_numpy(bool)]


def _text(label: Any) -> str:
    """A label as a file would have it, so that one that was read back is the same."""
    return "" if pd.isna(label) else name_of(label)
