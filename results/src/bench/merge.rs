//! Joins several runs into one, where that changes no figure.

use super::{Benchmark, Measurement, Method, Scaling};

impl Benchmark {
    /// Tells whether one command could have given both runs: they differ only in their calls and their
    /// ways to call.
    pub fn goes_with(&self, other: &Self) -> bool {
        let same_device = self.device == other.device
            && self.clock_mhz == other.clock_mhz
            && self.simulation == other.simulation;
        let same_program =
            self.host == other.host && self.version == other.version && self.commit == other.commit;
        let same_model = self.link == other.link && self.projected_mhz == other.projected_mhz;
        let same_method =
            Method { samples: other.settings.samples, ..self.settings } == other.settings;
        let has_clash = self
            .results
            .iter()
            .any(|ours| other.results.iter().any(|theirs| self.clashes(ours, theirs)));
        let shares_a_function = self
            .functions
            .iter()
            .any(|ours| other.functions.iter().any(|theirs| ours.function == theirs.function));
        same_device && same_program && same_model && same_method && !has_clash && !shares_a_function
    }

    /// Tells whether one of this run's measurements and one of another run's cannot share a table.
    fn clashes(&self, ours: &Measurement, theirs: &Measurement) -> bool {
        if !ours.is_same_call(theirs) {
            return false;
        }
        // With a count argument, the cycles of a scaling hold only for the batch sizes of its own run.
        let has_count = self.scaling_of(ours).is_some_and(|scaling| scaling.has_count);
        let cycles_depend_on_batch = has_count && ours.cycles.is_some();
        ours.pe != theirs.pe || ours.way() == theirs.way() || cycles_depend_on_batch
    }

    /// Takes in a run that [`goes_with`](Self::goes_with) this one.
    pub fn merge(&mut self, other: Self) {
        for measurement in other.results {
            match self.results.iter().rposition(|known| known.is_same_call(&measurement)) {
                Some(last_of_case) => self.results.insert(last_of_case + 1, measurement),
                None => self.results.push(measurement),
            }
        }
        self.functions.extend(other.functions);
        for scaling in other.scaling {
            let is_same =
                |known: &Scaling| known.scheme == scaling.scheme && known.op == scaling.op;
            if !self.scaling.iter().any(is_same) {
                self.scaling.push(scaling);
            }
        }
        add_new(&mut self.notes, other.notes);
        add_new(&mut self.warnings, other.warnings);
    }
}

fn add_new(known: &mut Vec<String>, further: Vec<String>) {
    for text in further {
        if !known.contains(&text) {
            known.push(text);
        }
    }
}
