//! The data that the hybrid workload sends.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::rc::Rc;

use pqcha_software::Seeded;
use pqcha_system::cannot_read;

use crate::error::BenchError;

/// The sizes of the file and of the camera's frames that Kang, Yang, Le and Lee send. A pixel has
/// three bytes.
const FILE_BYTES: usize = 320 * 1024;
const FRAME_BYTES: usize = 640 * 480 * 3;
const FRAMES: usize = 30;

pub(super) struct Input {
    /// The name for people.
    pub name: String,
    pub content: Box<dyn Read>,
    /// The bytes of a frame, if the content is a video.
    pub frame_bytes: Option<usize>,
}

impl Input {
    /// Opens the user's file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self, BenchError> {
        if path == Path::new("-") {
            let content = Box::new(io::stdin());
            return Ok(Self { name: "standard input".into(), content, frame_bytes: None });
        }
        let file = File::open(path).map_err(|error| unreadable(path, &error))?;
        Ok(Self { name: path.display().to_string(), content: Box::new(file), frame_bytes: None })
    }

    /// Makes a file of random bytes, and a video that repeats one random frame.
    pub fn made_up(random: &mut Seeded) -> Vec<Self> {
        let frame: Rc<[u8]> = random.bytes(FRAME_BYTES).into();
        let mut frames: Box<dyn Read> = Box::new(io::empty());
        for _ in 0..FRAMES {
            frames = Box::new(frames.chain(Cursor::new(Rc::clone(&frame))));
        }
        let video = Self {
            name: format!("{FRAMES} frames of 640 x 480"),
            content: frames,
            frame_bytes: Some(FRAME_BYTES),
        };
        let file = Self {
            name: "a file of 320 KB".into(),
            content: Box::new(Cursor::new(random.bytes(FILE_BYTES))),
            frame_bytes: None,
        };
        vec![file, video]
    }
}

/// Makes the error for an input that cannot be opened or read.
pub(super) fn unreadable(path: &Path, error: &io::Error) -> BenchError {
    BenchError::Usage(cannot_read(path, error).to_string())
}
