//! Reads a pipe or a terminal on a thread of its own, so that waiting for input can be cancelled.

use std::fs::File;
use std::io::{self, BufRead, Cursor, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::Duration;

use pqcha_runtime::{Bytes, Cancel, Error};

const BLOCK_BYTES: usize = 1 << 16;

/// How often a reader that waits for input looks whether it has been cancelled.
const CANCEL_POLL: Duration = Duration::from_millis(100);

pub(crate) struct Pipe {
    blocks: Receiver<io::Result<Bytes>>,
    current: Cursor<Bytes>,
    cancel: Cancel,
}

impl Pipe {
    /// Opens `path`, where `-` is standard input. To open a named pipe can block too, so the thread
    /// does that, and an error in it comes with the first read.
    pub fn open(path: &Path, cancel: &Cancel) -> io::Result<Self> {
        let (sender, blocks) = sync_channel(1);
        let path = path.to_owned();
        let work = move || forward(&path, &sender).or_else(|error| sender.send(Err(error)));
        thread::Builder::new()
            .spawn(work)
            .map_err(|error| io::Error::other(format!("no thread to read it: {error}")))?;
        Ok(Self { blocks, current: Cursor::default(), cancel: cancel.clone() })
    }
}

/// Sends the input in blocks, until it ends or nobody takes them.
fn forward(path: &Path, sender: &SyncSender<io::Result<Bytes>>) -> io::Result<()> {
    let mut input: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut block = Bytes::zeroed(BLOCK_BYTES);
    loop {
        let count = match input.read(&mut block) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            result => result?,
        };
        if count == 0 || sender.send(Ok(block[..count].into())).is_err() {
            return Ok(());
        }
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.fill_buf()?.is_empty() {
            let received = self.blocks.recv_timeout(CANCEL_POLL);
            if self.cancel.is_cancelled() {
                return Err(io::Error::other(Error::Cancelled));
            }
            match received {
                Ok(block) => self.current = Cursor::new(block?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.current.read(buffer)
    }
}
