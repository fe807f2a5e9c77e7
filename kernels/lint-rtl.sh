#!/usr/bin/env bash
# Lints our SystemVerilog and the tests' cores with all of Verilator's warnings, and has Yosys read ours.
set -euo pipefail
cd "$(dirname "$0")/rtl"
tests=../../cli/tests/cores
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

lint() { verilator --lint-only --quiet -Wall -Ilib/include --top-module "$@"; }

# The files that a core's manifest lists.
sources() { grep -oE '"[^"]*\.svh?"' "$1/core.toml" | tr -d '"' | sed "s|^|$1/|"; }
mapfile -t sha3 < <(sources sha3)
mapfile -t ring < <(sources ring)
mapfile -t mlkem < <(sources mlkem)
mapfile -t mldsa < <(sources mldsa)

# Each core is linted both without its assertions and with them.
lint pqcha_sha3_pe "${sha3[@]}"
lint pqcha_sha3_pe -DPQCHA_ASSERTIONS -GControlWidth=64 "${sha3[@]}"
lint pqcha_ring_pe "${ring[@]}"
lint pqcha_ring_pe -GWidth=8 "${ring[@]}"
lint pqcha_ring_pe -DPQCHA_ASSERTIONS -GWidth=4 "${ring[@]}"
lint pqcha_mlkem_pe "${mlkem[@]}"
lint pqcha_mlkem_pe -DPQCHA_ASSERTIONS -GButterflies=2 -GKeccakUnits=1 -GDataWidth=32 -GControlWidth=64 "${mlkem[@]}"
lint pqcha_mlkem_pe -GButterflies=4 -GKeccakUnits=2 -GDataWidth=256 "${mlkem[@]}"
lint pqcha_mlkem_pe -GButterflies=16 -GKeccakUnits=1 "${mlkem[@]}"
lint pqcha_mlkem_pe -DPQCHA_ASSERTIONS -GButterflies=16 -GKeccakUnits=4 -GDataWidth=128 "${mlkem[@]}"
lint pqcha_mldsa_pe "${mldsa[@]}"
lint pqcha_mldsa_pe -DPQCHA_ASSERTIONS -GLanes=1 -GMatrixSamplers=1 -GAttempts=2 -GDataWidth=64 "${mldsa[@]}"
lint pqcha_mldsa_pe -DPQCHA_ASSERTIONS -GLanes=2 -GMatrixSamplers=3 -GAttempts=3 -GControlWidth=64 "${mldsa[@]}"

axi=(lib/axi/pqcha_axi_pkg.sv -y lib/axi)

# The port buffer needs a parent that gives it the types of its bus.
cat > "$work/buffers.sv" << 'END'
`include "pqcha_axi.svh"
module buffers;
  `PQCHA_MASTER_TYPES(64)
  for (genvar width = 8; width <= 64; width *= 2) begin : gen_width
    pqcha_port_buffer #(.Width(width), .read_rsp_t(read_rsp_t), .write_req_t(write_req_t)) buffer ();
  end
endmodule
END
lint buffers -DPQCHA_ASSERTIONS -Wno-PINMISSING "${axi[@]}" "$work/buffers.sv"

for width in 8 64 512; do
  lint copier -GDataWidth=$width -I$tests "${axi[@]}" $tests/copier.sv
done
lint breakable -I$tests "${axi[@]}" $tests/breakable.sv
lint replay -I$tests "${axi[@]}" $tests/replay.sv
lint ntt_block $tests/ntt_block.sv
lint channels $tests/channels.sv
lint masked_and $tests/masked_and.sv
lint keeper $tests/keeper.sv
lint impatient $tests/impatient.sv
lint stream_sha3 lib/keccak/*_pkg.sv -y lib/keccak -y sha3 $tests/stream_sha3.sv
lint two_ids -I$tests "${axi[@]}" $tests/two_ids.sv
echo 'module value (input [63:0] p, output [63:0] y); assign y = p; endmodule' > "$work/value.v"
lint teller "${axi[@]}" $tests/teller.sv "$work/value.v"
# Vitis's name for the interrupt is a word of some C++ compilers.
lint xrt_kernel -Wno-SYMRSVDWORD $tests/xrt_kernel.v

# The C++ between a core and the card. Verilator's own headers are not ours to lint.
echo 'PORT(clk_i)' > "$work/ports.inc"
root=$(verilator --getenv VERILATOR_ROOT)
lint_shim() {
  verilator --cc --quiet "$1" --prefix Vcore --Mdir "$work" lib/stream/pqcha_delay.sv
  c++ -std=gnu++17 -fsyntax-only -Wall -Wextra -Wshadow -Wconversion -Werror -DVM_TRACE=1 "${@:2}" \
    -isystem "$work" -isystem "$root/include" -isystem "$root/include/vltstd" ../../devices/src/cores/verilator/shim.cpp
}
lint_shim --trace -DVM_TRACE_VCD=1 -DVM_TRACE_SAIF=0 -DVM_COVERAGE=1
lint_shim --trace-saif -DVM_TRACE_SAIF=1 -DPQCHA_NAMES_SIGNALS=1

ours=(lib/*/*.sv mldsa/*.sv mldsa/*/*.sv mlkem/*.sv ring/*.sv sha3/*.sv)

# IEEE 1800 allows no `inside` in a constant expression, though both front ends take it there.
if grep -nE '^  (if|case|for|localparam)\b.*\binside\b' "${ours[@]}"; then
  echo "error: a generate condition or a parameter above uses inside" >&2
  exit 1
fi

# Our cores share a Vivado project with other people's.
if grep -nP '^(module|package) (?!pqcha_)' "${ours[@]}"; then
  echo "error: a name above lacks the prefix pqcha_" >&2
  exit 1
fi

# A second front end, which also finds latches, loops and signals with two drivers. AXI allows no
# combinational path from an input to an output, and the reset net of a design is slow. A synthesis
# must leave the assertions out even if they are asked for.
# shellcheck disable=SC2016 # $check is a cell type of Yosys.
no_assertion='select -assert-none t:$check w:*resets_seen_q'
no_path_through='flatten; opt_clean; select -assert-none i:* %coe* o:* %i'
only_a_register_takes_reset='select -assert-count 1 w:rst_n %co1 c:* %i; select -assert-none w:rst_n %coe1 c:* %i'
cores=("pqcha_sha3_pe ${sha3[*]}" "pqcha_mlkem_pe ${mlkem[*]}" "pqcha_ring_pe ${ring[*]}" "pqcha_mldsa_pe ${mldsa[*]}")
for core in "${cores[@]}"; do
  yosys -q -p "read_slang -I lib/include -D PQCHA_ASSERTIONS --top $core; $no_assertion
    proc; check -assert; select -assert-none t:\$dlatch
    $no_path_through; $only_a_register_takes_reset"
done
rams=../../toolflow/src/synth/timed_rams.v
yosys -q -p "read_verilog -lib +/xilinx/cells_sim.v; read_verilog -overwrite $rams; hierarchy -check"
