//! From a BVH file to a skeleton and one clip.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::source::SourceModel;
use crate::animation::JointId;
use crate::animation::curve::{Curve, CurveClip, Interpolation, Target};
use crate::animation::limits::{Allowance, Limits};
use crate::animation::pose::{Joint, Skeleton};
use crate::error::error;
use crate::{Error, Result, Transform};

const KINDS: [&str; 3] = ["position", "rotation", "scale"];

/// One number of a frame: an index into [`KINDS`], and an axis.
type Channel = (usize, usize);

pub(super) fn is_bvh(bytes: &[u8]) -> bool {
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    text.get(..9).is_some_and(|start| start.eq_ignore_ascii_case(b"HIERARCHY"))
}

/// `unit` multiplies every length.
pub(super) fn read(bytes: &[u8], name: &str, unit: f32, limits: Limits) -> Result<SourceModel> {
    let whole = String::from_utf8_lossy(bytes);
    let mut text = Text { whole: &whole, rest: whole.trim_start_matches('\u{FEFF}') };
    let (nodes, channels) = hierarchy(&mut text, unit, limits)?;
    let mut warnings = Vec::new();
    text.expect("Frames")?;
    let stated = text.number()?;
    text.expect("Frame")?;
    text.expect("Time")?;
    let step = text.number()?;
    let width: usize = channels.iter().map(Vec::len).sum();
    let mut allowance = Allowance::new("numbers in keys", limits.values);
    let numbers = frames(&mut text, width, &mut allowance, &mut warnings)?;
    let count = numbers.len() / width.max(1);
    if count as f64 != stated && width > 0 {
        warnings.push(format!("it says that it has {stated} frames, and has {count}"));
    }
    if count > 1 && !(1e-6..1e6).contains(&step) {
        return Err(error!(Malformed, "its frame time of {step} s is not one that can be played"));
    }
    let times: Arc<[f32]> = (0..count).map(|frame| (frame as f64 * step) as f32).collect();

    let (mut curves, mut start) = (Vec::new(), 0);
    for ((joint, node), channels) in (0..).map(JointId).zip(&nodes).zip(&channels) {
        let targets = [Target::Translation(joint), Target::Rotation(joint), Target::Scale(joint)];
        for (kind, target) in targets.into_iter().enumerate() {
            let own = channels.iter().enumerate().filter(|(_, channel)| channel.0 == kind);
            if count == 0 || own.clone().next().is_none() {
                continue;
            }
            // A lone channel becomes a whole vector.
            allowance.spend(count * 3_usize.saturating_sub(own.clone().count()))?;
            let mut values = Vec::with_capacity(count * 4);
            for frame in numbers.chunks_exact(width) {
                let own = own.clone().map(|(at, (_, axis))| (*axis, frame[start + at]));
                if kind == 1 {
                    let turn = |(axis, degrees): (usize, f32)| {
                        Quat::from_axis_angle(Vec3::AXES[axis], degrees.to_radians())
                    };
                    values.extend(own.map(turn).product::<Quat>().to_array());
                } else {
                    // A position takes the place of the offset, and is not added to it.
                    let (mut vector, by) =
                        if kind == 0 { (node.rest.translation, unit) } else { ([1.0; 3], 1.0) };
                    own.for_each(|(axis, value)| vector[axis] = value * by);
                    values.extend(vector);
                }
            }
            curves.push(
                Curve::new(target, Interpolation::Linear, times.clone(), &values)
                    .map_err(damaged)?,
            );
        }
        start += channels.len();
    }
    let clips = Vec::from_iter((count > 0).then(|| CurveClip::new(name, curves)));
    let skeleton = Skeleton::new(nodes, []).map_err(damaged)?;
    Ok(SourceModel { skeleton, clips, warnings, extras: Default::default() })
}

fn damaged(cause: Error) -> Error {
    error!(Malformed, "bad BVH: {cause}")
}

/// Reads up to the end of `MOTION`: the nodes, and each one's channels.
fn hierarchy(
    text: &mut Text<'_>,
    unit: f32,
    limits: Limits,
) -> Result<(Vec<Joint>, Vec<Vec<Channel>>)> {
    text.expect("HIERARCHY")?;
    let (mut nodes, mut channels, mut open) =
        (Vec::<Joint>::new(), Vec::new(), Vec::<usize>::new());
    let (mut nodes_left, mut bytes_left) =
        (Allowance::new("nodes", limits.nodes), Allowance::new("bytes", limits.file_bytes));
    loop {
        let word = text.word();
        match (&*word.to_ascii_uppercase(), open.last().copied()) {
            (keyword @ ("ROOT" | "JOINT" | "END" | "ENDSITE"), parent) => {
                nodes_left.spend(1)?;
                let name = match (text.name(), parent) {
                    (_, Some(parent)) if keyword.starts_with("END") => {
                        &format!("{}_end", nodes[parent].name)
                    }
                    (name, _) => name,
                };
                bytes_left.spend(name.len())?;
                let node = Joint {
                    parent: parent.map(JointId::from_index),
                    ..Joint::new(name, Transform::IDENTITY)
                };
                text.expect("{")?;
                open.push(nodes.len());
                nodes.push(node);
                channels.push(Vec::new());
            }
            ("OFFSET", Some(node)) => {
                for axis in &mut nodes[node].rest.translation {
                    *axis = text.number()? as f32 * unit;
                }
            }
            ("CHANNELS", Some(node)) if channels[node].is_empty() => {
                let count = text.number()?;
                if count.fract() != 0.0 || !(0.0..=9.0).contains(&count) {
                    return Err(text.unexpected(&count.to_string(), "a count of up to 9 channels"));
                }
                for _ in 0..count as usize {
                    let word = text.word();
                    let channel = word.split_at_checked(1).and_then(|(axis, kind)| {
                        let kind = KINDS.iter().position(|it| it.eq_ignore_ascii_case(kind))?;
                        Some((kind, "xyz".find(&axis.to_ascii_lowercase())?))
                    });
                    channels[node].push(
                        channel
                            .ok_or_else(|| text.unexpected(word, "a channel such as Xrotation"))?,
                    );
                }
            }
            ("}", Some(_)) => _ = open.pop(),
            ("MOTION", None) if !nodes.is_empty() => return Ok((nodes, channels)),
            (_, Some(_)) => {
                return Err(text.unexpected(word, "OFFSET, CHANNELS, JOINT, End Site or }"));
            }
            (_, None) => return Err(text.unexpected(word, "ROOT or MOTION")),
        }
    }
}

/// The numbers of every whole frame, end to end.
fn frames(
    text: &mut Text<'_>,
    width: usize,
    allowance: &mut Allowance,
    warnings: &mut Vec<String>,
) -> Result<Vec<f32>> {
    let (mut numbers, mut uneven) = (Vec::new(), None);
    while !text.rest.trim_start_matches(is_gap).is_empty() {
        text.rest = text.rest.trim_start_matches(is_gap);
        let (line, before) = (text.rest, numbers.len());
        while !text
            .rest
            .trim_start_matches(|c| is_gap(c) && !is_break(c))
            .chars()
            .next()
            .is_none_or(is_break)
        {
            allowance.spend(1)?;
            numbers.push(text.number()? as f32);
        }
        uneven = uneven.or((numbers.len() - before != width).then_some((
            line,
            numbers.len() - before,
            numbers.len(),
        )));
    }
    // Some tools wrap a frame over several lines. Otherwise a short line would shift all after it.
    let over = numbers.len() % width.max(1);
    match uneven {
        Some((_, _, end)) if end == numbers.len() && over > 0 && end > width => {
            warnings.push("its last frame is cut short, and is left out".into());
        }
        Some((line, found, end))
            if over > 0 || end > found || found > width && found % width.max(1) > 0 =>
        {
            text.rest = line;
            return Err(error!(
                Malformed,
                "line {}: a frame has {found} numbers, and there are {width} channels",
                text.line()
            ));
        }
        _ => {}
    }
    numbers.truncate(numbers.len() - over);
    Ok(numbers)
}

/// Colons come after two of the keywords, and old files end with a zero or a Ctrl-Z.
fn is_gap(c: char) -> bool {
    c.is_whitespace() || matches!(c, ':' | '\0' | '\x1A')
}

fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

struct Text<'a> {
    whole: &'a str,
    rest: &'a str,
}

impl<'a> Text<'a> {
    fn take(&mut self, length: Option<usize>) -> &'a str {
        let (taken, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Empty at the end. A brace is a word of its own.
    fn word(&mut self) -> &'a str {
        self.rest = self.rest.trim_start_matches(is_gap);
        let end = self.rest.find(|c| is_gap(c) || matches!(c, '{' | '}'));
        self.take(end.map(|end| end.max(1)))
    }

    /// A name may have spaces in it.
    fn name(&mut self) -> &'a str {
        self.take(self.rest.find(|c| is_break(c) || c == '{')).trim()
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        let word = self.word();
        word.eq_ignore_ascii_case(wanted).then_some(()).ok_or_else(|| self.unexpected(word, wanted))
    }

    /// Some tools write their country's decimal comma.
    fn number(&mut self) -> Result<f64> {
        let word = self.word();
        let number = word.parse().or_else(|_| word.replace(',', ".").parse::<f64>()).ok();
        number
            .filter(|it| (*it as f32).is_finite())
            .ok_or_else(|| self.unexpected(word, "a number"))
    }

    fn line(&self) -> usize {
        let read = &self.whole[..self.whole.len() - self.rest.len()];
        1 + read.matches('\n').count().max(read.matches('\r').count())
    }

    fn unexpected(&self, found: &str, wanted: &str) -> Error {
        match found {
            "" => error!(Malformed, "the BVH is cut short: expected {wanted}"),
            _ => error!(
                Malformed,
                "line {}: expected {wanted}, and found \"{found:.40}\"",
                self.line()
            ),
        }
    }
}
