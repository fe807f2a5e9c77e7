#!/bin/sh
# Runs PEs in the C testbench under the address and undefined-behaviour sanitizers.
set -eu

usage='usage: sanitize.sh [PE...]

With no PE, all of them. Exits 0 if all pass, 1 if one fails, 2 on bad usage, 3 if a tool fails.

  CC       the C compiler (cc)
  PQCHA    the pqcha binary that makes the vectors (cargo run --release)
  RECORDS  records for each PE (20)'

kernels=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# shellcheck source=describe.sh
. "$kernels/describe.sh"

if [ $# -eq 0 ]; then
    for description in "$kernels"/pe/*/kernel.json; do
        folder=${description%/kernel.json}
        set -- "$@" "${folder##*/}"
    done
fi
for pe in "$@"; do
    case $pe in
        -h | --help)
            echo "$usage"
            exit 0
            ;;
    esac
    if [ ! -f "$kernels/pe/$pe/kernel.json" ]; then
        printf 'error: there is no PE named %s in %s\n%s\n' "$pe" "$kernels/pe" "$usage" >&2
        exit 2
    fi
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

compile() {
    ${CC:-cc} -std=c99 -Og -g -fsanitize=address,undefined -fno-sanitize-recover=all "$@"
}

# make_vectors SCHEME: generates the scheme's files, unless an earlier PE has needed them too.
make_vectors() {
    if [ -f "$work/$1.rsp" ]; then
        return 0
    fi
    generate "$1" --count "${RECORDS:-20}" -o "$work/$1.rsp" || exit 3
    case $1 in
        ml-dsa-*) generate "$1" --count "${RECORDS:-20}" --hedged -o "$work/$1-hedged.rsp" || exit 3 ;;
    esac
}

# check_pe PE: builds the PE's testbench and runs it, in a subshell. It is called in an `if`, where
# `set -e` has no effect, so each step exits by itself.
check_pe() (
    cd "$kernels/pe/$1" || exit
    flags=$(pe_list "$1" CompilerFlags)
    sources=$(pe_list "$1" Files)
    driver=$(pe_list "$1" TestbenchFiles | grep -Ev '/(bench|drbg|rsp)\.c$')
    testbench=$work/$1
    # shellcheck disable=SC2086 # These are lists of flags and of relative paths.
    compile $flags $sources $driver "$work"/*.o -o "$testbench" || exit

    scheme=$(pe_scheme "$1")
    "$testbench" "$work/$scheme.rsp" || exit
    if [ -f "$work/$scheme-hedged.rsp" ]; then
        "$testbench" --hedged "$work/$scheme-hedged.rsp"
    fi
)

# run_worker PE...: checks each PE that no other worker has claimed. A worker claims a PE by making
# its folder, and leaves a log there, and the file `passed` if the PE has passed.
run_worker() {
    for pe in "$@"; do
        mkdir "$work/$pe.run" 2>/dev/null || continue
        if check_pe "$pe" >"$work/$pe.run/log" 2>&1; then
            touch "$work/$pe.run/passed"
        fi
    done
}

# These parts of the testbench are the same for every PE, so they are compiled once.
for part in bench drbg rsp; do
    compile -c "$kernels/tb/$part.c" -o "$work/$part.o" || exit 3
done
for pe in "$@"; do
    make_vectors "$(pe_scheme "$pe")"
done

cores=$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)
workers=0
while [ "$workers" -lt "$cores" ]; do
    run_worker "$@" &
    workers=$((workers + 1))
done
wait

failed=0
for pe in "$@"; do
    sed "s/^/$pe: /" "$work/$pe.run/log"
    if [ ! -f "$work/$pe.run/passed" ]; then
        failed=$((failed + 1))
    fi
done
echo "$(($# - failed)) of $# PEs passed under the sanitizers"
[ "$failed" -eq 0 ]
