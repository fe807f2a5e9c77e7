//! Limits on input, far above any real vector file. What is past one is refused at once.

/// Bytes of a message. The longest in the public files has 8 KiB.
pub(crate) const MESSAGE: usize = 4 << 20;

/// Bytes of a line: room for the longest message in spaced hex.
pub(crate) const LINE: usize = 16 << 20;

/// Bytes of a record, with the comments around it.
pub(crate) const RECORD: usize = 64 << 20;

/// Bytes of records that are in memory together, give or take one record.
pub(crate) const CHUNK: usize = 2 << 20;

/// Failures that are listed for one file and scheme. The rest are only counted.
pub(crate) const FAILURES: usize = 1000;
