//! Where a command's figures go: to the terminal as text or JSON, and to a file.

use std::path::PathBuf;

use pqcha_kat::Output;

use crate::exit::{Exit, Stop};
use crate::terminal;

#[derive(clap::Args)]
pub struct ResultArgs {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    /// Also write the JSON to this file, for `pqcha report`
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub struct Destination {
    file: Option<Output>,
    prints_json: bool,
}

impl ResultArgs {
    /// A bad output is found here, before the work. With `is_data`, JSON that goes to no file is printed.
    pub fn open(&self, inputs: &[PathBuf], is_data: bool) -> Result<Destination, Stop> {
        let file = self.output.as_deref().filter(|path| !Output::is_stdout(path));
        let file = file.map(|path| Output::create(path, inputs)).transpose()?;
        let prints_json = self.json || (file.is_none() && (self.output.is_some() || is_data));
        Ok(Destination { file, prints_json })
    }
}

impl Destination {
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
