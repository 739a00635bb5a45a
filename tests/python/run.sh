#!/usr/bin/env bash
# Builds the Python package's wheel, installs it in a clean environment, and runs its tests and the manual's Python
# samples there. Arguments go to pytest.
set -euo pipefail
shopt -s inherit_errexit
source "$(dirname -- "${BASH_SOURCE[0]}")/../../.cmake/setup.sh"
source "$root/.cmake/packages.sh"

wheel=$(make_wheel -Ccmake.define.CROWDSAGE_WARNINGS_AS_ERRORS=ON)
work=$build/python
user=$work/user/bin/python
need_environment "$work/user" polars pyarrow pytest
"$user" -m pip uninstall --quiet --yes crowdsage 2>/dev/null
"$user" -m pip install --quiet --disable-pip-version-check "$wheel[features]" >&2
"$user" -m pip check >&2

configure "$build" -DCROWDSAGE_BUILD_EXAMPLES=ON
compile "$build" --target aggregate quiz assign
cd "$work"
# Here mypy sees the extension's generated stub too.
builder/bin/mypy --config-file "$root/.mypy.ini" --python-executable "$user" --cache-dir mypy -p crowdsage -p crowdsage_features
CROWDSAGE_PROGRAMS=$build/examples "$user" -B -m pytest -q -p no:cacheprovider "$root/tests/python" "$@"
