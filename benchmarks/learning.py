"""Measures the classifier that is learned from features: see docs/accuracy.md."""

import argparse
import csv
import random
import sys
import time
from pathlib import Path

from measuring import run

Table = list[dict[str, str]]
SPEED = (200_000, 384, 5000)  # Items, numbers and classes.


def read(path: Path) -> Table:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def label(build: Path, folder: Path, votes: Table, with_features: bool) -> list[float]:
    """The share of all items that `aggregate` gets right, how many it validates, and how many of those are right."""
    work = build / "results"
    command: list[object] = [build / "examples/aggregate", "--output", work / "labels.csv"]
    if votes:
        with (work / "votes.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([list(votes[0]), *(vote.values() for vote in votes)])
        command += ["--votes", work / "votes.csv"]
    if with_features:
        command += ["--features", folder / "features.npy", "--items", folder / "items.csv"]
        command += ["--examples", folder / "examples.csv"] * (folder / "examples.csv").exists()
    run(command)
    truth = {row["item"]: row["label"] for row in read(folder / "truth.csv")}
    rows = read(work / "labels.csv")
    right = [row for row in rows if row["label"] == truth.get(row["item"])]
    return [len(right) / len(truth), *(sum(row["status"] == "validated" for row in some) for some in (rows, right))]


def accuracy(build: Path, folder: Path) -> None:
    """Subsets of the votes are drawn five times."""
    votes = read(folder / "votes.csv") if (folder / "votes.csv").exists() else []
    shuffled = [random.Random(seed).sample(votes, len(votes)) for seed in range(5)]
    cases = {"all votes" if votes else "examples alone": [votes]}
    if votes:
        cases["one vote an item"] = [list({vote["item"]: vote for vote in order}.values()) for order in shuffled]
        cases["250 votes"] = [order[:250] for order in shuffled]
    for name, draws in cases.items():
        without = sum(label(build, folder, draw, False)[0] for draw in draws if draw) / len(draws)
        results = zip(*(label(build, folder, draw, True) for draw in draws), strict=True)
        right, validated, sound = (sum(column) / len(draws) for column in results)
        precision = f"{sound / validated:.3f}" if validated else ""
        print(f"| {folder.name}, {name} | {without:.3f} | {right:.3f} | {validated:.0f} | {precision} |")


def ridge_seconds(items: int, numbers: int, classes: int) -> float:
    """scikit-learn fits, and gives each item's 20 leading classes. It scores in batches, to spare its memory."""
    import numpy as np
    from sklearn.linear_model import Ridge

    features = np.random.default_rng(1).random((items, numbers), np.float32)
    start = time.perf_counter()
    targets = np.zeros((items, classes), np.float32)
    targets[np.arange(items), np.arange(items) % classes] = 1
    model = Ridge().fit(features, targets)
    for first in range(0, items, 10_000):
        np.argpartition(model.predict(features[first : first + 10_000]), -20, axis=1)
    return time.perf_counter() - start


def speed(build: Path) -> None:
    items, numbers, classes = SPEED
    for size in (items // 10, items, items * 10):
        output, usage = run([build / "benchmarks/learning_speed", size, numbers, classes, 2])
        print(f"| {size:,} items | {float(output.split()[0]):.1f} s | {usage['peak_mb']} MB |", flush=True)
    print(f"| scikit-learn's ridge, {items:,} items | {ridge_seconds(*SPEED):.1f} s | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*", help="with features.npy, items.csv and truth.csv; none times")
    parser.add_argument("--build", type=Path, required=True)
    arguments = parser.parse_args()
    (arguments.build / "results").mkdir(exist_ok=True)
    if not arguments.folders:
        return speed(arguments.build)
    print("| Data | Without features | With | Validated | Of those right |\n|---|---|---|---|---|")
    for folder in arguments.folders:
        accuracy(arguments.build, folder)
    for folder in arguments.folders:
        if (folder / "examples.csv").exists():
            table, _ = run([arguments.build / "benchmarks/learning_campaign", folder, folder / "truth.csv"])
            sys.stdout.write(f"\n{folder.name}\n\n{table}")


if __name__ == "__main__":
    main()
