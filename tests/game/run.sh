#!/usr/bin/env bash
# Installs what is missing, builds game_server, and tests it over HTTP and in headless Chromium.
# To run one half, name it: api or page. With SCREENSHOTS set to a folder, the page's tests save each screen there.
set -euo pipefail
source "$(dirname -- "${BASH_SOURCE[0]}")/../../.cmake/setup.sh"

need_packages "${game_packages[@]}" "${game_test_packages[@]}"
need_node_modules
configure "$build" -DCROWDSAGE_BUILD_{EXAMPLES,GAME}=ON
compile "$build" --target game_server aggregate
(($# > 0)) || set -- api page
for half; do
    GAME_SERVER=$(realpath "$build/examples/game_server") timeout --verbose 20m \
        node --test --test-reporter=spec "$root/tests/game/$half.test.js"
done
