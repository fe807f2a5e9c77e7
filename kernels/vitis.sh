#!/bin/sh
# Runs C simulation and synthesis of one PE in Vitis HLS.
set -eu

usage='usage: vitis.sh [OPTION...] PE [FILE.rsp]

Without a file, ten records come from pqcha generate (the binary in PQCHA, or cargo run).

  --board vc709|au280  the FPGA of that board (vc709)
  --part PART          any other FPGA
  --mhz F              the clock (200)
  --hedged             ML-DSA only: the signatures are hedged
  --out DIR            where the project goes (target/vitis/PE in this workspace)

Exits 0 if both steps pass, 1 if simulation fails, 2 on bad usage, 3 if a tool fails.'

kernels=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# shellcheck source=describe.sh
. "$kernels/describe.sh"

# stop CODE MESSAGE: reports an error, and exits with CODE.
stop() {
    echo "error: $2" >&2
    exit "$1"
}

board=vc709
part=''
mhz=200
hedged=''
out=''
pe=''
file=''
while [ $# -gt 0 ]; do
    case $1 in
        --board | --part | --mhz | --out)
            [ $# -ge 2 ] || stop 2 "$1 needs a value"
            case $1 in
                --board) board=$2 ;;
                --part) part=$2 ;;
                --mhz) mhz=$2 ;;
                --out) out=$2 ;;
            esac
            shift
            ;;
        --hedged) hedged=--hedged ;;
        -h | --help)
            echo "$usage"
            exit 0
            ;;
        -*) stop 2 "unknown option $1; see --help" ;;
        *)
            if [ -z "$pe" ]; then
                pe=$1
            elif [ -z "$file" ]; then
                file=$1
            else
                stop 2 "one PE and one file at most; see --help"
            fi
            ;;
    esac
    shift
done

[ -n "$pe" ] || stop 2 "no PE was named
$usage"
[ -f "$kernels/pe/$pe/kernel.json" ] || stop 2 "there is no PE named $pe in $kernels/pe"
if [ -n "$file" ] && [ ! -f "$file" ]; then
    stop 2 "$file: no such file"
fi
if [ -n "$hedged" ]; then
    case $pe in
        mldsa*) ;;
        *) stop 2 "only ML-DSA signs hedged" ;;
    esac
fi
echo "$mhz" | grep -Eqx '[1-9][0-9]*(\.[0-9]+)?' || stop 2 "--mhz needs a number, 1 or more"
case $board in
    vc709) part=${part:-xc7vx690tffg1761-2} ;;
    au280 | u280) part=${part:-xcu280-fsvh2892-2L-e} ;;
    *) stop 2 "the boards are vc709 and au280; for another, use --part" ;;
esac

# From here on, "$@" is the command that starts Vitis.
if command -v vitis_hls >/dev/null; then
    set -- vitis_hls -f "$kernels/vitis.tcl"
elif command -v vitis-run >/dev/null; then
    set -- vitis-run --mode hls --tcl "$kernels/vitis.tcl"
else
    stop 3 "neither vitis_hls nor vitis-run is on the PATH; source Vitis's settings64.sh first"
fi

out=${out:-$(dirname "$kernels")/target/vitis/$pe}
mkdir -p -- "$out" || exit 2
out=$(CDPATH='' cd -- "$out" && pwd)
vectors=$out/vectors.rsp
# This file marks a folder whose vectors this script has written, and may therefore overwrite.
mark=$out/.vitis.sh

is_from_earlier_run() {
    [ -e "$mark" ] || [ -d "$out/project" ]
}

has_the_given_vectors() {
    cmp -s -- "$file" "$vectors"
}

if [ -s "$vectors" ] && ! is_from_earlier_run && ! has_the_given_vectors; then
    stop 2 "$vectors is not from an earlier run; name another folder with --out"
fi
if [ -z "$file" ]; then
    : >"$mark"
    rm -f "$vectors"
    generate "$(pe_scheme "$pe")" --count 10 $hedged -o "$vectors" ||
        stop 3 "pqcha generate failed; name a .rsp file instead"
elif ! has_the_given_vectors; then
    : >"$mark"
    # The file holds secret keys, so only its owner may read the copy.
    (umask 077 && cat -- "$file" >"$vectors") || exit 2
fi

# These two files show how far Vitis has come, whatever its exit code is.
simulated=$out/simulated
report=$out/project/solution/syn/report/${pe}_csynth.rpt
rm -f "$simulated" "$report"

cd "$out"
status=0
PQCHA_KERNEL=$kernels/pe/$pe/kernel.json PQCHA_PART=$part PQCHA_MHZ=$mhz PQCHA_HEDGED=$hedged \
    "$@" </dev/null || status=$?

[ -f "$simulated" ] || stop 3 "$1 stopped before C simulation; its log is under $out"
[ "$(cat "$simulated")" = passed ] || stop 1 "C simulation of $pe failed; the log is under $out"
if [ "$status" -ne 0 ] || [ ! -f "$report" ]; then
    stop 3 "synthesis of $pe failed; the log is under $out"
fi
echo "$pe passed C simulation and was synthesised: $report"
