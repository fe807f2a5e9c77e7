//! The PEs of one design: which they are, what the design is called, and whether TaPaSCo has room.

use std::rc::Rc;

use pqcha_results::MOST_MASTERS;
use pqcha_results::sweep::Instances;
use pqcha_runtime::Scheme;
use pqcha_system::settings::{Spanned, suggestion};

use super::library::{Library, PeSource};
use crate::flows::tapasco::bitstream::longest_file_name;
use crate::flows::tapasco::platform::{LOWEST_MHZ, Platform};
use crate::ip::pe_names;
use crate::sweep::error::SweepError;
use crate::sweep::file::{Composition, SweepFile};

/// The most bytes of a file's name on Linux.
const LONGEST_FILE_NAME: usize = 255;

/// The instances of one PE in a design.
pub(super) struct Member {
    pub pe: Instances,
    pub source: Rc<PeSource>,
}

impl Member {
    /// Returns the member with `factor` times as many instances.
    pub fn times(&self, factor: u32) -> Self {
        let pe = Instances { count: self.pe.count.saturating_mul(factor), ..self.pe.clone() };
        Self { pe, source: Rc::clone(&self.source) }
    }
}

/// Returns the PEs of `members` without their sources.
pub(super) fn instances(members: &[Member]) -> Vec<Instances> {
    members.iter().map(|member| member.pe.clone()).collect()
}

/// Finds the PEs that `composition` names, and loads their sources.
pub(super) fn resolve(
    file: &SweepFile,
    composition: &Spanned<Composition>,
    library: &mut Library,
) -> Result<Vec<Member>, SweepError> {
    let wrong = |cause: String| file.error_at(composition, cause);
    let mut members: Vec<Member> = Vec::new();
    for (written, count) in &composition.get_ref().members {
        for name in pes_named(written, library) {
            let Some(source) = library.load(name)? else {
                let error = wrong(format!("`{name}` is no PE and no scheme"));
                return Err(error.advise(advice_for_unknown(name, library)).into());
            };
            let id = source.id();
            if let Some(earlier) = members.iter().find(|member| member.pe.id == id) {
                let cause = if earlier.pe.name == name {
                    format!("`{name}` is in this composition twice")
                } else {
                    format!("`{}` and `{name}` both have the id {id}", earlier.pe.name)
                };
                return Err(wrong(cause).into());
            }
            members.push(Member { pe: Instances { name: name.into(), id, count: *count }, source });
        }
    }
    Ok(members)
}

/// Lists the PEs that `name` stands for. A scheme stands for all of its own, unless a kernel has its name.
fn pes_named<'n>(name: &'n str, library: &Library) -> Vec<&'n str> {
    match name.parse() {
        Ok(scheme) if !library.kernels.has(name) => pe_names::of_scheme(scheme),
        _ => vec![name],
    }
}

fn advice_for_unknown(name: &str, library: &Library) -> String {
    let mut known: Vec<&str> = library.kernels.names().collect();
    known.extend(Scheme::ALL.iter().map(|scheme| scheme.name()));
    known.extend(library.core_names());
    let general_advice = "`pqcha status` lists ours, and `kernels` and `cores` add yours";
    suggestion(name, known).unwrap_or(general_advice.into())
}

/// Says why TaPaSCo cannot build a design of `members` for `platform`, if it is too large.
pub(super) fn why_too_large(members: &[Member], platform: &Platform) -> Option<String> {
    let mut pes = 0;
    let mut masters = 0;
    for member in members {
        let count = u64::from(member.pe.count);
        pes += count;
        masters += count * u64::from(member.source.masters());
    }

    if pes > u64::from(platform.slot_count) {
        let Platform { name, slot_count, .. } = platform;
        return Some(format!(
            "with `counts`, this makes {pes} PEs, and {name} has room for {slot_count}"
        ));
    }
    if masters > u64::from(MOST_MASTERS) {
        let share =
            |member: &Member| format!("`{}` has {}", member.pe.name, member.source.masters());
        let shares: Vec<_> = members.iter().map(share).collect();
        return Some(format!(
            "with `counts`, this makes {masters} masters, and TaPaSCo connects at most \
             {MOST_MASTERS}: {}",
            shares.join(", ")
        ));
    }
    if longest_file_name(&platform.name, &instances(members), LOWEST_MHZ) > LONGEST_FILE_NAME {
        let cause = "TaPaSCo names its files after all kernels of a composition, and these are too \
                     many for a file's name";
        return Some(cause.into());
    }
    None
}

/// Describes a design, as in `kyber512 x2 + sha3 x1`. All PEs of a scheme, in equal numbers, go by the
/// scheme's name.
pub(super) fn describe(pes: &[Instances]) -> String {
    let mut parts = Vec::new();
    let mut rest = pes;
    while let Some(first) = rest.first() {
        let (name, length) = leading_scheme(rest).unwrap_or((&first.name, 1));
        parts.push(format!("{name} x{}", first.count));
        rest = &rest[length..];
    }
    parts.join(" + ")
}

/// Finds the scheme with whose PEs `pes` begins, in their order and in equal numbers. Returns its name,
/// and how many PEs it has.
fn leading_scheme(pes: &[Instances]) -> Option<(&'static str, usize)> {
    let count = pes.first()?.count;
    let equally_many = pes.iter().take_while(|pe| pe.count == count);
    let names: Vec<_> = equally_many.map(|pe| pe.name.as_str()).collect();
    Scheme::ALL.iter().find_map(|&scheme| {
        let of_scheme = pe_names::of_scheme(scheme);
        names.starts_with(&of_scheme).then_some((scheme.name(), of_scheme.len()))
    })
}
