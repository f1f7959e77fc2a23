//! Ids that names resolve to.

use std::hash::{Hash, Hasher};

use crate::Result;
use crate::error::error;

/// 64-bit FNV-1a. Saved states hold these, so the function never changes.
pub(crate) fn hash_name(name: &str) -> u64 {
    name.bytes().fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    })
}

/// A name's hash, and where in its list the name last stood.
///
/// The hash is the identity, so a key outlives a reload that reorders the list.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Key {
    pub hash: u64,
    pub index: u32,
}

impl Key {
    pub fn new(name: &str, index: usize) -> Self {
        Self { hash: hash_name(name), index: index as u32 }
    }

    /// Where the key stands in `items` now.
    #[inline]
    pub fn find<T>(self, items: &[T], key_of: impl Fn(&T) -> Key) -> Option<usize> {
        match items.get(self.index as usize) {
            Some(item) if key_of(item) == self => Some(self.index as usize),
            _ => items.iter().position(|item| key_of(item) == self),
        }
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

/// The index of the one entry of `names` that is `name`.
pub(crate) fn find_unique<'a>(
    what: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    let mut found = names.clone().enumerate().filter(|(_, each)| *each == name);
    match (found.next(), found.next()) {
        (Some((index, _)), None) => Ok(index),
        (Some((first, _)), Some((second, _))) => {
            Err(error!(Ambiguous, "{what}s {first} and {second} are both called \"{name}\""))
        }
        _ => {
            let mut known: Vec<_> = names.filter(|name| !name.is_empty()).take(13).collect();
            if let Some(last) = known.get_mut(12) {
                *last = "...";
            }
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            Err(error!(NotFound, "no {what} is called \"{name}\" (there are: {known})"))
        }
    }
}

/// A node of a skeleton, whether or not a skin uses it. Its index is the glTF node's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointId(pub(crate) u32);

impl JointId {
    /// The joint at an index of the file's nodes, or of those given to the skeleton's builder.
    pub fn from_index(index: usize) -> Self {
        Self(index.try_into().unwrap_or(u32::MAX))
    }

    /// The joint's index among the nodes.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A marker's name, resolved. It is the same in every clip and model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MarkerId(pub(crate) u64);

impl MarkerId {
    /// The id of a name, unchecked. [`Model::marker`](super::Model::marker) also catches a typo.
    pub fn named(name: &str) -> Self {
        Self(hash_name(name))
    }
}
