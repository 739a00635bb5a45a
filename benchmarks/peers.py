"""Label a folder's votes.csv and priors.csv with another tool, and write item,label.

usage: peers.py pandas|crowdlab FOLDER OUTPUT
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd


def majority(votes: pd.DataFrame, priors: pd.DataFrame) -> pd.DataFrame:
    """Each item's most voted label. The classifier breaks ties and labels the items without votes."""
    counts = votes.groupby(["item", "label"], sort=False).size().rename("score").reset_index()
    best = priors.loc[priors.groupby("item", sort=False)["probability"].idxmax(), ["item", "label"]]
    scores = pd.concat([counts, best.assign(score=0.5)]).groupby(["item", "label"], sort=False)["score"].sum()
    table = scores.reset_index()
    return table.loc[table.groupby("item", sort=False)["score"].idxmax(), ["item", "label"]]


def crowdlab(votes: pd.DataFrame, priors: pd.DataFrame) -> pd.DataFrame:
    """cleanlab's CROWDLAB with its defaults. It takes dense tables, and only items that have votes."""
    from cleanlab.multiannotator import get_label_quality_multiannotator

    classes = pd.Index(sorted({*votes["label"], *priors["label"]}))
    wide = votes.assign(label=classes.get_indexer(votes["label"])).pivot(
        index="item", columns="annotator", values="label"
    )
    listed = priors.pivot(index="item", columns="label", values="probability").reindex(
        index=wide.index, columns=classes
    )
    rest = (1 - listed.sum(axis=1)).clip(lower=0) / listed.isna().sum(axis=1).clip(lower=1)
    scores = np.where(listed.isna(), rest.to_numpy()[:, None], listed)
    found = get_label_quality_multiannotator(wide, scores / scores.sum(axis=1, keepdims=True), verbose=False)
    labels = classes[found["label_quality"]["consensus_label"].to_numpy(dtype=int)]
    return pd.DataFrame({"item": wide.index, "label": labels})


def main() -> None:
    if len(sys.argv) != 4 or sys.argv[1] not in ("pandas", "crowdlab"):
        sys.exit(__doc__)
    folder = Path(sys.argv[2])
    label = majority if sys.argv[1] == "pandas" else crowdlab
    label(pd.read_csv(folder / "votes.csv"), pd.read_csv(folder / "priors.csv")).to_csv(sys.argv[3], index=False)


if __name__ == "__main__":
    main()
