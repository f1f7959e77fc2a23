//! Checks what the host passes, and is the one place that reads and writes through its pointers.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

use crate::result::{Failure, Outcome, failure};

/// The host's own pointer, which foley only hands back.
#[derive(Clone, Copy)]
pub(crate) struct User(pub *mut c_void);

// SAFETY: it is never read here, and each callback's comment names the threads that it is called on.
unsafe impl Send for User {}
// SAFETY: as above.
unsafe impl Sync for User {}

impl User {
    pub const NONE: Self = Self(std::ptr::null_mut());

    pub fn get(&self) -> *mut c_void {
        self.0
    }
}

#[cold]
fn null<T>() -> Failure {
    let name = std::any::type_name::<T>();
    let name = name.rsplit([':', '<', '&']).next().unwrap_or(name).trim_end_matches('>');
    match name.contains('(') || name.contains(')') || name.contains(',') {
        true => failure!(InvalidArgument, "a callback is null"),
        false => failure!(InvalidArgument, "a pointer to {name} is null"),
    }
}

/// A pointer or a callback that must not be null.
#[inline]
pub(crate) fn need<T>(pointer: Option<T>) -> Outcome<T> {
    pointer.ok_or_else(null::<T>)
}

/// Does the work once there is known to be a place for its answer.
#[inline]
pub(crate) fn answer<T, A: Into<T>>(
    out: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce() -> Outcome<A>,
) -> Outcome {
    let out = need(out)?;
    out.write(work()?.into());
    Ok(())
}

/// Like [`answer`], for an owner that the host must destroy.
pub(crate) fn give<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Outcome<T>,
) -> Outcome {
    answer(out, || Ok(Box::into_raw(Box::new(make()?))))
}

/// Takes back what [`give`] gave.
pub(crate) unsafe fn destroy<T>(owner: *mut T) -> Outcome {
    if !owner.is_null() {
        drop(Box::from_raw(owner));
    }
    Ok(())
}

pub(crate) unsafe fn optional_text<'a>(text: *const c_char) -> Outcome<Option<&'a str>> {
    let text = (!text.is_null()).then(|| CStr::from_ptr(text).to_str());
    text.transpose().map_err(|_| failure!(InvalidArgument, "text is not UTF-8"))
}

pub(crate) unsafe fn text<'a>(text: *const c_char) -> Outcome<&'a str> {
    optional_text(text)?.ok_or_else(|| failure!(InvalidArgument, "a pointer to text is null"))
}

/// Copies text out with a NUL after it. With a null buffer of no capacity, it only measures.
pub(crate) unsafe fn write_text(
    text: &str,
    (buffer, capacity): (*mut c_char, usize),
    out_length: Option<&mut MaybeUninit<usize>>,
) -> Outcome {
    answer(out_length, || {
        if !buffer.is_null() || capacity > 0 {
            let buffer = room(buffer.cast::<u8>(), capacity, text.len() + 1)?;
            buffer[..text.len()].copy_from_slice(text.as_bytes());
            buffer[text.len()] = 0;
        }
        Ok(text.len())
    })
}

/// The number in an enum that came from C, where it can be any.
pub(crate) fn number_of<E>(value: MaybeUninit<E>) -> u32 {
    const { assert!(size_of::<E>() == 4) };
    // SAFETY: C has given it a value, and any four bytes are a `u32`.
    unsafe { std::mem::transmute_copy(&value) }
}

/// Checks an enum that came from C, and gives the variant of the same name in a Rust enum.
macro_rules! choose {
    ($value:expr, $from:ident => $to:ident: $($variant:ident)*) => {
        match $crate::arguments::number_of::<$from>($value) {
            $(number if number == $from::$variant as u32 => Ok($to::$variant),)*
            number => Err($crate::result::failure!(
                InvalidArgument, "{number} is no {}", stringify!($from)
            )),
        }
    };
}
pub(crate) use choose;

/// How many rays or queries a callback is given at once. They are on the stack.
pub(crate) const BATCH: usize = 256;

/// Checks a field that only fills a gap, and that a later version may give a meaning.
pub(crate) fn reserved(field: u32) -> Outcome {
    match field {
        0 => Ok(()),
        _ => Err(failure!(Version, "a struct sets an option that this library lacks")),
    }
}

/// No struct will grow past this, so a larger size was never set.
const LARGEST_STRUCT: usize = 4_096;

pub(crate) fn check_size(size: usize) -> Outcome<usize> {
    match (size_of::<usize>()..=LARGEST_STRUCT).contains(&size) && size.is_multiple_of(4) {
        true => Ok(size),
        false => {
            Err(failure!(InvalidArgument, "a struct's size is {size}, and must be its sizeof"))
        }
    }
}

/// The size that a struct starts with.
unsafe fn stated_size<T>(pointer: *const T) -> Outcome<usize> {
    check_size(need((!pointer.is_null()).then_some(pointer))?.cast::<usize>().read_unaligned())
}

/// Reads a struct that starts with its size, as any version of the header had it. Null gives the
/// defaults. Any bytes, and all zeros, must be a `T`.
pub(crate) unsafe fn options<T>(pointer: *const T) -> Outcome<T> {
    let mut value = MaybeUninit::<T>::zeroed();
    if !pointer.is_null() {
        let bytes = std::slice::from_raw_parts(pointer.cast::<u8>(), stated_size(pointer)?);
        let (known, newer) = bytes.split_at(bytes.len().min(size_of::<T>()));
        newer.iter().try_for_each(|&byte| reserved(byte.into()))?;
        value.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(known.as_ptr(), known.len());
    }
    Ok(value.assume_init())
}

/// Reads an array of structs that start with their size, once all are known to be readable.
pub(crate) unsafe fn each_of<T>(first: *const T, count: usize) -> Outcome<impl Iterator<Item = T>> {
    let stride = if count == 0 { size_of::<T>() } else { stated_size(first)? };
    check_span(first, stride, count)?;
    let all = (0..count).map(move |index| first.byte_add(index * stride));
    for item in all.clone() {
        if stated_size(item)? != stride {
            return Err(failure!(InvalidArgument, "the structs of an array differ in size"));
        }
        options(item)?;
    }
    Ok(all.filter_map(|item| options(item).ok()))
}

/// Writes as much of a value as `size` bytes hold, and zeros for what this library lacks.
pub(crate) unsafe fn write_sized<T>(to: *mut T, size: usize, value: &T) {
    let known = size.min(size_of::<T>());
    to.cast::<u8>().copy_from_nonoverlapping(std::ptr::from_ref(value).cast(), known);
    to.cast::<u8>().add(known).write_bytes(0, size - known);
}

/// Fills a struct that starts with its size, which `make` is given to put back.
pub(crate) unsafe fn fill<T>(to: *mut T, make: impl FnOnce(usize) -> Outcome<T>) -> Outcome {
    let size = stated_size(to)?;
    write_sized(to, size, &make(size)?);
    Ok(())
}

pub(crate) fn check_span<T>(first: *const T, stride: usize, count: usize) -> Outcome {
    if first.is_null() && count > 0 {
        return Err(null::<T>());
    }
    match stride.checked_mul(count).is_some_and(|bytes| bytes <= isize::MAX as usize) {
        true => Ok(()),
        false => Err(failure!(InvalidArgument, "{count} items of {stride} bytes cannot exist")),
    }
}

fn check_slice<T>(first: *const T, count: usize) -> Outcome {
    check_span(first, size_of::<T>(), count)?;
    match first.is_aligned() {
        true => Ok(()),
        false => Err(failure!(InvalidArgument, "an array is not aligned")),
    }
}

pub(crate) unsafe fn slice<'a, T>(first: *const T, count: usize) -> Outcome<&'a [T]> {
    check_slice(first, count)?;
    Ok(if count == 0 { &[] } else { std::slice::from_raw_parts(first, count) })
}

fn check_room(capacity: usize, needed: usize) -> Outcome {
    match capacity >= needed {
        true => Ok(()),
        false => Err(failure!(ShortBuffer, "there are {needed} items, and room for {capacity}")),
    }
}

/// The first `needed` items of a buffer.
pub(crate) unsafe fn room<'a, T>(
    first: *mut T,
    capacity: usize,
    needed: usize,
) -> Outcome<&'a mut [T]> {
    check_slice(first, capacity)?;
    check_room(capacity, needed)?;
    Ok(if needed == 0 { &mut [] } else { std::slice::from_raw_parts_mut(first, needed) })
}

fn check_stride<T>(first: *const T, stride: usize, count: usize) -> Outcome<usize> {
    let stride = if stride == 0 { size_of::<T>() } else { stride };
    if stride < size_of::<T>() {
        return Err(failure!(InvalidArgument, "a stride of {stride} is shorter than its item"));
    }
    check_span(first, stride, count).map(|()| stride)
}

/// Reads items that lie `stride` bytes apart, at any alignment.
#[inline]
pub(crate) unsafe fn items<T>(
    first: *const T,
    stride: usize,
    count: usize,
) -> Outcome<impl Iterator<Item = T> + Clone> {
    let stride = check_stride(first, stride, count)?;
    Ok((0..count).map(move |index| first.byte_add(index * stride).read_unaligned()))
}

/// A place for one item in the host's array.
pub(crate) struct Slot<T>(*mut T);

impl<T> Slot<T> {
    #[inline]
    pub fn put(self, value: impl Into<T>) {
        // SAFETY: only `slots` makes these, inside the array that its caller vouched for.
        unsafe { self.0.write_unaligned(value.into()) }
    }
}

/// The places for `needed` items that lie `stride` bytes apart, at any alignment.
#[inline]
pub(crate) unsafe fn slots<T>(
    (first, stride, capacity): (*mut T, usize, usize),
    needed: usize,
) -> Outcome<impl Iterator<Item = Slot<T>>> {
    let stride = check_stride(first, stride, capacity)?;
    check_room(capacity, needed)?;
    Ok((0..needed).map(move |index| Slot(first.byte_add(index * stride))))
}

/// Writes all of `values` to such places, or none.
pub(crate) unsafe fn write_all<T>(
    to: (*mut T, usize, usize),
    values: impl ExactSizeIterator<Item = impl Into<T>>,
) -> Outcome {
    slots(to, values.len())?.zip(values).for_each(|(slot, value)| slot.put(value));
    Ok(())
}
