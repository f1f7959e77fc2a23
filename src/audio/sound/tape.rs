//! One voice's reader of a sound, in unrolled frames.

use std::fmt;
use std::sync::Arc;

use super::adpcm;
use super::content::{Content, Storage};
use super::generator::LiveReader;
use super::loaders::Loaders;
use super::route::{ENDLESS, Route, Run};
use super::stream::Stream;

/// Frames of one channel, borrowed from a decoded sound. Full scale is 1, or 32,768.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Samples<'a> {
    F32(&'a [f32]),
    I16(&'a [i16]),
}

/// Opened and dropped on the game's thread. Between, the mixer reads it without allocating,
/// freeing or blocking, unless it is patient.
pub(crate) struct Tape {
    content: Arc<Content>,
    route: Route,
    supply: Supply,
}

enum Supply {
    Memory,
    Stream(Arc<Stream>),
    Live(Box<LiveReader>),
}

impl Tape {
    /// Opens a tape to be read from about `from` on. A patient one decodes inside `read`, so it
    /// never falls behind.
    pub fn open(
        content: &Arc<Content>,
        route: Route,
        from: i64,
        loaders: &Loaders,
        patient: bool,
    ) -> Self {
        let supply = match &content.storage {
            Storage::Encoded(_) => Supply::Stream(loaders.open(content, route, from, patient)),
            Storage::Live(live) => {
                Supply::Live(LiveReader::open(live, content.rate_hz, content.channels, from))
            }
            _ => Supply::Memory,
        };
        Self { content: content.clone(), route, supply }
    }

    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    /// Whether enough is buffered to start at `at`. Asking keeps the loader near `at`, so a tape
    /// can be held while its voice is still virtual.
    pub fn is_ready(&self, at: i64) -> bool {
        match &self.supply {
            Supply::Stream(stream) => stream.is_ready(at),
            _ => true,
        }
    }

    /// How many frames from `from` can be read now: [`ENDLESS`] if all that are left can be.
    /// Asking keeps the loader near `from`, as reading does.
    #[inline]
    pub fn buffered(&self, from: i64) -> i64 {
        match &self.supply {
            Supply::Stream(stream) => stream.buffered(from),
            _ => ENDLESS,
        }
    }

    /// Exactly `len` frames of a channel, if they lie side by side in memory.
    #[inline]
    pub fn direct(&self, channel: usize, from: i64, len: usize) -> Option<Samples<'_>> {
        let run = self.route.run(from);
        let first = run.frame.filter(|_| run.len >= len as i64 && !self.route.is_reverse())?;
        let frames = first as usize..first as usize + len;
        match &self.content.storage {
            Storage::I16(planes) => planes.get(channel)?.get(frames).map(Samples::I16),
            Storage::F32(planes) => planes.get(channel)?.get(frames).map(Samples::F32),
            _ => None,
        }
    }

    /// Writes channel `c` to `out[c * stride..][..len]`, for a `len` of up to 4,096.
    ///
    /// Returns false, with zeros for what is missing, if a stream has fallen behind.
    pub fn read(&self, from: i64, len: usize, out: &mut [f32], stride: usize) -> bool {
        match &self.supply {
            Supply::Stream(stream) => return stream.read(from, len, out, stride),
            Supply::Live(reader) => reader.read(from, len, out, stride),
            Supply::Memory => (0..self.content.channels)
                .for_each(|channel| self.copy(channel, from, &mut out[channel * stride..][..len])),
        }
        true
    }

    fn copy(&self, channel: usize, mut from: i64, mut out: &mut [f32]) {
        while !out.is_empty() {
            let Run { frame, len } = self.route.run(from);
            let (part, rest) = out.split_at_mut(len.min(out.len() as i64) as usize);
            match frame {
                None => part.fill(0.0),
                Some(last) if self.route.is_reverse() => {
                    self.copy_frames(channel, last as usize + 1 - part.len(), part);
                    part.reverse();
                }
                Some(first) => self.copy_frames(channel, first as usize, part),
            }
            (from, out) = (from + part.len() as i64, rest);
        }
    }

    fn copy_frames(&self, channel: usize, first: usize, out: &mut [f32]) {
        match &self.content.storage {
            Storage::I16(planes) => {
                for (out, &sample) in out.iter_mut().zip(&planes[channel][first..]) {
                    *out = f32::from(sample) / 32768.0;
                }
            }
            Storage::F32(planes) => out.copy_from_slice(&planes[channel][first..][..out.len()]),
            Storage::Adpcm(planes) => adpcm::decode(&planes[channel], first, out),
            Storage::Encoded(_) | Storage::Live(_) => out.fill(0.0),
        }
    }
}

impl Drop for Tape {
    fn drop(&mut self) {
        if let Supply::Stream(stream) = &self.supply {
            stream.close();
        }
    }
}

impl fmt::Debug for Tape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tape").field(&self.content).field(&self.route).finish()
    }
}
