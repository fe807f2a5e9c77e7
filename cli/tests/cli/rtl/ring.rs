//! Our ring PE, and word ports.

use super::workspace::{turn_assertions_on, workspace};
use crate::sandbox::{Ran, Sandbox};

#[test]
#[ignore = "needs Verilator"]
fn both_feeds_match_the_model_under_all_conditions() {
    let sandbox = workspace();
    turn_assertions_on(&sandbox, "rtl/ring/core.toml");
    for core in [
        "ring",
        "ring --stalls 7 --power-up random:3",
        "rtl/ring --parameter Width=4 --stalls 2 --power-up ones",
    ] {
        let ran = sandbox.run(&format!("kat --core {core} --random 14 --seed 1 --json")).exits(0);
        assert_eq!(ran.counts(), [56, 0, 0]);
        assert_eq!(ran.json()["checks"]["passed"], 170);
        assert_eq!(ran.json()["random"]["passed"], 28);
    }
}

// The operations of `op_e` in the core's package.
const FORWARD: u32 = 1;
const PRODUCT: u32 = 3;
const INVERSE_PRODUCT: u32 = 4;
const SUM: u32 = 5;
const NO_SUCH_OP: u32 = 7;

/// A command of the ring PE. It writes `count` slots from `to` on, from the slots at `a` and `b`.
#[derive(Clone, Copy)]
struct RingCommand {
    op: u32,
    terms: u32,
    count: u32,
    to: u32,
    a: u32,
    b: u32,
}

impl RingCommand {
    /// Makes a command that reads and writes only slot 0.
    fn new(op: u32) -> Self {
        Self { op, terms: 1, count: 1, to: 0, a: 0, b: 0 }
    }

    fn encode(self) -> u32 {
        self.op | self.terms << 4 | self.count << 8 | self.to << 14 | self.a << 20 | self.b << 26
    }
}

/// Fills the slots 0 to 3 with `byte`, runs `command`, and reads the slot `output_slot` back.
fn run(sandbox: &Sandbox, function: &str, command: RingCommand, output_slot: u32, byte: u8) -> Ran {
    sandbox.write("in", [byte; 4 * 512]);
    let commands = format!("commands0={} commands1=0 commands2=0 commands3=0", command.encode());
    let arguments = format!("in=@in outputs=1 first={output_slot} {commands}");
    sandbox.run(&format!("core run ring {function} {arguments} --json"))
}

#[test]
#[ignore = "needs Verilator"]
fn a_command_or_an_output_beyond_the_jobs_own_slots_is_refused() {
    let sandbox = workspace();
    for function in ["ring", "ring-words"] {
        let sum = RingCommand { to: 4, b: 1, ..RingCommand::new(SUM) };
        let doubled = run(&sandbox, function, sum, 4, 1).exits(0).output("out");
        assert_eq!(doubled, [2; 512]);
        for (command, output_slot) in [
            (sum, 5),
            (RingCommand { to: 5, ..sum }, 0),
            (RingCommand { a: 4, b: 1, ..RingCommand::new(SUM) }, 0),
            (RingCommand { b: 4, ..RingCommand::new(SUM) }, 0),
            (RingCommand { count: 0, ..RingCommand::new(FORWARD) }, 0),
            (RingCommand { count: 2, to: 1, ..RingCommand::new(FORWARD) }, 0),
            (RingCommand { terms: 2, b: 3, ..RingCommand::new(PRODUCT) }, 0),
            (RingCommand { terms: 5, ..RingCommand::new(PRODUCT) }, 0),
            (RingCommand::new(NO_SUCH_OP), 0),
        ] {
            run(&sandbox, function, command, output_slot, 1)
                .exits(3)
                .says("breaks the rules of the scratchpad");
        }
    }
}

#[test]
#[ignore = "needs Verilator"]
fn its_cycles_do_not_depend_on_the_coefficients() {
    let sandbox = workspace();
    let command = RingCommand { terms: 2, b: 2, ..RingCommand::new(INVERSE_PRODUCT) };
    let cycles = [0, 255, 9].map(|byte| run(&sandbox, "ring", command, 0, byte).exits(0).cycles());
    assert_eq!(cycles, [cycles[0]; 3]);
}

#[test]
fn a_port_carries_a_buffer_in_every_function_or_in_none() {
    let sandbox = workspace();
    sandbox.edit("rtl/ring/core.toml", "0xc0 = {", "0x40 = {");
    sandbox
        .run("kat --core rtl/ring")
        .exits(2)
        .says("0x40 is a `port` in only one of two functions");
    sandbox.edit("copier.toml", "0x40 = \"n\"", "0x40 = { name = \"n\", port = true }");
    sandbox.run("kat --core copier.toml").exits(2).says("`n` is a number");
}
