//! Reads the arguments of the C function from Vitis HLS's `csynth.xml` or `csynth.rpt`. The reports of
//! Vivado HLS do not list them.

use roxmltree::Node;

use super::Declared;
use crate::cores::draft::argument::Flow;

pub(super) const XML_FILE_NAME: &str = "csynth.xml";

/// The reports as text. The second is the copy that the unified IDE makes.
pub(super) const TEXT_FILE_NAMES: [&str; 2] = ["csynth.rpt", "hls_compile.rpt"];

/// What the summary at the head of the text says before the quoted name of the top function.
const TITLE: &str = "Synthesis Summary Report of '";
const ARGUMENTS_HEADING: &str = "* Top Function Arguments";
const MAPPING_HEADING: &str = "* SW-to-HW Mapping";

/// How the names of Vitis's masters begin.
const MASTER_PREFIX: &str = "m_axi";

/// What one report says.
pub(super) struct Report {
    /// The name of the C function.
    pub top: String,
    pub arguments: Vec<Declared>,
}

pub(super) fn read_xml(root: Node) -> Option<Report> {
    let top = root.descendants().find(|node| node.has_tag_name("TopModelName"))?.text()?;
    let mut arguments = Vec::new();
    for argument in root.descendants().filter(|node| node.has_tag_name("Arg")) {
        let Some(name) = argument.attribute("ArgName") else { continue };
        let attribute = |name| argument.attribute(name).unwrap_or_default();
        let mut interfaces = argument.descendants().filter_map(|node| node.attribute("interface"));
        arguments.push(Declared {
            name: name.into(),
            flow: flow(attribute("direction"), attribute("srcType")),
            is_pointer: Some(interfaces.any(|interface| interface.starts_with(MASTER_PREFIX))),
        });
    }
    Some(Report { top: top.trim().into(), arguments })
}

pub(super) fn read_text(text: &str) -> Option<Report> {
    let (top, _) = text.split_once(TITLE)?.1.split_once('\'')?;
    let mapping = rows_below(text, MAPPING_HEADING);
    let mut arguments = Vec::new();
    for row in rows_below(text, ARGUMENTS_HEADING) {
        let [name, direction, c_type, ..] = row[..] else { continue };
        let is_on_master = |row: &Vec<&str>| matches!(row[..], [of, interface, ..] if of == name && interface.starts_with(MASTER_PREFIX));
        // The table has a row for the return value too.
        if name != "return" {
            arguments.push(Declared {
                name: name.into(),
                flow: flow(direction, c_type),
                is_pointer: (!mapping.is_empty()).then(|| mapping.iter().any(is_on_master)),
            });
        }
    }
    Some(Report { top: top.into(), arguments })
}

/// Lists the cells of each row of the table below `heading`, without the row of titles.
fn rows_below<'a>(text: &'a str, heading: &str) -> Vec<Vec<&'a str>> {
    let below = text.lines().map(str::trim).skip_while(|line| *line != heading).skip(1);
    let table =
        below.skip_while(|line| line.is_empty()).take_while(|line| line.starts_with(['+', '|']));
    let rows = table.filter_map(|line| line.strip_prefix('|')).skip(1);
    rows.map(|row| row.split('|').map(str::trim).collect()).collect()
}

/// A `const` type counts for more than the direction, which may be that of a whole shared master.
fn flow(direction: &str, c_type: &str) -> Option<Flow> {
    Flow::of_c_type(c_type).or(match direction {
        "in" => Some(Flow::In),
        "out" => Some(Flow::Out),
        "inout" => Some(Flow::InOut),
        _ => None,
    })
}
