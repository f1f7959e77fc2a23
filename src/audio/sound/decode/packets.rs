//! symphonia finds the packets, and this keeps count of the frames.

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, SeekMode, SeekTo, Track};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::blocks::Blocks;
use super::codec::Codec;
use super::codecs;
use super::faults::{convert, warn};
use crate::Result;
use crate::audio::sound::origin::Cursor;
use crate::error::error;

/// Timestamps that are off by less than this are sloppy. More means that packets were lost.
const SLOPPY_FRAMES: u64 = 256;

pub(super) fn probe(file: &Cursor) -> Result<Box<dyn FormatReader>> {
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

pub(super) struct Reader {
    pub file: Cursor,
    /// `None` if opening the file afresh has failed.
    format: Option<Box<dyn FormatReader>>,
    codec: Box<dyn Codec>,
    track_id: u32,
    frames_per_tick: (i128, i128),
    /// The container's frame that is the sound's frame 0.
    pub origin: i64,
    preroll: i64,
    /// The frame that follows the last block.
    expected: Option<i64>,
    /// The frame that was last sought.
    wanted: i64,
}

impl Reader {
    pub fn new(
        file: Cursor,
        format: Box<dyn FormatReader>,
        track: &Track,
        params: &AudioCodecParameters,
        rate_hz: u32,
    ) -> Result<Self> {
        Ok(Self {
            codec: codecs::open(params)?,
            preroll: codecs::preroll(params),
            frames_per_tick: track.time_base.map_or((1, 1), |base| {
                (i128::from(base.numer.get()) * i128::from(rate_hz), base.denom.get().into())
            }),
            file,
            format: Some(format),
            track_id: track.id,
            origin: 0,
            expected: None,
            wanted: 0,
        })
    }

    pub fn frames(&self, ticks: i64) -> i64 {
        let frames =
            i128::from(ticks).saturating_mul(self.frames_per_tick.0) / self.frames_per_tick.1;
        frames.clamp((i64::MIN / 4).into(), (i64::MAX / 4).into()) as i64
    }

    pub fn packet(&mut self) -> Result<Option<Packet>> {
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
    pub fn rewind(&mut self) -> Result<()> {
        // The old demuxer goes first, so that a loop's wrap does not double the memory.
        self.format = None;
        self.format = Some(probe(&self.file)?);
        self.codec.reset();
        self.expected = None;
        Ok(())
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
