"""Measures audits, counts and the choice of items for more votes, beside their peers: see docs/audit.md."""

import argparse
import contextlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cleanlab.multiannotator import get_active_learning_scores, get_label_quality_multiannotator
from measuring import run
from ppi_py import classical_mean_ci, ppi_mean_ci

LABELS, DRAWS, LEAST_CLASS = 300, 20, 20
SEEDS, ROUNDS, MOST_DENSE_CLASSES = 3, 5, 100


class Data:
    """The items of a folder that have a true label, copied to `work`."""

    def __init__(self, folder: Path, build: Path) -> None:
        self.name, self.build, self.work = folder.name, build, build / "results"
        self.truth = pd.read_csv(folder / "truth.csv", dtype=str, index_col="item")["label"]
        self.votes, self.priors = (self._copy(folder / name) for name in ("votes.csv", "priors.csv"))
        self._copy(folder / "truth.csv")
        self.taxonomy = folder / "taxonomy.csv" if self.priors is None else None
        self.taxonomy = self.taxonomy if self.taxonomy and self.taxonomy.exists() else None

    def _copy(self, path: Path) -> Any:
        if not path.exists():
            return None
        table = pd.read_csv(path, dtype=str)
        table = table[table["item"].isin(self.truth.index)]
        table.to_csv(self.work / path.name, index=False)
        return table

    def aggregate(self, votes: Any, option: str) -> Any:
        """What aggregate writes for an option."""
        votes.to_csv(self.work / "some.csv", index=False)
        command: list[object] = [self.build / "examples/aggregate", "--votes", self.work / "some.csv"]
        command += [] if self.priors is None else ["--priors", self.work / "priors.csv"]
        command += [] if self.taxonomy is None else ["--taxonomy", self.taxonomy]
        run([*command, "--threshold", 1, option, self.work / "result.csv"])
        return pd.read_csv(self.work / "result.csv", dtype={"item": str, "label": str}, index_col="item")

    def accuracy(self, labels: Any) -> float:
        return float((labels.reindex(self.truth.index) == self.truth).mean())


def peer_intervals(data: Data) -> list[float]:
    """The coverage and the mean width of ppi-python's intervals, and then of those from the experts' labels alone."""
    soft, items = data.aggregate(data.votes, "--probabilities"), len(data.truth)
    random = np.random.default_rng(0)
    draws = [np.isin(np.arange(items), random.choice(items, LABELS, replace=False)) for _ in range(DRAWS)]
    rows = []
    for label, size in data.truth.value_counts().loc[lambda sizes: sizes >= LEAST_CLASS].items():
        true = (data.truth == label).to_numpy(float)
        guess = soft.loc[soft["label"] == label, "probability"].reindex(data.truth.index, fill_value=0).to_numpy()
        for drawn in draws:
            both = (
                ppi_mean_ci(true[drawn], guess[drawn], guess[~drawn], alpha=0.05),
                classical_mean_ci(true[drawn], alpha=0.05),
            )
            ends = np.clip(np.nan_to_num(np.reshape([np.ravel(pair) for pair in both], (2, 2))), 0, 1) * items
            rows.append([figure for low, high in ends for figure in (low <= size <= high, high - low)])
    return list(np.mean(rows, 0)) if rows else []


def dense_inputs(data: Data, votes: Any) -> tuple[Any, Any, Any]:
    """What cleanlab takes: the votes by item and annotator, a matrix of scores, and the classes."""
    classes = pd.Index(sorted({*data.votes["label"], *data.priors["label"]}))
    wide = votes.assign(label=classes.get_indexer(votes["label"])).pivot_table("label", "item", "annotator", "last")
    scores = data.priors.astype({"probability": float}).pivot_table("probability", "item", "label")
    matrix = scores.reindex(index=wide.index, columns=classes).fillna(0).to_numpy() + 1e-4
    return wide, matrix / matrix.sum(1, keepdims=True), classes


def spend_votes(data: Data, chooser: str, seed: int) -> Any:
    """From one vote an item, each round gives a tenth of the items one more of their real votes."""
    votes = data.votes.sample(frac=1, random_state=seed)
    place = votes.groupby("item").cumcount()
    most = votes["item"].value_counts()
    had = pd.Series(1, most.index)
    for _ in range(ROUNDS):
        some = votes[place < votes["item"].map(had)]
        if chooser == "crowdsage":
            worth = data.aggregate(some, "--queue")["for_vote"]
        else:
            wide, scores, _classes = dense_inputs(data, some)
            worth = -pd.Series(get_active_learning_scores(wide, scores)[0], wide.index)
        had[worth.reindex(had.index[had < most]).nlargest(len(had) // 10).index] += 1
    return votes[place < votes["item"].map(had)]


def choices(data: Data) -> list[float]:
    """The accuracy after our choice, and after ActiveLab's with our inference and with its own."""
    rows = []
    for seed in range(SEEDS):
        ours, theirs = spend_votes(data, "crowdsage", seed), spend_votes(data, "ActiveLab", seed)
        wide, scores, classes = dense_inputs(data, theirs)
        found = get_label_quality_multiannotator(wide, scores, verbose=False, return_annotator_stats=False)
        consensus = pd.Series(classes[found["label_quality"]["consensus_label"]], wide.index)
        labels = [data.aggregate(votes, "--output")["label"] for votes in (ours, theirs)]
        rows.append([data.accuracy(each) for each in (*labels, consensus)])
    return list(np.mean(rows, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="with votes.csv and truth.csv, and perhaps priors.csv")
    parser.add_argument("--build", type=Path, required=True)
    arguments = parser.parse_args()
    (arguments.build / "results").mkdir(exist_ok=True)
    tables = [
        ["| Data | 150 labels | 400 labels | Three rounds of 150 | False claims |"],
        ["| Data | crowdsage | ppi-python | The experts' labels alone |"],
        ["| Data | Our choice | ActiveLab's choice | ActiveLab's, with CROWDLAB's labels |"],
    ]
    for folder in arguments.folders:
        data = Data(folder, arguments.build)
        files = [
            data.work / "votes.csv",
            data.work / "truth.csv",
            "" if data.priors is None else data.work / "priors.csv",
        ]
        printed, _ = run([data.build / "benchmarks/audit_quality", *files, data.taxonomy or ""])
        *claims, counts = [[float(word) for word in line.split()] for line in printed.splitlines()]
        shown = [f"{validated:.0%} ({covered:.0%}) in {some:.0f}" for some, _false, validated, covered in claims]
        tables[0].append(" | ".join(["", data.name, *shown, ", ".join(f"{row[1]:.0f}" for row in claims), ""]).strip())
        if peers := peer_intervals(data):
            shown = [f"{held:.0%}, {width:.0f} wide" for held, width in (counts, peers[:2], peers[2:])]
            tables[1].append(" | ".join(["", data.name, *shown, ""]).strip())
        if data.priors is not None and data.truth.nunique() <= MOST_DENSE_CLASSES:
            with contextlib.redirect_stdout(None):  # cleanlab prints remarks.
                shown = [f"{each:.3f}" for each in choices(data)]
            tables[2].append(" | ".join(["", data.name, *shown, ""]).strip())
    for header, *rows in tables:
        print(header, "|---" * (header.count("|") - 1) + "|", *rows, "", sep="\n")


if __name__ == "__main__":
    main()
