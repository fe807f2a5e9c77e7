//! The pipeline on libtapasco: it has a transfer in each direction inside the library at once.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use pqcha_runtime::tapasco::Library;
use pqcha_runtime::{Backend, Executor, Op, Options, Pipeline, Request, Scheme};
use pqcha_software::Model;

use crate::libraries::{cc, on_every_library, with_library};
use crate::sandbox::{Ran, Sandbox};

#[test]
#[ignore = "is run under `pqcha exec` by the test below"]
fn behind_the_driver() {
    let mut options = Options::default();
    options.calling.batch = NonZeroUsize::new(4).unwrap();
    options.calling.instances = NonZeroUsize::new(1);
    let executor = Executor::new(Arc::new(Library::find().unwrap().open(0).unwrap()), options);
    let pipeline = Pipeline::new(&executor, Scheme::MlKem512, Op::Keygen).unwrap();

    let requests: Vec<_> =
        (0..24).map(|byte| Request::Keygen { seed: (&[byte; 64]).into() }).collect();
    let expected = Model::default().perform_all(Scheme::MlKem512, &Vec::from_iter(&requests));
    let mut replies = Vec::new();
    pipeline
        .measure_blocking(requests, |result| replies.push(result.map(|(reply, _)| reply)))
        .unwrap();
    pipeline.close_blocking().unwrap();
    assert_eq!(replies, expected);
}

fn one_batch_goes_in_while_another_comes_out(library: &Path) {
    let sandbox = Sandbox::new();
    cc("tests/cli/meeting_transfers.c", &["-shared"], &sandbox.path("meeting.so"));
    // The library must see the calls before the one of `pqcha exec` answers them.
    let script = r#"LD_PRELOAD="./meeting.so:$LD_PRELOAD" exec "$0" "$@""#;
    let mut command = with_library(&sandbox, library, "exec --pe ml-kem-512 -- sh -c");
    command.arg(script).arg(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "overlap::behind_the_driver"]);
    Ran::from(&mut command).exits(0).says(" 1 passed").says("the transfers have met");
}

on_every_library!(one_batch_goes_in_while_another_comes_out);
