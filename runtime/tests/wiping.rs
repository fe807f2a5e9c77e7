//! What a buffer holds at the moment when it goes back to the allocator.
#![allow(unsafe_code, reason = "an allocator sees the memory that is freed")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use pqcha_runtime::Bytes;

/// The size of the buffers that are watched. Nothing else in this test has it.
const WATCHED_BYTES: usize = 1237;

thread_local! {
    /// How many bytes were not 0 in the last watched buffer that this thread has freed.
    static BYTES_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

struct Watching;

#[global_allocator]
static ALLOCATOR: Watching = Watching;

// SAFETY: all memory comes from `System`, and goes back to it with the same layout.
unsafe impl GlobalAlloc for Watching {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        if layout.size() == WATCHED_BYTES {
            // SAFETY: the memory is still allocated, and all of it has been written.
            let content = unsafe { std::slice::from_raw_parts(memory, WATCHED_BYTES) };
            BYTES_LEFT.set(Some(content.iter().filter(|&&byte| byte != 0).count()));
        }
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(memory, layout) }
    }
}

fn bytes_left_by<T>(buffer: T) -> Option<usize> {
    drop(black_box(buffer));
    BYTES_LEFT.take()
}

#[test]
fn a_buffer_is_wiped_whole_even_beyond_its_length() {
    for length in [WATCHED_BYTES, 100, 0] {
        let mut secret = vec![0xA7; WATCHED_BYTES];
        secret.truncate(length);
        assert_eq!(bytes_left_by(Bytes::from(secret)), Some(0), "{length} bytes");
    }
    assert_eq!(bytes_left_by(vec![0xA7_u8; WATCHED_BYTES]), Some(WATCHED_BYTES), "no wipe");
}
