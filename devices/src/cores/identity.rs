//! Tells one state of a core's sources from another, for the provenance of a result.

use pqcha_results::{CoreIdentity, Provenance};
use pqcha_system::cache::Digest;

use super::files::written_files;
use super::manifest::Manifest;
use super::vhdl;

impl Manifest {
    /// Begins the provenance of a result that this process makes from the core as its files are now.
    pub fn provenance(&self) -> Provenance {
        let mut provenance = Provenance::of_this_process();
        provenance.add_core(self.identity());
        if let Some(version) = vhdl::version_if_used() {
            provenance.add_tool("ghdl", &version);
        }
        provenance
    }

    /// Describes the core as its files are now. A file that cannot be read counts as missing.
    pub fn identity(&self) -> CoreIdentity {
        let parameters = self.parameters_as_verilog().unwrap_or_default();
        let files = written_files(self);
        let contents: Vec<_> = files.iter().map(|file| Digest::of_file(file).ok()).collect();
        CoreIdentity {
            name: self.pe.name.clone(),
            preset: self.chosen_preset().map(String::from),
            parameters: parameters.into_iter().collect(),
            overridden: self.overridden_parameters(),
            digest: Digest::of_json(&(self.written(), contents)).to_string(),
        }
    }
}
