#!/usr/bin/env bash
# Builds the Python package's wheel, installs it in a clean environment, and runs its tests and the manual's Python
# samples there. Arguments go to pytest. It makes its environments with micromamba.
set -euo pipefail
source "$(dirname -- "${BASH_SOURCE[0]}")/../../.cmake/setup.sh"
need_packages "${program_packages[@]}"
need_python_builder
work=$build/python
builder=$work/builder/bin/python
user=$work/user/bin/python
need_environment "$work/user" python=3.11 pip narwhals numpy pandas scipy polars pyarrow pytest

# By way of a source distribution, which shows that it has all that it needs.
rm -rf "$work/dist" "$work/source"
"$builder" -m build --sdist --no-isolation --outdir "$work/dist" "$root/examples/python" >&2
mkdir "$work/source"
tar -xf "$work"/dist/*.tar.gz -C "$work/source" --strip-components=1 --touch
settings=(-Cbuild-dir="$work/objects" -Ccmake.define.CROWDSAGE_WARNINGS_AS_ERRORS=ON)
! command -v ccache >/dev/null || settings+=(-Ccmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache)
CMAKE_BUILD_PARALLEL_LEVEL=$jobs "$builder" -m pip wheel --quiet --no-build-isolation --no-deps --no-index \
    "${settings[@]}" --wheel-dir "$work/dist" "$work/source" >&2
"$user" -m pip install --quiet --no-index --no-deps --force-reinstall --root-user-action=ignore "$work"/dist/*.whl >&2
"$user" -m pip install --quiet --root-user-action=ignore "$(echo "$work"/dist/*.whl)[features]" >&2
"$user" -m pip check >&2
rm -rf "$work/source"

configure "$build" -DCROWDSAGE_BUILD_EXAMPLES=ON
compile "$build" --target aggregate quiz assign
cd "$work"
# Here mypy sees the extension's generated stub too.
"$builder" -m mypy --config-file "$root/.mypy.ini" --python-executable "$user" --cache-dir mypy -p crowdsage -p crowdsage_features
CROWDSAGE_PROGRAMS=$build/examples "$user" -B -m pytest -q -p no:cacheprovider "$root/tests/python" "$@"
