# Sourced after setup.sh by the scripts that make packages. Each function prints the path of the file that it has made.

packages=$build/packages

# The Debian package, with all programs and the compiled library.
make_deb() {
    need_packages "${game_packages[@]}" "${mpi_packages[@]}" dpkg-dev:dpkg-shlibdeps file:file
    configure "$build" -DCROWDSAGE_BUILD_{EXAMPLES,GAME,MPI}=ON
    compile "$build" --target programs game_server crowdsage_compiled
    rm -f "$packages"/*.deb
    # With any generator but Ninja, CPack would first build the tests too.
    (umask 022 && cpack --config "$build/CPackConfig.cmake" -D CPACK_CMAKE_GENERATOR=Ninja -B "$packages" >&2)
    rm -rf "$packages/_CPack_Packages"
    echo "$packages"/*.deb
}

# The wheel, with the libraries that other machines may lack. It is built from a source distribution, which shows that
# the distribution has all that it needs. Arguments go to pip.
make_wheel() {
    local work=$build/python settings
    need_packages "${program_packages[@]}"
    need_python_builder
    configure "$build"
    compile "$build" --target crowdsage_compiled
    rm -rf "$work"/{dist,source,library} "$packages"/*.whl
    cmake --install "$build" --prefix "$work/library" >/dev/null

    local -x PATH=$work/builder/bin:$PATH CMAKE_BUILD_PARALLEL_LEVEL=$jobs CCACHE_BASEDIR=$root
    python -m build --sdist --no-isolation --outdir "$work/dist" "$root/examples/python" >/dev/null
    mkdir "$work/source"
    tar -xf "$work"/dist/*.tar.gz -C "$work/source" --strip-components=1 --touch
    settings=(-Cbuild-dir="$work/extension" -Ccmake.define.crowdsage_DIR="$work/library/share/cmake/crowdsage")
    ! command -v ccache >/dev/null || settings+=(-Ccmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache)
    echo "Building the Python extension, which takes a few minutes." >&2
    python -m pip wheel --quiet --disable-pip-version-check --no-build-isolation --no-deps --no-index "${settings[@]}" "$@" \
        --wheel-dir "$work/dist" "$work/source" >&2
    auditwheel repair --wheel-dir "$packages" "$work"/dist/*.whl >&2
    rm -rf "$work/source"
    echo "$packages"/*.whl
}
