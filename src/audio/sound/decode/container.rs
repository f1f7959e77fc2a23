//! The containers whose samples are in packets: which frames of those are the sound.

use std::ops::Range;

use symphonia::core::codecs::audio::{AudioCodecParameters, well_known as ids};
use symphonia::core::formats::{Track, TrackType};

use super::blocks::{Blocks, Findings, Info, Opened};
use super::bytes::big;
use super::kinds::{self, Kind, unsupported};
use super::marks::Speakers;
use super::packets::{Reader, probe};
use super::{aac, codecs, flac, id3, mp4, ogg};
use crate::Result;
use crate::audio::sound::origin::Cursor;
use crate::error::error;

/// Every MP3 decoder is this late, on top of the delay that an encoder declares.
const MP3_DECODER_DELAY: i64 = 529;
const NO_TRIM: &str = "the file does not declare its encoder's delay and padding, \
    so it may start late and loop with a gap";

pub(super) fn open(file: &Cursor, kind: Kind, found: &mut Findings) -> Result<Opened> {
    let mut disguised = None;
    match kind {
        Kind::Ogg => disguised = ogg::disguise(file, found)?,
        Kind::Adts => aac::check_adts(&file.bytes(0, 4)?)?,
        Kind::Mp4 if found.known.is_none() => mp4::check_codec(file)?,
        _ => {}
    }
    let (file, opus_head) =
        disguised.map_or((file.clone(), None), |(file, head)| (file, Some(head)));
    let mut format = probe(&file)?;
    let track = format.default_track(TrackType::Audio).cloned();
    let params = track.as_ref().and_then(|track| track.codec_params.as_ref()?.audio().cloned());
    let (track, mut params) =
        track.zip(params).ok_or_else(|| error!(Unsupported, "it has no sound"))?;
    params.extra_data = opus_head.or(params.extra_data);
    if kind == Kind::Mp4 {
        params.codec = mp4::true_codec(&file, track.id, params.codec)?;
    }
    correct(&mut params, kind, found)?;
    let rate_hz = params.sample_rate.filter(|&rate| rate > 0);
    let rate_hz = rate_hz.ok_or_else(|| error!(Malformed, "it gives no sample rate"))?;
    if let Some(revision) = format.metadata().skip_to_latest() {
        id3::add_tags(revision, &mut found.marks);
    }
    let mut reader = Reader::new(file, format, &track, &params, rate_hz)?;
    if let Some(known) = found.known {
        reader.origin = known.origin;
        return Ok((known.clone(), Box::new(reader)));
    }
    let mut info = Info {
        rate_hz,
        channels: params.channels.as_ref().map_or(0, |channels| channels.count()),
        frames: track.num_frames.map(|frames| frames.min(i64::MAX as u64) as i64),
        is_16_bit: is_16_bit(&params),
        ..Info::default()
    };
    // MP4 calls every layer of MPEG audio MP3.
    if kind == Kind::Mp4 && params.codec == ids::CODEC_ID_MP3 {
        reader.packet()?.map(|first| kinds::identify(&first.data)).transpose()?;
        reader.rewind()?;
    }
    trim(&mut reader, kind, &track, &params, &mut info, found)?;
    reader.origin = info.origin;
    if info.channels == 0 {
        let mut planes = Vec::new();
        reader.next(&mut planes, &mut found.warnings)?;
        reader.rewind()?;
        info.channels = planes.len();
    }
    // These codecs put their channels in order themselves, whatever the container says.
    match (params.codec, info.channels) {
        (_, 0) => return Err(error!(Malformed, "it has no channels")),
        (ids::CODEC_ID_ALAC, 4) => found.marks.speakers = Speakers::Mask(0x107),
        (ids::CODEC_ID_ALAC, 8) => found.marks.speakers = Speakers::Mask(0x6cf),
        (ids::CODEC_ID_ALAC | ids::CODEC_ID_AAC, _) => found.marks.speakers = Speakers::Unstated,
        _ => {}
    }
    Ok((info, Box::new(reader)))
}

/// Puts right what the container says of the codec.
fn correct(params: &mut AudioCodecParameters, kind: Kind, found: &mut Findings) -> Result<()> {
    match params.codec {
        ids::CODEC_ID_AAC => aac::find_core(params, found)?,
        // CAF has no `OpusHead`, so it can hold only one stream.
        ids::CODEC_ID_OPUS if kind == Kind::Caf => {
            let channels = params.channels.as_ref().map_or(0, |channels| channels.count());
            if channels > 2 {
                return Err(unsupported("Opus of more than two channels in a CAF"));
            }
            let head = [&b"OpusHead\x01"[..], &[channels as u8], &[0; 9]].concat();
            params.with_extra_data(head.into()).with_sample_rate(48_000);
        }
        ids::CODEC_ID_FLAC if kind == Kind::Caf && !is_plain_flac(params) => {
            return Err(unsupported("FLAC in this form of CAF"));
        }
        ids::CODEC_ID_OPUS => _ = params.with_sample_rate(48_000),
        _ => {}
    }
    Ok(())
}

/// Whether its header is a bare `STREAMINFO`, and its packets are of a size that FLAC can have.
fn is_plain_flac(params: &AudioCodecParameters) -> bool {
    params.extra_data.as_ref().is_some_and(|header| header.len() == 34)
        && params.max_frames_per_packet.is_none_or(|frames| frames <= u16::MAX.into())
}

/// Sets the origin and the length.
fn trim(
    reader: &mut Reader,
    kind: Kind,
    track: &Track,
    params: &AudioCodecParameters,
    info: &mut Info,
    found: &mut Findings,
) -> Result<()> {
    let keep = |info: &mut Info, frames: Range<i64>| {
        (info.origin, info.frames) =
            (frames.start, Some(frames.end - frames.start).filter(|&len| len > 0));
    };
    let has_delay =
        matches!(params.codec, ids::CODEC_ID_AAC | ids::CODEC_ID_MP3 | ids::CODEC_ID_OPUS);
    match kind {
        Kind::Ogg => {
            // A recording of a broadcast starts at any time, and the length is counted from 0.
            let delay = i64::from(track.delay.unwrap_or(0));
            info.origin = track.start_ts.get().saturating_add(delay).max(0);
            info.frames = info.frames.map(|frames| (frames - info.origin).max(0));
            if info.frames.is_none() {
                found.warn("the stream has no last page, so it may be cut short");
            }
        }
        Kind::Mp4 => {
            let total = track.duration.map_or(0, |ticks| reader.frames(ticks.get() as i64));
            let frames = mp4::read(&reader.file, track.id, info.rate_hz, total, found)?;
            let pre_skip = params.extra_data.as_ref().and_then(|head| big(head, 10, 2));
            let pre_skip = pre_skip.filter(|_| params.codec == ids::CODEC_ID_OPUS);
            let frames = frames.or(pre_skip.map(|start| start as i64..total));
            if frames.is_none() && has_delay {
                found.warn(NO_TRIM);
            }
            keep(info, frames.unwrap_or(0..total));
        }
        Kind::Flac => {
            // A piece that was cut out without decoding keeps its old frame numbers and length. A
            // first frame that comes only after damage is another matter.
            let start = reader.file.bytes(flac::read_metadata(&reader.file, found)?, 8)?;
            if let Ok(Some(first)) = reader.packet()
                && first.pts.get() > 0
                && first.data.starts_with(&start)
            {
                (info.origin, info.frames) = (reader.frames(first.pts.get()), None);
            }
            reader.rewind()?;
        }
        Kind::Caf if has_delay && track.delay.is_none() => {
            info.frames = None;
            found.warn(NO_TRIM);
        }
        // Some writers count the last packet as a full one, though it holds its own length.
        Kind::Caf if !has_delay && track.padding.is_none() => {
            let (declared, mut planes) = (info.frames.unwrap_or(0), Vec::new());
            let packet = params.max_frames_per_packet.unwrap_or(0) as i64;
            reader.seek((declared - 1).max(0))?;
            while let Ok(Some(first)) = reader.next(&mut planes, &mut Vec::new()) {
                let end = first + planes[0].len() as i64;
                if (1..packet).contains(&(declared - end)) {
                    info.frames = Some(end);
                }
            }
            reader.seek(0)?;
        }
        Kind::Caf => {}
        _ if params.codec == ids::CODEC_ID_MP3 => {
            survey_mp3(reader, track, info, found)?;
            match found.marks.itunes_trim() {
                _ if track.delay.is_some_and(|delay| delay > 0) => {}
                // The tag outlives re-encoding and cutting, so it must fit.
                Some(frames) if info.frames.is_some_and(|stored| fits(&frames, stored)) => {
                    let end = (frames.end + MP3_DECODER_DELAY).min(info.frames.unwrap_or(0));
                    keep(info, frames.start + MP3_DECODER_DELAY..end);
                }
                _ => found.warn(NO_TRIM),
            }
        }
        _ if params.codec == ids::CODEC_ID_AAC => match found.marks.itunes_trim() {
            Some(frames) => keep(info, frames),
            None => {
                // A bare stream's length is only a guess from its bit rate.
                info.frames = None;
                found.warn(NO_TRIM);
            }
        },
        _ => {}
    }
    Ok(())
}

/// Whether no more than an encoder's padding is left after `frames`.
fn fits(frames: &Range<i64>, stored: i64) -> bool {
    (0..=4 * 1152).contains(&(stored - frames.end))
}

/// Walks an MP3's frames without decoding them. Its header may be missing, or cover only the first
/// of several files that were joined, and any frame may change the channels.
fn survey_mp3(
    reader: &mut Reader,
    track: &Track,
    info: &mut Info,
    found: &mut Findings,
) -> Result<()> {
    let (mut end, mut first_rate) = (0, None);
    while let Ok(Some(packet)) = reader.packet() {
        let Some((rate, is_mono)) = codecs::mp3_format(&packet.data) else { continue };
        end = packet.pts.get() + if rate & 0x18 == 0x18 { 1152 } else { 576 };
        if *first_rate.get_or_insert(rate) != rate {
            found.warn("the sample rate changes midway, so part plays at the wrong speed");
        } else if !is_mono {
            info.channels = 2;
        }
    }
    let stored = (end - i64::from(track.padding.unwrap_or(0))).max(0);
    info.frames = Some(match (track.delay, info.frames) {
        (Some(_), Some(declared)) if stored < declared => {
            found.warn(format!("the file ends after {end} of its {declared} frames"));
            end.clamp(0, declared)
        }
        _ => stored,
    });
    reader.rewind()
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
