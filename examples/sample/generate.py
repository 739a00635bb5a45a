#!/usr/bin/env python3
"""Writes the sample beside this file. The names are real trees; the photos, people and classifier are simulated."""

import csv
import math
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

LOOK_ALIKES = [
    ["ash", "rowan", "elder"],
    ["beech", "hornbeam", "elm"],
    ["hazel", "alder", "lime"],
    ["fir", "spruce", "yew"],
]
GROUP = {name: group for group in LOOK_ALIKES for name in group}
SPECIES = list(GROUP)
ITEMS = 500
KNOWN = 100
PEOPLE = 80
VOTES_PER_ITEM = 3

Skill = dict[str, float]


def write(name: str, header: str, rows: Iterable[Sequence[str]]) -> None:
    with (Path(__file__).parent / f"{name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])


def make_skill(rng: random.Random) -> Skill:
    """The chance of recognising each species. A person knows a whole group well, or hardly at all."""
    skill: Skill = {}
    for group in LOOK_ALIKES:
        skill |= dict.fromkeys(group, 0.95 if rng.random() < 0.5 else 0.1)
    return skill


def answer(rng: random.Random, skill: Skill, truth: str, stray: float) -> str:
    """Someone who does not recognise a tree guesses within its group, or with chance `stray` among all species."""
    if rng.random() < skill[truth]:
        return truth
    return rng.choice(SPECIES if rng.random() < stray else GROUP[truth])


def classify(rng: random.Random, truth: str) -> list[tuple[str, float]]:
    """The three leading species of an overconfident classifier."""
    score = {name: rng.gauss(0, 1) + 2.5 * (name in GROUP[truth]) + 1.2 * (name == truth) for name in SPECIES}
    total = sum(math.exp(2 * value) for value in score.values())
    leading = sorted(SPECIES, key=lambda name: -score[name])[:3]
    return [(name, math.floor(1e4 * math.exp(2 * score[name]) / total) / 1e4) for name in leading]


def main() -> None:
    rng = random.Random(1)
    truths = {f"photo{i + 1}": rng.choice(SPECIES) for i in range(ITEMS)}
    people = {f"player{i + 1}": make_skill(rng) for i in range(PEOPLE)}
    votes = [
        (item, person, answer(rng, people[person], truth, 0.15))
        for item, truth in truths.items()
        for person in rng.sample(list(people), VOTES_PER_ITEM)
    ]
    priors = [(item, name, f"{share:.4f}") for item, truth in truths.items() for name, share in classify(rng, truth)]
    quizzes = [
        (person, truth, answer(rng, skill, truth, 0), "|".join(GROUP[truth]))
        for person, skill in people.items()
        for truth in SPECIES
    ]
    known = set(rng.sample(list(truths), KNOWN))
    write("votes", "item,annotator,label", votes)
    write("priors", "item,label,probability", priors)
    write("quiz_answers", "annotator,truth,answer,choices", quizzes)
    write("known", "item,label", (row for row in truths.items() if row[0] in known))
    write("truth", "item,label", (row for row in truths.items() if row[0] not in known))


if __name__ == "__main__":
    main()
