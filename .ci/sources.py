"""What the CI scripts know of the sources: each target's files and flags, and what a file includes."""

import json
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^#include (?:<(.+)>|"(.+)")', re.MULTILINE)


@dataclass
class Target:
    sources: list[Path] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def folders(self) -> list[Path]:
        return [Path(flag[2:]) for flag in self.flags if flag.startswith("-I")]


def read_targets(build: Path) -> dict[str, Target]:
    """From compile_commands.json, with unity files replaced by their parts. The flags leave out optimisation."""
    targets: dict[str, Target] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        name = re.findall(r"CMakeFiles/([^/]+)\.dir/", entry["command"])[0]
        target = targets.setdefault(name, Target())
        source = Path(entry["file"])
        parts = [Path(path) for _, path in INCLUDE.findall(source.read_text())] if "Unity" in source.parts else [source]
        target.sources += parts
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        target.flags += [word for word in words if re.match("-[IDW]|-isystem", word) and word != "-DNDEBUG"]
    return targets


def included(files: Iterable[Path], folders: list[Path], library: bool = False) -> tuple[list[Path], set[str]]:
    """The project's headers that the files reach, and the names of the other headers that all these include.

    The library's headers count as the project's only if `library` is set.
    """
    own: list[Path] = []
    others: set[str] = set()
    waiting = list(files)
    while waiting:
        file = waiting.pop()
        for angled, quoted in INCLUDE.findall(file.read_text()):
            if angled and not (library and angled.startswith("crowdsage/")):
                others.add(angled)
                continue
            places = [(folder / (quoted or angled)).resolve() for folder in [file.parent, *folders]]
            header = next((place for place in places if place.exists()), None)
            if header and header not in own:
                own.append(header)
                waiting.append(header)
    return own, others
