//! A card on which one PE is broken on purpose. A *twist* runs its jobs, mostly by calling the real
//! kernel and changing something before or after.

use std::sync::Arc;
use std::time::Duration;

use pqcha_devices::Target;
use pqcha_devices::card::{Builder, Card, Ending, HostedKernel, Logic, Memory};
use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_runtime::{Framing, Options, Request, Scheme, builtin_pes};
use pqcha_software::algorithm::Trace;
use pqcha_software::schemes::algorithm;

/// One job, as a twist sees it.
pub struct Job<'a> {
    pe: &'static PeSpec,
    registers: Vec<u64>,
    memory: &'a Memory,
    /// Kept from job to job of one instance.
    pub state: &'a mut bool,
}

/// Runs a job, and gives the PE's return value. With `None`, the PE hangs.
pub type Twist = fn(&mut Job<'_>) -> Option<i32>;

pub fn pe(name: &str) -> &'static PeSpec {
    builtin_pes().iter().find(|pe| pe.name == name).unwrap()
}

impl Job<'_> {
    fn function(&self) -> &'static Function {
        &self.pe.functions[0]
    }

    pub fn scheme(&self) -> Scheme {
        self.function().scheme.unwrap()
    }

    pub fn register(&mut self, name: &str) -> &mut u64 {
        let index =
            self.function().arguments.iter().position(|argument| argument.name == name).unwrap();
        &mut self.registers[index]
    }

    /// Reads the buffer `name` from device memory.
    pub fn get(&mut self, name: &str) -> Vec<u8> {
        let size = &self.function().argument(name).unwrap().kind.buffer().unwrap().size;
        let mut bytes = vec![0; size.resolve(|scalar| Some(*self.register(scalar))).unwrap()];
        self.memory.read(*self.register(name), &mut bytes).unwrap();
        bytes
    }

    /// Writes `bytes` at `offset` from the start of the buffer `name`, even outside it.
    pub fn put_at(&mut self, name: &str, offset: i64, bytes: &[u8]) {
        self.memory.write(self.register(name).wrapping_add_signed(offset), bytes).unwrap();
    }

    pub fn change(&mut self, name: &str, change: impl FnOnce(&mut [u8])) {
        let mut bytes = self.get(name);
        change(&mut bytes);
        self.put_at(name, 0, &bytes);
    }

    /// Runs the real kernel.
    pub fn run(&mut self) -> Option<i32> {
        self.run_as(&self.pe.name)
    }

    /// Runs the kernel of the PE `name` in place of this one.
    pub fn run_as(&mut self, name: &str) -> Option<i32> {
        let ending =
            HostedKernel::new(pe(name).id).unwrap().run(&self.registers, self.memory).unwrap();
        if let Ending::Return(value) = ending { Some(value as i32) } else { None }
    }

    /// Runs the real kernel, and then `after`.
    pub fn run_then(&mut self, after: impl FnOnce(&mut Self)) -> Option<i32> {
        self.run().inspect(|_| after(self))
    }

    /// Runs the real kernel on a changed input, which is put back afterwards.
    pub fn run_misreading(&mut self, name: &str, change: impl FnOnce(&mut [u8])) -> Option<i32> {
        let original = self.get(name);
        self.change(name, change);
        self.run_then(|job| job.put_at(name, 0, &original))
    }

    /// Opens the signed message whatever its signature is.
    pub fn accept(&mut self) -> Option<i32> {
        let message =
            self.get("sm").get(self.scheme().output_bytes()..).unwrap_or_default().to_vec();
        self.put_at("m", 0, &message);
        self.put_at("mlen", 0, &(message.len() as u64).to_le_bytes());
        Some(0)
    }

    /// Returns the model's trace of this job's own call.
    pub fn own_trace(&mut self) -> Trace {
        let request = match self.function().name.as_str() {
            "keygen" => Request::Keygen { seed: self.get("coins").into() },
            "encaps" => {
                Request::Encaps { pk: self.get("pk").into(), coins: self.get("buf").into() }
            }
            "decaps" => Request::Decaps { sk: self.get("sk").into(), ct: self.get("ct").into() },
            "sign" => Request::Sign {
                sk: self.get("sk").into(),
                message: self.get("m").into(),
                framing: self.framing(),
                rnd: self.function().argument("rnd").map(|_| self.get("rnd").into()),
            },
            _ => Request::Verify {
                pk: self.get("pk").into(),
                sm: self.get("sm").into(),
                framing: self.framing(),
            },
        };
        self.trace(request)
    }

    fn framing(&mut self) -> Framing {
        if self.function().argument("prefix").is_none() {
            Framing::raw()
        } else if *self.register("mode") == 1 {
            Framing::Mu
        } else {
            Framing::Prefix(self.get("prefix"))
        }
    }

    /// Runs the real kernel, and then spoils the first byte of the output `name` if `is_wrong`.
    pub fn run_spoiling(&mut self, name: &str, is_wrong: bool) -> Option<i32> {
        self.run_then(|job| job.change(name, |bytes| bytes[0] ^= u8::from(is_wrong)))
    }

    pub fn trace(&self, request: Request) -> Trace {
        algorithm(self.scheme()).trace(&request).unwrap().1
    }
}

pub fn traced(trace: &Trace, name: &str) -> Option<Vec<u8>> {
    trace.byte_string(name).map(Vec::from)
}

/// Returns a card with the built-in PEs, on which `twist` runs the jobs of the PE `name`.
pub fn card_with(name: &str, twist: Twist) -> Builder {
    let pe = pe(name);
    let mut state = false;
    let logic = move |registers: &[u64], memory: &Memory| {
        let ending =
            twist(&mut Job { pe, registers: registers.to_vec(), memory, state: &mut state });
        Ok(ending.map_or(Ending::Hang, |value| Ending::Return(u64::from(value as u32))))
    };
    Card::builder().builtin(2).pe(pe.id, name, [logic; 2])
}

/// Opens `card` as `pqcha kat` does, but with a shorter deadline.
pub fn target(card: Arc<Card>) -> Target {
    let mut options = Options::default();
    options.guard = true;
    options.deadline = Duration::from_secs(2);
    Target::new(card, options)
}
