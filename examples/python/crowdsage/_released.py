"""Reads the inputs that a pickled `Aggregator` of an earlier release holds."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from crowdsage._layout import Table, as_text, read_options
from crowdsage._values import names


def upgraded_arrays(arrays: Table, values: Mapping[str, pd.Index]) -> Table:
    """The same inputs in today's form, with options under which every label and leaf stays a class of its own."""
    if "reading" in arrays:
        return arrays
    kept = {name: arrays[name] for name in ("duplicates", "none", "logits")}
    upgraded = arrays | {
        "reading": read_options(**kept, rank="leaves", allow="all", raw=True),
        "notes": [],
        "used_columns": [],
        "given": {kind: len(index) for kind, index in values.items()},
    }
    if "taxonomy" in arrays:  # Of a node's links, the one that skips the fewest ranks names its parent.
        labels = np.array([*names(values["labels"]), ""], dtype=str)
        links = pd.DataFrame({name: labels[arrays["taxonomy"][name]] for name in ("label", "parent")})
        order = np.lexsort((arrays["taxonomy"]["gap"], links["parent"] == ""))
        upgraded["taxonomy"] = as_text(links.take(order).drop_duplicates("label"), "taxonomy")
    return upgraded
