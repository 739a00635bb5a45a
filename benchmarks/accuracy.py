"""Scores every method on the data sets in a folder, prints the tables of docs/accuracy.md and draws its plot."""

import argparse
import csv
import json
import tempfile
from collections import Counter
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import mean
from typing import Any

from measuring import run

Scores = dict[str, dict[str, Any]]  # By method.
FEW_CLASS = ("bird", "cf", "dog", "music", "product", "rte", "trec", "web", "zc_us")
METHODS = ("classifier", "majority", "plantnet", "vibcc", "vibcc2", "pooled")


@dataclass(frozen=True)
class Case:
    folder: str
    note: str = ""
    votes_per_item: int = 0
    known_every: int = 0
    without: str = ""
    votes: str = "votes.csv"
    priors: str = "priors.csv"

    @property
    def name(self) -> str:
        return f"{self.folder}, {self.note}" if self.note else self.folder


CASES = (
    Case("imagenet_real", "no classifier", without="priors"),
    Case("imagenet_real"),
    Case("imagenet_real", "with choices", votes="votes_choices.csv"),
    Case("imagenet_real", "20% known", known_every=5),
    Case("esc50", "no classifier", without="priors"),
    Case("esc50"),
    Case("imagenet16h", "no classifier", without="priors"),
    *(Case(folder) for folder in (*FEW_CLASS, "face", "reef", "zc_all", "butterflies", "neon_beetles")),
    *(Case(folder, "no classifier", without="priors") for folder in ("labelme", "kiddraw16")),
    Case("labelme"),
    Case("kiddraw16", "3 votes", votes_per_item=3),
    *(Case("imagenet16h", f"{count} vote{'s' * (count > 1)}", votes_per_item=count) for count in (1, 2, 3)),
    Case("imagenet16h"),
    Case("synthetic1000"),
    Case("synthetic1000", "no quizzes", without="quiz_answers"),
    Case("synthetic1000", "no classifier", without="priors"),
    *(Case(folder, "10% known", known_every=10) for folder in (*FEW_CLASS, "imagenet16h")),
    *(
        Case("imagenet16h", name, votes_per_item=count, priors=f"../spoiled/priors_{name}.csv")
        for name, count in (("missing", 2), ("bare", 2), ("shifted", 3))
    ),
    *(
        Case("imagenet16h", name, votes=f"../spoiled/{name}.csv")
        for name in ("accept80", "accept80_shown", "herd", "herd_shown")
    ),
    *(Case(folder, "echo", votes=f"../spoiled/echo_{folder}.csv") for folder in ("web", "music")),
)


def read(path: Path) -> list[list[str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def write(path: Path, rows: list[list[str]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def score(program: Path, case: Case, folder: Path, scratch: Path) -> Scores:
    """Labels that are passed as known are left out of the score."""
    files: dict[str, Path | str] = {}
    for name in ("votes", "priors", "quiz_answers", "known", "truth"):
        path = folder / {"votes": case.votes, "priors": case.priors}.get(name, f"{name}.csv")
        files[name] = path if name not in (case.without, "known") and path.exists() else ""
    if case.votes_per_item:
        seen: Counter[str] = Counter()
        kept = []
        for row in read(folder / "votes.csv"):
            seen[row[0]] += 1
            kept += [row] * (seen[row[0]] <= case.votes_per_item)
        files["votes"] = write(scratch / "votes.csv", kept)
    if case.known_every:
        header, *truth = read(folder / "truth.csv")
        files["known"] = write(scratch / "known.csv", [header, *truth[:: case.known_every]])
    output, _ = run([program, *files.values()])
    return {line["method"]: line for line in map(json.loads, output.splitlines())}


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")
    print()


def validated(scores: dict[str, Any]) -> list[str]:
    """The share of items at 0.99 or more, and the share of those that are right."""
    items, _, right = scores["bins"][-1]
    return [f"{items / sum(each[0] for each in scores['bins']):.0%}", f"{right:.1%}" if items else "-"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    options = parser.parse_args()
    program = options.build / "benchmarks" / "inference_accuracy"
    with tempfile.TemporaryDirectory() as scratch:
        results = {
            case.name: score(program, case, options.data / case.folder, Path(scratch))
            for case in CASES
            if (options.data / case.folder / case.votes).exists()
            and (case.priors == "priors.csv" or (options.data / case.folder / case.priors).exists())
        }
    if not results:
        parser.error(f"{options.data} holds none of the data sets that docs/accuracy.md lists")

    rows = [[name, *(f"{r[m]['accuracy']:.3f}" if m in r else "" for m in METHODS)] for name, r in results.items()]
    if few := [results[name] for name in FEW_CLASS if name in results]:
        rows.append(["few-class mean", "", *(f"{mean(r[m]['accuracy'] for r in few):.3f}" for m in METHODS[1:])])
    print_table(["accuracy", *METHODS], rows)
    print_table(
        ["at 0.99", *(f"{m} {what}" for m in ("vibcc2", "pooled") for what in ("validated", "right", "error"))],
        [
            [name, *(c for m in ("vibcc2", "pooled") for c in (*validated(r[m]), f"{r[m]['calibration_error']:.3f}"))]
            for name, r in results.items()
        ],
    )
    if find_spec("matplotlib"):
        from plots import draw_reliability

        groups = {"imagenet_real": ["imagenet_real"], "imagenet16h": ["imagenet16h"]}
        groups["nine few-class sets, votes alone"] = list(FEW_CLASS)
        options.output.mkdir(parents=True, exist_ok=True)
        draw_reliability(
            {t: [results[n] for n in names if n in results] for t, names in groups.items()}, options.output
        )


if __name__ == "__main__":
    main()
