//! The host's side of the AXI4-Lite control port: one transfer at a time.

use crate::cores::wiring::Bus;
use pqcha_runtime::Breach;

use super::model::{Model, Pin};
use super::stalls::{Random, Stall};
use super::{Fault, fault};

/// A channel from the host to the core.
struct Request {
    name: &'static str,
    valid: Pin,
    ready: Pin,
    is_pending: bool,
    stall: Stall,
}

/// A channel from the core to the host.
struct Response {
    name: &'static str,
    valid: Pin,
    ready: Pin,
    code: Pin,
    data: Pin,
}

pub(super) struct Control {
    pub port: String,
    /// AW, W and AR.
    requests: [Request; 3],
    /// B and R.
    responses: [Response; 2],
    write_address: Pin,
    write_data: Pin,
    strobes: Pin,
    read_address: Pin,
    /// The response that is awaited, and the register that it is about.
    awaited: Option<(usize, u32)>,
    response_stall: Stall,
    /// A response that is on offer, and not yet taken.
    offered: Option<(u64, u64)>,
    /// The code and the data of the last response.
    pub answer: (u64, u64),
    /// The pins still show a transfer that has ended.
    is_stale: bool,
}

impl Control {
    pub fn new(model: &mut Model, bus: &Bus) -> Self {
        let mut pin =
            |channel: &str, field: &str| model.signal(bus, &(channel.to_lowercase() + field), 0);
        let requests = ["AW", "W", "AR"].map(|name| Request {
            name,
            valid: pin(name, "valid"),
            ready: pin(name, "ready"),
            is_pending: false,
            stall: Stall::default(),
        });
        let responses = ["B", "R"].map(|name| {
            let [valid, ready, code, data] =
                ["valid", "ready", "resp", "data"].map(|field| pin(name, field));
            Response { name, valid, ready, code, data }
        });
        let write_data = pin("w", "data");
        // A full AXI4 slave gets bursts of one word.
        pin("w", "last").set(1);
        for channel in ["aw", "ar"] {
            pin(channel, "size").set((write_data.bits() / 8).ilog2().into());
            pin(channel, "burst").set(1);
        }
        Self {
            port: bus.name.clone(),
            requests,
            responses,
            write_address: pin("aw", "addr"),
            write_data,
            strobes: pin("w", "strb"),
            read_address: pin("ar", "addr"),
            awaited: None,
            response_stall: Stall::default(),
            offered: None,
            answer: (0, 0),
            is_stale: false,
        }
    }

    pub fn set_stalls(&mut self, mut random: Option<&mut Random>) {
        self.requests.iter_mut().for_each(|it| it.stall = Stall::new(random.as_deref_mut()));
        self.response_stall = Stall::new(random);
    }

    /// Whether one transfer carries the 64 bits at `offset`.
    pub fn takes_whole(&self, offset: u32) -> bool {
        self.write_data.bits() == 64 && offset.is_multiple_of(8)
    }

    pub fn reaches(&self, offset: u32) -> bool {
        u64::from(offset) >> self.read_address.bits().min(32) == 0
    }

    /// The first bit of the word at `offset` on the data bus.
    pub fn shift(&self, offset: u32) -> u32 {
        8 * offset % self.write_data.bits()
    }

    pub fn begin_write(&mut self, offset: u32, value: u64, bytes: u32) {
        self.write_address.set(offset.into());
        self.write_data.set(value << self.shift(offset));
        self.strobes.set(((1 << bytes) - 1) << (self.shift(offset) / 8));
        self.requests[..2].iter_mut().for_each(|it| it.is_pending = true);
        self.awaited = Some((0, offset));
    }

    pub fn begin_read(&mut self, offset: u32) {
        self.read_address.set(offset.into());
        self.requests[2].is_pending = true;
        self.awaited = Some((1, offset));
    }

    #[inline]
    pub fn is_busy(&self) -> bool {
        self.awaited.is_some()
    }

    /// The core has taken all that the host sends in this transfer.
    pub fn is_delivered(&self) -> bool {
        self.requests.iter().all(|it| !it.is_pending)
    }

    #[inline]
    pub fn drive(&mut self) {
        if self.is_busy() || self.is_stale {
            self.is_stale = self.is_busy();
            self.requests.iter().for_each(|it| it.valid.drive(it.is_pending && !it.stall.holds()));
            for (index, response) in self.responses.iter().enumerate() {
                response.ready.drive(
                    self.awaited.is_some_and(|it| it.0 == index) && !self.response_stall.holds(),
                );
            }
        }
    }

    #[inline]
    pub fn sample(&mut self) -> Result<(), Fault> {
        self.awaited.map_or(Ok(()), |(awaited, _)| self.sample_transfer(awaited))
    }

    fn sample_transfer(&mut self, awaited: usize) -> Result<(), Fault> {
        for request in self.requests.iter_mut().filter(|it| it.is_pending) {
            if request.stall.holds() {
                request.stall.pass();
            } else if request.ready.is_high() {
                request.is_pending = false;
                request.stall.renew();
            }
        }
        let broken = |message: String| Err(fault(Breach::Handshake, &self.port, message));
        let is_unasked = |&index: &usize| {
            self.responses[index].valid.is_high() && (index != awaited || !self.is_delivered())
        };
        if let Some(index) = (0..2).find(is_unasked) {
            return broken(format!(
                "{}VALID is high, and no transfer asks for it",
                self.responses[index].name
            ));
        }
        let Response { name, valid, ready, code, data } = self.responses[awaited];
        let offer = valid.is_high().then(|| (code.get(), data.get()));
        match (self.offered.take(), offer) {
            (Some(_), None) => return broken(format!("{name}VALID fell before {name}READY")),
            (Some(before), Some(now)) if before != now => {
                return broken(format!(
                    "the {name} channel changed while it waited for {name}READY"
                ));
            }
            (_, Some(answer)) if ready.is_high() => {
                (self.answer, self.awaited) = (answer, None);
                self.response_stall.renew();
            }
            (_, Some(_)) => {
                self.offered = offer;
                self.response_stall.pass();
            }
            (None, None) => {}
        }
        Ok(())
    }

    pub fn waiting(&self) -> Option<String> {
        let (awaited, offset) = self.awaited?;
        let pending: Vec<_> = self
            .requests
            .iter()
            .filter(|it| it.is_pending)
            .map(|it| format!("{}READY", it.name))
            .collect();
        let signal = if pending.is_empty() {
            format!("{}VALID", self.responses[awaited].name)
        } else {
            pending.join(" and ")
        };
        Some(format!(
            "the {} of register {offset:#x} waits for {signal}",
            ["write", "read"][awaited]
        ))
    }
}
