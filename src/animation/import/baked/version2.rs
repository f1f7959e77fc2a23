//! Version 2: tagged chunks, as `docs/formats.md` lays them out.
//!
//! To store something new, give it a tag in [`TAGS`], a chunk in [`write`], and a default in
//! [`read`] for files that lack it.

use super::extras::{self, AVATAR, BONES, IMAGE, MESH};
use super::{FORMAT, StoredClip, StoredModel, marker};
use crate::animation::JointId;
use crate::animation::limits::Limits;
use crate::animation::model::{Clip, Model, RootTrack};
use crate::animation::pose::{
    Channel, Column, Joint, Series, Skeleton, Skin, Timeline, Track, Tracks,
};
use crate::animation::stored::{Chunks, Reader, Tag, Writer};
use crate::{Result, Seconds, Transform};

const MODEL: Tag = *b"MODL";
const SKIN: Tag = *b"SKIN";
const CLIP: Tag = *b"CLIP";
const MARKERS: Tag = *b"MARK";
const PAYLOADS: Tag = *b"LOAD";
const RANGES: Tag = *b"RNGE";
const ROOT: Tag = *b"ROOT";
pub(super) const TAGS: &[Tag] =
    &[MODEL, SKIN, CLIP, MARKERS, PAYLOADS, RANGES, ROOT, BONES, IMAGE, MESH, AVATAR];

const CHANNELS: [Channel; 4] =
    [Channel::Rotation, Channel::Translation, Channel::Scale, Channel::Float];

/// A kind, an index, and no axis.
const LEAST_TRACK_BYTES: usize = 6;

pub(super) fn write(model: &Model) -> Vec<u8> {
    let (mut file, skeleton) = (FORMAT.writer(), model.skeleton());
    file.chunk(MODEL, |out| {
        out.put(model.tolerance()).put(model.clips().len() as u32);
        out.list(skeleton.joints(), |out, node| {
            out.text(&node.name).put(node.parent.map(|parent| parent.0));
            out.put(node.rest.translation).put(node.rest.rotation).put(node.rest.scale);
            out.list(&node.weights, |out, weight| out.put(*weight))
        });
        out.list(skeleton.float_names(), |out, name| out.text(name));
    });
    for skin in skeleton.skins() {
        file.chunk(SKIN, |out| {
            out.list(skin.joints.iter().zip(&skin.inverse_binds), |out, (joint, bind)| {
                out.put(joint.0).put(bind.to_cols_array())
            });
        });
    }
    for (index, clip) in (0_u32..).zip(model.clips()) {
        file.chunk(CLIP, |out| write_clip(out, clip, skeleton));
        if !clip.markers.is_empty() {
            file.chunk(MARKERS, |out| {
                out.put(index).list(&clip.markers, |out, marker| {
                    out.text(marker.name()).put(marker.time.ticks());
                    out.put(marker.joint.map(|joint| joint.0)).put(marker.sync)
                });
            });
        }
        if clip.markers.iter().any(|marker| marker.payload != 0.0) {
            file.chunk(PAYLOADS, |out| {
                out.put(index).list(&clip.markers, |out, marker| out.put(marker.payload));
            });
        }
        if !clip.ranges.is_empty() {
            file.chunk(RANGES, |out| {
                out.put(index).list(&clip.ranges, |out, range| {
                    out.text(range.name()).put(range.time.ticks());
                    out.put(range.joint.map(|joint| joint.0));
                    out.put(range.end.unwrap_or_default().ticks()).put(range.payload)
                });
            });
        }
        if let Some(root) = &clip.root {
            file.chunk(ROOT, |out| {
                let keys = root.times.iter().zip(&root.places);
                out.put(index).put(root.joint).list(keys, |out, key| out.put(*key.0).put(*key.1));
            });
        }
    }
    extras::write(&mut file, model.extras());
    file.finish()
}

fn write_clip(out: &mut Writer, clip: &Clip, skeleton: &Skeleton) {
    let Tracks { timeline, tracks, keys, rank } = clip.packed.tracks(skeleton);
    let frames = timeline.frames();
    out.text(clip.name()).put(clip.duration.ticks());
    out.put(clip.worst_error.unwrap_or(-1.0)).put(rank);
    out.put(frames as u32).put(timeline.first).put(timeline.per_second);
    out.list(&timeline.times, |out, time| out.put(*time));
    let write_keys = |out: &mut Writer, column: &Column| {
        for frame in 0..frames {
            out.bytes(&column.key(keys, frame)[..column.width.into()]);
        }
    };
    out.list(&tracks, |out, Track { channel, index, numbers }| {
        out.choice(&CHANNELS, *channel).put(*index);
        let write_width = |out: &mut Writer, series: &Series| {
            out.put(series.column.width);
            if series.column.width > 0 {
                out.put(series.step);
            }
        };
        if *channel == Channel::Rotation {
            write_width(out.put(numbers.map(|series| series.centre)), &numbers[0]);
            numbers.iter().for_each(|series| write_keys(out, &series.column));
            return out;
        }
        out.put((0..3).map(|axis| u8::from(!numbers[axis].is_zero()) << axis).sum::<u8>());
        for series in numbers.iter().filter(|series| !series.is_zero()) {
            write_width(out.put(series.centre), series);
            write_keys(out, &series.column);
        }
        out
    });
}

pub(super) fn read(chunks: &Chunks<'_>, limits: Limits) -> Result<Model> {
    let mut chunk = chunks.one(MODEL)?;
    let skin = |mut chunk: Reader<'_>| {
        chunk.list(|item| Ok((JointId(item.get()?), item.get()?))).map(Skin::new)
    };
    let stored = StoredModel {
        tolerance: chunk.get()?,
        clip_count: chunk.get::<u32>()? as usize,
        nodes: chunk.list(read_node)?,
        floats: chunk.list(Reader::text)?,
        skins: chunks.all(SKIN).map(skin).collect::<Result<_>>()?,
    };
    let count = stored.clip_count;
    if count != chunks.all(CLIP).count() {
        return Err(FORMAT.damaged());
    }
    let mut model = stored.build(limits)?;
    // A clip takes memory for every node, however few of them the file gives it.
    let nodes = model.skeleton().joints().len() + model.skeleton().float_count().div_ceil(32);
    model.allowance().spend(count.saturating_mul(3 * nodes))?;

    let most_tracks = 3 * model.skeleton().joints().len() + model.skeleton().float_count();
    let mut extras = Vec::from_iter((0..count).map(|_| (Vec::new(), None)));
    for mut chunk in chunks.all(MARKERS) {
        let extra = extras.get_mut(chunk.get::<u32>()? as usize).ok_or_else(|| FORMAT.damaged())?;
        extra.0 = chunk.list(|it| Ok(marker(it.text()?, it.get()?, it.get()?, it.get()?)))?;
    }
    for mut chunk in chunks.all(PAYLOADS) {
        let extra = extras.get_mut(chunk.get::<u32>()? as usize).ok_or_else(|| FORMAT.damaged())?;
        for (marker, payload) in extra.0.iter_mut().zip(chunk.list(Reader::get)?) {
            marker.payload = payload;
        }
    }
    for mut chunk in chunks.all(RANGES) {
        let extra = extras.get_mut(chunk.get::<u32>()? as usize).ok_or_else(|| FORMAT.damaged())?;
        extra.0.extend(chunk.list(|it| {
            let start = marker(it.text()?, it.get()?, it.get()?, false);
            Ok(start.until(Seconds::from_ticks(it.get()?)).with_payload(it.get()?))
        })?);
    }
    for mut chunk in chunks.all(ROOT) {
        let extra = extras.get_mut(chunk.get::<u32>()? as usize).ok_or_else(|| FORMAT.damaged())?;
        let joint = chunk.get()?;
        let keys = chunk.list(|key| Ok((key.get::<f32>()?, key.get::<[f32; 4]>()?)))?;
        let (times, places) = keys.into_iter().unzip();
        extra.1 = Some(RootTrack { joint, times, places });
    }
    for (mut chunk, (markers, root)) in chunks.all(CLIP).zip(extras) {
        let clip = StoredClip {
            name: chunk.text()?,
            ticks: chunk.get()?,
            worst_error: Some(chunk.get::<f32>()?).filter(|error| *error >= 0.0),
            tracks: Some(read_tracks(chunk, most_tracks)?),
            markers,
            root,
        };
        clip.add_to(&mut model)?;
    }
    Ok(model)
}

fn read_node(item: &mut Reader<'_>) -> Result<Joint> {
    Ok(Joint {
        name: item.text()?.into(),
        parent: item.get::<Option<u32>>()?.map(JointId),
        rest: Transform { translation: item.get()?, rotation: item.get()?, scale: item.get()? },
        weights: item.list(Reader::get)?,
    })
}

fn read_tracks(mut chunk: Reader<'_>, most_tracks: usize) -> Result<Tracks<'_>> {
    let (keys, rank, frames) = (chunk.rest, chunk.get()?, chunk.get::<u32>()?);
    let timeline = Timeline {
        last_frame: frames.wrapping_sub(1),
        first: chunk.get()?,
        per_second: chunk.get()?,
        times: chunk.list(Reader::get)?.into(),
    };
    let width_and_step = |item: &mut Reader<'_>| -> Result<(u8, f64)> {
        let width = item.get()?;
        Ok((width, if width > 0 { item.get()? } else { 0.0 }))
    };
    let read_keys = |item: &mut Reader<'_>, number: &mut Series, (width, step): (u8, f64)| {
        (number.step, number.column) = (step, Column::dense(keys.len() - item.rest.len(), width));
        item.bytes((frames as usize).saturating_mul(width.into())).map(drop)
    };
    let count = chunk.get::<u32>()? as usize;
    if count > (chunk.rest.len() / LEAST_TRACK_BYTES).min(most_tracks) {
        return Err(FORMAT.damaged());
    }
    // They are filled in place, since moving each as it is made takes longer than reading it.
    let mut tracks = vec![Track::new(Channel::Float, 0); count];
    for Track { channel, index, numbers } in &mut tracks {
        (*channel, *index) = (chunk.choice(&CHANNELS)?, chunk.get()?);
        if *channel == Channel::Rotation {
            for number in &mut *numbers {
                number.centre = chunk.get()?;
            }
            let shared = width_and_step(&mut chunk)?;
            for number in numbers {
                read_keys(&mut chunk, number, shared)?;
            }
            continue;
        }
        let present = chunk.get::<u8>()?;
        for (_, number) in (0..).zip(numbers).filter(|(axis, _)| present >> axis & 1 == 1) {
            number.centre = chunk.get()?;
            let own = width_and_step(&mut chunk)?;
            read_keys(&mut chunk, number, own)?;
        }
    }
    Ok(Tracks { timeline, tracks, keys, rank })
}
