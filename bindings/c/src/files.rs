//! Files that the host reads, as from a pack.

use std::ffi::CString;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use foley::audio::bank::{Bank, BankOptions};

use crate::prelude::*;

/// Opens a path of UTF-8, gives a handle and the file's length, and says whether it could.
pub type FoleyOpenFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        path: *const c_char,
        out_file: *mut *mut c_void,
        out_length: *mut u64,
    ) -> FoleyBool,
>;

/// Reads exactly `count` bytes from an offset, all inside the file, and says whether it could.
pub type FoleyReadFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        file: *mut c_void,
        offset: u64,
        bytes: *mut u8,
        count: usize,
    ) -> FoleyBool,
>;

/// Closes a file.
pub type FoleyCloseFn = Option<unsafe extern "C" fn(user: *mut c_void, file: *mut c_void)>;

/// Says that foley will not use `user` again. It may be called on any thread but the mixer's.
pub type FoleyReleaseFn = Option<unsafe extern "C" fn(user: *mut c_void)>;

/// The host's file system. These are called on the thread that loads and on foley's loader threads,
/// and never in a real-time mixer. Several files may be in use at once, but each by one thread.
#[repr(C)]
pub struct FoleyFileCallbacks {
    /// The struct's size.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Opens a file.
    pub open: FoleyOpenFn,
    /// Reads from one.
    pub read: FoleyReadFn,
    /// Closes one. It may be NULL.
    pub close: FoleyCloseFn,
    /// Called once, when the files and all that streams from them are gone. It may be NULL.
    pub release: FoleyReleaseFn,
}

/// A file system of the host's, which loads can use in place of the disk.
pub struct FoleyFiles {
    pub(crate) host: Arc<Host>,
    /// Kept, since banks that are loaded with its clones share their sounds.
    pub(crate) bank_options: BankOptions,
}

pub(crate) struct Host {
    user: User,
    open: FoleyOpenFn,
    read: FoleyReadFn,
    close: FoleyCloseFn,
    release: FoleyReleaseFn,
}

pub(crate) struct File {
    host: Arc<Host>,
    handle: User,
    length: u64,
    position: u64,
}

/// As the loaders' own limit.
const MOST_BYTES: u64 = 1 << 30;

impl Host {
    pub fn open(self: &Arc<Self>, path: &str) -> io::Result<File> {
        let (path, mut handle, mut length) = (CString::new(path)?, std::ptr::null_mut(), 0);
        let is_open = self.open.is_some_and(|open| {
            // SAFETY: the host gave this callback to be called so, from any thread.
            unsafe { open(self.user.get(), path.as_ptr(), &mut handle, &mut length) != 0 }
        });
        match is_open {
            true => Ok(File { host: self.clone(), handle: User(handle), length, position: 0 }),
            false => Err(io::Error::new(io::ErrorKind::NotFound, "the host could not open it")),
        }
    }

    pub fn bytes(self: &Arc<Self>, path: &str) -> io::Result<Vec<u8>> {
        let mut file = self.open(path)?;
        if file.length > MOST_BYTES {
            return Err(io::Error::other("it is over 1 GiB"));
        }
        let mut bytes = vec![0; file.length as usize];
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Reads a whole file and makes something of it, with the path in any error.
    pub fn load<T>(
        self: &Arc<Self>,
        path: &str,
        make: impl FnOnce(Vec<u8>) -> foley::Result<T>,
    ) -> foley::Result<T> {
        self.bytes(path).map_err(Into::into).and_then(make).map_err(|error| error.in_file(path))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: the host gave this callback to be called once, at the end.
        self.release.into_iter().for_each(|release| unsafe { release(self.user.get()) });
    }
}

impl Read for File {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.length.saturating_sub(self.position).min(bytes.len() as u64) as usize;
        let (user, file) = (self.host.user.get(), self.handle.get());
        // SAFETY: the file is open, and `bytes` has room for `count`.
        let read = |read: unsafe extern "C" fn(_, _, _, _, _) -> FoleyBool| unsafe {
            read(user, file, self.position, bytes.as_mut_ptr(), count) != 0
        };
        if count > 0 && !self.host.read.is_some_and(read) {
            return Err(io::Error::other("the host could not read it"));
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl Drop for File {
    fn drop(&mut self) {
        let (user, file) = (self.host.user.get(), self.handle.get());
        // SAFETY: the file is open, and is not used again.
        self.host.close.into_iter().for_each(|close| unsafe { close(user, file) });
    }
}

/// Makes a file system from the host's callbacks.
///
/// Thread: any.
/// Ownership: the caller destroys it. `user` is kept until `release`, unless this call fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_files_create(
    callbacks: *const FoleyFileCallbacks,
    out: Option<&mut MaybeUninit<*mut FoleyFiles>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            let FoleyFileCallbacks { user, open, read, close, release, .. } = options(callbacks)?;
            need(open.zip(read))?;
            let host = Arc::new(Host { user: User(user), open, read, close, release });
            let for_banks = host.clone();
            let bank_options = Bank::options().reader(move |path| for_banks.open(path));
            Ok(FoleyFiles { host, bank_options })
        })
    })
}

/// Lets go of a file system. What streams from it goes on. NULL is no error.
///
/// Thread: any, once no other call is using it.
/// Ownership: takes the files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_files_destroy(files: *mut FoleyFiles) -> FoleyResult {
    call(|| destroy(files))
}
