#!/usr/bin/env bash
# Installs what is missing, builds the programs and runs all the tests. Arguments go to ctest, such as -R inference.
# Given a file of tests, such as tests/campaign/items.cpp, it builds and runs only that; more arguments go to Catch2.
set -euo pipefail
source "$(dirname -- "${BASH_SOURCE[0]}")/../.cmake/setup.sh"

need_packages "${test_packages[@]}"
configure "$build" -DCROWDSAGE_BUILD_EXAMPLES=ON -DCROWDSAGE_BUILD_TESTS=ON
if [[ ${1:-} == *.cpp ]]; then
    [[ -f $1 ]] || { echo "There is no file $1" >&2 && exit 2; }
    program=test_$(basename "$(cd -- "$(dirname -- "$1")" && pwd)")_$(basename "$1" .cpp)
    compile "$build" --target "$program"
    exec "$build/tests/$program" "${@:2}"
fi
compile "$build" --target all_tests
run_tests "$build" "$@"
