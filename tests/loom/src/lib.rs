//! foley's own lock-free code, compiled against loom's atomics. `scripts/test-loom` runs it.
//!
//! The files under test are the library's. What they lean on is replaced by `stand_ins`, and their
//! sizes are shrunk to a few frames so that loom can try every order.
#![cfg(test)]
#![allow(dead_code, unused_imports, unused_macros)]

#[path = "../../../src/error.rs"]
mod error;
#[path = "../../../src/audio/sound/feed.rs"]
mod feed;
#[path = "../../../src/audio/sound/ring.rs"]
mod ring;
#[path = "../../../src/audio/sound/route.rs"]
mod route;
#[path = "../../../src/audio/sound/stream.rs"]
mod stream;
#[path = "../../../src/time.rs"]
mod time;

mod models;
mod stand_ins;

use error::{Error, ErrorKind, Result};
use loom::sync::atomic;
use stand_ins::*;
use time::Seconds;
