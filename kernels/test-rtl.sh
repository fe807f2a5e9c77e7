#!/usr/bin/env bash
# Runs the testbenches of the SystemVerilog blocks under Verilator, with all of its warnings and with our
# assertions. Then it breaks the rule of each kind of assertion, which must fire.
set -euo pipefail
cd "$(dirname "$0")/rtl"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

packages=(lib/*/*_pkg.sv mlkem/pqcha_mlkem_pkg.sv ring/pqcha_ring_pkg.sv
  mldsa/pqcha_mldsa_pkg.sv mldsa/ntt/pqcha_mldsa_field_pkg.sv)
folders=(-y lib/axi -y lib/keccak -y lib/pe -y lib/poly -y lib/stream -y mlkem -y ring
  -y mldsa/ntt -y mldsa/arithmetic -y mldsa/transfer)

# The testbenches leave some constants of the packages unused.
verilator --binary --quiet -j 0 --assert -DPQCHA_ASSERTIONS -Wall -Wno-UNUSEDPARAM \
  --Mdir "$work" --top-module pqcha_blocks_tb \
  -MAKEFLAGS "-s CXX=${CXX:-c++} LINK=${CXX:-c++} AR=ar OPT_FAST=-O1" -CFLAGS -fcoroutines \
  -Ilib/include "${packages[@]}" "${folders[@]}" ../tests/rtl/*.sv

simulate() { "$work/Vpqcha_blocks_tb" +verilator+seed+1 +verilator+quiet "$@"; }
simulate

# The rules are the labels of the testbench's case statement. A failed assertion may abort the program.
ulimit -c 0
mapfile -t rules < <(sed -n 's/^ *"\([^"]*\)":.*/\1/p' ../tests/rtl/pqcha_assertions_tb.sv)
[ ${#rules[@]} -gt 0 ]
for rule in "${rules[@]}"; do
  if printed=$(simulate "+break=$rule" 2>&1) || [[ $printed != *"failed in "*".assertions.$rule:"* ]]; then
    echo "error: the assertion $rule has not fired" >&2
    echo "$printed" >&2
    exit 1
  fi
done
echo "Each of ${#rules[@]} assertions has fired when its rule was broken."
