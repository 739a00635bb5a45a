"""Merges CMake targets into one translation unit, OUT.cpp, whose flags go in OUT.flags.

Parsing and instantiating the library is most of what a test or program costs a compiler or clang-tidy, and this pays it
once. Each program gets a namespace, so that its names cannot clash with another's. What they share comes first.
"""

import argparse
import re
import shlex
from collections import Counter
from pathlib import Path

from sources import ROOT, Target, included, read_targets


def include(path: Path) -> str:
    return f'#include "{path}"  // NOLINT(bugprone-suspicious-include)'


def merge(targets: dict[str, Target]) -> list[str]:
    reached = {name: included(target.sources, target.folders()) for name, target in targets.items()}
    uses = Counter(header for headers, _ in reached.values() for header in headers)
    shared = [header for header, count in uses.items() if count > 1 or header.parent.name == "support"]
    # The others are included again where they are needed, and their guards make that harmless inside a namespace.
    lines = [
        f"#if __has_include(<{name}>)\n#include <{name}>\n#endif"
        for name in sorted({name for _, others in reached.values() for name in others})
    ]
    lines += map(include, shared)
    spaces = sorted({name for file in shared for name in re.findall(r"^namespace (\w+) {", file.read_text(), re.M)})
    done: set[Path] = set()
    for name, target in targets.items():
        sources = [source for source in target.sources if source not in done]
        done.update(sources)
        # A source that defines what a shared header declares has to stay beside it.
        outside = [file for file in sources if file.with_suffix(".hpp") in shared or file.parent.name == "support"]
        lines += map(include, outside)
        lines.append(f"namespace target_{name} {{")
        lines += [f"namespace {space} {{ using namespace ::{space}; }}" for space in spaces]
        lines += [include(source) for source in sources if source not in outside]
        lines.append("}")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with compile_commands.json")
    parser.add_argument("out", type=Path)
    parser.add_argument("sources", help="a regular expression for the start of the sources' paths")
    parser.add_argument("--tag", default="", help="leave out the files of tests in which none has this tag")
    arguments = parser.parse_args()

    targets = read_targets(arguments.build)
    targets["consumer"] = Target(sorted((ROOT / "tests/linking/consumer").glob("*.cpp")))
    del targets["test_main"]
    for target in targets.values():
        target.sources = [
            source
            for source in (path.resolve() for path in target.sources)
            if re.match(arguments.sources, str(source).removeprefix(f"{ROOT}/"))
            and (arguments.tag in source.read_text() or "TEST_CASE" not in source.read_text())
        ]
    targets = {name: target for name, target in targets.items() if target.sources}
    arguments.out.with_suffix(".cpp").write_text("\n".join(merge(targets)) + "\n")
    flags = dict.fromkeys(flag for target in targets.values() for flag in target.flags)
    arguments.out.with_suffix(".flags").write_text(shlex.join(["-std=c++20", *flags]))


if __name__ == "__main__":
    main()
