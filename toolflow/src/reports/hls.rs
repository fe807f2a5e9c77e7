//! `csynth.xml` of Vivado HLS and Vitis HLS.

use std::path::Path;

use pqcha_results::{Area, Figure};
use pqcha_system::FileError;
use roxmltree::{Document, Node};

use super::Report;

/// What the HLS compiler expects of a kernel, before any logic synthesis.
#[derive(Clone, Debug, PartialEq)]
pub struct HlsEstimate {
    pub version: String,
    pub target_period_ns: f64,
    pub period_ns: f64,
    /// Absent where a loop's length depends on its data.
    pub best_cycles: Option<f64>,
    pub worst_cycles: Option<f64>,
    pub used: Area,
}

impl HlsEstimate {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let report = Report::read(path)?;
        let document = Document::parse(&report.text).map_err(|error| match error {
            roxmltree::Error::UnclosedRootNode
            | roxmltree::Error::UnexpectedEndOfStream
            | roxmltree::Error::NoRootNode => report.lacks("`</profile>`"),
            _ => report.error(error.pos().row.into(), format!("is no whole XML file: {error}")),
        })?;
        // Only children count: the same elements follow for each function that the top calls.
        let find = |route: &str| {
            let child = |node: Node<'_, '_>, name| {
                node.children().find(|child| child.has_tag_name(name)).map(|child| child.id())
            };
            let node = route.split('/').try_fold(document.root_element(), |node, name: &str| {
                document.get_node(child(node, name)?)
            })?;
            let line = document.text_pos_at(node.range().start).row;
            Some((u64::from(line), node.text().unwrap_or_default().trim()))
        };
        let need = |route: &str| find(route).ok_or_else(|| report.lacks(&format!("`{route}`")));
        let number =
            |route: &str| need(route).and_then(|(at, text)| report.number(at, route, text));
        let cycles = |case: &str| {
            let route = format!("PerformanceEstimates/SummaryOfOverallLatency/{case}-caseLatency");
            match need(&route)?.1 {
                "undef" | "?" => Ok(None),
                _ => number(&route).map(Some),
            }
        };
        let area = |name: &str| format!("AreaEstimates/Resources/{name}");
        let count = |name: &str| number(&area(name)).map(Figure::estimated);
        let dsp = if find(&area("DSP48E")).is_some() { "DSP48E" } else { "DSP" };
        Ok(Self {
            version: need("ReportVersion/Version")?.1.to_owned(),
            target_period_ns: number("UserAssignments/TargetClockPeriod")?,
            period_ns: number("PerformanceEstimates/SummaryOfTimingAnalysis/EstimatedClockPeriod")?,
            best_cycles: cycles("Best")?,
            worst_cycles: cycles("Worst")?,
            used: Area {
                lut: count("LUT")?,
                ff: count("FF")?,
                bram36: Figure::estimated(count("BRAM_18K")?.value / 2.0),
                dsp: count(dsp)?,
                uram: find(&area("URAM")).map(|_| count("URAM")).transpose()?,
            },
        })
    }
}
