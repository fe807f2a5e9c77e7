//! A whole application: a key exchange, and then data under AES-256-GCM. For `pqcha bench --workload hybrid`.

mod channel;
mod exchange;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use pqcha_devices::Target;
use pqcha_results::bench::{ASSUMED_MASTER_BITS, BusPerOp};
use pqcha_results::hybrid::{Hybrid, Speed, Transmission};
use pqcha_results::{Figure, Host, Source};
use pqcha_runtime::{Cost, Op, Scheme};
use pqcha_software::Seeded;
use pqcha_software::baselines::Cipher;
use pqcha_system::cannot_read;

use crate::limits::Limits;
use crate::memory::assumed_use;
use crate::projection::{ASSUMED_MHZ, Model};
use crate::sample::Sample;
use crate::software::fastest;
use crate::{BenchError, Settings};
pub use channel::Damage;
use channel::{Channel, Chunk};
use exchange::Secrets;

/// The file and the camera of Kang, Yang, Le and Lee, with three bytes a pixel.
const FILE_BYTES: usize = 320 * 1024;
const FRAME_BYTES: usize = 640 * 480 * 3;
const FRAMES: usize = 30;

const EXCHANGES: usize = 20;

/// A name, its content, and the size of its frames.
type Input = (String, Box<dyn Read>, Option<usize>);

fn inputs(path: Option<&Path>, random: &mut Seeded) -> Result<Vec<Input>, BenchError> {
    Ok(match path {
        Some(path) if path == Path::new("-") => {
            vec![("standard input".into(), Box::new(io::stdin()), None)]
        }
        Some(path) => {
            let file = File::open(path)
                .map_err(|it| BenchError::Usage(cannot_read(path, &it).to_string()))?;
            vec![(path.display().to_string(), Box::new(file), None)]
        }
        None => {
            let frame: std::rc::Rc<[u8]> = random.bytes(FRAME_BYTES).into();
            let append = |film: Box<dyn Read>, _| {
                Box::new(film.chain(io::Cursor::new(frame.clone()))) as Box<dyn Read>
            };
            vec![
                (
                    "a file of 320 KB".into(),
                    Box::new(io::Cursor::new(random.bytes(FILE_BYTES))),
                    None,
                ),
                (
                    format!("{FRAMES} frames of 640 x 480"),
                    (0..FRAMES).fold(Box::new(io::empty()), append),
                    Some(FRAME_BYTES),
                ),
            ]
        }
    })
}

/// Of `settings` it takes the scheme, the way to call, the link, the seed and the number of exchanges.
pub fn run(
    target: &Target,
    settings: &Settings,
    (input, damage): (Option<&PathBuf>, Option<Damage>),
    progress: &mut dyn FnMut(&str),
) -> Result<Hybrid, BenchError> {
    let usage = |cause: &str| BenchError::Usage(format!("the hybrid workload {cause}"));
    let (scheme, calling) = match (&settings.schemes[..], &settings.ways[..]) {
        ([], &[calling]) => (Scheme::MlKem768, calling),
        (&[scheme], &[calling]) if scheme.has(Op::Encaps) => (scheme, calling),
        _ => return Err(usage("takes one KEM, and one way to call")),
    };
    let executor = target.executor().ok_or_else(|| usage("needs a card, not `software`"))?;
    let (executor, info) = (&executor.with_calling(calling), executor.device().info());
    let source = crate::case::source(&info);
    let (model, mut random) = (
        Model { link: &settings.link, mhz: info.clock_mhz.unwrap_or(ASSUMED_MHZ), cold: false },
        Seeded::new(settings.method.seed, "hybrid"),
    );
    let (secrets, mut transmissions) = (Secrets::new(executor)?, Vec::new());
    let (library, software_set_up) = software_set_up(scheme)?;

    for (name, content, frame_bytes) in inputs(input.map(PathBuf::as_path), &mut random)? {
        progress(&name);
        // Each input gets a key of its own, since the nonces start again.
        let exchanges = (0..settings.method.samples.unwrap_or(EXCHANGES))
            .map(|_| secrets.exchange(scheme, &mut random));
        let exchanges = exchanges.collect::<Result<Vec<_>, _>>()?;
        let ns = |it: &Cost| Sample::of(std::slice::from_ref(it)).total();
        let set_up = Figure::of(exchanges.iter().map(|it| it.costs.iter().map(ns).sum()), source);
        let (set_up, last) =
            set_up.zip(exchanges.last()).ok_or_else(|| usage("needs at least one sample"))?;
        let channel = Channel {
            target,
            executor,
            keys: secrets.addresses(),
            damage,
            cancel: &settings.cancel,
        };
        let passed = channel.pass(&name, content)?;

        let bytes = passed.bytes as f64;
        let link = |costs: &[Cost]| model.parts(&BusPerOp::of(costs, 1), 1, None);
        transmissions.push(Transmission {
            input: name,
            bytes: passed.bytes,
            pes: Speed::new(set_up, bytes / passed.elapsed.as_secs_f64(), frame_bytes),
            software: Speed::new(
                software_set_up,
                software_rate(&last.secret, &passed.first)?,
                frame_bytes,
            ),
            ceiling: Speed::new(
                Figure::modelled(link(&last.costs).overhead()),
                ceiling(model, bytes, &passed.cost),
                frame_bytes,
            ),
            cycles_per_byte: passed
                .cycles
                .map(|it| Figure::single(it as f64 / bytes, Source::Simulated)),
        });
    }
    executor.give_back()?;
    Ok(Hybrid {
        device: info.name,
        host: Host::this(),
        commit: settings.commit.clone(),
        scheme: scheme.to_string(),
        calling: calling.to_string(),
        link: settings.link.name.clone(),
        software: format!("{library} for {scheme}, and AWS-LC {} for the cipher", Cipher::code()),
        transmissions,
    })
}

/// The bytes a second that the link and the memory path allow, if `bytes` have taken `cost`.
fn ceiling(model: Model<'_>, bytes: f64, cost: &Cost) -> f64 {
    // Sealing reads each byte once, and opening twice. Each writes it once.
    let memory = assumed_use(3.0 * bytes, 2.0 * bytes, ASSUMED_MASTER_BITS);
    let bus = BusPerOp::of([cost], 1);
    bytes * Limits::new(model, model.parts(&bus, 1, None), &bus, &memory, 0.0).ceiling().0
}

/// The fastest libraries for the three calls, and their times together.
fn software_set_up(scheme: Scheme) -> Result<(String, Figure), BenchError> {
    let fastest = scheme.ops().into_iter().map(|op| fastest(scheme, op));
    let (mut libraries, times): (Vec<_>, Vec<_>) = fastest.collect::<Result<_, _>>()?;
    libraries.sort();
    libraries.dedup();
    let sum = times.iter().map(|it: &Figure| it.value).sum();
    Ok((libraries.join(" or "), Figure::single(sum, Source::Measured)))
}

/// Bytes a second, on the first chunk. The PE must have sealed that as the library does: a round trip alone
/// would not show a PE that encrypts nothing.
fn software_rate(secret: &[u8], first: &[Chunk]) -> Result<f64, BenchError> {
    const ROUNDS: u32 = 200;
    let wrong = || {
        BenchError::Disagreement("chunk 0 is not what AWS-LC seals under the shared secret".into())
    };
    let [Chunk { nonce, aad, text, .. }, Chunk { text: ct, tag: Some(tag), .. }] = first else {
        return Err(wrong());
    };
    let (cipher, mut buffer) = (Cipher::new(secret)?, text.to_vec());
    cipher.seal(nonce, aad, &mut buffer)?;
    if buffer != [&ct[..], tag].concat() {
        return Err(wrong());
    }
    let began = Instant::now();
    for _ in 0..ROUNDS {
        cipher.open(nonce, aad, &mut buffer)?;
        cipher.seal(nonce, aad, &mut buffer)?;
    }
    Ok(text.len() as f64 / (began.elapsed() / ROUNDS).as_secs_f64())
}
