#!/usr/bin/env bash
# Installs what is missing, builds the programs and runs all the tests. Arguments go to ctest, such as -R inference.
set -euo pipefail
source "$(dirname -- "${BASH_SOURCE[0]}")/../.cmake/setup.sh"

need_packages "${test_packages[@]}"
configure "$build" -DCROWDSAGE_BUILD_EXAMPLES=ON -DCROWDSAGE_BUILD_TESTS=ON
compile "$build" --target all_tests
ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$jobs" "$@"
