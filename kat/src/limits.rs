//! Limits on input, far above any real vector file. What is past one is refused at once.

/// Bytes of a message. The longest in the public files has 8 KiB.
pub(crate) const MESSAGE: usize = 4 << 20;

/// Bytes of a signature's context. FIPS 204, 5.2 allows no more.
pub(crate) const CONTEXT: usize = 255;

/// Bytes of a line: room for the longest message in spaced hex.
pub(crate) const LINE: usize = 16 << 20;

/// Bytes of a record, with the comments around it.
pub(crate) const RECORD: usize = 64 << 20;

/// Bytes of the file of one key, ciphertext or signature. That is far more than the longest key takes
/// as a C array in UTF-16.
pub(crate) const OPERAND_VALUE: usize = 1 << 18;

/// Bytes of the message of a single call. It and its signed copy must both fit in device memory.
pub(crate) const OPERAND_MESSAGE: usize = 256 << 20;

/// Bytes of records that are read before they run. The record that passes this is still taken, and so
/// are more if a batch needs them.
pub(crate) const CHUNK: usize = 2 << 20;

/// Failures that are listed for one file and scheme. The rest are only counted.
pub(crate) const FAILURES: usize = 1000;

/// Stretches of consecutive record numbers that are kept, in the search for gaps and repeats.
pub(crate) const NUMBER_STRETCHES: usize = 100_000;

/// Levels of JSON. ACVP's files have six.
pub(crate) const JSON_DEPTH: u32 = 32;

/// Test groups in one JSON file. ACVP's have at most 24.
pub(crate) const JSON_GROUPS: usize = 10_000;

/// Bytes of JSON from a pipe, which is copied to a temporary file to be read twice.
pub(crate) const PIPED_JSON: u64 = 1 << 30;

/// Failures that get a diagnosis, for each file, scheme and operation.
pub(crate) const DIAGNOSES: u64 = 20;

/// Of those, the failures whose diagnosis also tries each input alone in every order. That takes
/// some hundred calls of the model.
pub(crate) const CLOSE_DIAGNOSES: u64 = 3;

/// Calls of one check, and checks of one pack, in a file. pqcha writes about half as many.
pub(crate) const CALLS_IN_ONE_START: usize = 1024;

/// Failed random cases that are saved, for each scheme.
pub(crate) const SAVED_CASES: usize = 100;
