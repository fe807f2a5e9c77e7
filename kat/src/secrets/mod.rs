//! The secrets of each function, and the test that a core's timing does not depend on one.
//!
//! | File | Its job |
//! |---|---|
//! | this one | Lists the secrets of a function. Those of a scheme stand in its folder of `pqcha-software` |
//! | `functions` | The secrets of hashes, GCM, ring jobs and lone blocks |
//! | `timing` | Chooses the values to compare, and finds a dependence in the logs of their calls |
//!
//! The checks of `kat` and the tests of `leak` both use it. It uses `record`.

mod functions;
pub(crate) mod timing;

use pqcha_runtime::Error;
use pqcha_software::schemes::algorithm;
use pqcha_software::secrets::Secret;

use crate::record::{FunctionId, Question, Stated};

/// Lists the secrets of `function`, for a PE that has `stated` this of itself. The one that matters most
/// comes first.
pub(crate) fn of(
    function: FunctionId,
    stated: &Stated,
    seed: u64,
) -> Result<Vec<Secret<Question>>, Error> {
    match function {
        FunctionId::Nist(scheme, op) => {
            let secrets = algorithm(scheme).secrets(op, &stated.limits, seed)?.into_iter();
            Ok(secrets.map(|secret| secret.map(move |call| Question::Nist(scheme, call))).collect())
        }
        FunctionId::Standard(function) => {
            let secrets = functions::of(function, stated, seed).into_iter();
            Ok(secrets.map(|secret| secret.map(move |job| Question::Job(function, job))).collect())
        }
    }
}
