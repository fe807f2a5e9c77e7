#!/usr/bin/env bash
# Lints our SystemVerilog and the tests' cores with all of Verilator's warnings, and has Yosys read ours.
set -euo pipefail
cd "$(dirname "$0")/rtl"
tests=../../cli/tests/cores

lint() { verilator --lint-only --quiet -Wall --top-module "$@"; }

sha3=(keccak/keccak_pkg.sv keccak/keccak_round.sv axi/*.sv sha3/*.sv)
for width in 32 64; do
  lint sha3_pe -GControlWidth=$width "${sha3[@]}"
done
for width in 8 64 512; do
  lint copier -GDataWidth=$width -I$tests axi/*.sv $tests/copier.sv
done
lint breakable -I$tests axi/control_registers.sv $tests/breakable.sv
# Vitis's name for the interrupt is a word of some C++ compilers.
lint xrt_kernel -Wno-SYMRSVDWORD $tests/xrt_kernel.v

# A second front end, which also finds latches, loops and signals with two drivers.
yosys -q -p "read_slang --top sha3_pe ${sha3[*]}; proc; check -assert; select -assert-none t:\$dlatch"
