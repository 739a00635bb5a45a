"""Compiles each of the library's headers alone. Arguments: a build folder and a folder for scratch files.

What is slow to parse is precompiled, but a header gets only what it includes anyway, so nothing missing is hidden.
"""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from sources import ROOT, included, read_targets

SLOW = (
    "Eigen/Core",
    "crowdsage/core/distribution_table.hpp",
    "crowdsage/inference/detail/layout.hpp",
    "crowdsage/inference/infer.hpp",
    "crowdsage/campaign/detail/state.hpp",
)


def main() -> int:
    build, scratch = map(Path, sys.argv[1:])
    compiler = ["clang++-16", "-std=c++20", *read_targets(build)["test_core"].flags]
    groups: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    reached = {}
    for header in sorted((ROOT / "include").rglob("*.hpp")):
        own, others = included([header], [ROOT / "include"], library=True)
        reached[header] = others | {str(path.relative_to(ROOT / "include")) for path in own}
        groups[tuple(name for name in SLOW if name in reached[header])].append(header)

    failed = 0
    for headers in groups.values():
        common = set.intersection(*(reached[header] for header in headers))
        text = "".join(f"#include <{name}>\n" for name in sorted(common, key=lambda name: "crowdsage" in name))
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
