//! Ends the process with an error where running out of memory or threads cannot be returned as one.
//!
//! | What runs out | How it shows | What catches it |
//! |---|---|---|
//! | Memory for Rust | The allocator returns null | [`Allocator`] |
//! | A thread, or its signal stack | A panic in `std` or a dependency | The panic hook |
//! | Memory for C, C++ or the stack | SIGABRT or SIGSEGV | [`on_crash`] |
//! | The allowed size of a file | SIGXFSZ | A handler that does nothing, so that the write fails |
//!
//! Any other panic or crash is a bug, and stays one. From [`give_up`] on, nothing may allocate.
#![allow(unsafe_code, reason = "an allocator and signal handlers have no safe interface")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_int;
use std::io::{self, Cursor, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{fmt, mem, panic, ptr, thread};

use libc::{EAGAIN, EINVAL, EMFILE, ENFILE, ENOMEM, SIGABRT, SIGSEGV, SIGXFSZ};

use super::exit::Exit;

/// The line that follows every message of [`give_up`].
const ADVICE: &str = "raise the limit (`ulimit -a` lists them), or ask for less at once";

/// If this much cannot be mapped, a crash is put down to a lack of memory.
const PROBE_BYTES: usize = 1 << 20;

/// The longest message that [`give_up`] prints. It is put together on the stack.
const MESSAGE_BYTES: usize = 512;

/// What the command has to undo besides removing its unfinished files.
static CLEAN_UP: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();

/// Rust's own handler of SIGSEGV, which reports a stack overflow.
static STACK_OVERFLOW_HANDLER: OnceLock<libc::sigaction> = OnceLock::new();

/// Sets up the panic hook and the signal handlers.
pub fn install() {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if let Some(message) = panic.payload().downcast_ref::<String>()
            && let Some(error) = resource_error_in(message)
        {
            give_up(format_args!(
                "the host has run out of threads, memory or descriptors: {error}"
            ));
        }
        usual_hook(panic);
    }));
    STACK_OVERFLOW_HANDLER.get_or_init(|| set_handler(SIGSEGV, on_crash));
    set_handler(SIGABRT, on_crash);
    // A program that pqcha starts gets the default action for a handled signal, but inherits an
    // ignored one. So SIGXFSZ is handled, unless it was ignored already.
    let inherited = set_handler(SIGXFSZ, do_nothing);
    if inherited.sa_sigaction == libc::SIG_IGN {
        set_action(SIGXFSZ, &inherited);
    }
}

/// Makes [`give_up`] run `clean_up`, which must not allocate. Only the first call has an effect.
#[cfg(target_os = "linux")]
pub fn before_giving_up(clean_up: impl Fn() + Send + Sync + 'static) {
    CLEAN_UP.get_or_init(|| Box::new(clean_up));
}

/// Lets only one thread end the process, so that a command's own exit cannot cut [`give_up`] short.
/// The first thread that calls this may go on, and any other never returns.
pub fn claim_exit() {
    const NOBODY: usize = 0;
    static OWNER: AtomicUsize = AtomicUsize::new(NOBODY);
    // SAFETY: the function takes no argument.
    let this_thread = unsafe { libc::pthread_self() } as usize;
    let claimed = OWNER.compare_exchange(NOBODY, this_thread, Ordering::Relaxed, Ordering::Relaxed);
    // The owner comes here again if its stack cannot grow while it gives up.
    if claimed.is_err_and(|owner| owner != this_thread) {
        loop {
            thread::sleep(Duration::from_secs(1));
        }
    }
}

/// Prints `cause`, removes the unfinished files, and exits with code 3.
pub fn give_up(cause: fmt::Arguments<'_>) -> ! {
    claim_exit();
    let mut text = Cursor::new([0; MESSAGE_BYTES]);
    // A message that does not fit is cut.
    let _ = writeln!(text, "error: {cause}\n  {ADVICE}");
    // This avoids `io::stderr`, whose lock may be held by a thread that waits in `claim_exit`.
    // SAFETY: the array holds as many bytes as the cursor has written.
    unsafe {
        libc::write(libc::STDERR_FILENO, text.get_ref().as_ptr().cast(), text.position() as usize)
    };
    pqcha_system::abandon_drafts();
    if let Some(clean_up) = CLEAN_UP.get() {
        clean_up();
    }
    // SAFETY: `_exit` takes no pointer. Unlike `exit`, it runs no destructors under the other threads.
    unsafe { libc::_exit(Exit::DeviceFailed.code().into()) }
}

/// Finds the operating system's error in a panic's `message`, if it is one for a lack of resources.
fn resource_error_in(message: &str) -> Option<io::Error> {
    let is_quoted = |code: &c_int| {
        message.contains(&format!("(os error {code})"))
            || message.contains(&format!("Os {{ code: {code},"))
    };
    let is_about_a_thread = message.contains("spawn") || message.contains("ThreadPool");
    let mut codes = vec![EAGAIN, ENOMEM, EMFILE, ENFILE];
    if is_about_a_thread {
        // A stack of an impossible size is an invalid argument.
        codes.push(EINVAL);
    }
    codes.into_iter().find(is_quoted).map(io::Error::from_raw_os_error)
}

/// The system's allocator, which gives up where Rust would abort.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// Passes on the result of an allocation of `bytes`, or gives up if that has failed.
#[inline]
fn give_up_if_null(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() {
        give_up(format_args!("the host is out of memory: {bytes} bytes cannot be allocated"));
    }
    memory
}

// SAFETY: each call goes to `System` unchanged, and `give_up` does not unwind.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        give_up_if_null(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        give_up_if_null(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        give_up_if_null(unsafe { System.realloc(memory, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(memory, layout) }
    }
}

/// Gives up if memory has run out. Otherwise the crash takes its usual course, and an abort removes
/// the unfinished files first.
extern "C" fn on_crash(signal: c_int) {
    // C and C++ abort right after the allocation that failed, which has set `errno`.
    let has_failed_to_allocate =
        signal == SIGABRT && io::Error::last_os_error().raw_os_error() == Some(ENOMEM);
    if has_failed_to_allocate || !has_memory_left() {
        give_up(format_args!("the host is out of memory"));
    }
    if signal == SIGSEGV
        && let Some(handler) = STACK_OVERFLOW_HANDLER.get()
    {
        // The fault happens again when this function returns, and then reaches Rust's handler.
        set_action(signal, handler);
        return;
    }
    pqcha_system::abandon_drafts();
    // SAFETY: neither call takes a pointer. The signal is delivered when this function returns.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

extern "C" fn do_nothing(_: c_int) {}

/// Tells whether the process can still map [`PROBE_BYTES`] of memory.
fn has_memory_left() -> bool {
    let protection = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the mapping is new and is never used. The process is about to end, so it may stay.
    unsafe {
        libc::mmap(ptr::null_mut(), PROBE_BYTES, protection, flags, -1, 0) != libc::MAP_FAILED
    }
}

/// Installs `handler` for `signal`, and returns the earlier action.
fn set_handler(signal: c_int, handler: extern "C" fn(c_int)) -> libc::sigaction {
    // SAFETY: all zeros are a valid action, with an empty mask.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    action.sa_sigaction = handler as usize;
    // The handler runs on the signal stack, since a stack that cannot grow has no room for it.
    action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
    set_action(signal, &action)
}

/// Installs `action` for `signal`, and returns the earlier action.
fn set_action(signal: c_int, action: &libc::sigaction) -> libc::sigaction {
    let mut earlier = *action;
    // SAFETY: both pointers are to live actions, and the handlers above neither allocate nor unwind.
    unsafe { libc::sigaction(signal, action, &raw mut earlier) };
    earlier
}
