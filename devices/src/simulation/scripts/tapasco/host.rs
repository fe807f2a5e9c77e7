//! The host's side of a PE: its control port and its interrupt.

use pqcha_runtime::Breach;

use crate::ports::{Activity, AxiLite, Connection, Fault, Options, Pin, Pins, Port, Wire, fault};
use crate::simulation::testbench::Testbench;

/// A transfer on the control port that takes more cycles than this counts as a deadlock.
const CONTROL_TIMEOUT_CYCLES: u64 = 100_000;

pub(super) struct Host {
    pub control: AxiLite,
    /// The interrupt output. A core that is polled has none.
    pub interrupt: Option<Pin>,
    /// The interrupt's level in the last cycle.
    pub is_interrupting: bool,
}

impl Port for Host {
    #[inline]
    fn drive(&mut self, pins: &mut Pins, _now: u64) {
        self.control.drive(pins);
    }

    #[inline]
    fn sample(&mut self, pins: &Pins, _now: u64, _activity: &mut Activity) -> Result<(), Fault> {
        self.control.sample(pins)?;
        self.is_interrupting = self.interrupt.is_some_and(|pin| pins.is_high(pin));
        Ok(())
    }
}

impl Host {
    pub fn new(testbench: &mut Testbench<'_>) -> Self {
        let built = testbench.built();
        let bus = &built.wiring.control;
        let wire = |port: usize| Wire::whole(Pin::of_port(port), built.ports[port].bits);
        let wires =
            bus.signals.iter().map(|(signal, &port)| (signal.clone(), wire(port))).collect();
        let connection = Connection {
            name: &bus.name,
            pins: testbench.pins_mut(),
            wires: &wires,
            options: &Options::new(),
        };
        Self {
            control: AxiLite::new(connection),
            interrupt: built.wiring.interrupt.map(Pin::of_port),
            is_interrupting: false,
        }
    }

    /// Writes the lowest `bytes` bytes of `value` to a register, and waits for the response.
    pub fn write_register(
        &mut self,
        testbench: &mut Testbench<'_>,
        offset: u32,
        value: u64,
        bytes: u32,
    ) -> Result<(), Fault> {
        self.post_write(testbench, offset, value, bytes)?;
        self.finish_transfer(testbench)
    }

    /// Writes to a register as [`write_register`](Self::write_register) does, but returns as soon as
    /// the core has taken the address and the data.
    pub fn post_write(
        &mut self,
        testbench: &mut Testbench<'_>,
        offset: u32,
        value: u64,
        bytes: u32,
    ) -> Result<(), Fault> {
        self.control.begin_write(testbench.pins_mut(), offset.into(), value, bytes);
        self.wait_for_control(testbench, AxiLite::is_request_taken)
    }

    /// Reads a register. On a bus of 64 bits, the result may also hold the next 32-bit register.
    pub fn read_register(
        &mut self,
        testbench: &mut Testbench<'_>,
        offset: u32,
    ) -> Result<u64, Fault> {
        self.control.begin_read(testbench.pins_mut(), offset.into());
        self.finish_transfer(testbench)?;
        Ok(self.control.value_read(offset.into()))
    }

    /// Waits until no transfer is under way on the control port.
    pub fn finish_transfer(&mut self, testbench: &mut Testbench<'_>) -> Result<(), Fault> {
        self.wait_for_control(testbench, |control| !control.is_busy())
    }

    fn wait_for_control(
        &mut self,
        testbench: &mut Testbench<'_>,
        is_done: impl Fn(&AxiLite) -> bool,
    ) -> Result<(), Fault> {
        let began = testbench.now();
        while !is_done(&self.control) {
            if testbench.now() - began > CONTROL_TIMEOUT_CYCLES {
                let state = self.control.waiting().map(|waiting| waiting.state).unwrap_or_default();
                let message = format!("after {CONTROL_TIMEOUT_CYCLES} cycles, {state}");
                return Err(fault(Breach::Deadlock, Some(self.control.name()), message));
            }
            testbench.tick(self)?;
        }
        Ok(())
    }

    /// Makes a fault for which the interrupt is to blame.
    pub fn interrupt_fault(&self, testbench: &Testbench<'_>, message: &str) -> Fault {
        let name = self.interrupt.map(|pin| testbench.built().ports[pin.port()].name.as_str());
        fault(Breach::Interrupt, name, message)
    }
}
