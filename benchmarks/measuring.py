"""Runs the benchmark programs and their peers, one process for each measurement."""

import csv
import hashlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path

Row = dict[str, float | str]
METHODS = ("majority", "vibcc", "vibcc2", "pooled")
PEER_PACKAGES = {
    "duckdb": "duckdb",
    "pandas": "pandas",
    "crowdlab": "cleanlab",
    "crowdkit": "crowdkit",
    "peerannot": "peerannot",
}


@dataclass(frozen=True)
class Size:
    items: int = 300_000
    classes: int = 1000
    annotators: int = 30_000
    votes: int = 600_000
    shape: str = "plain"
    threads: int = 2

    def row(self) -> Row:
        return asdict(self)

    def words(self) -> list[object]:
        return [self.items, self.classes, self.annotators, self.votes, self.shape]


def installed(peer: str) -> bool:
    return find_spec(PEER_PACKAGES[peer]) is not None


def run(command: Sequence[object]) -> tuple[str, Row]:
    """Returns what the command printed, and its time and peak memory."""
    start = time.perf_counter()
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{output}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return output, {"seconds": time.perf_counter() - start, "peak_mb": round(kilobytes * 1024 / 1e6)}


def fastest(measure: Callable[[], Row], patience: float = 1) -> Row:
    """The best of up to 9 runs, starting no new one after `patience` seconds."""
    start = time.perf_counter()
    rows = [measure()]
    while len(rows) < 9 and time.perf_counter() - start < patience:
        rows.append(measure())
    return min(rows, key=lambda row: float(row["seconds"]))


def mpirun(processes: int) -> list[object]:
    """Open MPI's launcher, kept to this machine."""
    local = ["--oversubscribe", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]
    return ["mpirun", *local, *["--allow-run-as-root"] * (os.geteuid() == 0), "-n", processes]


def share_right(labels: Path, truth: Path) -> float:
    # A child's peak memory starts at its parent's, so the large tables stay out of this process.
    output, _ = run([sys.executable, __file__, labels, truth])
    return float(output)


class Programs:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.benchmarks = build / "benchmarks"
        self.aggregate = build / "examples" / "aggregate"
        self.scratch = scratch

    def infer(self, method: str, size: Size, patience: float = 1) -> Row:
        """The library's call alone. The peak memory includes the evidence."""

        def once() -> Row:
            output, cost = run([self.benchmarks / "inference_speed", method, *size.words(), size.threads])
            found: Row = json.loads(output)
            if "floor_seconds" in found:
                found["floor_multiple"] = float(found["iteration_seconds"]) / float(found["floor_seconds"])
            return cost | found

        return Row(work=method) | size.row() | fastest(once, patience)

    def crowd(self, work: str, size: Size) -> Row:
        """Quiz generation or assignment."""

        def once() -> Row:
            sizes = [size.items, size.classes, size.annotators, size.threads]
            output, cost = run([self.benchmarks / "crowd_speed", work, *sizes])
            seconds, count = output.split()
            return cost | {"seconds": float(seconds), "count": int(count)}

        return Row(work=work) | size.row() | Row(votes=0) | fastest(once, 0.5)

    def write_files(self, size: Size) -> Path:
        run([self.benchmarks / "inference_speed", "files", *size.words(), self.scratch])
        return self.scratch

    def shards(self, processes: int, folder: Path, launcher: list[object] | None = None) -> Row:
        """aggregate_mpi on one thread each. The peak memory is that of the largest process."""
        labels = self.scratch / "labels.csv"
        program = self.aggregate.with_name("aggregate_mpi")
        files = ["--votes", folder / "votes.csv", "--priors", folder / "priors.csv", "--output", labels]
        _, cost = run([*(launcher or mpirun(processes)), program, "--threads", 1, *files])
        with labels.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        return Row(work="aggregate_mpi", threads=1, processes=processes, digest=digest) | cost

    def process(self, work: str, folder: Path, patience: float = 1.5) -> Row:
        """A whole process from files to a file: a peer, or aggregate with a method."""
        labels = self.scratch / "labels.csv"
        command: list[object] = [sys.executable, Path(__file__).with_name("peers.py"), work, folder, labels]
        if work in METHODS:
            command = [self.aggregate, "--method", work, "--threads", 2, "--output", labels]
            for name in ("votes", "priors", "quiz_answers"):
                if (folder / f"{name}.csv").exists():
                    command += [f"--{name.replace('_', '-')}", folder / f"{name}.csv"]
        cost = fastest(lambda: run(command)[1], patience)
        name = f"aggregate {work}" if work in METHODS else work
        return Row(work=name, accuracy=share_right(labels, folder / "truth.csv")) | cost


def main() -> None:
    """Prints the share of the second file's item,label rows that the first file agrees with."""
    with open(sys.argv[1], newline="") as labels, open(sys.argv[2], newline="") as truth:
        found = {row[0]: row[1] for row in csv.reader(labels)}
        right = [found.get(row["item"]) == row["label"] for row in csv.DictReader(truth)]
    print(sum(right) / len(right))


if __name__ == "__main__":
    main()
