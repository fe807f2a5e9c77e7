//! Gives a kernel with registers of its own the steps of its protocol. They are the accesses that a
//! simulation makes to the bare kernel.

use pqcha_runtime::spec::{Argument, ByteOrder, Function, Kind};

use crate::cores::manifest::Control;
use crate::cores::manifest::steps::{
    Action, ChannelSpec, Expression, Item, Move, NUMBER_BYTES, Operator, PinName, Place, Program,
    Span, Step,
};
use crate::cores::port::Port;
use crate::cores::wiring::{ChannelWiring, Wiring};
use crate::ports::registers::{
    AP_CONTINUE, AP_DONE, AP_START, CONTROL, GLOBAL_INTERRUPT_ENABLE, INTERRUPT_ENABLE,
    INTERRUPT_STATUS,
};
use crate::ports::{AXI_LITE, Options, Pin, Wire, Wires};

/// The bytes of one transfer.
const WORD_BYTES: u32 = 4;

pub(super) struct Kernel<'a> {
    control: &'a Control,
    /// The control port.
    pub channel: (ChannelSpec, ChannelWiring),
    /// A kernel that is polled has none.
    pub interrupt: Option<(PinName, Wire)>,
}

impl<'a> Kernel<'a> {
    pub fn new(control: &'a Control, ports: &[Port], wiring: &Wiring) -> Self {
        let wire_of = |port: usize| Wire::whole(Pin::of_port(port), ports[port].bits);
        let mut wires = Wires::new();
        for signal in AXI_LITE.signals {
            if let Some(&port) = wiring.control.signals.get(signal.name()) {
                wires.insert(signal.name().into(), wire_of(port));
            }
        }
        let address_bits = wires.get("araddr").map_or(u32::BITS, |wire| wire.bits.min(u32::BITS));
        let spec = ChannelSpec {
            name: wiring.control.name.clone(),
            kind: &AXI_LITE,
            pins: Vec::new(),
            prefix: None,
            word_bits: None,
            order: ByteOrder::Little,
            stalls: true,
            options: Options::new(),
            span: 0..0,
        };
        let interrupt = wiring.interrupt.map(|port| {
            (
                PinName { port: ports[port].name.clone(), bits: None, is_inverted: false },
                wire_of(port),
            )
        });
        Self {
            control,
            channel: (spec, ChannelWiring { wires, word_bits: 8 * WORD_BYTES, address_bits }),
            interrupt,
        }
    }

    /// Returns the steps of one call of `function`.
    pub fn program(&self, function: &Function) -> Program {
        let interrupt = self.interrupt.as_ref().map(|(pin, _)| Expression::Pin(pin.clone()));
        let mut actions = Vec::new();
        if interrupt.is_some() {
            actions.push(write(GLOBAL_INTERRUPT_ENABLE, 1.into(), WORD_BYTES));
            actions.push(write(INTERRUPT_ENABLE, 1.into(), WORD_BYTES));
        }
        actions.extend(function.arguments.iter().map(|argument| self.write_argument(argument)));
        actions.push(write(CONTROL, AP_START.into(), WORD_BYTES));
        actions.push(match &interrupt {
            Some(interrupt) => Action::Until(interrupt.clone()),
            None => Action::Poll {
                read: read(CONTROL, "status"),
                until: variable("status").join(Operator::BitAnd, AP_DONE),
            },
        });
        actions.extend(self.pass_on_return_value());
        if self.control.continues {
            actions.push(write(CONTROL, AP_CONTINUE.into(), WORD_BYTES));
        }
        if let Some(interrupt) = interrupt {
            // The status clears on a write in some releases of Vitis, and on a read in others.
            actions.push(write(INTERRUPT_STATUS, 1.into(), WORD_BYTES));
            actions.push(Action::Get(read(INTERRUPT_STATUS, "status")));
            actions.push(Action::Until(interrupt.join(Operator::Equal, 0)));
        }
        let steps =
            actions.into_iter().map(|action| Step { action, condition: 1.into(), span: 0..0 });
        Program { steps: steps.collect(), ..Program::default() }
    }

    fn write_argument(&self, argument: &Argument) -> Action {
        let value = match argument.kind {
            Kind::Constant(value) => value.into(),
            _ => Expression::Scalar(argument.name.clone()),
        };
        if self.control.narrow.contains(&argument.register) {
            write(argument.register, value.join(Operator::BitAnd, u64::from(u32::MAX)), WORD_BYTES)
        } else {
            write(argument.register, value, 2 * WORD_BYTES)
        }
    }

    /// Reads the return register, if the kernel has one that its addresses reach.
    fn pass_on_return_value(&self) -> Vec<Action> {
        let is_reached = |offset: &u32| u64::from(*offset) >> self.channel.1.address_bits == 0;
        let Some(offset) = self.control.return_register.filter(is_reached) else {
            return Vec::new();
        };
        let mut actions = vec![Action::Get(read(offset, "low"))];
        let mut value = variable("low");
        if !self.control.narrow.contains(&offset) {
            actions.push(Action::Get(read(offset + WORD_BYTES, "high")));
            value = value.join(Operator::BitOr, variable("high").join(Operator::ShiftLeft, 32));
        }
        actions.push(Action::Return(value));
        actions
    }
}

fn write(offset: u32, value: Expression, bytes: u32) -> Action {
    Action::Put(access(offset, Item::Number { value, bytes: Some(bytes.into()) }))
}

fn read(offset: u32, variable: &str) -> Move {
    access(offset, Item::Word(variable.into()))
}

fn access(offset: u32, item: Item) -> Move {
    Move { address: u64::from(offset).into(), ..Move::plain(0, vec![item]) }
}

fn variable(name: &str) -> Expression {
    Expression::Value(Span::first(Place::Variable(name.into()), NUMBER_BYTES).into())
}
