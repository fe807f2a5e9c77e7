//! Where a command's figures go: to the terminal as text or JSON, and to a file.

use std::path::{Path, PathBuf};

use pqcha_kat::Output;

use crate::exit::{Exit, Stop};
use crate::terminal;

pub struct Destination {
    file: Option<Output>,
    prints_json: bool,
}

impl Destination {
    /// A bad `output` is found here, before the work.
    pub fn new(output: Option<&Path>, json: bool, inputs: &[PathBuf]) -> Result<Self, Stop> {
        let file = output.filter(|path| !Output::is_stdout(path));
        let file = file.map(|path| Output::create(path, inputs)).transpose()?;
        Ok(Self { prints_json: json || (file.is_none() && output.is_some()), file })
    }

    pub fn give(self, json: &str, text: &str) -> Result<Exit, Stop> {
        // Whichever of the two fails, the other has the result.
        let printed = terminal::print(if self.prints_json { json } else { text });
        if let Some(mut file) = self.file {
            file.write(|out| out.write_all(json.as_bytes()))?;
            file.finish()?;
        }
        printed?;
        Ok(Exit::Success)
    }
}
