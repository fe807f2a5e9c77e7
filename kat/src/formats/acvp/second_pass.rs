//! The second pass over an ACVP file, which gives its tests one by one.

use std::sync::Arc;

use super::group::Group;
use super::outline::Outline;
use super::walk::{Event, Walker, identifier};
use crate::formats::content::Text;
use crate::formats::entry::Entry;
use crate::problem::Problem;

/// A file whose outline is known, and whose tests are being read.
pub(crate) struct Tests {
    walker: Walker,
    pub(super) outline: Arc<Outline>,
    /// The index in the outline of the group that is being read.
    group: usize,
}

impl Tests {
    /// Begins to read `text`. Give `file` for a file of results: its fields go into the records of
    /// their prompt, and an error must still name the file that they came from.
    pub fn new(text: Text, outline: Arc<Outline>, file: Option<&str>) -> Self {
        Self { walker: Walker::new(text, file.map(Arc::from)), outline, group: 0 }
    }

    /// Returns the next test with its group, or `None` at the end of the file.
    pub(super) fn next_test(&mut self) -> Result<Option<(&Group, Entry)>, Problem> {
        while let Some(event) = self.walker.next_event()? {
            match event {
                Event::Test(mut test) => {
                    test.position = identifier(&test, "tcId", self.walker.line())?;
                    let Some(group) = self.outline.groups.get(self.group) else {
                        return Err(Problem::new("the file changed while it was read"));
                    };
                    return Ok(Some((group, test)));
                }
                Event::Group(_) => self.group += 1,
                Event::Set(_) => {}
            }
        }
        Ok(None)
    }
}
