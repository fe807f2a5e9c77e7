//! One PE instance: TaPaSCo's control registers, the interrupt line, and the thread behind them.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use pqcha_runtime::{Error, Instance, RegisterWrite, spec};

use crate::card::sync::Watched;
use crate::card::{Ending, Logic, Memory};

/// Bit 0 starts the PE.
pub(crate) const CONTROL: u32 = 0x00;
pub(crate) const GLOBAL_INTERRUPT_ENABLE: u32 = 0x04;
pub(crate) const INTERRUPT_ENABLE: u32 = 0x08;
/// Writing 1 clears it.
pub(crate) const INTERRUPT_STATUS: u32 = 0x0c;
pub(crate) const RETURN_VALUE: u32 = 0x10;

pub(crate) const ARGUMENTS: usize = 32;

#[derive(Default)]
struct Registers {
    busy: bool,
    global_interrupt_enable: bool,
    interrupt_enable: bool,
    interrupt_status: bool,
    return_value: u64,
    arguments: [u64; ARGUMENTS],
    /// The arguments as they stood at the start, until the thread takes them.
    job: Option<[u64; ARGUMENTS]>,
    fault: Option<Error>,
    removed: bool,
}

impl Registers {
    fn interrupt_line(&self) -> bool {
        self.global_interrupt_enable && self.interrupt_status
    }
}

/// Dropping it ends its thread after the current job, and does not wait for that.
pub(crate) struct Pe {
    name: String,
    registers: Arc<Watched<Registers>>,
    /// Moves to the thread at the first start: most PEs of a card are never used.
    idle: Option<(Box<dyn Logic>, Arc<Memory>)>,
}

impl Pe {
    pub fn new(name: String, logic: Box<dyn Logic>, memory: Arc<Memory>) -> Self {
        Self { name, registers: Arc::default(), idle: Some((logic, memory)) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn write(&mut self, offset: u32, value: u64) -> Result<(), Error> {
        let bit = value & 1 == 1;
        match offset {
            CONTROL if bit => return self.launch(),
            CONTROL => {}
            GLOBAL_INTERRUPT_ENABLE => self.registers.update(|r| r.global_interrupt_enable = bit),
            INTERRUPT_ENABLE => self.registers.lock().interrupt_enable = bit,
            INTERRUPT_STATUS => self.registers.lock().interrupt_status &= !bit,
            _ => self.registers.lock().arguments[self.argument_at(offset)?] = value,
        }
        Ok(())
    }

    pub fn read(&self, offset: u32) -> Result<u64, Error> {
        let registers = self.registers.lock();
        Ok(match offset {
            CONTROL => registers.busy.into(),
            GLOBAL_INTERRUPT_ENABLE => registers.global_interrupt_enable.into(),
            INTERRUPT_ENABLE => registers.interrupt_enable.into(),
            INTERRUPT_STATUS => registers.interrupt_status.into(),
            RETURN_VALUE => registers.return_value,
            _ => registers.arguments[self.argument_at(offset)?],
        })
    }

    /// Whether the interrupt line is high by `deadline`.
    pub fn await_interrupt(&self, deadline: Instant) -> Result<bool, Error> {
        match self.registers.when_before(deadline, |r| r.interrupt_line() || r.fault.is_some()) {
            Some(mut registers) => {
                let passing = registers.fault.take_if(|fault| matches!(fault, Error::Hardware(_)));
                registers.busy &= passing.is_none();
                passing.or(registers.fault.clone()).map_or(Ok(true), Err)
            }
            None => Ok(false),
        }
    }

    fn argument_at(&self, offset: u32) -> Result<usize, Error> {
        let no_register =
            || Error::Device(format!("`{}` has no register at {offset:#x}", self.name));
        (0..ARGUMENTS).find(|&index| spec::register(index) == offset).ok_or_else(no_register)
    }

    /// Starts the PE's thread, unless it runs already. After an error it can be tried again.
    pub fn power_up(&mut self) -> Result<(), Error> {
        if self.idle.is_none() {
            return Ok(());
        }
        // A thread that cannot start drops what it was given, so the logic is sent after it.
        let (sender, receiver) = mpsc::channel::<(Box<dyn Logic>, Arc<Memory>)>();
        let registers = Arc::clone(&self.registers);
        let spawned = thread::Builder::new().name(self.name.clone()).spawn(move || {
            if let Ok((logic, memory)) = receiver.recv() {
                serve(&registers, logic, &memory);
            }
        });
        spawned
            .map_err(|error| Error::Device(format!("no thread for `{}`: {error}", self.name)))?;
        // The thread is waiting for this, so it arrives.
        let _ = self.idle.take().map(|parts| sender.send(parts));
        Ok(())
    }

    /// A start while the PE is busy is lost, as in hardware.
    fn launch(&mut self) -> Result<(), Error> {
        self.power_up()?;
        self.registers.update(|registers| {
            if !registers.busy {
                registers.busy = true;
                registers.job = Some(registers.arguments);
            }
        });
        Ok(())
    }
}

/// What libtapasco does to the registers.
impl Instance for Pe {
    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error> {
        if self.idle.is_some() {
            self.write(GLOBAL_INTERRUPT_ENABLE, 1)?;
            self.write(INTERRUPT_ENABLE, 1)?;
        }
        arguments.iter().try_for_each(|write| self.write(write.register, write.value))?;
        self.write(CONTROL, 1)
    }

    fn wait(&mut self, deadline: Instant) -> Result<bool, Error> {
        let ended = self.await_interrupt(deadline)?;
        if ended {
            self.write(INTERRUPT_STATUS, 1)?;
        }
        Ok(ended)
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        self.read(RETURN_VALUE)
    }
}

impl Drop for Pe {
    fn drop(&mut self) {
        self.registers.update(|registers| registers.removed = true);
    }
}

fn serve(registers: &Watched<Registers>, mut logic: Box<dyn Logic>, memory: &Memory) {
    loop {
        let Some(arguments) = registers.when(|r| r.job.is_some() || r.removed).job.take() else {
            return;
        };
        let ending = logic.run(&arguments, memory);
        registers.update(|registers| match ending {
            Ok(Ending::Return(value)) => {
                registers.return_value = value;
                registers.busy = false;
                registers.interrupt_status |= registers.interrupt_enable;
            }
            Ok(Ending::Hang) => {}
            Err(fault) => registers.fault = Some(fault),
        });
    }
}
