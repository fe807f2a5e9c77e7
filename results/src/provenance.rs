//! What a result is of, and what has made it.

use std::collections::BTreeMap;
use std::env;

use pqcha_system::shell_word;
use serde::{Deserialize, Serialize};

/// How many hex digits of a digest are shown to people.
const SHOWN_DIGITS: usize = 8;

/// The key `provenance` of a result. A result of release 0.1.0 has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The version of pqcha.
    pub pqcha: String,
    /// The commit that pqcha was built from, if it was built in a checkout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The words of the command line.
    #[serde(default)]
    pub command: Vec<String>,
    /// The version of each outside tool that has had a part in the result, by the tool's name.
    #[serde(default)]
    pub tools: BTreeMap<String, String>,
    /// The core that the result is of. The built-in HLS PEs and the reference model are no core.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub core: Option<CoreIdentity>,
    /// The other cores, if the result is of several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further_cores: Vec<CoreIdentity>,
}

impl Provenance {
    /// Records this pqcha and the command line of this process, with no tool and no core yet.
    pub fn of_this_process() -> Self {
        // The program's path says nothing about the result, and would name the user's folders.
        let mut command = vec!["pqcha".to_owned()];
        command.extend(env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()));
        Self { pqcha: env!("CARGO_PKG_VERSION").into(), command, ..Self::default() }
    }

    /// Adds a core that the result is of.
    pub fn add_core(&mut self, core: CoreIdentity) {
        match self.core {
            None => self.core = Some(core),
            Some(_) => self.further_cores.push(core),
        }
    }

    /// Records the line in which the tool `name` states its version.
    pub fn add_tool(&mut self, name: &str, version: &str) {
        self.tools.insert(name.into(), version.into());
    }

    /// Lists all cores that the result is of.
    pub fn cores(&self) -> impl Iterator<Item = &CoreIdentity> {
        self.core.iter().chain(&self.further_cores)
    }

    /// Writes the command as it would be typed into a shell.
    pub fn command_line(&self) -> String {
        let words: Vec<String> = self.command.iter().map(|word| shell_word(word)).collect();
        words.join(" ")
    }

    /// Names the cores for people, such as `mlkem small + sha3`. Returns `None` if there are none.
    pub fn core_names(&self) -> Option<String> {
        let names: Vec<String> = self.cores().map(CoreIdentity::label).collect();
        (!names.is_empty()).then(|| names.join(" + "))
    }
}

/// One Verilog core or HLS kernel, exactly as it was built.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CoreIdentity {
    /// The name that the manifest or the `kernel.json` gives.
    pub name: String,
    /// The preset that was chosen, as the manifest spells it.
    #[serde(default)]
    pub preset: Option<String>,
    /// The parameters that the manifest, the preset or the command line sets, as Verilog text.
    #[serde(default)]
    pub parameters: BTreeMap<String, String>,
    /// The names of those parameters that were set over the manifest and the preset.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overridden: Vec<String>,
    /// A SHA-256 over the content of the core's description and of all its files. It does not depend on
    /// the parameters, or on the folder in which the core lies.
    pub digest: String,
}

impl CoreIdentity {
    /// Names the core as the user has chosen it, such as `mlkem small DataWidth=128`.
    pub fn label(&self) -> String {
        let mut words = vec![self.name.clone()];
        words.extend(self.preset.clone());
        for (name, value) in &self.parameters {
            if self.overridden.contains(name) {
                words.push(format!("{name}={value}"));
            }
        }
        words.join(" ")
    }

    /// Returns the first digits of the digest.
    pub fn short_digest(&self) -> String {
        self.digest.chars().take(SHOWN_DIGITS).collect()
    }

    /// Tells whether both are built from the same sources with the same parameters, however those were
    /// chosen.
    pub fn is_same_hardware(&self, other: &Self) -> bool {
        self.name == other.name
            && self.digest == other.digest
            && self.parameters == other.parameters
    }
}
