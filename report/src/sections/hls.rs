//! The section of a high-level synthesis: the kernels that have become Verilog, and those that have not.

use pqcha_results::hls::{HlsRecord, HlsResult};
use pqcha_results::{Document, Source, counted, whole};

use crate::chart::style::Fill;
use crate::chart::{Axis, Bar, BarChart, Frame, Row, Segment};
use crate::exhibit::Exhibit;
use crate::input::Input;
use crate::section::{Group, Section, Standing, Verdict};

pub(super) fn section(input: &Input, hls: &HlsResult) -> (Section, Verdict) {
    let built = hls.kernels.len();
    let all = counted(built + hls.failures.len(), "kernel");
    let mut finding = format!("{built} of {all} became Verilog");
    if let Some(first) = hls.failures.first() {
        finding += &format!("; the first that failed is {}", first.pe);
    }
    let mut answer = format!("{finding}.");
    if let Some((record, luts)) = with_luts(hls).max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        let HlsRecord { pe, board, mhz, tool, .. } = record;
        let luts = whole(luts);
        answer += &format!(
            " The largest is {pe}, with {luts} LUTs for {board} at {mhz} MHz (estimated, by {tool})."
        );
    }
    let section = Section {
        title: input.title("High-level synthesis", None),
        answers: vec![answer],
        facts: vec![("Limits", "This result holds no test of the Verilog.".into())],
        groups: vec![Group::open("Kernels").with(plot(hls)).with_tables(hls.tables())],
    };
    let (standing, word) = match (hls.failures.len(), built) {
        (0, 0) => (Standing::Doubt, "nothing built"),
        (0, _) => (Standing::Pass, "built"),
        _ => (Standing::Failure, "failed"),
    };
    (section, Verdict::new(standing, word, finding, (built > 0).then_some(Source::Estimated)))
}

/// Lists the kernels whose LUTs the compiler has guessed.
fn with_luts(hls: &HlsResult) -> impl Iterator<Item = (&HlsRecord, f64)> {
    hls.kernels.iter().filter_map(|kernel| Some((&kernel.record, kernel.record.area.lut?.value)))
}

/// Draws the LUTs of the kernels, if there are several to compare.
fn plot(hls: &HlsResult) -> Option<Exhibit> {
    let row = |(record, luts): (&HlsRecord, f64)| {
        Row::single(&record.pe, Bar::new(Segment::stack([(luts, Fill::BLUE)]), whole(luts)))
    };
    let rows: Vec<_> = with_luts(hls).map(row).collect();
    if rows.len() < 2 {
        return None;
    }
    let sources = vec!["estimated: by the HLS compiler, before any logic synthesis.".into()];
    let frame = Frame { title: "Area of the kernels".into(), sources };
    let chart = BarChart { frame, legend: Vec::new(), panels: vec![Axis::linear("LUTs")], rows };
    Exhibit::plot("hls", "The compiler's own guess for each kernel.", chart)
}
