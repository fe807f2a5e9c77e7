//! Reads the `csynth.xml` of Vivado HLS and Vitis HLS.

use std::path::Path;

use pqcha_results::{Area, Figure};
use pqcha_system::FileError;
use roxmltree::{Document, Error};

use super::text::Report;

/// What the HLS compiler expects of a kernel, before any logic synthesis.
#[derive(Clone, Debug, PartialEq)]
pub struct HlsEstimate {
    /// The compiler's release, such as `2022.2`.
    pub version: String,
    /// The clock period that the kernel was scheduled for.
    pub target_period_ns: f64,
    /// The clock period that the compiler expects the kernel to reach.
    pub period_ns: f64,
    /// The latency of the shortest call. It is absent where a loop's length depends on its data.
    pub best_cycles: Option<f64>,
    /// The latency of the longest call. It is absent where a loop's length depends on its data.
    pub worst_cycles: Option<f64>,
    /// The kernel's area.
    pub used: Area,
}

impl HlsEstimate {
    /// Reads the report at `path`.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let report = Report::read(path)?;
        let xml = Xml::parse(&report)?;
        Ok(Self {
            version: xml.element("ReportVersion/Version")?.text.to_owned(),
            target_period_ns: xml.number("UserAssignments/TargetClockPeriod")?,
            period_ns: xml
                .number("PerformanceEstimates/SummaryOfTimingAnalysis/EstimatedClockPeriod")?,
            best_cycles: xml.latency("Best")?,
            worst_cycles: xml.latency("Worst")?,
            used: xml.area()?,
        })
    }
}

/// A report that has been parsed.
struct Xml<'a> {
    report: &'a Report<'a>,
    document: Document<'a>,
}

struct Element<'a> {
    line: u64,
    text: &'a str,
}

impl<'a> Xml<'a> {
    fn parse(report: &'a Report<'a>) -> Result<Self, FileError> {
        match Document::parse(&report.text) {
            Ok(document) => Ok(Self { report, document }),
            Err(Error::UnclosedRootNode | Error::UnexpectedEndOfStream | Error::NoRootNode) => {
                Err(report.lacks("`</profile>`"))
            }
            Err(error) => {
                let line = error.pos().row.into();
                Err(report.error(line, format!("is no whole XML file: {error}")))
            }
        }
    }

    /// Follows the names in `path` from the root. It goes only from parent to child, since the same
    /// elements come again, deeper down, for each function that the top calls.
    fn find(&self, path: &str) -> Option<Element<'_>> {
        let mut node = self.document.root_element();
        for name in path.split('/') {
            node = node.children().find(|child| child.has_tag_name(name))?;
        }
        let line = self.document.text_pos_at(node.range().start).row.into();
        Some(Element { line, text: node.text().unwrap_or_default().trim() })
    }

    fn element(&self, path: &str) -> Result<Element<'_>, FileError> {
        self.find(path).ok_or_else(|| self.report.lacks(&format!("`{path}`")))
    }

    fn number(&self, path: &str) -> Result<f64, FileError> {
        let element = self.element(path)?;
        self.report.number(element.line, path, element.text)
    }

    /// Reads the cycles of the `Best` or the `Worst` case.
    fn latency(&self, case: &str) -> Result<Option<f64>, FileError> {
        let path = format!("PerformanceEstimates/SummaryOfOverallLatency/{case}-caseLatency");
        match self.element(&path)?.text {
            "undef" | "?" => Ok(None),
            _ => self.number(&path).map(Some),
        }
    }

    fn area(&self) -> Result<Area, FileError> {
        let path_of = |resource: &str| format!("AreaEstimates/Resources/{resource}");
        let has = |resource: &str| self.find(&path_of(resource)).is_some();
        let count = |resource: &str| self.number(&path_of(resource)).map(Figure::estimated);
        Ok(Area {
            lut: count("LUT")?,
            ff: count("FF")?,
            bram36: Figure::estimated(count("BRAM_18K")?.value / 2.0),
            dsp: if has("DSP48E") { count("DSP48E")? } else { count("DSP")? },
            uram: if has("URAM") { Some(count("URAM")?) } else { None },
        })
    }
}
