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
sources() { grep -o '"[^"]*\.sv"' "$1/core.toml" | tr -d '"' | sed "s|^|$1/|"; }
mapfile -t mlkem < <(sources mlkem)
mapfile -t ring < <(sources ring)
for width in 4 8 16; do
  lint ring_pe -GWidth=$width "${ring[@]}"
done
lint mlkem_pe "${mlkem[@]}"
lint mlkem_pe -GButterflies=2 -GKeccakUnits=1 -GDataWidth=32 -GControlWidth=64 "${mlkem[@]}"
lint mlkem_pe -GButterflies=16 -GKeccakUnits=2 -GDataWidth=256 "${mlkem[@]}"
for width in 8 64 512; do
  lint port_buffer -GWidth=$((width > 64 ? 32 : width)) axi/port_buffer.sv
  lint copier -GDataWidth=$width -I$tests axi/*.sv $tests/copier.sv
done
lint breakable -I$tests axi/control_registers.sv $tests/breakable.sv
lint two_ids -I$tests axi/control_registers.sv $tests/two_ids.sv
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo 'module value (input [63:0] p, output [63:0] y); assign y = p; endmodule' > "$work/value.v"
lint teller axi/control_registers.sv $tests/teller.sv "$work/value.v"
# Vitis's name for the interrupt is a word of some C++ compilers.
lint xrt_kernel -Wno-SYMRSVDWORD $tests/xrt_kernel.v

# The C++ between a core and the card. Verilator's own headers are not ours to lint.
verilator --cc --quiet --trace --prefix Vcore --Mdir "$work" axi/burst_splitter.sv
echo 'PORT(clk_i)' > "$work/ports.inc"
root=$(verilator --getenv VERILATOR_ROOT)
c++ -std=gnu++17 -fsyntax-only -Wall -Wextra -Wshadow -Wconversion -Werror -DVM_TRACE=1 \
  -isystem "$work" -isystem "$root/include" -isystem "$root/include/vltstd" ../../devices/src/cores/verilator/shim.cpp

# IEEE 1800 allows no `inside` in a constant expression, though both front ends take it there.
if grep -nE '^  (if|case|for|localparam)\b.*\binside\b' ./*/*.sv; then
  echo "error: a generate condition or a parameter above uses inside" >&2
  exit 1
fi

# A second front end, which also finds latches, loops and signals with two drivers. AXI allows no
# combinational path from an input to an output, and the reset net of a design is slow.
no_path_through='flatten; opt_clean; select -assert-none i:* %coe* o:* %i'
only_a_register_takes_reset='select -assert-count 1 w:rst_n %co1 c:* %i; select -assert-none w:rst_n %coe1 c:* %i'
for core in "sha3_pe ${sha3[*]}" "mlkem_pe ${mlkem[*]}" "ring_pe ${ring[*]}"; do
  yosys -q -p "read_slang --top $core; proc; check -assert; select -assert-none t:\$dlatch
    $no_path_through; $only_a_register_takes_reset"
done
rams=../../toolflow/src/synth/timed_rams.v
yosys -q -p "read_verilog -lib +/xilinx/cells_sim.v; read_verilog -overwrite $rams; hierarchy -check"
