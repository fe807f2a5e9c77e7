//! Finds the first byte in which two runs of a job differ, and the write that put it there.

use std::ops::Range;

use super::Buffers;

/// One write beat of the core.
#[derive(Clone)]
pub(in crate::simulation) struct LoggedWrite {
    /// The index of the window that it has written to.
    pub(super) window: usize,
    /// The bytes of that window, from the first to the last that it has written.
    pub(super) range: Range<usize>,
    /// The index of its master among those that write.
    pub writer: usize,
    /// The cycle in which the core sent it, counted from power-up.
    pub cycle: u64,
}

/// The first byte in which the results of two runs differ.
pub(in crate::simulation) struct Difference<'a> {
    /// The name of the buffer.
    pub buffer: &'a str,
    /// The place of the byte in that buffer.
    pub offset: usize,
    /// The last write to the byte, if there was one.
    pub last_write: Option<&'a LoggedWrite>,
}

impl Buffers {
    /// Logs the core's writes, so that a [`Difference`] can name the one that has caused it.
    pub fn log_writes(&mut self) {
        self.write_log = Some(Vec::new());
    }

    /// Compares the results with those of `reference`, which is another run of the same job.
    pub fn first_difference(&self, reference: &Self) -> Option<Difference<'_>> {
        for buffer in &self.buffers {
            let actual = &self.windows[buffer.window].bytes;
            let expected = &reference.windows[buffer.window].bytes;
            let mut places = buffer.first_bytes(buffer.result);
            if let Some(place) = places.find(|&place| actual[place] != expected[place]) {
                return Some(Difference {
                    buffer: &buffer.name,
                    offset: place - buffer.offset as usize,
                    last_write: self.last_write_to(buffer.window, place),
                });
            }
        }
        None
    }

    fn last_write_to(&self, window: usize, place: usize) -> Option<&LoggedWrite> {
        let log = self.write_log.as_ref()?;
        log.iter().rfind(|write| write.window == window && write.range.contains(&place))
    }
}
