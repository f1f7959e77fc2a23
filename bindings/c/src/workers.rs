//! A frame's work on the host's job system.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::OnceLock;

use foley::tasks::Workers;

use crate::files::FoleyReleaseFn;
use crate::prelude::*;

/// Does a frame's work until none is left. It may be called on any number of threads at once.
pub type FoleyTaskFn = Option<unsafe extern "C" fn(work: *mut c_void)>;

/// Calls `task(work)` `count` times, on as many threads at once as it can, and returns when every
/// call has. It may make fewer calls, or none: foley does what is left when it returns.
pub type FoleyRunFn = Option<
    unsafe extern "C" fn(user: *mut c_void, count: u32, task: FoleyTaskFn, work: *mut c_void),
>;

/// The host's job system.
#[repr(C)]
pub struct FoleyPoolCallbacks {
    /// The struct's size.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Called a few times in a busy frame, on the thread that is calling foley.
    pub run: FoleyRunFn,
    /// Called once, when the workers and all that were made with them are gone. It may be NULL.
    pub release: FoleyReleaseFn,
}

/// The threads that share a frame's work. Any number of engines can be made with them.
pub struct FoleyWorkers(pub(crate) Workers);

struct Pool {
    user: User,
    run: unsafe extern "C" fn(*mut c_void, u32, FoleyTaskFn, *mut c_void),
    release: FoleyReleaseFn,
}

struct Work<'a> {
    task: &'a (dyn Fn() + Sync),
    /// A panic must not pass through the host, so it waits here for the caller's thread.
    panic: OnceLock<Mutex<Box<dyn Any + Send>>>,
}

unsafe extern "C" fn do_work(work: *mut c_void) {
    let Some(work) = work.cast::<Work<'_>>().as_ref() else { return };
    if let Err(panic) = catch_unwind(AssertUnwindSafe(work.task)) {
        _ = work.panic.set(Mutex::new(panic));
    }
}

impl Pool {
    fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
        let work = Work { task, panic: OnceLock::new() };
        let pointer = (&raw const work).cast_mut().cast();
        // SAFETY: the host gave this callback to be called so, and it returns after every task.
        unsafe { (self.run)(self.user.get(), count as u32, Some(do_work), pointer) };
        if let Some(Ok(panic)) = work.panic.into_inner().map(Mutex::into_inner) {
            resume_unwind(panic);
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // SAFETY: the host gave this callback to be called once, at the end.
        self.release.into_iter().for_each(|release| unsafe { release(self.user.get()) });
    }
}

/// Makes workers from a job system of the host's that has 1 to 256 threads. Name them in a
/// `FoleyConfig`.
///
/// Thread: any.
/// Ownership: the caller destroys them. `user` is kept until `release`, unless this call fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_workers_from_pool(
    threads: u32,
    callbacks: *const FoleyPoolCallbacks,
    out: Option<&mut MaybeUninit<*mut FoleyWorkers>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            let FoleyPoolCallbacks { user, run, release, .. } = options(callbacks)?;
            if !(1..=256).contains(&threads) {
                return Err(failure!(BadValue, "a pool has 1 to 256 threads, and not {threads}"));
            }
            let pool = Pool { user: User(user), run: need(run)?, release };
            let run = move |count, task: &(dyn Fn() + Sync)| pool.run(count, task);
            Ok(FoleyWorkers(Workers::from_pool(threads as usize, run)))
        })
    })
}

/// Lets go of workers. What was made with them goes on using them. NULL is no error.
///
/// Thread: any, once no other call is using them.
/// Ownership: takes the workers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_workers_destroy(workers: *mut FoleyWorkers) -> FoleyResult {
    call(|| destroy(workers))
}

#[cfg(test)]
mod tests {
    use super::*;

    unsafe extern "C" fn elsewhere(_: *mut c_void, _: u32, task: FoleyTaskFn, work: *mut c_void) {
        let work = User(work);
        // SAFETY: the thread ends before this returns.
        std::thread::spawn(move || unsafe { task.unwrap()(work.get()) }).join().unwrap();
    }

    #[test]
    fn a_tasks_panic_goes_round_the_host_to_the_caller() {
        let pool = Pool { user: User::NONE, run: elsewhere, release: None };
        let result = call(|| {
            pool.run(1, &|| panic!("planted"));
            Ok(())
        });
        assert_eq!(result, FoleyResult::Panicked);
    }
}
