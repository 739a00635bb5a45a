"""Draws the benchmarks' plots as SVG files."""

import os
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, NullFormatter
from measuring import Row

# Okabe and Ito's colours, which people with any colour vision can tell apart.
BLUE, ORANGE, GREEN, PINK, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#777777"
COLOURS = {
    **dict.fromkeys(("pooled", "aggregate pooled", "coverage"), BLUE),
    **dict.fromkeys(("vibcc2", "greedy"), ORANGE),
    **dict.fromkeys(("vibcc", "optimal", "pandas"), GREEN),
    **dict.fromkeys(("majority", "random", "classifier"), GREY),
    **dict.fromkeys(("dense", "quiz", "duckdb"), PINK),
    "crowdlab": RED,
    "crowdkit": "#555555",
    "peerannot": "#8c564b",
}
NAMES = {
    "dense": "dense vibcc",
    "quiz": "a million quizzes",
    "crowdlab": "CROWDLAB",
    "duckdb": "DuckDB",
    "crowdkit": "crowd-kit",
}
matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "crowdsage", "font.size": 9})


def save(figure: Figure, path: Path) -> None:
    lines = {label: line for axes in figure.axes for line, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=len(lines), frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def draw_lines(axes: Axes, rows: list[Row], across: str, up: str) -> None:
    for work in dict.fromkeys(str(row["work"]) for row in rows):
        points = [(row[across], row[up]) for row in rows if row["work"] == work]
        axes.loglog(*zip(*points, strict=True), "o-", markersize=3, color=COLOURS[work], label=NAMES.get(work, work))
    axes.set(xlabel=across, ylabel="seconds" if up == "seconds" else "peak memory, MB")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.3)


def draw_speed(rows: list[Row], folder: Path) -> None:
    both = ("seconds", "peak_mb")
    layouts = {
        "inference_speed": [
            [(sweep, sweep, up) for sweep in ("items", "classes", "annotators", "votes")] for up in both
        ],
        "files_speed": [[("files", "items", up) for up in both]],
        "crowd_speed": [[(f"crowd {sweep}", sweep, "seconds") for sweep in ("items", "classes", "annotators")]],
    }
    for name, layout in layouts.items():
        if not any(row["sweep"] == layout[0][0][0] for row in rows):
            continue
        figure = Figure(figsize=(9, 2.5 * len(layout) + 0.4), layout="constrained")
        grid = figure.subplots(len(layout), len(layout[0]), squeeze=False, sharey=name != "files_speed" and "row")
        for axes, (sweep, across, up) in zip(grid.flat, [cell for line in layout for cell in line], strict=True):
            draw_lines(axes, [row for row in rows if row["sweep"] == sweep], across, up)
        save(figure, folder / f"{name}.svg")
    if any(row["sweep"] == "strong" for row in rows):
        draw_scaling(rows, folder)


def draw_scaling(rows: list[Row], folder: Path) -> None:
    """Processes that have to share a core are shaded, since their times say nothing of scaling."""
    figure = Figure(figsize=(9, 5.2), layout="constrained")
    grid = figure.subplots(2, 2, sharex=True)
    titles = {"strong": "Strong: the same votes", "weak": "Weak: as many votes for each process"}
    for column, (sweep, title) in enumerate(titles.items()):
        runs = [row for row in rows if row["sweep"] == sweep]
        counts = np.array([row["processes"] for row in runs], dtype=float)
        for axes, up in zip(grid[:, column], ("seconds", "peak_mb"), strict=True):
            values = np.array([row[up] for row in runs], dtype=float)
            axes.plot(counts, values[0] / counts ** (sweep == "strong"), ":", color="black", label="ideal")
            axes.plot(counts, values, "o-", markersize=3, color=BLUE, label="aggregate_mpi")
            if up == "seconds" and (cores := os.cpu_count() or 1) < counts[-1]:
                axes.axvspan(cores + 0.5, counts[-1] + 0.2, color=GREY, alpha=0.15, label="more processes than cores")
            axes.set(ylabel="seconds" if up == "seconds" else "largest process, MB", xticks=counts)
            axes.set_ylim(0, 1.15 * values.max())
            axes.grid(alpha=0.3)
        grid[0, column].set_title(title)
        grid[1, column].set_xlabel("processes, of one thread each")
    save(figure, folder / "scaling.svg")


def draw_reliability(groups: dict[str, list[dict[str, dict[str, Any]]]], folder: Path) -> None:
    """The share of labels that are right against their stated probability. Bins with under 30 items are left out."""
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    ticks = [0.2, 0.5, 0.9, 0.99, 0.999]
    for axes, (title, results) in zip(figure.subplots(1, len(groups), sharey=True), groups.items(), strict=True):
        axes.plot([0.15, 0.9999], [0.15, 0.9999], ":", color="black", linewidth=1, label="calibrated")
        for method in ("classifier", "vibcc2", "pooled"):
            bins = np.array([result[method]["bins"] for result in results if method in result])
            if bins.size:
                items = bins[:, :, 0].sum(axis=0)
                stated, right = ((bins[:, :, 0] * bins[:, :, i]).sum(axis=0) / np.maximum(items, 1) for i in (1, 2))
                shown = items >= 30
                points = stated[shown].clip(max=0.9998), right[shown].clip(max=0.9998)
                axes.plot(*points, "o-", markersize=3, color=COLOURS[method], label=method)
        axes.set(xscale="logit", yscale="logit", title=title, xlabel="stated probability")
        axes.set(xlim=(0.15, 0.9999), ylim=(0.15, 0.9999))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
            axis.set_ticks([], minor=True)
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("share right")
    save(figure, folder / "reliability.svg")
