//! Times a whole application, for `pqcha bench --workload hybrid`: a key exchange, and then data under
//! AES-256-GCM.
//!
//! This file has the steps of a run. Each module uses only those above it.
//!
//! | Module | Job |
//! |---|---|
//! | `exchange` | The key exchange, whose secrets stay on the card |
//! | `input`, `chunk` | The data to send, and the chunks that it is cut into |
//! | `wire` | The way from the sender to the receiver, which can do [`Damage`] |
//! | `channel` | The data's way through the sealing PEs, the wire and the opening PEs |
//! | `software_speed` | The same work in optimised libraries |
//!
//! The folder uses the settings, the projection, the watch on the host and the software baselines.

mod channel;
mod chunk;
mod exchange;
mod input;
mod software_speed;
mod wire;

use std::path::Path;

use pqcha_devices::Target;
use pqcha_results::bench::{ASSUMED_MASTER_BITS, BusPerOp};
use pqcha_results::hybrid::{Hybrid, Speed, Transmission};
use pqcha_results::published::MOST_QUOTED_CALL;
use pqcha_results::units::ASSUMED_MHZ;
use pqcha_results::{Figure, Host, Source};
use pqcha_runtime::{Calling, Cost, Op, Scheme};
use pqcha_software::Seeded;
use pqcha_software::baselines::Cipher;

use crate::error::BenchError;
use crate::host::Watch;
use crate::progress::{Step, Steps};
use crate::projection::{Limits, LinkModel, assumed_memory_use};
use crate::settings::Settings;
use crate::target::source_of_times;
use channel::{Channel, Sent};
use exchange::{Exchange, Secrets};
use input::Input;
pub use wire::Damage;

/// The key exchanges that are timed for each input, unless the user gives a number.
const EXCHANGES: usize = 20;

/// How often the PEs read each byte of the data: sealing reads it once, and opening twice.
const READS_PER_BYTE: f64 = 3.0;

/// How often the PEs write each byte of the data: sealing and opening write it once each.
const WRITES_PER_BYTE: f64 = 2.0;

/// Sends data through the PEs of `target`, and sets software and the link's ceiling beside their speed.
///
/// `input` is the file to send, or `-` for standard input. Without it, a made-up file and a made-up
/// video are sent. `damage` harms the data on its way, which must make the run fail. `progress` hears
/// what is under way.
///
/// Of `settings`, the scheme, the way to call, the link, the seed and the number of samples count.
/// Without a scheme, the one of [`MOST_QUOTED_CALL`] is taken.
pub fn run(
    target: &Target,
    settings: &Settings,
    input: Option<&Path>,
    damage: Option<Damage>,
    progress: &mut dyn FnMut(Step<'_>),
) -> Result<Hybrid, BenchError> {
    let (scheme, way) = scheme_and_way(settings)?;
    let executor = target.executor().ok_or_else(|| usage("needs a card, not `software`"))?;
    let executor = executor.with_calling(way);
    let device = executor.device().info();
    let source = source_of_times(&device);
    let model = LinkModel::warm(&settings.link, device.clock_mhz.unwrap_or(ASSUMED_MHZ));
    let exchange_count = settings.method.samples.unwrap_or(EXCHANGES);
    let mut random = Seeded::new(settings.method.seed, "hybrid");

    let secrets = Secrets::allocate(&executor, scheme)?;
    let channel = Channel {
        target,
        executor: &executor,
        sender_key: secrets.sender_address(),
        receiver_key: secrets.receiver_address(),
        damage,
        cancel: &settings.cancel,
    };
    let inputs = match input {
        Some(path) => vec![Input::open(path)?],
        None => Input::made_up(&mut random),
    };

    let steps = Steps::new(progress, inputs.len() + 1);
    let watch = Watch::of(settings);
    let mut send = |Input { name, content, frame_bytes }| {
        steps.begin(&name);
        // Each input gets a key of its own, since its nonces start again at 0.
        let mut exchanges = Vec::new();
        for _ in 0..exchange_count {
            exchanges.push(secrets.exchange(&mut random)?);
        }
        let set_up_ns = Figure::of(exchanges.iter().map(Exchange::total_ns), source);
        let (Some(set_up_ns), Some(last_exchange)) = (set_up_ns, exchanges.pop()) else {
            return Err(usage("needs at least one sample"));
        };
        let sent = channel.send(&name, content)?;
        Ok(Delivery { name, frame_bytes, set_up_ns, last_exchange, sent })
    };
    // An input may be a pipe, so it is sent only once, whatever the host does meanwhile.
    let send_all = || inputs.into_iter().map(&mut send).collect::<Result<Vec<_>, _>>();
    let deliveries = watch.only_if(device.physical).during(send_all)?;
    executor.give_back()?;

    steps.begin("software");
    let software = watch.measure(|| {
        let time_cipher = |delivery: &Delivery| {
            software_speed::time_cipher(&delivery.last_exchange.secret, &delivery.sent)
        };
        let rates: Vec<f64> = deliveries.value.iter().map(time_cipher).collect::<Result<_, _>>()?;
        Ok((software_speed::time_set_up(scheme)?, rates))
    })?;
    let (software_set_up, software_rates) = software.value;
    let warning = software.disturbance.or(deliveries.disturbance).map(|disturbance| {
        format!("{disturbance}, so the measured speeds are too low to compare anything with")
    });
    let mut transmissions = Vec::new();
    for (delivery, rate) in deliveries.value.into_iter().zip(software_rates) {
        let software = Speed::new(software_set_up.ns, rate, delivery.frame_bytes);
        transmissions.push(delivery.beside(software, model));
    }

    let libraries = software_set_up.libraries;
    Ok(Hybrid {
        device: device.name,
        host: Host::this(),
        commit: settings.commit.clone(),
        scheme: scheme.to_string(),
        calling: way.to_string(),
        link: settings.link.name.clone(),
        software: format!("{libraries} for {scheme}, and AWS-LC {} for the cipher", Cipher::code()),
        warnings: Vec::from_iter(warning),
        transmissions,
    })
}

/// One input that has come back intact.
struct Delivery {
    name: String,
    frame_bytes: Option<usize>,
    set_up_ns: Figure,
    last_exchange: Exchange,
    sent: Sent,
}

impl Delivery {
    /// Sets the PEs' speed beside that of `software`, and beside the ceiling of the link.
    fn beside(self, software: Speed, model: LinkModel<'_>) -> Transmission {
        let Self { name, frame_bytes, set_up_ns, last_exchange, sent } = self;
        let bytes = sent.bytes as f64;
        let pe_rate = bytes / sent.elapsed.as_secs_f64();
        let least_set_up_ns = link_overhead(model, &last_exchange.costs);
        let ceiling_rate = ceiling_bytes_per_s(model, bytes, &sent.cost);
        let cycles_per_byte = sent.cycles.map(|cycles| cycles as f64 / bytes);
        Transmission {
            input: name,
            bytes: sent.bytes,
            pes: Speed::new(set_up_ns, pe_rate, frame_bytes),
            software,
            ceiling: Speed::new(least_set_up_ns, ceiling_rate, frame_bytes),
            cycles_per_byte: cycles_per_byte.map(|value| Figure::single(value, Source::Simulated)),
        }
    }
}

fn usage(cause: &str) -> BenchError {
    BenchError::Usage(format!("the hybrid workload {cause}"))
}

/// Returns the one KEM and the one way to call that `settings` must have.
fn scheme_and_way(settings: &Settings) -> Result<(Scheme, Calling), BenchError> {
    let (usual_scheme, _) = MOST_QUOTED_CALL;
    match (&settings.schemes[..], &settings.ways[..]) {
        ([], &[way]) => Ok((usual_scheme, way)),
        (&[scheme], &[way]) if scheme.has(Op::Encaps) => Ok((scheme, way)),
        _ => Err(usage("takes one KEM, and one way to call")),
    }
}

/// Models the time that calls with these `costs` take on the link, if the PEs take none.
fn link_overhead(model: LinkModel<'_>, costs: &[Cost]) -> Figure {
    let bus = BusPerOp::of(costs, 1);
    Figure::modelled(model.times(&bus, 1, None).overhead_ns())
}

/// Models the bytes a second that the link and the memory path allow, if `bytes` have taken `cost`.
fn ceiling_bytes_per_s(model: LinkModel<'_>, bytes: f64, cost: &Cost) -> f64 {
    // The model takes the whole transmission for one operation.
    let bus = BusPerOp::of([cost], 1);
    let times = model.times(&bus, 1, None);
    let memory =
        assumed_memory_use(READS_PER_BYTE * bytes, WRITES_PER_BYTE * bytes, ASSUMED_MASTER_BITS);
    let packing_ns = 0.0;
    bytes * Limits::new(model, times, &bus, &memory, packing_ns).ceiling().ops_per_s
}
