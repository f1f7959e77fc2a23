//! Every format but WAV: symphonia finds the packets, and this keeps count of the frames.

use std::ops::Range;

use symphonia::core::codecs::audio::{AudioCodecParameters, well_known as ids};
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::codec::{self, Codec};
use super::{Blocks, Cursor, Info, convert, features, mp4, warn};
use crate::Result;
use crate::error::error;

/// Timestamps that are off by less than this are sloppy. More means that packets were lost.
const SLOPPY_FRAMES: u64 = 256;

pub(super) fn open(
    file: &Cursor,
    known: Option<&Info>,
    warnings: &mut Vec<String>,
) -> Result<(Info, Box<dyn Blocks>)> {
    let file = skip_id3(file)?;
    let start = file.bytes(0, 64)?;
    features::check_container(&start)?;
    let mut format = probe(&file)?;
    let track = format.default_track(TrackType::Audio).cloned();
    let params = track.as_ref().and_then(|track| track.codec_params.as_ref()?.audio().cloned());
    let (track, params) =
        track.zip(params).ok_or_else(|| error!(Unsupported, "it has no sound"))?;
    let rate_hz = params.sample_rate.filter(|&rate| rate > 0);
    let rate_hz = rate_hz.ok_or_else(|| error!(Malformed, "it gives no sample rate"))?;
    let loop_region = loop_tags(&mut *format, rate_hz);
    let mut reader = Reader {
        codec: codec::open(&params)?,
        preroll: codec::preroll(&params),
        frames_per_tick: track.time_base.map_or((1, 1), |base| {
            (i128::from(base.numer.get()) * i128::from(rate_hz), base.denom.get().into())
        }),
        file,
        format: Some(format),
        track_id: track.id,
        origin: 0,
        expected: None,
        wanted: 0,
    };
    let mut info = Info {
        rate_hz,
        channels: params.channels.as_ref().map_or(0, |channels| channels.count()),
        frames: track.num_frames.map(|frames| frames.min(i64::MAX as u64) as i64),
        loop_region,
        is_16_bit: is_16_bit(&params),
        ..Info::default()
    };
    let delay = i64::from(track.delay.unwrap_or(0));
    if start.starts_with(b"OggS") {
        // A recording of a broadcast starts at any time, and the length is counted from 0.
        reader.origin = track.start_ts.get().saturating_add(delay).max(0);
        info.frames = info.frames.map(|frames| (frames - reader.origin).max(0));
        if info.frames.is_none() {
            warn(warnings, "the stream has no last page, so it may be cut short");
        }
    } else if start.get(4..8) == Some(b"ftyp") {
        let total = track.duration.map(|ticks| reader.frames(ticks.get() as i64));
        let trim = mp4::trim(&reader.file, track.id, rate_hz, total.unwrap_or(0))?;
        if trim.is_none() && params.codec == ids::CODEC_ID_AAC {
            warn(warnings, NO_TRIM);
        }
        reader.origin = trim.as_ref().map_or(0, |trim| trim.start);
        info.frames = trim.map(|trim| trim.end - trim.start).or(total).filter(|&frames| frames > 0);
    } else if params.codec == ids::CODEC_ID_MP3 && known.is_none() {
        reader.survey_mp3(&track, &mut info, warnings)?;
    } else if params.codec == ids::CODEC_ID_AAC && track.delay.is_none() {
        // A bare AAC stream's length is only a guess from its bit rate.
        info.frames = None;
        warn(warnings, NO_TRIM);
    }
    if info.channels == 0 {
        let mut planes = Vec::new();
        reader.next(&mut planes, warnings)?;
        reader.rewind()?;
        info.channels = planes.len();
    }
    match info.channels {
        0 => Err(error!(Malformed, "it has no channels")),
        _ => Ok((info, Box::new(reader))),
    }
}

const NO_TRIM: &str = "the file does not declare its encoder's delay and padding, \
    so it may start late and loop with a gap";

/// Cover art can be huge, and nothing in an ID3 tag is needed.
fn skip_id3(file: &Cursor) -> Result<Cursor> {
    let start = match *file.bytes(0, 10)? {
        [b'I', b'D', b'3', _, _, flags, a, b, c, d] => {
            let size =
                [a, b, c, d].iter().fold(0, |size, &byte| size << 7 | u64::from(byte & 0x7f));
            size + if flags & 0x10 == 0 { 10 } else { 20 }
        }
        _ => 0,
    };
    Ok(file.slice(start..u64::MAX))
}

fn probe(file: &Cursor) -> Result<Box<dyn FormatReader>> {
    let source = MediaSourceStream::new(Box::new(file.clone()), Default::default());
    let (format, metadata) = (FormatOptions::default(), MetadataOptions::default());
    let found = symphonia::default::get_probe().probe(&Hint::new(), source, format, metadata);
    found.map_err(|failure| match failure {
        Failure::Unsupported(what) if what.contains("probe") => {
            error!(Unsupported, "it is not a sound file of any kind that foley reads")
        }
        other => convert(other),
    })
}

fn is_16_bit(params: &AudioCodecParameters) -> bool {
    let bits = match params.codec {
        ids::CODEC_ID_VORBIS | ids::CODEC_ID_OPUS | ids::CODEC_ID_MP3 | ids::CODEC_ID_AAC => None,
        // The sample size is the sixth byte of its configuration.
        ids::CODEC_ID_ALAC => params.extra_data.as_ref().and_then(|data| match data.len() {
            24 | 48 => Some(data[5].into()),
            _ => None,
        }),
        _ => params.bits_per_sample,
    };
    bits.is_some_and(|bits| bits <= 16)
}

/// Reads `LOOPSTART` with `LOOPLENGTH` or `LOOPEND`, in frames or as `[[h:]m:]s.s`.
fn loop_tags(format: &mut dyn FormatReader, rate_hz: u32) -> Option<Range<i64>> {
    let mut metadata = format.metadata();
    let revision = metadata.skip_to_latest()?;
    let tracks = revision.per_track.iter().map(|track| &track.metadata);
    let tags: Vec<_> = tracks.chain([&revision.media]).flat_map(|media| &media.tags).collect();
    let get = |key: &str| {
        let tag = tags
            .iter()
            .find(|tag| tag.raw.key.replace(['_', '-'], "").eq_ignore_ascii_case(key))?;
        let text = tag.raw.value.to_string();
        text.trim().parse::<i64>().ok().or_else(|| {
            let mut parts = text.split(':').map(|part| part.trim().parse::<f64>().ok());
            let seconds = parts.try_fold(0.0, |sum, part| Some(sum * 60.0 + part?))?;
            Some((seconds * f64::from(rate_hz)).round() as i64)
        })
    };
    let (start, length) = (get("LOOPSTART"), get("LOOPLENGTH").filter(|&length| length != 0));
    let end = length.map(|length| length.saturating_add(start.unwrap_or(0))).or(get("LOOPEND"));
    start.or(end).map(|_| start.unwrap_or(0)..end.filter(|&end| end != 0).unwrap_or(i64::MAX))
}

struct Reader {
    file: Cursor,
    /// `None` if opening the file afresh has failed.
    format: Option<Box<dyn FormatReader>>,
    codec: Box<dyn Codec>,
    track_id: u32,
    frames_per_tick: (i128, i128),
    /// The container's frame that is the sound's frame 0.
    origin: i64,
    preroll: i64,
    /// The frame that follows the last block.
    expected: Option<i64>,
    /// The frame that was last sought.
    wanted: i64,
}

impl Reader {
    fn frames(&self, ticks: i64) -> i64 {
        let frames =
            i128::from(ticks).saturating_mul(self.frames_per_tick.0) / self.frames_per_tick.1;
        frames.clamp((i64::MIN / 4).into(), (i64::MAX / 4).into()) as i64
    }

    fn packet(&mut self) -> Result<Option<Packet>> {
        let Some(format) = &mut self.format else { return Ok(None) };
        loop {
            match format.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track_id => {}
                Err(Failure::IoError(_)) => return Ok(None),
                other => return other.map_err(convert),
            }
        }
    }

    /// Demuxers disagree on seeking to the very start, so the file is opened afresh.
    fn rewind(&mut self) -> Result<()> {
        // The old demuxer goes first, so that a loop's wrap does not double the memory.
        self.format = None;
        self.format = Some(probe(&self.file)?);
        self.codec.reset();
        self.expected = None;
        Ok(())
    }

    /// Walks an MP3's frames without decoding them. Its header may be missing, or cover only the
    /// first of several files that were joined, and any frame may change the channels.
    fn survey_mp3(
        &mut self,
        track: &Track,
        info: &mut Info,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let (mut end, mut first_rate) = (0, None);
        while let Ok(Some(packet)) = self.packet() {
            let Some((rate, is_mono)) = codec::mp3_format(&packet.data) else { continue };
            end = packet.pts.get() + if rate & 0x18 == 0x18 { 1152 } else { 576 };
            if *first_rate.get_or_insert(rate) != rate {
                warn(warnings, "the sample rate changes midway, so part plays at the wrong speed");
            } else if !is_mono {
                info.channels = 2;
            }
        }
        let found = (end - i64::from(track.padding.unwrap_or(0))).max(0);
        info.frames = Some(match (track.delay, info.frames) {
            (Some(_), Some(declared)) if found < declared => {
                warn(warnings, format!("the file ends after {end} of its {declared} frames"));
                end.clamp(0, declared)
            }
            _ => found,
        });
        if track.delay.is_none_or(|delay| delay == 0) {
            warn(warnings, NO_TRIM);
        }
        self.rewind()
    }
}

impl Blocks for Reader {
    fn next(
        &mut self,
        planes: &mut Vec<Vec<f32>>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<i64>> {
        while let Some(mut packet) = self.packet()? {
            let stamp = self.frames(packet.pts.get()) - self.origin;
            packet.dur = packet.block_dur();
            (packet.trim_start, packet.trim_end) = (Duration::ZERO, Duration::ZERO);
            let end = stamp + self.frames(packet.dur.get() as i64);
            if self.expected.is_none() && end < self.wanted - self.preroll {
                continue;
            }
            let expected = self.expected.take();
            if self.codec.decode(&packet, planes).is_err() {
                // The first packets after a seek may lean on ones that were skipped.
                if end > self.wanted {
                    warn(warnings, "damaged packets were replaced by silence");
                }
                continue;
            }
            let len = planes.first().map_or(0, Vec::len) as i64;
            if len > 0 {
                let first = expected.filter(|frame| frame.abs_diff(stamp) < SLOPPY_FRAMES);
                if first.is_none() && expected.is_some_and(|frame| frame < stamp) {
                    warn(warnings, "lost packets were replaced by silence");
                }
                let first = first.unwrap_or(stamp);
                self.expected = Some(first + len);
                return Ok(Some(first));
            }
        }
        Ok(None)
    }

    fn seek(&mut self, frame: i64) -> Result<()> {
        self.wanted = frame;
        let start = frame - self.preroll;
        let (frames, ticks) = self.frames_per_tick;
        let ts =
            Timestamp::new(((i128::from(start) + i128::from(self.origin)) * ticks / frames) as i64);
        let to = SeekTo::Timestamp { ts, track_id: self.track_id };
        match self.format.as_mut().filter(|_| start > 0).map(|it| it.seek(SeekMode::Accurate, to)) {
            Some(Ok(reached)) if reached.actual_ts <= ts => {
                self.codec.reset();
                self.expected = None;
                Ok(())
            }
            // From the start, packets are skipped without being decoded.
            _ => self.rewind(),
        }
    }
}
