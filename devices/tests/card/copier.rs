//! A small card with the PE `copy(output, input, n, length)`.
//!
//! The PE copies `n` bytes from the input to the output, and stores in `length` how many of the
//! output's bytes count.

use std::sync::Arc;

use pqcha_devices::card::{Card, Ending, Logic, Memory};
use pqcha_runtime::spec::{Buffer, Function, Kind, PeSpec, Size};
use pqcha_runtime::*;

pub const COPY_ID: u32 = 7;
pub const MEMORY_BYTES: usize = 4096;

// The indices of the PE's registers.
pub const OUTPUT: usize = 0;
pub const INPUT: usize = 1;
pub const N: usize = 2;
pub const LENGTH: usize = 3;

fn copy_spec() -> PeSpec {
    let n_bytes = || Buffer::new(Size::of("n", 0));
    let arguments = [
        ("output", Kind::Output(n_bytes())),
        ("input", Kind::Input(n_bytes().secret())),
        ("n", Kind::Scalar),
        ("length", Kind::LengthOf("output".into())),
    ];
    PeSpec::new("copy", COPY_ID, vec![Function::new("copy", arguments)])
}

/// Runs one job of the sound PE.
pub fn copy(registers: &[u64], memory: &Memory) -> Result<Ending, Error> {
    let mut data = vec![0; registers[N] as usize];
    memory.read(registers[INPUT], &mut data)?;
    memory.write(registers[OUTPUT], &data)?;
    memory.write(registers[LENGTH], &registers[N].to_le_bytes())?;
    Ok(Ending::Return(0))
}

/// Makes a PE that copies, and then writes `bytes` at `offset` from the address in `register`.
pub fn copy_then_write(register: usize, offset: i64, bytes: &'static [u8]) -> impl Logic {
    move |registers: &[u64], memory: &Memory| {
        let ending = copy(registers, memory)?;
        memory.write(registers[register].wrapping_add_signed(offset), bytes)?;
        Ok(ending)
    }
}

/// The card, and an executor that gives each buffer a transfer of its own.
pub struct Copier {
    pub card: Arc<Card>,
    pub executor: Executor,
}

impl Copier {
    /// Makes a card with one instance that runs `logic`.
    pub fn new(logic: impl Logic + 'static) -> Self {
        Self::with_options([logic], Options::default())
    }

    /// Makes a card with one instance that runs `logic`, and puts guard bytes around every buffer.
    pub fn guarded(logic: impl Logic + 'static) -> Self {
        let mut options = Options::default();
        options.guard = true;
        Self::with_options([logic], options)
    }

    pub fn with_options<L: Logic + 'static>(
        instances: impl IntoIterator<Item = L>,
        mut options: Options,
    ) -> Self {
        let builder = Card::builder().memory(MEMORY_BYTES).pe(COPY_ID, "copy", instances);
        let card = Arc::new(builder.build());
        options.calling.transfer = Transfer::Separate;
        Self { executor: Executor::new(card.clone(), options), card }
    }

    pub fn run(&self, call: Call<'_>) -> Result<Completed, Error> {
        let pe = copy_spec();
        self.executor.run(&pe, &pe.functions[0], &[call]).remove(0)
    }

    pub fn copy(&self, data: &[u8]) -> Result<Completed, Error> {
        self.run(Call::new().input("input", data).scalar("n", data.len() as u64))
    }

    /// Copies `data`, which must succeed, and returns the output.
    pub fn output_of(&self, data: &[u8]) -> Bytes {
        self.copy(data).unwrap().take("output").unwrap()
    }

    /// Copies `data`, which must fail, and returns the message.
    pub fn error_of(&self, data: &[u8]) -> String {
        self.copy(data).unwrap_err().to_string()
    }
}
