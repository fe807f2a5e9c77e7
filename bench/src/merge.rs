//! Several runs as one, where that changes no figure.

use crate::{Measurement, Method, Report};

fn case(result: &Measurement) -> (&str, &str) {
    (&result.scheme, &result.op)
}

#[doc(hidden)]
impl Report {
    /// Whether one command could have given both: they differ only in their calls and ways to call.
    pub fn goes_with(&self, other: &Self) -> bool {
        let method = |it: &Self| Method { samples: None, ..it.settings };
        // With a count, the cycles of each batch size hold only for the sizes that were timed with it.
        let clashes = |a: &Measurement, b: &Measurement| {
            let has_count = self.scaling_of(a).is_some_and(|it| it.has_count);
            case(a) == case(b)
                && (a.pe != b.pe || a.way() == b.way() || a.cycles.is_some() && has_count)
        };
        (&self.device, self.clock_mhz, self.simulation)
            == (&other.device, other.clock_mhz, other.simulation)
            && (&self.host, &self.version, &self.commit)
                == (&other.host, &other.version, &other.commit)
            && (&self.link, self.projected_mhz, method(self))
                == (&other.link, other.projected_mhz, method(other))
            && !self.results.iter().any(|a| other.results.iter().any(|b| clashes(a, b)))
    }

    /// Takes in a run that [`goes_with`](Self::goes_with) it.
    pub fn extend(&mut self, other: Self) {
        for result in other.results {
            let last = self.results.iter().rposition(|it| case(it) == case(&result));
            self.results.insert(last.map_or(self.results.len(), |at| at + 1), result);
        }
        for new in other.scaling {
            let is_known =
                self.scaling.iter().any(|it| (&it.scheme, &it.op) == (&new.scheme, &new.op));
            self.scaling.extend((!is_known).then_some(new));
        }
        for note in other.notes {
            self.notes.extend((!self.notes.contains(&note)).then_some(note));
        }
    }
}
