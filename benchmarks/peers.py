"""Label a folder's votes.csv and priors.csv with another tool, and write item,label.

usage: peers.py duckdb|pandas|crowdlab|crowdkit|peerannot FOLDER OUTPUT
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Each peer is timed with its own imports alone.
    import pandas as pd

MAJORITY_IN_SQL = """
    WITH scores AS (
        SELECT item, label, count(*) AS score FROM votes GROUP BY item, label
        UNION ALL
        SELECT item, arg_max(label, probability), 0.5 FROM priors GROUP BY item
    )
    SELECT item, arg_max(label, score) AS label
    FROM (SELECT item, label, sum(score) AS score FROM scores GROUP BY item, label)
    GROUP BY item
"""


def majority_in_duckdb(folder: Path, output: str) -> None:
    """The same as `majority`, on 2 threads."""
    import duckdb

    connection = duckdb.connect(config={"threads": 2})
    for name in ("votes", "priors"):
        connection.read_csv(str(folder / f"{name}.csv")).create_view(name)
    connection.sql(MAJORITY_IN_SQL).write_csv(output)


def majority(votes: pd.DataFrame, priors: pd.DataFrame) -> pd.DataFrame:
    """Each item's most voted label. The classifier breaks ties and labels the items without votes."""
    import pandas as pd

    counts = votes.groupby(["item", "label"], sort=False).size().rename("score").reset_index()
    best = priors.loc[priors.groupby("item", sort=False)["probability"].idxmax(), ["item", "label"]]
    scores = pd.concat([counts, best.assign(score=0.5)]).groupby(["item", "label"], sort=False)["score"].sum()
    table = scores.reset_index()
    return table.loc[table.groupby("item", sort=False)["score"].idxmax(), ["item", "label"]]


def crowdlab(votes: pd.DataFrame, priors: pd.DataFrame) -> pd.DataFrame:
    """cleanlab's CROWDLAB with its defaults. It takes dense tables, and only items that have votes."""
    import numpy as np
    import pandas as pd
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


def crowdkit(votes: pd.DataFrame, _priors: pd.DataFrame) -> pd.DataFrame:
    """crowd-kit's Dawid-Skene with its defaults. It takes no classifier."""
    from crowdkit.aggregation import DawidSkene

    labels = DawidSkene().fit_predict(votes.rename(columns={"item": "task", "annotator": "worker"}))
    return labels.rename("label").rename_axis("item").reset_index()


def peerannot(votes: pd.DataFrame, _priors: pd.DataFrame) -> pd.DataFrame:
    """Pl@ntNet's own rule, which is peerannot's method for many classes, without a classifier."""
    import pandas as pd
    from peerannot.models import PlantNet

    (item, items), (annotator, annotators), (label, labels) = (
        pd.factorize(votes[name]) for name in ("item", "annotator", "label")
    )
    answers: dict[int, dict[int, int]] = {number: {} for number in range(len(items))}
    for number, voter, answer in zip(item.tolist(), annotator.tolist(), label.tolist(), strict=True):
        answers[number][voter] = answer
    model = PlantNet(answers, len(labels), n_workers=len(annotators), output_unvalidated=True)
    model.run()
    return pd.DataFrame({"item": items, "label": labels[model.get_answers()]})


ON_FRAMES = {"pandas": majority, "crowdlab": crowdlab, "crowdkit": crowdkit, "peerannot": peerannot}


def main() -> None:
    if len(sys.argv) != 4 or sys.argv[1] not in ("duckdb", *ON_FRAMES):
        sys.exit(__doc__)
    folder = Path(sys.argv[2])
    if sys.argv[1] == "duckdb":
        return majority_in_duckdb(folder, sys.argv[3])
    import pandas as pd

    label = ON_FRAMES[sys.argv[1]]
    label(pd.read_csv(folder / "votes.csv"), pd.read_csv(folder / "priors.csv")).to_csv(sys.argv[3], index=False)


if __name__ == "__main__":
    main()
