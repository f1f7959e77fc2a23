//! Numbers and names in a header. Each is `None` if the bytes end before it does.

pub(super) fn big(bytes: &[u8], at: usize, len: usize) -> Option<u64> {
    Some(bytes.get(at..at.checked_add(len)?)?.iter().fold(0, push))
}

pub(super) fn little(bytes: &[u8], at: usize, len: usize) -> Option<u64> {
    Some(bytes.get(at..at.checked_add(len)?)?.iter().rev().fold(0, push))
}

fn push(number: u64, byte: &u8) -> u64 {
    number << 8 | u64::from(*byte)
}

/// Up to the first zero.
pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

/// Real files have a dozen at each level.
pub(super) const MAX_CHUNKS: usize = 4096;
/// How much is read of a chunk of markers or tags: room for a thousand or more.
pub(super) const MAX_MARKS_BYTES: u64 = 1 << 16;
