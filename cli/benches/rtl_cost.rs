//! Measures what the `rtl` device adds to Verilator's own work, and how soon a cached core starts.
//!
//! A profiling timer samples the stack of whichever thread is running. A sample with the core's library
//! on its stack counts for the core. Every other counts for the card: the bus models, the executor, and
//! the kernel's work in waking threads.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    measure::start_up()?;
    measure::share_of_the_card()
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() {
    println!("this benchmark needs Linux with glibc");
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod measure {
    use std::error::Error;
    use std::path::Path;
    use std::process::Command;
    use std::time::{Duration, Instant};

    use pqcha_devices::simulation::Conditions;
    use pqcha_devices::{DeviceName, Setup, Target};
    use pqcha_results::{Cell, Column, Table};
    use pqcha_runtime::{Call, Options};

    use super::profiler::Profiler;

    /// How often the command is run once its core is in the cache.
    const CACHED_RUNS: usize = 10;

    /// How long each case is profiled.
    const PROFILE_TIME: Duration = Duration::from_secs(8);

    /// The length of the message and the seed of the stalls, for each case.
    const CASES: [(usize, Option<u64>); 4] =
        [(1 << 20, None), (1 << 20, Some(1)), (4096, None), (64, None)];

    /// Prints how long `pqcha core run` takes with an empty cache, and with the core in the cache.
    pub fn start_up() -> Result<(), Box<dyn Error>> {
        let cache = tempfile::tempdir()?;
        let first = seconds_of_one_command(cache.path())?;
        let mut slowest: f64 = 0.0;
        for _ in 0..CACHED_RUNS {
            slowest = slowest.max(seconds_of_one_command(cache.path())?);
        }
        println!(
            "one call, from the command to its exit: {first:.2} s with an empty cache, \
             at most {slowest:.3} s in {CACHED_RUNS} cached runs: {:.0} times sooner",
            first / slowest
        );
        Ok(())
    }

    fn seconds_of_one_command(cache: &Path) -> Result<f64, Box<dyn Error>> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pqcha"));
        command.args(["core", "run", "sha3", "sha3-256", "m=616263"]).env("XDG_CACHE_HOME", cache);
        let began = Instant::now();
        let status = command.output()?.status;
        if !status.success() {
            return Err(format!("pqcha core run ended with {status}").into());
        }
        Ok(began.elapsed().as_secs_f64())
    }

    /// Prints the card's share of the samples and the speed of the simulation, for each case.
    pub fn share_of_the_card() -> Result<(), Box<dyn Error>> {
        let mut table = Table::new([
            Column::right("bytes for SHA3-256"),
            Column::left("stalls"),
            Column::right("the card's share, %"),
            Column::right("samples"),
            Column::right("million cycles a second"),
        ]);
        for (bytes, stalls) in CASES {
            let setup = Setup {
                conditions: Conditions { stalls, ..Conditions::default() },
                ..Setup::default()
            };
            let target = setup.open(DeviceName::Rtl, Options::default())?;
            let message = vec![7; bytes];
            // The first call builds the core, so it is neither profiled nor counted.
            hash(&target, &message)?;

            let mut cycles = 0;
            let profiler = Profiler::start();
            let began = Instant::now();
            while began.elapsed() < PROFILE_TIME {
                cycles += hash(&target, &message)?;
            }
            let samples = profiler.stop();
            table.push([
                Cell::exact(bytes as f64),
                Cell::text(if stalls.is_some() { "yes" } else { "no" }),
                Cell::decimals(100.0 * samples.outside_the_core as f64 / samples.all as f64, 1),
                Cell::exact(samples.all as f64),
                Cell::decimals(cycles as f64 / PROFILE_TIME.as_secs_f64() / 1e6, 2),
            ]);
        }
        print!("{table}");
        Ok(())
    }

    /// Hashes `message` on the SHA-3 core, and returns the cycles that it has taken.
    fn hash(target: &Target, message: &[u8]) -> Result<u64, Box<dyn Error>> {
        let executor = target.executor().ok_or("no executor")?;
        let (pe, function) = target.function("sha3-256").ok_or("no SHA-3 core")?;
        let call = Call::new().input("m", message).scalar("mlen", message.len() as u64);
        let completed = executor.run(pe, function, &[call]).remove(0)?;
        Ok(completed.cost.cycles.ok_or("no cycles")?.total)
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "timers, signal handlers and backtraces have no safe interface")]
mod profiler {
    use std::ffi::{CStr, c_int, c_void};
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::{mem, ptr};

    /// The frames that a sample keeps. They are enough to lead from the C library back to the core
    /// that has called it.
    const FRAMES: usize = 8;

    /// The samples that are kept. Any more overwrite the first.
    const MOST_SAMPLES: usize = 1 << 14;

    /// The CPU time between two samples.
    const PERIOD_MICROSECONDS: i64 = 1000;

    /// The return addresses of each sample.
    static STACKS: [[AtomicUsize; FRAMES]; MOST_SAMPLES] =
        [const { [const { AtomicUsize::new(0) }; FRAMES] }; MOST_SAMPLES];
    static SAMPLES_TAKEN: AtomicUsize = AtomicUsize::new(0);

    /// How many samples a profiler has taken.
    pub struct Samples {
        pub all: usize,
        pub outside_the_core: usize,
    }

    /// The running timer. A process can have only one at a time.
    pub struct Profiler;

    impl Profiler {
        pub fn start() -> Self {
            // The first backtrace may allocate, so it must not be taken in the signal handler.
            take_sample(0);
            SAMPLES_TAKEN.store(0, Relaxed);
            set_timer(PERIOD_MICROSECONDS);
            Self
        }

        pub fn stop(self) -> Samples {
            set_timer(0);
            let stacks = &STACKS[..SAMPLES_TAKEN.load(Relaxed).min(MOST_SAMPLES)];
            let outside = stacks.iter().filter(|stack| !stack.iter().any(is_in_core));
            Samples { all: stacks.len(), outside_the_core: outside.count() }
        }
    }

    extern "C" fn take_sample(_signal: c_int) {
        let mut frames = [ptr::null_mut(); FRAMES];
        // SAFETY: `frames` has the room that is stated.
        unsafe { libc::backtrace(frames.as_mut_ptr(), FRAMES as c_int) };
        let stack = &STACKS[SAMPLES_TAKEN.fetch_add(1, Relaxed) % MOST_SAMPLES];
        for (address, frame) in stack.iter().zip(frames) {
            address.store(frame as usize, Relaxed);
        }
    }

    /// Has [`take_sample`] called once in each period. A period of 0 stops the timer.
    fn set_timer(microseconds: i64) {
        let period = libc::timeval { tv_sec: 0, tv_usec: microseconds };
        let timer = libc::itimerval { it_interval: period, it_value: period };
        // SAFETY: all zeros are a valid action, both structures are live, and the handler takes no lock.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = take_sample as *const () as usize;
            action.sa_flags = libc::SA_RESTART;
            libc::sigaction(libc::SIGPROF, &action, ptr::null_mut());
            libc::setitimer(libc::ITIMER_PROF, &timer, ptr::null_mut());
        }
    }

    /// Tells whether `address` lies in the library that Verilator has made of the core.
    fn is_in_core(address: &AtomicUsize) -> bool {
        // SAFETY: `dladdr` takes any address, and gives a name that lives as long as its library.
        unsafe {
            let mut info: libc::Dl_info = mem::zeroed();
            libc::dladdr(address.load(Relaxed) as *const c_void, &mut info) != 0
                && CStr::from_ptr(info.dli_fname).to_bytes().ends_with(b"/core.so")
        }
    }
}
