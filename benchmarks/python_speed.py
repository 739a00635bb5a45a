"""Times crowdsage.aggregate beside the C++ inference alone, and beside CROWDLAB in the same process."""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import crowdsage
import pandas as pd
from measuring import Programs, Size, installed
from peers import crowdlab

MILLION_VOTES = Size(500_000, 1000, 50_000, 1_000_000)
ROUNDS = 5


def timed(call: Callable[[], pd.DataFrame]) -> tuple[float, pd.DataFrame]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def read(folder: Path) -> list[pd.DataFrame]:
    return [pd.read_csv(folder / f"{name}.csv") for name in ("votes", "priors", "truth")]


def with_text_ids(table: pd.DataFrame) -> pd.DataFrame:
    names = [name for name in ("item", "annotator", "label") if name in table]
    return table.assign(**{name: name + "_" + table[name].astype(str) for name in names})


def beside_cpp(programs: Programs) -> None:
    votes, priors, _ = read(programs.write_files(MILLION_VOTES))
    for ids, tables in (("whole numbers", (votes, priors)), ("strings", (with_text_ids(votes), with_text_ids(priors)))):
        call = partial(crowdsage.aggregate, *tables, threads=MILLION_VOTES.threads)
        rounds = [(timed(call)[0], float(programs.infer("pooled", MILLION_VOTES)["seconds"])) for _ in range(ROUNDS)]
        python, cpp = (median(seconds) for seconds in zip(*rounds, strict=True))
        print(f"a million votes, ids as {ids}: {python:.2f} s, and {cpp:.2f} s in C++; ratio {python / cpp:.2f}")


def beside_crowdlab(folder: Path, title: str) -> None:
    votes, priors, truth = read(folder)
    true_labels = truth.set_index("item")["label"]
    for name, label in (
        ("crowdsage", lambda: crowdsage.aggregate(votes, priors).reset_index()),
        ("CROWDLAB", lambda: crowdlab(votes, priors)),
    ):
        seconds, found = timed(label)
        scored = found[found["item"].isin(votes["item"]) & found["item"].isin(true_labels.index)]
        accuracy = (scored["label"] == scored["item"].map(true_labels)).mean()
        print(f"{title}, {name}: {seconds:.2f} s, accuracy {accuracy:.3f} on the items with votes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="a folder that holds synthetic1000/")
    parser.add_argument("--build", type=Path, required=True)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs(options.build, Path(scratch))
        beside_cpp(programs)
        if not installed("crowdlab"):
            print("cleanlab is not installed, so CROWDLAB is left out")
            return
        import cleanlab.multiannotator  # noqa: F401 (so that its import is not timed)

        if options.data:
            beside_crowdlab(options.data / "synthetic1000", "synthetic1000")
        else:
            beside_crowdlab(programs.write_files(Size(1000, 1000, 100, 2000)), "1,000 simulated items")


if __name__ == "__main__":
    main()
