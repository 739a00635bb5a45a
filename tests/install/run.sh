#!/usr/bin/env bash
# Makes the Debian package, unpacks it somewhere else, and uses the programs, the game and the library from there.
set -euo pipefail
shopt -s inherit_errexit
source "$(dirname -- "${BASH_SOURCE[0]}")/../../.cmake/setup.sh"
source "$root/.cmake/packages.sh"
need_packages curl:curl

deb=$(make_deb)
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$work"' EXIT
trap 'echo "install: line $LINENO failed: $BASH_COMMAND" >&2' ERR
cd "$work"
dpkg-deb --extract "$deb" .
prefix=$work/usr
version=$(dpkg-deb --field "$deb" Version)
for needed in libeigen3-dev libboost-dev libvips libarchive; do
    [[ $(dpkg-deb --field "$deb" Depends) == *$needed* ]]
done
[[ -f $prefix/lib/systemd/system/crowdsage-game.service ]]

[[ $(cd "$prefix/bin" && echo *) == "$(echo crowdsage-{aggregate,aggregate-mpi,assign,game,quiz,simulate})" ]]
for name in aggregate assign game quiz simulate; do
    [[ $("$prefix/bin/crowdsage-$name" --version) == "crowdsage $version" ]]
    [[ $("$prefix/bin/crowdsage-$name" --no-such-option 2>&1 || true) == "crowdsage-$name: "* ]]
    [[ $(grep -cF "$root" "$prefix/bin/crowdsage-$name" || true) == 0 ]]  # Nothing points back at the sources.
done
for page in programs audit; do
    cp -R "$prefix/share/doc/crowdsage" $page
    sed -n '/^```sh$/,/^```$/{/^```/!p}' $page/docs/$page.md >$page.sh
    (cd $page && PATH=$prefix/bin:$PATH bash -e ../$page.sh) >$page.log 2>&1 || { cat $page.log && false; }
    [[ $(wc -l <$page/examples/sample/labels.csv) == 501 ]]
done
grep -q 'With 95% confidence, at least 90% of the' audit.log
echo "install: the programs work, and so do the manual's walk-throughs"

"$prefix/bin/crowdsage-game" --port 0 >game.log 2>&1 &
until address=$(grep -o 'http://[0-9.:]*' game.log); do
    kill -0 $! && sleep 0.2
done
for file in $(cd "$root/examples/game_server/page" && find . -type f ! -name '*.ts' | cut -c3-); do
    curl --silent --fail --noproxy '*' "$address/$file" | cmp - "$root/examples/game_server/page/$file"
done
echo "install: the game has its page"

export PKG_CONFIG_PATH=$prefix/share/pkgconfig
[[ $(pkg-config --modversion crowdsage) == "$version" ]]
cp "$root/examples/quickstart.cpp" .
"${CXX:-c++}" -std=c++20 quickstart.cpp $(pkg-config --cflags --libs crowdsage-compiled) -o quickstart
[[ $(./quickstart) == *snowflake* ]]
echo "install: pkg-config works"

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES CXX)
find_package(crowdsage $version EXACT REQUIRED)
add_executable(quickstart quickstart.cpp)
target_link_libraries(quickstart PRIVATE crowdsage::compiled)
END
cmake -S . -B alike -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_FLAGS=-Wall >/dev/null
[[ ! -e alike/CMakeFiles/crowdsage_compiled.dir ]]
cmake --build alike >/dev/null
[[ $(alike/quickstart) == "$(./quickstart)" ]]
cmake -S . -B other -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_FLAGS=-DEIGEN_MAX_ALIGN_BYTES=64 >/dev/null
[[ -e other/CMakeFiles/crowdsage_compiled.dir ]]
echo "install: CMake links the installed library, and builds its own for other flags"
