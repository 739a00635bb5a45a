# Sourced by the scripts that build the project: finds or installs packages, and runs CMake.
# It never changes directory and prints on standard error only, so a script's arguments and output stay the user's.

root=$(CDPATH= cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
build=${CROWDSAGE_BUILD_DIR:-$root/build}
[[ $build == /* ]] || build=$PWD/$build
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}

# Each is a Debian package, a colon, and a command or header that shows it to be there.
program_packages=(
    "g++:${CXX:-c++}" cmake:cmake make:make libeigen3-dev:eigen3/Eigen/Core
    libboost-dev:boost/math/special_functions/digamma.hpp libcli11-dev:CLI/CLI.hpp
    nlohmann-json3-dev:nlohmann/json.hpp libfast-float-dev:fast_float/fast_float.h robin-map-dev:tsl/robin_map.h
    libutf8proc-dev:./utf8proc.h libarchive-dev:./archive.h
)
mpi_packages=(libopenmpi-dev:mpicxx openmpi-bin:mpirun)
test_packages=("${program_packages[@]}" "${mpi_packages[@]}" catch2:catch2/ libsqlite3-dev:./sqlite3.h)
game_packages=(
    "${program_packages[@]}" pkg-config:pkg-config libsodium-dev:./sodium.h libvips-dev:vips/vips8
    libsqlite3-dev:./sqlite3.h libsqlitecpp-dev:SQLiteCpp/SQLiteCpp.h
)
game_test_packages=(
    nodejs:node npm:npm chromium:chromium sqlite3:sqlite3 libvips-tools:vips libimage-exiftool-perl:exiftool unzip:unzip
    faketime:faketime
)
clang_packages=(clang-16:clang++-16 libclang-rt-16-dev:../lib/llvm-16/lib/clang/16/lib)

is_present() {
    local prefix IFS=:
    command -v "${1%% *}" >/dev/null && return
    for prefix in ${CMAKE_PREFIX_PATH:-} /usr /usr/local /opt/homebrew /opt/local; do
        [[ $1 == */* && -e $prefix/include/$1 ]] && return
    done
    return 1
}

# Installs the missing ones with apt. Where that is not possible, it names them and stops.
need_packages() {
    local entry missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
    for entry; do
        is_present "${entry#*:}" || missing+=("${entry%%:*}")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Missing packages: ${missing[*]}" >&2
    if ! command -v apt-get >/dev/null; then
        echo "Those are Debian's names. Install them with your system's package manager, or add the place where" \
            "they are to CMAKE_PREFIX_PATH, and run this again." >&2
        exit 1
    fi
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    echo "Installing them with apt-get." >&2
    # A failed update leaves the old lists, which may do.
    "${as_root[@]}" apt-get update -qq </dev/null >&2 || true
    if ! "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2; then
        echo "That failed. As root, run: apt-get install ${missing[*]}" >&2
        exit 1
    fi
}

# The tools that test and check the JavaScript. The page itself needs none.
need_node_modules() {
    local folder=$root/tests/game
    [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] ||
        (cd -- "$folder" && npm ci --ignore-scripts </dev/null >&2)
}

# Takes a folder and pip's requirements, and makes a Python environment there unless it has just those.
need_environment() {
    [[ $(cat "$1/packages" 2>/dev/null) != "${*:2}" ]] || return 0
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv:python3-venv
    echo "Installing Python packages in $1." >&2
    python3 -m venv --clear "$1" &&
        "$1/bin/python" -m pip install --quiet --disable-pip-version-check --retries 1 "${@:2}" </dev/null >&2 &&
        echo "${*:2}" >"$1/packages"
}

# Takes the name of a list in the Python package's pyproject.toml, and prints its requirements.
requirements() {
    sed -n "s/^$1 = \[\(.*\)\]$/\1/p" "$root/examples/python/pyproject.toml" | sed 's/", "/ /g' | tr -d '"'
}

# What builds and checks the Python package.
need_python_builder() {
    need_environment "$build/python/builder" $(requirements requires) build auditwheel patchelf mypy==2.3.0 ruff==0.16.9
    "$build/python/builder/bin/python" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' \
        2>/dev/null || need_packages python3-dev:python3-dev
}

# What turns pictures into features: the Python package's extra of that name, without the package's compiled part.
need_feature_packages() {
    need_environment "$build/features" $(requirements features)
}

# Prints the shell's command for that.
feature_command() {
    local path=$root/examples/python python=$build/features/bin/python
    [[ -x $python ]] || python=python3
    echo "env PYTHONPATH=${path@Q} ${python@Q} -B -m crowdsage_features"
}

# Takes a build folder and CMake's options. It is silent unless it fails.
configure() {
    local output generator="Unix Makefiles"
    command -v ninja >/dev/null && generator=Ninja
    # Unlike -G, the variable leaves an existing folder with the generator that it has.
    if ! output=$(CMAKE_GENERATOR=${CMAKE_GENERATOR:-$generator} cmake -S "$root" -B "$@" 2>&1 </dev/null); then
        echo "$output" >&2
        return 1
    fi
}

# Takes a build folder and, optionally, --target NAME.
compile() {
    cmake --build "$@" --parallel "$jobs" </dev/null >&2
}

# Takes a build folder and ctest's options.
run_tests() {
    ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$jobs" "${@:2}"
}
