//! What the `rtl` device adds to Verilator's own work, and how soon a cached core starts.
//!
//! A profiling timer samples the stack of whichever thread is running. A sample with the core's library
//! on it is the core's. Every other is the card's: the bus models, the executor, and the kernel's work in
//! waking threads.
#![allow(unsafe_code, clippy::unwrap_used)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod profile {
    use std::ffi::{CStr, c_int, c_void};
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::{mem, ptr};

    /// Enough to lead from the C library back to the core that has called it.
    const FRAMES: usize = 8;

    static STACKS: [[AtomicUsize; FRAMES]; 1 << 14] =
        [const { [const { AtomicUsize::new(0) }; FRAMES] }; 1 << 14];
    static TAKEN: AtomicUsize = AtomicUsize::new(0);

    extern "C" fn sample(_: c_int) {
        let mut frames = [ptr::null_mut(); FRAMES];
        // SAFETY: `frames` has the room that is stated. The first call, which may allocate, is not in a handler.
        unsafe { libc::backtrace(frames.as_mut_ptr(), FRAMES as c_int) };
        let stack = &STACKS[TAKEN.fetch_add(1, Relaxed) % STACKS.len()];
        stack.iter().zip(frames).for_each(|(place, frame)| place.store(frame as usize, Relaxed));
    }

    fn set_timer(microseconds: i64) {
        let period = libc::timeval { tv_sec: 0, tv_usec: microseconds };
        // SAFETY: both structures are whole, and the handler takes no lock.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            (action.sa_sigaction, action.sa_flags) =
                (sample as *const () as usize, libc::SA_RESTART);
            libc::sigaction(libc::SIGPROF, &action, ptr::null_mut());
            libc::setitimer(
                libc::ITIMER_PROF,
                &libc::itimerval { it_interval: period, it_value: period },
                ptr::null_mut(),
            );
        }
    }

    fn is_in_core(place: &AtomicUsize) -> bool {
        // SAFETY: `dladdr` takes any address, and gives a name that lives as long as its library.
        unsafe {
            let mut info: libc::Dl_info = mem::zeroed();
            libc::dladdr(place.load(Relaxed) as *const c_void, &mut info) != 0
                && CStr::from_ptr(info.dli_fname).to_bytes().ends_with(b"/core.so")
        }
    }

    /// The samples of `work` outside the core, and all of them.
    pub fn samples(work: impl FnOnce()) -> (usize, usize) {
        sample(0);
        TAKEN.store(0, Relaxed);
        set_timer(1000);
        work();
        set_timer(0);
        let all = &STACKS[..TAKEN.load(Relaxed).min(STACKS.len())];
        (all.iter().filter(|stack| !stack.iter().any(is_in_core)).count(), all.len())
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn main() {
    use std::process::Command;
    use std::time::{Duration, Instant};

    use pqcha_devices::simulation::Conditions;
    use pqcha_devices::{DeviceName, Setup};
    use pqcha_runtime::{Call, Options};

    let cache = tempfile::tempdir().unwrap();
    let start = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pqcha"));
        command
            .args(["core", "run", "sha3", "sha3-256", "m=616263"])
            .env("XDG_CACHE_HOME", cache.path());
        let began = Instant::now();
        assert!(command.output().unwrap().status.success());
        began.elapsed().as_secs_f64()
    };
    let (first, slowest) = (start(), (0..10).map(|_| start()).fold(0.0, f64::max));
    println!(
        "one call, from the command to its exit: {first:.2} s with an empty cache, at most {slowest:.3} s in 10 cached runs: {:.0} times sooner",
        first / slowest
    );

    for (bytes, stalls) in [(1 << 20, None), (1 << 20, Some(1)), (4096, None), (64, None)] {
        let setup = Setup {
            conditions: Conditions { stalls, ..Conditions::default() },
            ..Setup::default()
        };
        let target = setup.open(DeviceName::Rtl, Options::default()).unwrap();
        let ((pe, function), message) = (target.function("sha3-256").unwrap(), vec![7; bytes]);
        let call = [Call::new().input("m", &message).scalar("mlen", bytes as u64)];
        let run = || {
            target
                .executor()
                .unwrap()
                .run(pe, function, &call)
                .remove(0)
                .unwrap()
                .cost
                .cycles
                .unwrap()
                .total
        };
        let (mut cycles, time) = (run(), Duration::from_secs(8));
        let (card, all) = profile::samples(|| {
            let began = Instant::now();
            while began.elapsed() < time {
                cycles += run();
            }
        });
        println!(
            "SHA3-256 of {bytes:>7} bytes, {}: the card has {:4.1}% of {all} samples; {:.2} million cycles a second",
            if stalls.is_some() { "   stalls" } else { "no stalls" },
            100.0 * card as f64 / all as f64,
            cycles as f64 / time.as_secs_f64() / 1e6
        );
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() {
    println!("this benchmark needs Linux with glibc");
}
