//! Walks the chunks of an AIFF or AIFF-C file.

use super::blocks::{Findings, Opened};
use super::bytes::{MAX_CHUNKS, MAX_MARKS_BYTES, big, text};
use super::kinds::unsupported;
use super::marks::{ALTERNATING, Loop, Marker, Marks};
use super::pcm::{self, Encoding};
use super::{core_audio, id3};
use crate::Result;
use crate::audio::sound::origin::Cursor;
use crate::error::error;

pub(super) fn open(file: &Cursor, found: &mut Findings) -> Result<Opened> {
    let (mut common, mut data, mut instrument, mut at) = (None, None, Instrument::default(), 12);
    let mut is_piped = false;
    for _ in 0..MAX_CHUNKS {
        let header = file.bytes(at, 16)?;
        let Some(mut size) = big(&header, 4, 4) else { break };
        let start = at + 8;
        let body = || file.bytes(start, size.min(MAX_MARKS_BYTES));
        match &header[..4] {
            b"COMM" if common.is_none() => common = Some(body()?),
            b"CHAN" => found.marks.speakers = core_audio::speakers(&body()?),
            name @ (b"MARK" | b"INST") if found.known.is_none() => instrument.add(name, &body()?),
            b"ID3 " | b"id3 " => _ = id3::read(&file.slice(start..start + size), found)?,
            b"SSND" if data.is_none() => {
                // Programs that write into a pipe cannot go back to fill in the sizes.
                let rest = file.len() - start;
                is_piped = size == 0
                    || size > rest && matches!(size, 0x7eff_0000..=0x7fff_ffff | 0xffff_ffff);
                size = if is_piped { rest } else { size };
                data = Some(file.slice(start + 8 + big(&header, 8, 4).unwrap_or(0)..start + size));
            }
            _ => {}
        }
        at = start + size + size % 2;
    }
    instrument.finish(&mut found.marks);
    let common = common.filter(|common| common.len() >= 18);
    let common = common.ok_or_else(|| error!(Malformed, "it has no whole `COMM` chunk"))?;
    let data = data.ok_or_else(|| error!(Malformed, "it has no `SSND` chunk"))?;
    let [channels, units, bits, exponent, mantissa] = [(0, 2), (2, 4), (6, 2), (8, 2), (10, 8)]
        .map(|(at, len)| big(&common, at, len).unwrap_or(0));
    // The rate is a float of 80 bits.
    let rate_hz = (mantissa as f64 * 2f64.powi(exponent as i32 - 16_383 - 63)).round() as u32;
    let compression = common.get(18..22).filter(|_| file.bytes(11, 1).is_ok_and(|it| it == b"C"));
    let channels = channels as usize;
    let encoding = encoding(compression.unwrap_or(b"NONE"), bits as usize, channels)?;
    let (mut info, blocks) = pcm::open(data, encoding, (rate_hz, channels), 0, found)?;
    // Writers disagree on whether ADPCM is counted in frames or in blocks.
    let declared = units as i64 * encoding.unit(channels).1 as i64;
    match info.frames {
        _ if is_piped || units == 0 => {}
        Some(stored) if stored >= declared => info.frames = Some(declared),
        Some(stored) if stored >= units as i64 && stored - (units as i64) < 64 => {
            info.frames = Some(units as i64)
        }
        stored => found
            .warn(format!("the file ends after {} of its {declared} frames", stored.unwrap_or(0))),
    }
    Ok((info, blocks))
}

fn encoding(compression: &[u8], bits: usize, channels: usize) -> Result<Encoding> {
    let integer = |width, big_endian| Encoding::Integer { width, big_endian };
    Ok(match &*compression.to_ascii_lowercase() {
        b"none" | b"twos" => integer(bits.div_ceil(8), true),
        b"sowt" => integer(bits.div_ceil(8), false),
        b"in24" => integer(3, true),
        b"42ni" => integer(3, false),
        b"in32" => integer(4, true),
        b"23ni" => integer(4, false),
        b"fl32" => Encoding::Float { width: 4, big_endian: true },
        b"fl64" => Encoding::Float { width: 8, big_endian: true },
        b"raw " => Encoding::UnsignedByte,
        b"alaw" => Encoding::ALaw,
        b"ulaw" => Encoding::MuLaw,
        b"ima4" => Encoding::ima4(channels),
        _ => return Err(unsupported(format_args!("AIFF-C compressed as `{}`", text(compression)))),
    })
}

/// The markers, and the loops that run between them.
#[derive(Default)]
pub(super) struct Instrument {
    markers: Vec<(u64, Marker)>,
    /// The sustain loop and the release loop: a play mode and two markers' ids.
    loops: [[u64; 3]; 2],
}

impl Instrument {
    pub fn add(&mut self, name: &[u8], body: &[u8]) {
        if name == b"INST" {
            self.loops =
                [8, 14].map(|at| [0, 2, 4].map(|field| big(body, at + field, 2).unwrap_or(0)));
        } else if name == b"MARK" {
            let mut at = 2;
            let marker = |_| {
                let (id, frame, len) =
                    (big(body, at, 2)?, big(body, at + 2, 4)?, big(body, at + 6, 1)?);
                let name = text(body.get(at + 7..at + 7 + len as usize)?);
                at += (7 + len as usize).next_multiple_of(2);
                Some((id, Marker { name, frame: frame as i64, length: 0 }))
            };
            self.markers = (0..big(body, 0, 2).unwrap_or(0)).map_while(marker).collect();
        }
    }

    /// A marker lies between frames, so the second is the loop's exclusive end.
    pub fn finish(self, marks: &mut Marks) {
        let frame = |id| self.markers.iter().find(|it| it.0 == id).map_or(-1, |it| it.1.frame);
        for [mode, start, end] in self.loops.into_iter().filter(|[mode, ..]| *mode != 0) {
            let manner = (mode != 1).then(|| ALTERNATING.into());
            marks.loops.push(Loop { frames: frame(start)..frame(end), manner });
        }
        marks.markers.extend(self.markers.into_iter().map(|(_, marker)| marker));
    }
}
