//! From a kernel's C to a folder of Verilog with a manifest, through Bambu or Vitis.
//!
//! A compiler works in the cache, on a copy of the sources, in a folder that is named by all that it sees.

mod bambu;
pub(crate) mod kernel;
mod target;

mod prepare;
mod product;
mod vitis;
mod wrapper;

use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::thread;

use crate::tools::work_folder::Program;
use crate::tools::work_folder::ToolError;
use pqcha_results::hls::SynthesisedKernel;
use pqcha_runtime::{Cancel, Scheme};
use pqcha_system::settings::suggestion;
use pqcha_system::{FileError, cannot_read, cannot_write, write_whole};
pub use target::Aim;

use crate::digest::digest;
use crate::hls::kernel::{Catalog, Kernel};
use crate::ip::jobs;
use crate::sweep::schedule::{Event, Lock, end_marked};

/// In a working folder: the digest of what the compiler has given, once it has ended well.
const DONE: &str = "done";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    Bambu,
    Vitis,
}

pub struct Synthesis<'a> {
    pub compiler: Compiler,
    pub aim: Aim,
    /// Each kernel gets a folder of its name in this one.
    pub output: &'a Path,
    /// Replace Verilog that was edited, and write into a folder that holds something else.
    pub force: bool,
    pub jobs: usize,
    pub cancel: Cancel,
    pub tell: &'a (dyn Fn(Event) + Sync),
}

/// Each kernel's name, and what has become of it.
pub type Results = Vec<(String, Result<SynthesisedKernel, ToolError>)>;

/// The kernels that `names` stand for: ours by PE, by scheme or `all`, and others by their `kernel.json`.
fn kernels(names: &[String]) -> Result<Vec<Kernel>, FileError> {
    let (ours, mut kernels) = (Catalog::built_in()?, Vec::<Kernel>::new());
    for name in names {
        let scheme = name.parse::<Scheme>().ok();
        let mut pes = jobs::pes(|it, _| Some(it) == scheme);
        let all = pqcha_runtime::builtin_pes().iter().map(|pe| pe.name.as_str());
        pes.extend(all.filter(|it| name == "all" || it == name));
        let mut found: Vec<_> = pes.iter().filter_map(|pe| ours.load(pe)).collect();
        if found.is_empty() {
            let path = Path::new(name);
            let files = pqcha_devices::kernel::find(path).map_err(|error| {
                let otherwise = "name a PE, a scheme, `all` or a kernel.json".into();
                cannot_read(path, &error)
                    .advise(suggestion(name, ours.names()).unwrap_or(otherwise))
            })?;
            found.extend(files.iter().map(|file| Catalog::single(file)));
        }
        if found.is_empty() {
            return Err(FileError::new(name, "has no kernel.json, in it or one folder down"));
        }
        for kernel in found {
            let kernel = kernel?;
            match kernels.iter().find(|it| it.description.name == kernel.description.name) {
                Some(same) if same.digest == kernel.digest => {}
                Some(_) => {
                    return Err(FileError::new(
                        name,
                        format!("is a second kernel called `{}`", kernel.description.name),
                    ));
                }
                None => kernels.push(kernel),
            }
        }
    }
    Ok(kernels)
}

impl Synthesis<'_> {
    /// One kernel that fails does not stop the others.
    pub fn run(&self, names: &[String]) -> Result<Results, ToolError> {
        let kernels = kernels(names)?;
        for kernel in kernels.iter().filter(|_| !self.force) {
            product::check_place(&self.output.join(&kernel.description.name))?;
        }
        let program = match self.compiler {
            Compiler::Bambu => bambu::find().ok_or(bambu::MISSING),
            Compiler::Vitis => vitis::find().ok_or(vitis::MISSING),
        };
        let program = program.map_err(|missing| ToolError::Tool(missing.into()))?;
        let cache = pqcha_system::cache_folder("hls").map_err(ToolError::Tool)?;

        let queue = Mutex::new(kernels.iter().enumerate());
        let work = || {
            let next = || queue.lock().ok()?.next().filter(|_| !self.cancel.is_cancelled());
            let make = |(index, kernel): (usize, &Kernel)| {
                let name = &kernel.description.name;
                let doing = |what: &str| {
                    (self.tell)(Event::Progress(format!(
                        "{name} ({} of {}), {what}",
                        index + 1,
                        kernels.len()
                    )))
                };
                (index, name.clone(), self.make(&program, kernel, &cache, &doing))
            };
            std::iter::from_fn(next).map(make).collect::<Vec<_>>()
        };
        let mut results: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> =
                (0..self.jobs.min(kernels.len())).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .flat_map(|worker| {
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        results.sort_by_key(|result| result.0);
        match self.cancel.is_cancelled() {
            true => Err(ToolError::Interrupted),
            false => Ok(results.into_iter().map(|(_, name, made)| (name, made)).collect()),
        }
    }

    fn make(
        &self,
        program: &Program,
        kernel: &Kernel,
        cache: &Path,
        doing: &dyn Fn(&str),
    ) -> Result<SynthesisedKernel, ToolError> {
        let (name, aim, is_bambu) =
            (&kernel.description.name, self.aim, self.compiler == Compiler::Bambu);
        let options = if is_bambu { bambu::options(aim) } else { vitis::options(aim) };
        let work =
            cache.join(format!("{name}-{}", digest(&(&kernel.digest, &program.version, options))));
        let _lock = loop {
            match Lock::take(&work.with_extension("lock"), std::time::Duration::from_millis(500))? {
                Some(lock) => break lock,
                None if self.cancel.is_cancelled() => return Err(ToolError::Interrupted),
                None => doing("waiting for another pqcha that is at it"),
            }
        };

        let placed = kernel.description.placed(Path::new("sources"));
        let read_product = || {
            if is_bambu { bambu::product(&placed, &work) } else { vitis::product(&placed, &work) }
        };
        let cached = fs::read_to_string(work.join(DONE))
            .is_ok_and(|sealed| read_product().is_ok_and(|product| product.digest() == sealed));
        if !cached {
            (self.tell)(Event::Note(format!(
                "synthesising {name}; the log is {}",
                work.join(crate::tools::work_folder::LOG).display()
            )));
            end_marked(&work);
            if work.exists() {
                fs::remove_dir_all(&work).map_err(|error| cannot_write(&work, &error))?;
            }
            kernel.files.iter().try_for_each(|(path, content)| {
                write_whole(&work.join("sources").join(path), content)
            })?;
            let command = if is_bambu { bambu::command } else { vitis::command };
            crate::tools::work_folder::run(
                command(program, &placed, aim, &work)?,
                &work,
                &self.cancel,
                doing,
            )?;
        }
        let product = read_product()?;
        write_whole(&work.join(DONE), product.digest().as_bytes())?;

        let folder = self.output.join(name);
        if !self.force {
            product.check_place(&folder)?;
        }
        let (record, notes) = product.write(
            &placed,
            (program.version.trim_start_matches("Version: "), aim.board.name, aim.mhz),
            &folder,
        )?;
        notes.into_iter().for_each(|note| (self.tell)(Event::Note(format!("note: {note}"))));
        Ok(SynthesisedKernel { record, folder: folder.display().to_string(), cached })
    }
}
