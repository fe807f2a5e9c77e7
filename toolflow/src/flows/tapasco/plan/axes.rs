//! Checks the platforms and the clocks of a sweep file against those that TaPaSCo has.

use pqcha_devices::cores::words::name_objection;
use pqcha_results::Board;
use pqcha_system::FileError;
use pqcha_system::settings::Spanned;

use crate::flows::tapasco::platform::{LOWEST_MHZ, Platform};
use crate::sweep::file::{Clocks, Positive, Search, SweepFile};

/// The distance between two clocks of a search, if the file names none.
const DEFAULT_STEP_MHZ: u32 = 5;

/// Finds the platform that is `written` by TaPaSCo's name for it, or by one of our names for its board.
pub(super) fn platform(file: &SweepFile, written: &Spanned<String>) -> Result<Platform, FileError> {
    let name = match Board::named(written.get_ref()) {
        Some(board) => board.platform,
        None => written.get_ref(),
    };
    if let Some(objection) = name_objection(name, "_-") {
        return Err(file.error_at(written, format!("the platform `{name}` {objection}")));
    }
    let Some(installed) = Platform::installed() else { return Ok(Platform::with_defaults(name)) };
    if let Some(platform) = installed.iter().find(|known| known.name.eq_ignore_ascii_case(name)) {
        return Ok(platform.clone());
    }
    let names: Vec<_> = installed.iter().map(|known| known.name.as_str()).collect();
    let error = file.error_at(written, format!("TaPaSCo has no platform `{name}`"));
    Err(error.advise(format!("it has {}", names.join(", "))))
}

/// Returns a list for each point that a design gets on `platform`: the clocks which that point may try.
pub(super) fn clock_lists(
    file: &SweepFile,
    platform: &Platform,
) -> Result<Vec<Vec<u32>>, FileError> {
    match file.keys.clocks.get_ref() {
        Clocks::Each(list) => {
            list.items().iter().map(|clock| Ok(vec![checked_mhz(file, clock, platform)?])).collect()
        }
        Clocks::Highest(search) => Ok(vec![clocks_of_search(file, search, platform)?]),
    }
}

fn clocks_of_search(
    file: &SweepFile,
    search: &Search,
    platform: &Platform,
) -> Result<Vec<u32>, FileError> {
    let lowest = checked_mhz(file, &search.min, platform)?;
    let highest = checked_mhz(file, &search.max, platform)?;
    if lowest > highest {
        let cause = format!("`min` is above `max`: {lowest} > {highest}");
        return Err(file.error_at(&search.min, cause));
    }
    let step = search.step.map_or(DEFAULT_STEP_MHZ, Positive::get);
    let mut clocks: Vec<_> = (lowest..highest).step_by(step as usize).collect();
    clocks.push(highest);
    Ok(clocks)
}

fn checked_mhz(
    file: &SweepFile,
    clock: &Spanned<Positive>,
    platform: &Platform,
) -> Result<u32, FileError> {
    let mhz = clock.get_ref().get();
    let most = platform.maximum_frequency;
    if (LOWEST_MHZ..=most).contains(&mhz) {
        return Ok(mhz);
    }
    let name = &platform.name;
    let cause =
        format!("{mhz} MHz is outside the {LOWEST_MHZ} to {most} MHz that TaPaSCo has for {name}");
    Err(file.error_at(clock, cause))
}
