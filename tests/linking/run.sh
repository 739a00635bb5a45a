#!/usr/bin/env bash
# Uses the library from another project in each of the four ways, both header-only and compiled, and on 32 bits.
set -euo pipefail
source "$(dirname -- "${BASH_SOURCE[0]}")/../../.cmake/setup.sh"
need_packages "${program_packages[@]}" git:git ccache:ccache ninja-build:ninja

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$root/tests/linking/consumer" "$work"
cd "$work"

# Each way in turn has the library in this one place and sees it with the same flags, so ccache compiles it only once.
place="$work/a folder/crowdsage-src"
export CCACHE_BASEDIR=$work
options=(-G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON
    --no-warn-unused-cli -DCMAKE_DISABLE_FIND_PACKAGE_{Catch2,CLI11,nlohmann_json,FastFloat}=ON)

quietly() {
    "$@" >log 2>&1 || { cat log >&2 && return 1; }
}

# Takes the way and further options of CMake.
use_with_cmake() {
    for link in crowdsage compiled; do
        quietly cmake -S consumer -B "$1" -DWAY="$1" -DLINK=$link "${options[@]}" "${@:2}"
        quietly cmake --build "$1" --parallel "$jobs"
        "$1/consumer"
        if [[ $link == crowdsage && -n $(find "$1" -name libcrowdsage_compiled.a) ]]; then
            echo "crowdsage::compiled was built, though nothing links it" >&2 && return 1
        fi
        echo "linking: crowdsage::$link works with $1"
    done
}

mkdir repository
cp -R "$root"/{.cmake,CMakeLists.txt,LICENSE,include} repository
git -C repository init --quiet --initial-branch main
git -C repository add --all
git -C repository -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message Copy
use_with_cmake FetchContent -DSOURCE="file://$work/repository" -DFETCHCONTENT_BASE_DIR="${place%/*}" \
    -DCROWDSAGE_INSTALL=ON

# This one also takes the path for a Boost that has no config file.
use_with_cmake add_subdirectory -DSOURCE="$place" -DCROWDSAGE_INSTALL=ON -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON

# Nothing is built before installing, and the installed files still work after they are moved.
quietly cmake -S "$root" -B library "${options[@]}"
quietly cmake --install library --prefix installed
rm -rf "$place"
mv installed "$place"
use_with_cmake find_package -DCMAKE_PREFIX_PATH="$place"

eigen=$(sed -n 's/^Eigen3_DIR:PATH=//p' library/CMakeCache.txt)
eigen=${eigen%/share/*}/include
plainly() {
    ccache "${CXX:-c++}" -std=c++20 -pthread -I "$place/include" -I "$eigen/eigen3" -I "$eigen" "$@"
}

# One unit calls the main parts and another gets every header, so a definition that is not inline is there twice.
(cd "$place/include" && find crowdsage -name '*.hpp' | sort | sed 's/.*/#include <&>/') >everything.hpp
plainly -c consumer/main.cpp
plainly -c consumer/entry_points.cpp
plainly -c consumer/labels/labels.cpp -include everything.hpp
plainly {main,entry_points,labels}.o -o plain
./plain
echo "linking: a plain -I works"

plainly -DCROWDSAGE_COMPILED -c consumer/main.cpp
plainly -DCROWDSAGE_COMPILED -c consumer/labels/labels.cpp
plainly {main,labels}.o find_package/labels/libcrowdsage_compiled.a -o plain
./plain
echo "linking: a plain -I works with CROWDSAGE_COMPILED"

if [[ $(uname -sm) == "Linux x86_64" ]]; then
    need_packages "g++-multilib:x86_64-linux-gnu/c++/$(g++ -dumpversion)/32/bits/c++config.h" gcc-multilib:asm/errno.h
    cp "$root/tests/linking/narrow.cpp" .
    plainly -m32 -c narrow.cpp
    plainly -m32 narrow.o -o narrow
    ./narrow
fi
