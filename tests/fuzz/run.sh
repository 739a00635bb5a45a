#!/usr/bin/env bash
# Fuzzes the readers with libFuzzer, for ten minutes or for the number of seconds given. An input that fails is saved
# in build/fuzz; once the fault is fixed, it belongs in seeds/, which the tests read too.
set -euo pipefail
source "$(dirname -- "${BASH_SOURCE[0]}")/../../.cmake/setup.sh"
need_packages "${test_packages[@]}" "${clang_packages[@]}"

work=$build/fuzz
configure "$work" --preset fuzz
compile "$work" --target fuzzer
mkdir -p "$work/corpus"
"$work/tests/fuzz/fuzzer" -max_total_time="${1:-600}" -max_len=400 -timeout=20 -artifact_prefix="$work/" \
    "$work/corpus" "$root/tests/fuzz/seeds"
