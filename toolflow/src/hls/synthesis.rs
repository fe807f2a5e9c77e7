//! One run of an HLS compiler over some kernels.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use pqcha_devices::kernel::Description;
use pqcha_results::hls::SynthesisedKernel;
use pqcha_runtime::Cancel;
use pqcha_system::cache::{Cache, Digest};
use pqcha_system::tool::Program;
use pqcha_system::{Advance, write_whole};

use super::compiler::Compiler;
use super::kernel::{Kernel, SOURCES};
use super::output::OutputFolder;
use super::product::Product;
use super::selection;
use super::target::HlsTarget;
use crate::error::ToolError;
use crate::tools::version::VersionedProgram;
use crate::tools::work_folder::{WorkFolder, open_cache};

/// The file in the cache that holds the digest of a product, once the compiler has ended well.
const PRODUCT_DIGEST: &str = "product.json";

/// The settings of one run.
pub struct Synthesis<'a> {
    /// The compiler to run.
    pub compiler: Compiler,
    /// The FPGA and the clock.
    pub target: HlsTarget,
    /// Each kernel gets a folder of its name in this one.
    pub output: &'a Path,
    /// Whether to replace Verilog that was edited, and to write into a folder that holds something else.
    pub force: bool,
    /// How many kernels are synthesised at once.
    pub jobs: usize,
    /// The flag that ends the run.
    pub cancel: Cancel,
    /// Hears a line that is worth keeping.
    pub on_note: &'a (dyn Fn(&str) + Sync),
    /// Hears how far the run has come.
    pub on_progress: &'a (dyn Fn(Advance) + Sync),
}

/// Each kernel's name, and what has become of that kernel.
pub type Results = Vec<(String, Result<SynthesisedKernel, ToolError>)>;

impl Synthesis<'_> {
    /// Synthesises the kernels that `names` stand for: ours by their PE, by their scheme or as `all`,
    /// and others by their `kernel.json`. One kernel that fails does not stop the others.
    pub fn run(&self, names: &[String]) -> Result<Results, ToolError> {
        let kernels = selection::kernels(names)?;
        if !self.force {
            for kernel in &kernels {
                self.output_folder(kernel).check_replaceable()?;
            }
        }
        let compiler = self.compiler.find()?;
        let cache = open_cache("hls")?;

        // A kernel from the cache takes no time, so it counts neither as done nor for the total.
        let compiled = AtomicUsize::new(0);
        let to_compile = AtomicUsize::new(kernels.len());
        let results = self.in_parallel(kernels.len(), |index| {
            let kernel = &kernels[index];
            let name = &kernel.description.name;
            let on_progress = |what: &str| {
                let text = format!("{name} ({} of {}), {what}", index + 1, kernels.len());
                let done = compiled.load(Ordering::Relaxed);
                (self.on_progress)(Advance::counted(
                    text,
                    done,
                    to_compile.load(Ordering::Relaxed),
                ));
            };
            let result = self.synthesise(kernel, &compiler, &cache, &on_progress);
            if result.as_ref().is_ok_and(|kernel| kernel.cached) {
                to_compile.fetch_sub(1, Ordering::Relaxed);
            } else {
                compiled.fetch_add(1, Ordering::Relaxed);
            }
            (name.clone(), result)
        });
        if self.cancel.is_cancelled() {
            return Err(ToolError::Interrupted);
        }
        Ok(results)
    }

    /// Calls `work` with each index below `count`, `jobs` at a time, until the run is cancelled. The
    /// calls begin in the order of their indices, and the results have that order too.
    fn in_parallel<T: Send + Sync>(
        &self,
        count: usize,
        work: impl Fn(usize) -> T + Sync,
    ) -> Vec<T> {
        let results: Vec<OnceLock<T>> = (0..count).map(|_| OnceLock::new()).collect();
        let next_index = AtomicUsize::new(0);
        let worker = || {
            while !self.cancel.is_cancelled() {
                let index = next_index.fetch_add(1, Ordering::Relaxed);
                let Some(result) = results.get(index) else { break };
                result.get_or_init(|| work(index));
            }
        };
        thread::scope(|scope| {
            for _ in 0..self.jobs.min(count) {
                scope.spawn(worker);
            }
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Fills the output folder of `kernel`, from the cache if that has its Verilog.
    fn synthesise(
        &self,
        kernel: &Kernel,
        compiler: &VersionedProgram,
        cache: &Cache,
        on_progress: &dyn Fn(&str),
    ) -> Result<SynthesisedKernel, ToolError> {
        let description = kernel.description.placed(Path::new(SOURCES));
        let key = (&kernel.digest, &compiler.version, self.compiler.options(self.target));
        let work = WorkFolder::lock(cache, &description.name, &key, &self.cancel, on_progress)?;
        let cached_product = self.cached_product(&description, &work);
        let cached = cached_product.is_some();
        let product = match cached_product {
            Some(product) => product,
            None => self.compile(kernel, &description, &compiler.program, &work)?,
        };

        // The compiler may have run for long, so the folder is checked again.
        let folder = self.output_folder(kernel);
        if !self.force {
            folder.check_replaceable()?;
            folder.check_unrecorded_files(&product)?;
        }
        let tool = compiler.version.trim_start_matches("Version: ");
        let written = folder.write(&product, &description, tool, self.target)?;
        for note in written.notes {
            (self.on_note)(&format!("note: {note}"));
        }
        let folder = folder.path.display().to_string();
        let digest = Some(kernel.identity.digest.clone());
        Ok(SynthesisedKernel { record: written.record, digest, folder, cached })
    }

    /// Reads the product of an earlier run in `work`, if that run has ended well and its files are intact.
    fn cached_product(&self, description: &Description, work: &WorkFolder) -> Option<Product> {
        let recorded: Digest = work.entry.read_json(PRODUCT_DIGEST)?;
        let product = self.compiler.read_product(description, work).ok()?;
        (product.digest() == recorded).then_some(product)
    }

    /// Copies the sources of `kernel` into `work`, and runs the compiler on them. `description` has
    /// the paths of the copies.
    fn compile(
        &self,
        kernel: &Kernel,
        description: &Description,
        program: &Program,
        work: &WorkFolder,
    ) -> Result<Product, ToolError> {
        let name = &description.name;
        let log = work.log_path();
        (self.on_note)(&format!("synthesising {name}; the log is {}", log.display()));

        work.clear()?;
        for (path, content) in &kernel.files {
            write_whole(&work.path().join(SOURCES).join(path), content)?;
        }
        work.run(self.compiler.command(program, description, self.target, work.path())?)?;
        let product = self.compiler.read_product(description, work)?;
        work.entry.write_json(PRODUCT_DIGEST, &product.digest())?;
        Ok(product)
    }

    fn output_folder(&self, kernel: &Kernel) -> OutputFolder {
        OutputFolder::at(self.output.join(&kernel.description.name))
    }
}
