//! What stays in libtapasco's DMA buffers. Under `pqcha exec` they are files in memory, which belong to
//! the stand-in for the driver, so a test can read them even after the card is closed.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::os::unix::process::parent_id;
use std::path::Path;
use std::sync::Arc;

use pqcha_runtime::tapasco::{Card, Library};
use pqcha_runtime::{Backend, Device, Executor, Framing, Options, Request, Scheme, Transfer};
use pqcha_software::{Model, Seeded};

use crate::libraries::{on_every_library, with_library};
use crate::sandbox::{Ran, Sandbox};

/// More transfers than a ring has buffers.
const ROUNDS: usize = 40;

/// The memory that `pqcha exec` shares with this process: the DMA buffers, and the card's registers.
struct SharedMemory {
    files: Vec<File>,
}

impl SharedMemory {
    /// Opens the memory of the card that is open now.
    fn open() -> Self {
        let mut files = Vec::new();
        for entry in fs::read_dir(format!("/proc/{}/fd", parent_id())).unwrap() {
            let path = entry.unwrap().path();
            let target = fs::read_link(&path).unwrap_or_default();
            if target.to_string_lossy().starts_with("/memfd:pqcha") {
                files.push(File::open(path).unwrap());
            }
        }
        Self { files }
    }

    /// Counts the files that hold the last 16 bytes of `secret`, at a multiple of 16.
    fn count_holders(&self, secret: &[u8]) -> usize {
        let piece = &secret[secret.len() - 16..];
        let holds_piece = |file: &&File| {
            let mut content = vec![0; file.metadata().unwrap().len() as usize];
            file.read_exact_at(&mut content, 0).unwrap();
            content.chunks(piece.len()).any(|chunk| chunk == piece)
        };
        self.files.iter().filter(holds_piece).count()
    }
}

fn open_card() -> Card {
    Library::find().unwrap().open(0).unwrap()
}

fn executor(card: &Arc<Card>, transfer: Transfer) -> Executor {
    let mut options = Options::default();
    options.calling.transfer = transfer;
    Executor::new(Arc::<Card>::clone(card), options)
}

fn giving_back_clears_both_directions(transfer: Transfer) {
    let card = Arc::new(open_card());
    let memory = SharedMemory::open();
    let executor = executor(&card, transfer);
    let seed = Seeded::new(1, "seed").bytes(64);
    let keygen = Request::Keygen { seed: seed.clone().into() };
    let keys = Model::default().perform(Scheme::MlKem512, &keygen).unwrap();
    // The first half of the seed only goes to the card, and the start of the key only comes back.
    let secrets = [&seed[..32], &keys.field("sk").unwrap()[..768]];

    for _ in 0..ROUNDS {
        assert_eq!(executor.perform(Scheme::MlKem512, &keygen).as_ref(), Ok(&keys));
    }
    for secret in secrets {
        assert!(memory.count_holders(secret) > 0, "the search must find what is not cleared");
    }
    let cost = executor.give_back().unwrap();
    assert_eq!(secrets.map(|secret| memory.count_holders(secret)), [0, 0]);
    assert!(cost.bus.clearing_transfers >= 64 && !cost.clearing.is_zero());
    assert_eq!(cost.bus.dma_transfers, 0);
    assert_eq!(executor.give_back().unwrap().bus.clearing_transfers, 0);
}

fn calls_without_secrets_pay_nothing() {
    let model = Model::default();
    let keygen = Request::Keygen { seed: vec![1; 32].into() };
    let keys = model.perform(Scheme::MlDsa44, &keygen).unwrap();
    let verify = Request::Verify {
        pk: keys.field("pk").unwrap().into(),
        sm: vec![0; 2430].into(),
        framing: Framing::raw(),
    };
    let executor = executor(&Arc::new(open_card()), Transfer::Packed);
    assert_eq!(executor.perform(Scheme::MlDsa44, &verify), model.perform(Scheme::MlDsa44, &verify));
    assert_eq!(executor.give_back().unwrap().bus.clearing_transfers, 0);
}

fn closing_the_card_clears_transfers_of(bytes: usize) {
    let card = open_card();
    let memory = SharedMemory::open();
    // Every stretch of a buffer then holds the secret.
    let secret = Seeded::new(2, "secret").bytes(16);
    let mut data = secret.repeat(bytes / secret.len());
    let address = card.allocate(bytes).unwrap();
    for round in 0..ROUNDS {
        // The lengths differ, so that long transfers start at every place in a ring.
        let length = if round % 3 == 0 { secret.len() } else { bytes };
        card.copy_in(address, &data[..length]).unwrap();
        card.copy_out(address, &mut data[..length]).unwrap();
    }
    card.free(address).unwrap();
    assert!(memory.count_holders(&secret) >= 8, "the search must find what is not cleared");
    drop(card);
    assert_eq!(memory.count_holders(&secret), 0, "{bytes} bytes");
}

#[test]
#[ignore = "is run under `pqcha exec` by the test below"]
fn behind_the_driver() {
    giving_back_clears_both_directions(Transfer::Packed);
    giving_back_clears_both_directions(Transfer::Separate);
    calls_without_secrets_pay_nothing();
    // The longer transfers take two buffers of the default size, or two of those that are set below.
    for bytes in [1024, 6000, 300 << 10] {
        closing_the_card_clears_transfers_of(bytes);
    }
}

fn no_secret_stays_in_the_dma_buffers(library: &Path) {
    let other_sizes =
        [("TAPASCO__DMA__WRITE_BUFFER_SIZE", "4096"), ("TAPASCO__DMA__READ_BUFFER_SIZE", "524288")];
    for settings in [&[][..], &other_sizes] {
        let sandbox = Sandbox::new();
        let mut command = with_library(&sandbox, library, "exec --pe ml-kem-512,ml-dsa-44 --");
        command.arg(std::env::current_exe().unwrap());
        command.args(["--ignored", "--exact", "bounce_buffers::behind_the_driver"]);
        Ran::from(command.envs(settings.iter().copied())).exits(0).says(" 1 passed");
    }
}

on_every_library!(no_secret_stays_in_the_dma_buffers);
