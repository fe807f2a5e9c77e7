#!/bin/sh
# Runs PEs in the C test bench under the address and undefined-behaviour sanitizers.
set -eu

usage='usage: sanitize.sh [PE...]

With no PE, all of them. Exits 0 if all pass, 1 if one fails, 2 on bad usage, 3 if a tool fails.

  CC       the C compiler (cc)
  PQCHA    the pqcha binary that makes the vectors (cargo run --release)
  RECORDS  records for each PE (20)'

kernels=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# shellcheck source=describe.sh
. "$kernels/describe.sh"

# shellcheck disable=SC2046 # the names of PEs have no spaces
[ $# -gt 0 ] || set -- $(ls "$kernels/pe")
for pe; do
    case $pe in -h | --help) echo "$usage" && exit 0 ;; esac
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

# The parts of the bench that no flag changes, and the vectors: once for all PEs.
for part in bench drbg rsp; do
    compile -c "$kernels/tb/$part.c" -o "$work/$part.o" || exit 3
done
for pe; do
    scheme=$(pe_scheme "$pe")
    [ ! -f "$work/$scheme.rsp" ] || continue
    generate "$scheme" --count "${RECORDS:-20}" -o "$work/$scheme.rsp" || exit 3
    case $scheme in ml-dsa-*)
        generate "$scheme" --count "${RECORDS:-20}" --hedged -o "$work/$scheme-hedged.rsp" || exit 3 ;;
    esac
done

# check PE: builds its bench and runs it. `set -e` does not hold here, under an `if`.
check() (
    cd "$kernels/pe/$1" || exit
    vectors=$work/$(pe_scheme "$1")
    driver=$(pe_list "$1" TestbenchFiles | grep -Ev '/(bench|drbg|rsp)\.c$')
    # shellcheck disable=SC2046,SC2086 # lists of flags and of relative paths
    compile $(pe_list "$1" CompilerFlags) $(pe_list "$1" Files) $driver "$work"/*.o \
        -o "$work/$1" || exit
    "$work/$1" "$vectors.rsp" || exit
    [ ! -f "$vectors-hedged.rsp" ] || "$work/$1" --hedged "$vectors-hedged.rsp"
)

# One worker for each core. A worker claims a PE by making its folder.
workers=$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)
while [ "$workers" -gt 0 ]; do
    workers=$((workers - 1))
    for pe; do
        mkdir "$work/$pe.run" 2>/dev/null || continue
        if check "$pe" >"$work/$pe.run/log" 2>&1; then
            : >"$work/$pe.run/passed"
        fi
    done &
done
wait

failed=0
for pe; do
    sed "s/^/$pe: /" "$work/$pe.run/log"
    [ -f "$work/$pe.run/passed" ] || failed=$((failed + 1))
done
echo "$(($# - failed)) of $# PEs passed under the sanitizers"
[ "$failed" -eq 0 ]
