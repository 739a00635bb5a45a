#!/usr/bin/env bash
# Fuzzes the readers with libFuzzer, for ten minutes or for the number of seconds given. An input that fails is saved
# in build/fuzz; once the fault is fixed, it belongs in seeds/, which the tests read too.
set -euo pipefail
source "$(dirname -- "${BASH_SOURCE[0]}")/../../.cmake/setup.sh"
need_packages "${program_packages[@]}" clang-16:clang++-16 libclang-rt-16-dev:../lib/llvm-16/lib/clang/16/lib

work=$build/fuzz
mkdir -p "$work/corpus"
printf '#include "%s"\n' "$root"/examples/support/*.cpp "$root/tests/fuzz/reader.cpp" |
    grep -v -e command_line.cpp -e labelling.cpp >"$work/fuzzer.cpp"
clang++-16 -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    -D_GLIBCXX_ASSERTIONS -I "$root/include" -I "$root/examples" -I "$root/tests" -isystem /usr/include/eigen3 \
    "$work/fuzzer.cpp" -o "$work/fuzzer"
"$work/fuzzer" -max_total_time="${1:-600}" -max_len=400 -timeout=20 -artifact_prefix="$work/" \
    "$work/corpus" "$root/tests/fuzz/seeds"
