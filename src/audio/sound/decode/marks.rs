//! What a file says of its speakers and its loop, and what that means in any container.

use std::array::from_fn;
use std::ops::Range;

use super::faults::warn;
use crate::audio::sound::ambisonics::Ambisonics;
use crate::audio::sound::bounds::MAX_CHANNELS;
use crate::audio::sound::layout::{Layout, Speaker};

/// Real files have a few. Past this they are not looked at.
const MAX_MARKS: usize = 4096;

#[derive(Default)]
pub(super) struct Marks {
    pub speakers: Speakers,
    /// The loops that the container has a place for, the main one first.
    pub loops: Vec<Loop>,
    /// An editor's markers and regions.
    pub markers: Vec<Marker>,
    tags: Vec<(String, String)>,
}

#[derive(Clone, Default)]
pub(super) enum Speakers {
    #[default]
    Unstated,
    /// A WAV file's channel mask.
    Mask(u32),
    /// Each channel's, in the file's order.
    Each(Vec<Speaker>),
    /// Of the first order if there are four channels.
    Ambisonic(Ambisonics),
    /// Something that has no speakers of ours, by name.
    Other(String),
}

pub(super) struct Loop {
    pub frames: Range<i64>,
    /// How it is to be played, if not forward for as long as it is held.
    pub manner: Option<String>,
}

pub(super) const ALTERNATING: &str = "forward and backward in turn (ping-pong)";
pub(super) const BACKWARD: &str = "backward";

pub(super) struct Marker {
    pub name: String,
    pub frame: i64,
    /// More than 0 for a region.
    pub length: i64,
}

/// Upper case, and with nothing but letters and digits.
fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_uppercase()).collect()
}

impl Marks {
    pub fn add_tag(&mut self, key: &str, value: String) {
        if self.tags.len() < MAX_MARKS {
            self.tags.push((plain(key), value));
        }
    }

    fn tag(&self, key: &str) -> Option<&str> {
        let tag = self.tags.iter().find(|tag| tag.0 == key)?;
        Some(tag.1.trim_matches(|c: char| c.is_whitespace() || c == '\0'))
    }

    /// The frames between the encoder's delay and its padding, by the `iTunSMPB` tag. That is
    /// hexadecimal fields: zero, delay, padding, length.
    pub fn itunes_trim(&self) -> Option<Range<i64>> {
        let fields = self.tag("ITUNSMPB")?.split_whitespace();
        let mut fields = fields.map(|field| u32::from_str_radix(field, 16).ok().map(i64::from));
        let (delay, length) = (fields.nth(1)??, fields.nth(1)??);
        (length > 0).then_some(delay..delay + length)
    }

    /// The layout, and which of the file's channels each of its channels is.
    pub fn layout(
        &self,
        channels: usize,
        warnings: &mut Vec<String>,
    ) -> (Layout, [usize; MAX_CHANNELS]) {
        let in_order = from_fn(|channel| channel);
        let usual = (Layout::usual(channels), in_order);
        let tagged = self.tag("WAVEFORMATEXTENSIBLECHANNELMASK").and_then(|mask| {
            u32::from_str_radix(mask.trim_start_matches("0x").trim_start_matches("0X"), 16).ok()
        });
        let stated = match (&self.speakers, tagged) {
            (Speakers::Unstated, Some(mask)) => &Speakers::Mask(mask),
            (stated, _) => stated,
        };
        let (speakers, name) = match stated {
            // Writers mark a lone channel as the left one as often as not.
            _ if channels == 1 => return usual,
            // The top bit alone stands for all speakers.
            Speakers::Unstated | Speakers::Mask(0 | 0x8000_0000) => return usual,
            Speakers::Mask(mask) => {
                // Bits beyond the number of channels do not count.
                let named = Speaker::ALL.into_iter().filter(|speaker| mask & speaker.bit() != 0);
                (named.take(channels).collect(), format!("the channel mask {mask:#x}"))
            }
            Speakers::Each(speakers) => (speakers.clone(), format!("the layout {speakers:?}")),
            Speakers::Ambisonic(kind) if channels == 4 => {
                return (Layout::ambisonic(*kind), in_order);
            }
            Speakers::Ambisonic(_) => (Vec::new(), "an ambisonic layout".into()),
            Speakers::Other(name) => (Vec::new(), name.clone()),
        };
        let layout =
            Layout::from_mask(speakers.iter().fold(0, |mask, speaker| mask | speaker.bit()));
        match layout.filter(|layout| [layout.channels(), speakers.len()] == [channels; 2]) {
            Some(layout) => {
                let mut order = in_order;
                order[..channels].sort_by_key(|&channel| speakers[channel]);
                (layout, order)
            }
            None => {
                warn(
                    warnings,
                    format!(
                        "{name} does not give each of the {channels} channels a speaker, so they play on the usual ones"
                    ),
                );
                usual
            }
        }
    }

    /// The container's own loop comes first, then tags, then markers.
    pub fn loop_region(&self, rate_hz: u32, warnings: &mut Vec<String>) -> Option<Range<i64>> {
        let Some(first) = self.loops.first() else {
            return self.tagged_loop(rate_hz, warnings).or_else(|| self.marked_loop(warnings));
        };
        if let Some(manner) = &first.manner {
            warn(
                warnings,
                format!("the loop is marked to play {manner}, and plays as a plain forward loop"),
            );
        }
        if self.loops.iter().any(|other| other.frames != first.frames) {
            warn(warnings, format!("only the first of its {} loops is used", self.loops.len()));
        }
        Some(first.frames.clone())
    }

    /// Reads `LOOPSTART` with `LOOPLENGTH` or `LOOPEND`, in frames or as `[[h:]m:]s.s`.
    fn tagged_loop(&self, rate_hz: u32, warnings: &mut Vec<String>) -> Option<Range<i64>> {
        let [start, length, end] = ["LOOPSTART", "LOOPLENGTH", "LOOPEND"].map(|key| {
            let text = self.tag(key).filter(|text| !text.is_empty())?;
            let frame = text.parse::<i64>().ok().or_else(|| {
                let mut parts = text.split(':').map(|part| part.trim().parse::<f64>().ok());
                let seconds = parts.try_fold(0.0, |sum, part| Some(sum * 60.0 + part?))?;
                seconds.is_finite().then(|| (seconds * f64::from(rate_hz)).round() as i64)
            });
            if frame.is_none() {
                warn(
                    warnings,
                    format!(
                        "the {key} tag, `{text:.40}`, is not a frame or a time, and is ignored"
                    ),
                );
            }
            frame
        });
        let length = length.filter(|&length| length != 0);
        let end = length.map(|length| length.saturating_add(start.unwrap_or(0))).or(end);
        start.or(end).map(|_| start.unwrap_or(0)..end.filter(|&end| end != 0).unwrap_or(i64::MAX))
    }

    /// A region named as the loop, markers named as its ends, or else the only region.
    fn marked_loop(&self, warnings: &mut Vec<String>) -> Option<Range<i64>> {
        let frames = |region: &Marker| region.frame..region.frame + region.length;
        let regions = Vec::from_iter(self.markers.iter().filter(|marker| marker.length > 0));
        if let Some(region) = regions.iter().find(|region| plain(&region.name).contains("LOOP")) {
            return Some(frames(region));
        }
        let named = |names: &[&str]| {
            let marker = self.markers.iter().find(|it| names.contains(&&*plain(&it.name)))?;
            Some(marker.frame)
        };
        if let Some(start) = named(&["LOOP", "LOOPSTART", "LOOPBEGIN", "STARTLOOP", "BEGLOOP"]) {
            return Some(start..named(&["LOOPEND", "ENDLOOP"]).unwrap_or(i64::MAX));
        }
        if regions.len() > 1 {
            warn(
                warnings,
                format!(
                    "none of its {} regions is named as the loop, so none is used",
                    regions.len()
                ),
            );
            return None;
        }
        regions.first().map(|region| frames(region))
    }
}
