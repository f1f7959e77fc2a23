//! What is done to a voice, in order: it is read, filtered, faded, and placed on buses.
//!
//! Each stage keeps its own part of a voice. Filters run across voices, one to a SIMD lane.

pub(crate) mod filter;
pub(crate) mod place;
pub(crate) mod read;
