"""Measures what a taxonomy gains and costs on the data sets in a folder, for the tables of docs/accuracy.md."""

import argparse
import json
import random
import tempfile
from pathlib import Path

from accuracy import Case, Scores, print_table, read, write
from measuring import run

GAINS = (
    Case("imagenet_real", "no classifier", without="priors"),
    Case("imagenet_real"),
    Case("imagenet_real", "with choices", votes="votes_choices.csv"),
    Case("esc50", "no classifier", without="priors"),
    Case("esc50"),
    Case("cifar100n"),
    Case("synthetic1000"),
    Case("synthetic1000", "no quizzes", without="quiz_answers"),
    Case("synthetic1000", "no classifier", without="priors"),
)
COARSE = (
    Case("esc50", "no classifier", without="priors", votes="votes_coarse.csv"),
    Case("synthetic1000", "no quizzes", without="quiz_answers", votes="votes_coarse.csv"),
)
RULES = {
    "pooled": "`pooled`",
    "inaturalist": "iNaturalist's rule",
    "like inaturalist": "`pooled`, as often right",
    "strict": "the strict rule",
    "like strict": "`pooled`, as often right",
}
USES = {
    "flat": "no tree",
    "species": "the tree",
    "genera": "40% of votes for a genus",
    "families": "40% of votes for a family",
}


def score(build: Path, case: Case, folder: Path, tree: Path | str) -> Scores:
    optional = [folder / f"{name}.csv" for name in ("priors", "quiz_answers")]
    given = [path if path.exists() and path.stem != case.without else "" for path in optional]
    program = build / "benchmarks" / "taxonomy_accuracy"
    output, _ = run([program, folder / case.votes, *given, tree, folder / "truth.csv"])
    return {line["method"]: line for line in map(json.loads, output.splitlines())}


def shuffled(tree: Path, scratch: Path) -> Path:
    """The same shape, with the classes in random places."""
    header, *links = read(tree)
    leaves = sorted({label for label, _ in links} - {parent for _, parent in links})
    moved = dict(zip(leaves, random.Random(1).sample(leaves, len(leaves)), strict=True))
    return write(scratch / "shuffled.csv", [header, *([moved.get(label, label), parent] for label, parent in links)])


def print_gains(build: Path, data: Path, scratch: Path) -> None:
    rows = []
    for case in GAINS:
        if (tree := data / case.folder / "taxonomy.csv").exists():
            trees: tuple[Path | str, ...] = ("", tree, shuffled(tree, scratch))
            runs = [score(build, case, tree.parent, each) for each in trees]
            labels, taxa = runs[1]["labels"], runs[1]["pooled"]
            accuracies = [f"{each['labels']['accuracy']:.3f}" for each in runs]
            errors = [f"{labels[name]:.3f}" for name in ("error", "genus_error")]
            rows.append([case.name, *accuracies, f"{taxa['named']:.0%}", f"{taxa['right']:.1%}", *errors])
    print_table(["", "no tree", "tree", "shuffled", "named", "right", "error of classes", "of parents"], rows)


def print_coarse(build: Path, data: Path) -> None:
    for case in COARSE:
        if (data / case.folder / case.votes).exists():
            scores = score(build, case, data / case.folder, data / case.folder / "taxonomy.csv")
            rows = []
            for method, name in RULES.items():
                taxa = scores[method]
                shares = [f"{taxa[share]:.1%}" for share in ("named", "classes", "right")]
                rows.append([name, f"{taxa['threshold']:.3f}" if taxa["threshold"] else "", *shares])
            title = f"{case.name}, accuracy {scores['labels']['accuracy']:.3f}"
            print_table([title, "threshold", "named", "a class", "right"], rows)


def print_speed(build: Path, tree: Path, items: int) -> None:
    """The best of three runs, taken in turns so that all meet the same machine."""
    seconds: dict[str, list[float]] = {use: [] for use in USES}
    memory = {}
    for _ in range(3):
        for use in USES:
            output, cost = run([build / "benchmarks" / "taxonomy_speed", tree, use, items, 2])
            seconds[use].append(json.loads(output)["seconds"])
            memory[use] = float(cost["peak_mb"])
    rows = [
        [name, f"{min(seconds[use]) / min(seconds['flat']):.2f}", f"{memory[use] / memory['flat']:.2f}"]
        for use, name in USES.items()
    ]
    print_table([f"{items:,} items", "time", "memory"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--items", type=int, default=1_000_000, help="of the simulated evidence that is timed")
    options = parser.parse_args()
    if not any(options.data.glob("*/taxonomy.csv")):
        parser.error(f"no data set in {options.data} has a taxonomy.csv")
    with tempfile.TemporaryDirectory() as scratch:
        print_gains(options.build, options.data, Path(scratch))
    print_coarse(options.build, options.data)
    if (tree := options.data / "plantnet" / "taxonomy.csv").exists():
        print_speed(options.build, tree, options.items)


if __name__ == "__main__":
    main()
