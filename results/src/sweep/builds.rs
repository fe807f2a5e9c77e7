//! Sets the designs that a sweep has built beside the PQC-HA paper's PEs for the same calls.

use super::{Point, SweepResult};
use crate::published::pqc_ha;
use crate::{Area, Board, Source};

/// A point of a sweep of the `tapasco` flow, or one of the paper's PEs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Build<'a> {
    /// TaPaSCo's name for the board.
    pub platform: &'a str,
    /// The design's name for people.
    pub name: String,
    /// The point's status, or what the paper says of its PE. It is `ok` for a design without a flaw.
    pub status: String,
    /// The clock and the area, once the design has been routed.
    pub figures: Option<BuildFigures>,
}

/// The clock and the area of a routed design.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BuildFigures {
    /// The clock that the design was built for.
    pub mhz: u32,
    /// The area of the PEs alone.
    pub area: Area,
}

impl BuildFigures {
    /// Tells where the figures come from.
    pub fn source(&self) -> Source {
        self.area.lut.source
    }
}

impl SweepResult {
    /// Lists every point. Each of the paper's PEs stands once, below the last point that it is for.
    pub fn builds(&self) -> Vec<Build<'_>> {
        let mut builds = Vec::new();
        for point in &self.points {
            builds.push(Build {
                platform: &point.design.platform,
                name: point.design.design.clone(),
                status: point.standing.status.to_string(),
                figures: point
                    .built
                    .as_ref()
                    .map(|built| BuildFigures { mhz: built.mhz, area: built.area }),
            });
            if let Some(theirs) = papers_build(point) {
                builds.retain(|earlier| *earlier != theirs);
                builds.push(theirs);
            }
        }
        builds
    }
}

/// Finds the paper's PE for a point that holds one instance of one PE.
fn papers_build(point: &Point) -> Option<Build<'_>> {
    let [only] = point.design.pes.as_slice() else { return None };
    if only.count != 1 {
        return None;
    }
    let theirs = pqc_ha::design_beside(Board::named(&point.design.platform)?, &only.name)?;
    Some(Build {
        platform: &point.design.platform,
        name: format!("PQC-HA {}", theirs.pe),
        status: theirs.status.into(),
        figures: Some(BuildFigures { mhz: theirs.mhz, area: theirs.area }),
    })
}
