#!/usr/bin/env bash
# Uses the library from another project in each of the four ways, with two translation units.
set -euo pipefail
source "$(dirname -- "${BASH_SOURCE[0]}")/../../.cmake/setup.sh"
need_packages "${program_packages[@]}" git:git

consumer=$root/tests/linking/consumer
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
without_extras=(--no-warn-unused-cli -DCMAKE_DISABLE_FIND_PACKAGE_{Catch2,CLI11,nlohmann_json}=ON)

quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && return 1; }
}

# Takes the way and further options of CMake.
use_with_cmake() {
    quietly cmake -S "$consumer" -B "$work/$1" -DWAY="$1" "${without_extras[@]}" "${@:2}"
    quietly cmake --build "$work/$1" --parallel "$jobs"
    "$work/$1/consumer"
    echo "linking: $1 works"
}

# Nothing is built before installing, and the installed files still work after they are moved.
quietly cmake -S "$root" -B "$work/library" "${without_extras[@]}"
quietly cmake --install "$work/library" --prefix "$work/installed"
mv "$work/installed" "$work/moved prefix"
use_with_cmake find_package -DCMAKE_PREFIX_PATH="$work/moved prefix"

# This one also takes the path for a Boost that has no config file.
use_with_cmake add_subdirectory -DSOURCE="$root" -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON

mkdir "$work/repository"
cp -R "$root"/{.cmake,CMakeLists.txt,LICENSE,include} "$work/repository"
git -C "$work/repository" init --quiet --initial-branch main
git -C "$work/repository" add --all
git -C "$work/repository" -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message Copy
use_with_cmake FetchContent -DSOURCE="file://$work/repository"

# Here both units get every installed header, so a definition that is not inline would be defined twice.
(cd "$work/moved prefix/include" && find crowdsage -name '*.hpp' | sed 's/.*/#include <&>/') >"$work/everything.hpp"
eigen=$(sed -n 's/^Eigen3_DIR:PATH=//p' "$work/library/CMakeCache.txt")
eigen=${eigen%/share/*}/include
"${CXX:-c++}" -std=c++20 -pthread -I "$work/moved prefix/include" -I "$eigen/eigen3" -I "$eigen" \
    -include "$work/everything.hpp" "$consumer"/{main,labels}.cpp -o "$work/plain"
"$work/plain"
echo "linking: a plain -I works"
