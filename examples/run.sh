#!/usr/bin/env bash
# Installs what is missing and builds the programs. With arguments it passes them to aggregate; without, it labels the
# sample in examples/sample. `run.sh game [OPTION...]` serves The Plant Game instead: see docs/game.md.
# `run.sh mpi` builds aggregate_mpi: see docs/shards.md. `run.sh deb` and `run.sh wheel` make packages: see docs/install.md.
set -euo pipefail
source "$(dirname -- "${BASH_SOURCE[0]}")/../.cmake/setup.sh"

# Takes the game's options. Without a classifier it learns one from features, and so it does if a model is named.
wants_features() {
    local data='' model=''
    while (($# > 0)); do
        case $1 in
            --model | --model=*) model=named ;;
            --data) data=${2:-} ;;
            --data=*) data=${1#*=} ;;
        esac
        shift
    done
    [[ -n $model || (-d $data && ! -e $data/priors.csv) ]]
}

if [[ ${1:-} == game ]]; then
    need_packages "${game_packages[@]}"
    [[ -x $build/examples/game_server ]] || echo "Building in $build. The first time takes a few minutes." >&2
    configure "$build" -DCROWDSAGE_BUILD_{EXAMPLES,GAME}=ON
    compile "$build" --target game_server
    if [[ " $*" != *" --"@(features-command|backup|help)* ]]; then
        ! wants_features "$@" || (need_feature_packages) || echo "The packages for features could not be installed." >&2
        set -- "$@" --features-command "$(feature_command)"
    fi
    exec "$build/examples/game_server" "${@:2}"
fi

if [[ ${1:-} == mpi ]]; then
    need_packages "${program_packages[@]}" "${mpi_packages[@]}"
    configure "$build" -DCROWDSAGE_BUILD_{EXAMPLES,MPI}=ON
    compile "$build" --target aggregate_mpi
    echo "Start it with: mpirun --bind-to none -n 2 $build/examples/aggregate_mpi --votes votes.csv --output labels.csv"
    exit
fi

if [[ ${1:-} == @(deb|wheel) ]]; then
    source "$root/.cmake/packages.sh"
    "make_$1"
    exit
fi

aggregate=$build/examples/aggregate
need_packages "${program_packages[@]}"
[[ -x $aggregate ]] || echo "Building in $build. The first time takes about three minutes on two cores." >&2
configure "$build" -DCROWDSAGE_BUILD_EXAMPLES=ON
compile "$build" --target aggregate
(($# == 0)) || exec "$aggregate" "$@"

sample=$root/examples/sample
options=(--truth "$sample/truth.csv" --output "$build/sample_labels.csv")

# Takes a title and further options, and prints the scores of the labels that all the options so far give.
add_and_score() {
    options+=("${@:2}")
    if ! summary=$("$aggregate" "${options[@]}" --method "$method" 2>&1); then
        echo "$summary" >&2
        exit 1
    fi
    read -r _ accuracy _ _ _ validated precision < <(grep "^$method  " <<<"$summary")
    printf '%-24s%10s%11s%11s\n' "$1" "$accuracy" "$validated" "$precision"
}

echo
echo "The sample is simulated: 500 photos of 12 look-alike trees, with 3 votes each from 80 players."
echo "Each row adds to the one above. An item is validated at probability 0.99."
echo
printf '%-24s%10s%11s%11s\n' "" accuracy validated precision
method=majority
add_and_score "majority vote" --votes "$sample/votes.csv"
method=pooled
add_and_score "the method pooled"
add_and_score "+ classifier (--priors)" --priors "$sample/priors.csv"
add_and_score "+ --quiz-answers" --quiz-answers "$sample/quiz_answers.csv"
add_and_score "+ --known labels" --known "$sample/known.csv"
printf '\nWhat the last run said:\n\n%s\n\nThe first of its labels, in %s:\n\n' "$summary" "$build/sample_labels.csv"
head -n 6 "$build/sample_labels.csv"
printf '\nFor your own files: %s --votes votes.csv --output labels.csv (--help lists the options)\n' "$0"

[[ -x $build/examples/plant_game ]] || printf '\nBuilding the other programs, which takes about as long again.\n' >&2
compile "$build" --target programs
