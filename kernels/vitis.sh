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

stop() {
    echo "error: $2" >&2
    exit "$1"
}

board=vc709 part='' mhz=200 hedged='' out='' pe='' file=''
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
        -h | --help) echo "$usage" && exit 0 ;;
        -*) stop 2 "unknown option $1; see --help" ;;
        *)
            [ -z "$file" ] || stop 2 "one PE and one file at most; see --help"
            if [ -z "$pe" ]; then pe=$1; else file=$1; fi
            ;;
    esac
    shift
done

[ -n "$pe" ] || stop 2 "no PE was named
$usage"
[ -f "$kernels/pe/$pe/kernel.json" ] || stop 2 "there is no PE named $pe in $kernels/pe"
[ -z "$file" ] || [ -f "$file" ] || stop 2 "$file: no such file"
case $hedged$pe in --hedgedmldsa*) ;; --hedged*) stop 2 "only ML-DSA signs hedged" ;; esac
echo "$mhz" | grep -Eqx '[1-9][0-9]*(\.[0-9]+)?' || stop 2 "--mhz needs a number, 1 or more"
case $board in
    vc709) part=${part:-xc7vx690tffg1761-2} ;;
    au280 | u280) part=${part:-xcu280-fsvh2892-2L-e} ;;
    *) stop 2 "the boards are vc709 and au280; for another, use --part" ;;
esac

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
# The mark says that the vectors in this folder are a copy of ours.
mark=$out/.vitis.sh
if [ -s "$out/vectors.rsp" ] && [ ! -e "$mark" ] && [ ! -d "$out/project" ] &&
    ! cmp -s -- "$file" "$out/vectors.rsp"; then
    stop 2 "$out/vectors.rsp is not from an earlier run; name another folder with --out"
fi
if [ -z "$file" ]; then
    : >"$mark"
    rm -f "$out/vectors.rsp"
    generate "$(pe_scheme "$pe")" --count 10 $hedged -o "$out/vectors.rsp" ||
        stop 3 "pqcha generate failed; name a .rsp file instead"
elif ! cmp -s -- "$file" "$out/vectors.rsp"; then
    : >"$mark"
    (umask 077 && cat -- "$file" >"$out/vectors.rsp") || exit 2
fi

# The two files that tell how far Vitis came, whatever it exits with.
simulated=$out/simulated
report=$out/project/solution/syn/report/${pe}_csynth.rpt
rm -f "$simulated" "$report"

cd "$out"
PQCHA_KERNEL=$kernels/pe/$pe/kernel.json PQCHA_PART=$part PQCHA_MHZ=$mhz PQCHA_HEDGED=$hedged \
    "$@" </dev/null && status=0 || status=$?

[ -f "$simulated" ] || stop 3 "$1 stopped before C simulation; its log is under $out"
[ "$(cat "$simulated")" = passed ] || stop 1 "C simulation of $pe failed; the log is under $out"
if [ "$status" -ne 0 ] || [ ! -f "$report" ]; then
    stop 3 "synthesis of $pe failed; the log is under $out"
fi
echo "$pe passed C simulation and was synthesised: $report"
