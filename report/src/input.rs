//! Result files, known by their content.

use std::path::{Path, PathBuf};

use pqcha_bench::hybrid::Hybrid;
use pqcha_bench::partition::Partition;
use pqcha_bench::{Bottleneck, Figure, Report};
use pqcha_system::FileError;
use pqcha_system::json::Json;
use serde::Deserialize;

/// The newest schema of a sweep's results, and of `kat`'s.
const SCHEMA: u32 = 1;

#[derive(Deserialize)]
pub(crate) struct Sweep {
    pub points: Vec<Point>,
}

#[derive(Deserialize)]
pub(crate) struct Point {
    pub platform: String,
    pub design: String,
    pub pes: Vec<Instances>,
    pub status: String,
    pub mhz: Option<f64>,
    pub area: Option<Area>,
    pub cause: Option<String>,
    /// Only in the `open` flow, like the next.
    pub batch: Option<u32>,
    pub projection: Option<Projection>,
}

#[derive(Deserialize)]
pub(crate) struct Projection {
    pub setting: String,
    pub scheme: String,
    pub op: String,
    pub mhz: f64,
    pub area: Area,
    pub logic_delay_ns: Figure,
    pub cycles: Figure,
    pub ops_per_s: Figure,
    pub bottleneck: Bottleneck,
    /// A point without it was projected with no limit in the path to memory.
    pub host_cores: Option<Figure>,
    pub fits: u32,
    pub reserve: u32,
    pub software_ns: Figure,
    pub software: String,
}

#[derive(Deserialize)]
pub(crate) struct Instances {
    pub name: String,
    pub count: u32,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Area {
    pub lut: Figure,
    pub ff: Figure,
    pub bram36: Figure,
    pub dsp: Figure,
}

#[derive(Deserialize)]
pub(crate) struct Kat {
    pub device: String,
    /// `emulated` where a stand-in was behind the driver.
    pub source: Option<String>,
    pub suites: Vec<Suite>,
    pub faults: Vec<serde::de::IgnoredAny>,
    pub errors: Vec<KatError>,
    #[serde(default)]
    pub notes: Vec<String>,
    #[serde(default)]
    pub not_checked: Vec<NotChecked>,
    pub device_error: Option<String>,
    pub interrupted: bool,
}

#[derive(Deserialize)]
pub(crate) struct KatError {
    pub file: String,
    pub message: String,
}

#[derive(Deserialize)]
pub(crate) struct NotChecked {
    pub check: String,
}

#[derive(Deserialize)]
pub(crate) struct Suite {
    /// `vectors`, `checks` or `random`.
    #[serde(default)]
    pub kind: String,
    pub file: String,
    pub scheme: String,
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
}

/// Each with the name of its file, or files.
#[derive(Default)]
pub(crate) struct Inputs {
    pub runs: Vec<(String, Report)>,
    pub sweeps: Vec<(String, Sweep)>,
    pub kats: Vec<(String, Kat)>,
    pub partitions: Vec<(String, Partition)>,
    pub hybrids: Vec<(String, Hybrid)>,
    pub paths: Vec<PathBuf>,
}

impl Inputs {
    /// A folder stands for the results of the sweep in it.
    pub fn add(&mut self, named: &Path) -> Result<(), FileError> {
        let path = if named.is_dir() { named.join("results.json") } else { named.into() };
        let (json, name) = (Json::read(&path)?, named.display().to_string());
        if json.has("results") {
            json.check_schema(Report::SCHEMA)?;
            self.add_run(name, json.parse()?);
        } else if json.has("points") {
            json.check_schema(SCHEMA)?;
            self.sweeps.push((name, json.parse()?));
        } else if json.has("suites") {
            json.check_schema(SCHEMA)?;
            self.kats.push((name, json.parse()?));
        } else if json.has("partitions") {
            json.check_schema(Partition::SCHEMA)?;
            self.partitions.push((name, json.parse()?));
        } else if json.has("hybrid") {
            json.check_schema(Hybrid::SCHEMA)?;
            self.hybrids.push((name, json.parse()?));
        } else if json.has("link") {
            return Err(FileError::new(name, "is a link, and no result")
                .advise("give it to `pqcha bench --link`"));
        } else {
            return Err(FileError::new(
                name,
                "is no result of `pqcha bench`, `partition`, `sweep` or `kat`",
            ));
        }
        self.paths.push(path);
        Ok(())
    }

    fn add_run(&mut self, name: String, run: Report) {
        match self.runs.iter_mut().find(|(_, other)| other.goes_with(&run)) {
            Some((names, other)) => {
                *names = format!("{names}, {name}");
                other.extend(run);
            }
            None => self.runs.push((name, run)),
        }
    }
}
