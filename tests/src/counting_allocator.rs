//! An allocator that counts what each thread's Rust code allocates. A driver's memory does not pass through it.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

/// The counts stay at zero unless a binary makes this its `#[global_allocator]`.
pub struct CountingAllocator;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

/// How many times this thread has allocated.
pub fn allocations() -> usize {
    ALLOCATIONS.get()
}

/// The bytes that this thread has allocated, less those that it has freed.
pub fn live_bytes() -> isize {
    LIVE_BYTES.get()
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: the layout is the caller's.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: `alloc` got this pointer from the system's allocator.
        unsafe { System.dealloc(pointer, layout) }
    }
}
