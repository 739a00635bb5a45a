"""Sweeps sizes and threads, writes speed.csv, prints the headline ratios and draws the plots."""

import argparse
import csv
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import network
from measuring import METHODS, PEER_PACKAGES, Programs, Row, Size, installed, run

BASE = Size()
PLANTNET = Size(6_700_000, 11_425, 823_251, 9_000_000)
SWEEPS = {
    "items": [Size(items, 1000, items // 10, 2 * items) for items in (3000, 30_000, 300_000, 3_000_000)],
    "classes": [replace(BASE, classes=classes) for classes in (10, 100, 1000, 10_000, 100_000)],
    "annotators": [replace(BASE, annotators=annotators) for annotators in (300, 3000, 30_000, 300_000)],
    "votes": [replace(BASE, votes=each * BASE.items) for each in (1, 3, 10)],
    "threads": [Size(1_000_000, 1000, 100_000, 2_000_000, threads=threads) for threads in (1, 2)],
    "shape": [replace(BASE, annotators=100_000, shape=shape) for shape in ("plain", "crowded-item", "busy-annotator")],
}
RICH = [Size(items, 1000, items // 10, 2 * items, "shown-and-taxonomy") for items in (300_000, 3_000_000)]
# Their tables are dense: items x classes, or votes x classes.
MOST_ITEMS = {"crowdlab": 1000, "crowdkit": 1000, "peerannot": 1000}
PROCESSES = (1, 2, 3, 4)
# The processes, the delay one way in seconds, and the links' bits a second.
NETWORKS = ((2, 0.0001, 10e9), (2, 0.005, 1e9), (4, 0.0001, 10e9), (8, 0.0001, 10e9))
CROWD_WORK = ("quiz", "greedy", "coverage", "optimal", "random")
PARTS = ("inference", "files", "crowd", "campaign", "plantnet", "data", "shards", "python")
COLUMNS = (
    *("sweep", "work", "items", "classes", "annotators", "votes", "shape", "threads"),
    *("seconds", "peak_mb", "iterations", "accuracy", "count", "iteration_seconds", "floor_seconds", "floor_multiple"),
    *("processes", "delay", "bits_per_second", "bytes", "digest"),
)


def inference(programs: Programs) -> Iterator[Row]:
    for sweep, sizes in SWEEPS.items():
        for size in sizes:
            dense_fits = (size.annotators * size.classes + 3 * size.items) * size.classes * 4 < 2e9
            for method in (*METHODS, *["dense"] * dense_fits):
                yield Row(sweep=sweep) | programs.infer(method, size)
    for size in RICH:
        yield Row(sweep="rich") | programs.infer("pooled", size, patience=10)


def files(programs: Programs) -> Iterator[Row]:
    for size in (Size(1000, 1000, 100, 2000), *SWEEPS["items"][1:3], SWEEPS["threads"][1]):
        folder = programs.write_files(size)
        peers = [peer for peer in PEER_PACKAGES if installed(peer) and size.items <= MOST_ITEMS.get(peer, size.items)]
        for work in ("pooled", *peers):
            yield Row(sweep="files") | size.row() | programs.process(work, folder)


def crowd(programs: Programs) -> Iterator[Row]:
    base = Size(100_000, 1000, 10_000)
    sweeps = {
        "items": [replace(base, items=items, annotators=items // 10) for items in (10_000, 100_000, 1_000_000)],
        "classes": [replace(base, classes=classes) for classes in (10, 1000, 100_000)],
        "annotators": [replace(base, annotators=annotators) for annotators in (1000, 10_000, 100_000)],
        "threads": [replace(base, threads=threads) for threads in (1, 2)],
    }
    for sweep, sizes in sweeps.items():
        for size in sizes:
            for work in CROWD_WORK:
                yield Row(sweep=f"crowd {sweep}") | programs.crowd(work, size)


def plantnet(programs: Programs) -> Iterator[Row]:
    yield Row(sweep="plantnet") | programs.infer("pooled", PLANTNET)
    folder = programs.write_files(PLANTNET)
    for work in ("pooled", "vibcc2", *filter(installed, ("duckdb", "pandas"))):
        yield Row(sweep="plantnet") | PLANTNET.row() | programs.process(work, folder)


def shards(programs: Programs) -> Iterator[Row]:
    """Strong scaling at Pl@ntNet's size, and weak scaling with a quarter of that for each process."""
    folder = programs.write_files(PLANTNET)
    for processes in PROCESSES:
        yield Row(sweep="strong") | PLANTNET.row() | programs.shards(processes, folder)
    for processes, delay, bits in NETWORKS if network.is_possible() else ():
        with network.connected(processes, delay, bits / 8) as machines:
            row = programs.shards(processes, folder, machines.launcher())
        link = Row(delay=delay, bits_per_second=bits, bytes=machines.sent / PLANTNET.votes)
        yield Row(sweep="network") | PLANTNET.row() | row | link
    for processes in PROCESSES:
        items, annotators, votes = (
            size * processes // 4 for size in (PLANTNET.items, PLANTNET.annotators, PLANTNET.votes)
        )
        size = Size(items, PLANTNET.classes, annotators, votes)
        yield Row(sweep="weak") | size.row() | programs.shards(processes, programs.write_files(size))


def real_files(programs: Programs, folder: Path) -> Iterator[Row]:
    for work in (*METHODS, *filter(installed, PEER_PACKAGES)):
        yield Row(sweep=folder.name) | programs.process(work, folder)


def python(programs: Programs, data: Path | None, output: Path) -> str:
    """In a process of its own, since a child's peak memory starts at its parent's."""
    if not find_spec("crowdsage"):
        return "the Python package crowdsage is not installed, and is left out"
    script = Path(__file__).with_name("python_speed.py")
    lines, _ = run([sys.executable, "-B", script, "--build", programs.benchmarks.parent, *filter(None, [data])])
    (output / "python.txt").write_text(lines)
    return lines


def print_ratios(rows: list[Row]) -> None:
    def ratio(title: str, sweep: str, column: str, above: Row, below: Row) -> None:
        values = [
            [float(row[column]) for row in rows if row["sweep"] == sweep and wanted.items() <= row.items()]
            for wanted in (above, below)
        ]
        if all(values):
            print(f"{title:62}{values[0][0] / values[1][0]:8.2f}")

    ours: Row = {"work": "aggregate pooled"}
    ratio("CROWDLAB over aggregate on synthetic1000", "synthetic1000", "seconds", {"work": "crowdlab"}, ours)
    ratio("crowd-kit over aggregate on synthetic1000", "synthetic1000", "seconds", {"work": "crowdkit"}, ours)
    ratio("peerannot over aggregate on synthetic1000", "synthetic1000", "seconds", {"work": "peerannot"}, ours)
    ratio("aggregate over DuckDB at Pl@ntNet's size", "plantnet", "seconds", ours, {"work": "duckdb"})
    ratio("aggregate over pandas at Pl@ntNet's size", "plantnet", "seconds", ours, {"work": "pandas"})
    ratio("VIBCC2 over pooled at Pl@ntNet's size", "plantnet", "seconds", {"work": "aggregate vibcc2"}, ours)
    for column, noun in (("seconds", "time"), ("peak_mb", "memory")):
        title = f"pooled: {noun} for 10 times the votes, shown and in a tree"
        ratio(title, "rich", column, {"items": RICH[1].items}, {"items": RICH[0].items})
    ratio("time for 1 process over 2", "strong", "seconds", {"processes": 1}, {"processes": 2})
    ratio("memory of the largest of 3 processes over 1", "strong", "peak_mb", {"processes": 3}, {"processes": 1})
    if len({row["digest"] for row in rows if row["sweep"] in {"strong", "network"}}) > 1:
        sys.exit("the labels depend on the number of processes")
    for method in METHODS:
        for title, sweep, column, above, below in (
            ("time for 10 times the items and votes", "items", "seconds", 3_000_000, 300_000),
            ("memory for 10 times the items and votes", "items", "peak_mb", 3_000_000, 300_000),
            ("time for 10 times the votes per item", "votes", "seconds", 10 * BASE.items, BASE.items),
            ("time for 100,000 classes over 1,000", "classes", "seconds", 100_000, 1000),
            ("time for 1 thread over 2", "threads", "seconds", 1, 2),
        ):
            ratio(f"{method}: {title}", sweep, column, {"work": method, sweep: above}, {"work": method, sweep: below})
        for shape in ("crowded-item", "busy-annotator"):
            odd: Row = {"work": method, "shape": shape}
            ratio(f"{method}: time for {shape} over plain", "shape", "seconds", odd, odd | {"shape": "plain"})


def measure(programs: Programs, parts: list[str], data: Path | None, output: Path) -> Iterator[Row]:
    for name, part in (
        ("inference", inference),
        ("files", files),
        ("crowd", crowd),
        ("plantnet", plantnet),
        ("shards", shards),
    ):
        if name in parts:
            yield from part(programs)
    if "data" in parts and data:
        yield from real_files(programs, data / "synthetic1000")
    if "campaign" in parts:
        table, _ = run([programs.benchmarks / "campaign_speed"])
        (output / "campaign.csv").write_text(table)
        print(table)
    if "python" in parts:
        print(python(programs, data, output))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="a folder that holds synthetic1000/")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    if options.data and not (options.data / "synthetic1000").is_dir():
        parser.error(f"{options.data} has no folder synthetic1000")
    for peer in PEER_PACKAGES:
        if not installed(peer):
            print(f"{peer} is not installed, and is left out")
    options.output.mkdir(parents=True, exist_ok=True)
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as scratch, (options.output / "speed.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for row in measure(Programs(options.build, Path(scratch)), options.only, options.data, options.output):
            rows.append(row)
            writer.writerow(row)
            file.flush()
            print(*(f"{value:.4g}" if isinstance(value, float) else value for value in row.values()), flush=True)
    print_ratios(rows)
    if find_spec("matplotlib"):
        from plots import draw_speed

        draw_speed(rows, options.output)
    else:
        print("matplotlib is not installed, so there are no plots")


if __name__ == "__main__":
    main()
