#!/usr/bin/env bash
# Runs the test benches of the ML-KEM core's blocks under Verilator, with all of its warnings.
set -euo pipefail
cd "$(dirname "$0")/rtl"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A test bench of one block leaves most of a package unused.
verilator --binary --quiet -j 0 --assert -Wall -Wno-UNUSEDPARAM --Mdir "$work" --top-module blocks_tb \
  -MAKEFLAGS "-s CXX=${CXX:-c++} LINK=${CXX:-c++} AR=ar OPT_FAST=-O1" -CFLAGS -fcoroutines \
  keccak/keccak_pkg.sv mlkem/ring_pkg.sv mlkem/mlkem_pkg.sv -y keccak -y stream -y mlkem ../tests/rtl/*.sv
"$work/Vblocks_tb" +verilator+seed+1 +verilator+quiet
