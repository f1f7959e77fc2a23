//! Counts what a thread allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What one thread asked of the allocator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Heap {
    pub allocations: u64,
    pub frees: u64,
    pub net_bytes: i64,
}

/// Runs `work` and counts what it allocated and freed on this thread.
pub fn heap_use(work: impl FnOnce()) -> Heap {
    drop(std::hint::black_box(Box::new(0_u8)));
    let before = HEAP.get();
    assert!(before.allocations > 0, "this program's global allocator must be `Counting`");
    work();
    let after = HEAP.get();
    Heap {
        allocations: after.allocations - before.allocations,
        frees: after.frees - before.frees,
        net_bytes: after.net_bytes - before.net_bytes,
    }
}

thread_local! {
    static HEAP: Cell<Heap> = const { Cell::new(Heap { allocations: 0, frees: 0, net_bytes: 0 }) };
}

/// The system's allocator, counted. A program that calls [`heap_use`] makes this its global one.
pub struct Counting;

// SAFETY: every call goes unchanged to the system allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let heap = HEAP.get();
        let net_bytes = heap.net_bytes + layout.size() as i64;
        HEAP.set(Heap { allocations: heap.allocations + 1, net_bytes, ..heap });
        // SAFETY: the caller keeps `GlobalAlloc::alloc`'s contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        let heap = HEAP.get();
        let net_bytes = heap.net_bytes - layout.size() as i64;
        HEAP.set(Heap { frees: heap.frees + 1, net_bytes, ..heap });
        // SAFETY: the caller keeps `GlobalAlloc::dealloc`'s contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}
