"""Compiles each of the library's headers alone. Arguments: a build folder and a folder for scratch files.

Eigen and Boost are precompiled, but a header gets only the ones that it includes anyway, so nothing missing is hidden.
"""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from sources import ROOT, included, read_targets

SLOW = ("Eigen/Core", "Eigen/SparseCore", "boost/math/special_functions/gamma.hpp")


def main() -> int:
    build, scratch = map(Path, sys.argv[1:])
    compiler = ["clang++-16", "-std=c++20", *read_targets(build)["test_core"].flags]
    groups: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    reached = {}
    for header in sorted((ROOT / "include").rglob("*.hpp")):
        reached[header] = included([header], [ROOT / "include"], library=True)[1]
        groups[tuple(name for name in SLOW if name in reached[header])].append(header)

    failed = 0
    for headers in groups.values():
        common = set.intersection(*(reached[header] for header in headers))
        text = "".join(f"#include <{name}>\n" for name in sorted(common))
        precompiled = str(scratch / "common.pch")
        source = scratch / "common.hpp"
        source.write_text(text)
        subprocess.run(
            [*compiler, "-xc++-header", "-fpch-instantiate-templates", source, "-o", precompiled], check=True
        )
        for header in headers:
            command = [*compiler, "-include-pch", precompiled, "-fsyntax-only", "-xc++", "-"]
            failed += subprocess.run(command, input=f'#include "{header}"\n', text=True).returncode != 0
    print(f"{len(reached) - failed} of {len(reached)} headers compile alone")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
