"""Gives every key of pqcha's encapsulation checks to modulus_check, with cocotb.

Run it as `python test_modulus_check.py CHECKS_FILE`.
"""

import os
import sys
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

BEAT_BYTES = 24
RHO_BYTES = 32


def read_calls(path: Path) -> list[dict[str, str]]:
    """Returns the fields of each call in a file from `pqcha generate --checks`."""
    calls = []
    for paragraph in path.read_text().split("\n\n"):
        lines = [line for line in paragraph.splitlines() if not line.startswith("#")]
        if lines:
            calls.append(dict(line.split(" = ", 1) for line in lines))
    return calls


async def is_refused(dut: Any, key: bytes) -> bool:
    """Streams the coefficients of `key` into the design, and returns its verdict."""
    coefficients = key[:-RHO_BYTES]
    for start in range(0, len(coefficients), BEAT_BYTES):
        beat = coefficients[start : start + BEAT_BYTES]
        dut.valid_i.value = 1
        dut.first_i.value = start == 0
        dut.beat_i.value = int.from_bytes(beat, "little")
        await FallingEdge(dut.clk_i)
    return bool(dut.is_refused_o.value)


@cocotb.test()
async def every_key_gets_the_right_verdict(dut: Any) -> None:
    """Holds the design's verdict on each key against the reference model's."""
    Clock(dut.clk_i, 2).start()
    await FallingEdge(dut.clk_i)

    calls = [call for call in read_calls(Path(os.environ["CHECKS"])) if call["op"] == "encaps"]
    failures = []
    for call in calls:
        must_be_refused = call["result"] == "refused key"
        if await is_refused(dut, bytes.fromhex(call["pk"])) != must_be_refused:
            failures.append(f"check {call['count']}: {call['title']}")

    assert calls, "the file has no encapsulation"
    assert not failures, f"{len(failures)} of {len(calls)} calls fail; the first is {failures[0]}"
    cocotb.log.info("%d calls pass", len(calls))


def main() -> None:
    """Builds the design with Verilator, runs the test above, and exits with 1 if that fails."""
    here = Path(__file__).resolve()
    runner = get_runner("verilator")
    runner.build(sources=[here.with_name("modulus_check.sv")], hdl_toplevel="modulus_check")
    results = runner.test(
        hdl_toplevel="modulus_check",
        test_module=here.stem,
        extra_env={"CHECKS": str(Path(sys.argv[1]).resolve())},
    )
    _, failed = get_results(results)
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
