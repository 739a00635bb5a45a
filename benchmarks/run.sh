#!/usr/bin/env bash
# Installs what is missing, builds the benchmarks and runs one group. Tables and plots go to build/results.
#   benchmarks/run.sh speed [DATA] [--only PART...]    see docs/performance.md
#   benchmarks/run.sh accuracy DATA                    see docs/accuracy.md
#   benchmarks/run.sh taxonomy DATA                    see docs/taxonomy.md
#   benchmarks/run.sh learning [DATA/labelme...]       see docs/learning.md
#   benchmarks/run.sh audit DATA/esc50...              see docs/audit.md
#   benchmarks/run.sh replay DATA/imagenet16h          see docs/steering.md
#   benchmarks/run.sh players DATA/leaves              see docs/game.md
#   benchmarks/run.sh load | photos                    see docs/performance.md
# The plots need matplotlib, and the peers DuckDB, pandas, cleanlab, crowd-kit, peerannot, ppi-python and scikit-learn.
# Set PYTHON to an interpreter that has them.
set -euo pipefail
source "$(dirname -- "${BASH_SOURCE[0]}")/../.cmake/setup.sh"

output=(--output "$build/results")
case ${1:-} in
    speed) script=sweep.py targets=(aggregate inference_speed crowd_speed campaign_speed aggregate_mpi) ;;
    accuracy) script=accuracy.py targets=(inference_accuracy) ;;
    taxonomy) script=taxonomy.py targets=(taxonomy_accuracy taxonomy_speed) output=() ;;
    learning) script=learning.py targets=(aggregate learning_campaign learning_speed) output=() ;;
    audit) script=audit.py targets=(aggregate audit_quality) output=() ;;
    replay) targets=(campaign_replay) ;;
    players | photos) targets=(game_server) ;;
    load) targets=(game_server game_seed) ;;
    *) sed -n '2,12s/^# //p' "${BASH_SOURCE[0]}" >&2 && exit 2 ;;
esac
if [[ ${targets[0]} == game_server ]]; then
    need_packages "${game_packages[@]}" nodejs:node libvips-tools:vips
    configure "$build" -DCROWDSAGE_BUILD_{EXAMPLES,GAME,BENCHMARKS}=ON
    compile "$build" --target "${targets[@]}"
    exec node "$root/benchmarks/game/$1.js" "$build/examples/game_server" "${2:-$build}"
fi
need_packages "${program_packages[@]}" "python3:${PYTHON:-python3}"
[[ $1 != speed ]] || need_packages "${mpi_packages[@]}"
configure "$build" -DCROWDSAGE_BUILD_{EXAMPLES,BENCHMARKS}=ON
compile "$build" --target "${targets[@]}"
[[ $1 != replay ]] || exec "$build/benchmarks/campaign_replay" "${@:2}"
exec "${PYTHON:-python3}" -B "$root/benchmarks/$script" --build "$build" "${output[@]}" "${@:2}"
