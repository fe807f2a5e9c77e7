//! One PE instance: TaPaSCo's control registers, the interrupt line, and the thread behind them.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use pqcha_runtime::{Error, Instance, RegisterWrite, spec};

use super::logic::{Ending, Logic};
use super::memory::Memory;
use super::watched::Watched;
use crate::ports::registers::{
    ARGUMENT_COUNT, CONTROL, GLOBAL_INTERRUPT_ENABLE, INTERRUPT_ENABLE, INTERRUPT_STATUS,
    RETURN_VALUE,
};

/// What the host's side and the thread of one instance share.
#[derive(Default)]
struct State {
    is_busy: bool,
    global_interrupt_enable: bool,
    interrupt_enable: bool,
    interrupt_status: bool,
    return_value: u64,
    arguments: [u64; ARGUMENT_COUNT],
    /// The arguments as they stood at the last start, until the thread takes them.
    pending_job: Option<[u64; ARGUMENT_COUNT]>,
    /// The error with which the logic has ended a job.
    fault: Option<Error>,
    /// Whether the instance has been dropped, which tells the thread to end.
    is_dropped: bool,
}

impl State {
    fn is_interrupting(&self) -> bool {
        self.global_interrupt_enable && self.interrupt_status
    }
}

/// The part of an instance that runs on its thread.
struct Engine {
    logic: Box<dyn Logic>,
    memory: Arc<Memory>,
}

impl Engine {
    /// Runs each job that is started, until the instance is dropped.
    fn serve(mut self, state: &Watched<State>) {
        loop {
            let mut locked =
                state.wait_for(|state| state.pending_job.is_some() || state.is_dropped);
            let Some(arguments) = locked.pending_job.take() else { return };
            drop(locked);

            let ending = self.logic.run(&arguments, &self.memory);
            state.update(|state| match ending {
                Ok(Ending::Return(value)) => {
                    state.return_value = value;
                    state.is_busy = false;
                    state.interrupt_status |= state.interrupt_enable;
                }
                Ok(Ending::Hang) => {}
                Err(fault) => state.fault = Some(fault),
            });
        }
    }
}

/// One instance of a PE. Dropping it ends its thread after the current job, and does not wait for that.
pub(crate) struct Pe {
    name: String,
    state: Arc<Watched<State>>,
    /// The engine, until the first start gives it a thread. Most PEs of a card are never used.
    unstarted_engine: Option<Engine>,
}

impl Pe {
    pub(super) fn new(name: String, logic: Box<dyn Logic>, memory: Arc<Memory>) -> Self {
        Self { name, state: Arc::default(), unstarted_engine: Some(Engine { logic, memory }) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Writes the register at `offset`.
    pub fn write(&mut self, offset: u32, value: u64) -> Result<(), Error> {
        let bit = value & 1 == 1;
        match offset {
            CONTROL if bit => self.start_job()?,
            CONTROL => {}
            GLOBAL_INTERRUPT_ENABLE => {
                self.state.update(|state| state.global_interrupt_enable = bit);
            }
            INTERRUPT_ENABLE => self.state.lock().interrupt_enable = bit,
            INTERRUPT_STATUS if bit => self.state.lock().interrupt_status = false,
            INTERRUPT_STATUS => {}
            _ => {
                let index = self.argument_index(offset)?;
                self.state.lock().arguments[index] = value;
            }
        }
        Ok(())
    }

    /// Reads the register at `offset`.
    pub fn read(&self, offset: u32) -> Result<u64, Error> {
        let state = self.state.lock();
        Ok(match offset {
            CONTROL => state.is_busy.into(),
            GLOBAL_INTERRUPT_ENABLE => state.global_interrupt_enable.into(),
            INTERRUPT_ENABLE => state.interrupt_enable.into(),
            INTERRUPT_STATUS => state.interrupt_status.into(),
            RETURN_VALUE => state.return_value,
            _ => state.arguments[self.argument_index(offset)?],
        })
    }

    /// Waits for the interrupt line to go high. Returns false if `deadline` comes first.
    pub fn await_interrupt(&self, deadline: Instant) -> Result<bool, Error> {
        let has_ended = |state: &State| state.is_interrupting() || state.fault.is_some();
        let Some(mut state) = self.state.wait_with_deadline(deadline, has_ended) else {
            return Ok(false);
        };
        let Some(fault) = state.fault.clone() else { return Ok(true) };
        // A hardware fault ends only its job. Any other fault stays, and so does the busy bit.
        if matches!(fault, Error::Hardware(_)) {
            state.fault = None;
            state.is_busy = false;
        }
        Err(fault)
    }

    /// Starts the instance's thread, unless it runs already. After an error it can be tried again.
    pub fn power_up(&mut self) -> Result<(), Error> {
        if self.unstarted_engine.is_none() {
            return Ok(());
        }
        // A thread that cannot start drops what it was given, so the engine is sent after it.
        let (sender, receiver) = mpsc::channel::<Engine>();
        let state = Arc::clone(&self.state);
        let spawned = thread::Builder::new().name(self.name.clone()).spawn(move || {
            if let Ok(engine) = receiver.recv() {
                engine.serve(&state);
            }
        });
        if let Err(error) = spawned {
            return Err(Error::Device(format!("no thread for `{}`: {error}", self.name)));
        }
        if let Some(engine) = self.unstarted_engine.take() {
            // The thread is waiting for the engine, so sending cannot fail.
            let _ = sender.send(engine);
        }
        Ok(())
    }

    /// Hands the arguments to the thread. A start while the PE is busy is lost, as in hardware.
    fn start_job(&mut self) -> Result<(), Error> {
        self.power_up()?;
        self.state.update(|state| {
            if !state.is_busy {
                state.is_busy = true;
                state.pending_job = Some(state.arguments);
            }
        });
        Ok(())
    }

    /// Finds which argument the register at `offset` holds.
    fn argument_index(&self, offset: u32) -> Result<usize, Error> {
        (0..ARGUMENT_COUNT)
            .find(|&index| spec::register(index) == offset)
            .ok_or_else(|| Error::Device(format!("`{}` has no register at {offset:#x}", self.name)))
    }
}

/// These methods use the registers as libtapasco does.
impl Instance for Pe {
    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error> {
        let is_first_job = self.unstarted_engine.is_some();
        if is_first_job {
            self.write(GLOBAL_INTERRUPT_ENABLE, 1)?;
            self.write(INTERRUPT_ENABLE, 1)?;
        }
        for argument in arguments {
            self.write(argument.register, argument.value)?;
        }
        self.write(CONTROL, 1)
    }

    fn wait(&mut self, deadline: Instant) -> Result<bool, Error> {
        let has_ended = self.await_interrupt(deadline)?;
        if has_ended {
            self.write(INTERRUPT_STATUS, 1)?;
        }
        Ok(has_ended)
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        self.read(RETURN_VALUE)
    }
}

impl Drop for Pe {
    fn drop(&mut self) {
        self.state.update(|state| state.is_dropped = true);
    }
}
