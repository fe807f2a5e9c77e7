//! The errors for a card that cannot be opened. Each says what the user can do about it.

use crate::Error;

const LOAD_ADVICE: &str =
    "load a bitstream and the driver with `tapasco-load-bitstream FILE --reload-driver`";

const BUSY: &str = "is busy";
const FORBIDDEN: &str = "may not be opened by this user";

// libtapasco reports an error only as text, which ends in the operating system's message. These are the
// words by which each kind of failure is known.
const BUSY_WORDS: &[&str] = &["EBUSY", "os error 16)", "EMFILE", "register eventfd"];
/// These are `EACCES` and `EPERM`.
const FORBIDDEN_WORDS: &[&str] = &["os error 13)", "os error 1)"];
/// These are `ENOENT` and `ENXIO`.
const MISSING_WORDS: &[&str] = &["os error 2)", "os error 6)"];

/// Says whether `error`, which [`Library::open`](super::Library::open) or
/// [`Library::cards`](super::Library::cards) gave, leaves it possible that someone else is using the card.
///
/// That is so if the card is busy, or if this user may not open it to find out.
pub fn may_be_in_use(error: &Error) -> bool {
    let message = error.to_string();
    [BUSY, FORBIDDEN].iter().any(|state| message.contains(&format!(" {state}: ")))
}

/// Returns the error for a card `index` that is not among the driver's `count` cards.
pub(super) fn no_such_card(index: u32, count: usize) -> Error {
    let message = match count {
        0 => format!("the TaPaSCo driver has found no card\n  {LOAD_ADVICE}"),
        _ => format!(
            "there is no card {index}: the driver has {count}, numbered from 0\n  \
             `pqcha status` lists them"
        ),
    };
    Error::Device(message)
}

/// Returns the error for `subject`, a card or the driver, which has failed to open because of `cause`.
pub(super) fn cannot_open(subject: &str, cause: &str) -> Error {
    let mentions = |words: &[&str]| words.iter().any(|word| cause.contains(word));
    let error = |state: &str, advice: &str| {
        Error::Device(format!("{subject} {state}: {cause}\n  {advice}"))
    };
    if mentions(BUSY_WORDS) {
        error(BUSY, "another program has it; wait for that to end (`fuser /dev/tlkm` names it)")
    } else if mentions(FORBIDDEN_WORDS) {
        let advice = "/dev/tlkm* belong to whoever loaded the driver: \
                      `sudo chown $USER /dev/tlkm*`, or give them to a group with a udev rule";
        error(FORBIDDEN, advice)
    } else if mentions(MISSING_WORDS) {
        let advice =
            format!("{LOAD_ADVICE}; without a card, put `pqcha exec --` before this command");
        error("is not there", &advice)
    } else {
        let advice = "is a TaPaSCo bitstream loaded, with the driver of the library's release?";
        error("cannot be opened", advice)
    }
}
