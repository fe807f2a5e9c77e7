//! The table `[slurm]` of a sweep file. Each value is kept in the spelling that `sbatch` is given.

use pqcha_devices::cores::words::objection;
use serde::Deserialize;

use super::values::{Positive, TimeSpan};
use crate::sweep::slurm::Request;

/// The time limit of a job, if the file names none: one day.
const DEFAULT_TIME: &str = "1-00:00:00";

/// The options of `sbatch` that pqcha sets itself, or that would keep it from following its jobs.
const RESERVED_OPTIONS: [&str; 11] = [
    "array",
    "chdir",
    "dependency",
    "error",
    "export",
    "job-name",
    "output",
    "parsable",
    "test-only",
    "wait",
    "wrap",
];

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SlurmKeys {
    partition: Option<SlurmName>,
    account: Option<SlurmName>,
    memory: Option<Memory>,
    time: Option<SlurmTime>,
    parallel: Option<Positive>,
    /// Each is read as an `Option`, which gives an error in it its own line.
    #[serde(default)]
    options: Vec<Option<SbatchOption>>,
}

impl SlurmKeys {
    /// Returns what each job asks for, if it runs `threads` threads.
    pub fn request(&self, threads: u32, default_memory: &str) -> Request {
        let users_options: Vec<_> =
            self.options.iter().flatten().map(|SbatchOption(option)| option.clone()).collect();
        let time = self.time.as_ref().map_or(DEFAULT_TIME, |SlurmTime(time)| time);

        let mut options = vec![format!("--cpus-per-task={threads}"), format!("--time={time}")];
        if let Some(Memory(memory)) = &self.memory {
            options.push(format!("--mem={memory}"));
        } else if !users_options.iter().any(|option| option.starts_with("--mem-per-")) {
            options.push(format!("--mem={default_memory}"));
        }
        if let Some(SlurmName(partition)) = &self.partition {
            options.push(format!("--partition={partition}"));
        }
        if let Some(SlurmName(account)) = &self.account {
            options.push(format!("--account={account}"));
        }
        options.extend(users_options);
        Request { options, parallel: self.parallel.map(Positive::get) }
    }
}

/// The name of a partition or an account.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct SlurmName(String);

impl TryFrom<String> for SlurmName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match objection(&name, "_-.,+@:") {
            Some(why) => Err(format!("the name `{name}` {why}")),
            None => Ok(Self(name)),
        }
    }
}

/// An amount of memory, which the file may write as `32G`, `32 GB` or `32 GiB`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Memory(String);

impl TryFrom<String> for Memory {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let unit_start = text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(0);
        let (digits, unit) = text.split_at(unit_start);
        let unit = unit.trim().to_uppercase();
        let prefix = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(&unit);
        match digits.parse::<u32>() {
            Ok(number) if ["M", "G", "T"].contains(&prefix) => {
                Ok(Self(format!("{number}{prefix}")))
            }
            _ => Err(format!("`{text}` is no amount of memory like \"32G\" or \"4096M\"")),
        }
    }
}

/// A time limit. The file has it as a [`TimeSpan`], or in one of the two of Slurm's forms that cannot
/// be misread: `[days-]hours:minutes:seconds`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct SlurmTime(String);

impl TryFrom<String> for SlurmTime {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let separators = text.replace(|letter: char| letter.is_ascii_digit(), "");
        let has_every_number = text.split(['-', ':']).all(|number| !number.is_empty());
        if matches!(separators.as_str(), "::" | "-::") && has_every_number {
            return Ok(Self(text));
        }
        let TimeSpan(length) = text.try_into()?;
        let minutes = length.as_secs().div_ceil(60);
        let hours = minutes / 60;
        let days = hours / 24;
        Ok(Self(format!("{days}-{:02}:{:02}:00", hours % 24, minutes % 60)))
    }
}

/// A further option for `sbatch`, such as `--qos=long`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct SbatchOption(String);

impl TryFrom<String> for SbatchOption {
    type Error = String;

    fn try_from(option: String) -> Result<Self, String> {
        let without_dashes = option.strip_prefix("--").unwrap_or_default();
        let name = without_dashes.split('=').next().unwrap_or_default();
        if name.is_empty() || objection(name, "-").is_some() || option.contains(char::is_control) {
            return Err(format!("`{option}` is no option like \"--qos=long\""));
        }
        if RESERVED_OPTIONS.contains(&name) {
            return Err(format!("--{name} cannot be set: pqcha needs it for itself"));
        }
        Ok(Self(option))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_memory_reach_sbatch_in_its_own_spelling() {
        let time = |text: &str| SlurmTime::try_from(text.to_owned()).ok().map(|time| time.0);
        assert_eq!(time("36h 30m").as_deref(), Some("1-12:30:00"));
        assert_eq!(time("10s").as_deref(), Some("0-00:01:00"));
        assert_eq!(time("168:00:00").as_deref(), Some("168:00:00"));
        // Slurm would take these for 12 minutes each.
        assert_eq!([time("12"), time("12:00"), time("12M")], [None, None, None]);
        let memory = |text: &str| Memory::try_from(text.to_owned()).ok().map(|memory| memory.0);
        assert_eq!(memory("32 GiB").as_deref(), Some("32G"));
        assert_eq!([memory("32"), memory("G"), memory("1.5G")], [None, None, None]);
    }
}
