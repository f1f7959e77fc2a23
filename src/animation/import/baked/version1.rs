//! Version 1, which is only read. Users have such files, so nothing here may change.
//!
//! It holds clips as the kernels of its day played them, so this file also keeps how those laid
//! out joints and keys, and turns them back into plain tracks.

use serde::Deserialize;

use super::{FORMAT, StoredClip, StoredModel, marker};
use crate::animation::JointId;
use crate::animation::limits::Limits;
use crate::animation::model::{Model, RootTrack};
use crate::animation::pose::{
    Channel, Column, Joint, Series, Skeleton, Skin, Timeline, Track, Tracks,
};
use crate::{Result, Transform};

#[derive(Deserialize)]
struct File<'a> {
    tolerance: f32,
    nodes: Vec<Node>,
    skins: Vec<Vec<(u32, [f32; 16])>>,
    #[serde(borrow)]
    floats: Vec<&'a str>,
    clips: Vec<Clip<'a>>,
}

#[derive(Deserialize)]
struct Node {
    name: String,
    parent: Option<u32>,
    rest: ([f32; 3], [f32; 4], [f32; 3]),
    weights: Vec<f32>,
}

#[derive(Deserialize)]
struct Clip<'a> {
    name: &'a str,
    ticks: i64,
    worst_error: Option<f32>,
    /// Name, ticks, joint, and whether it is synced.
    markers: Vec<(&'a str, i64, Option<u32>, bool)>,
    keys: Keys<'a>,
    root: Option<Root>,
}

#[derive(Deserialize)]
struct Root {
    joint: u32,
    times: Vec<f32>,
    places: Vec<[f32; 4]>,
}

#[derive(Deserialize)]
struct Keys<'a> {
    first: f32,
    per_second: f32,
    last_frame: u32,
    times: Vec<f32>,
    frame_bytes: u32,
    bytes: &'a [u8],
    groups: Vec<Group>,
    moving: Vec<Moving>,
    lines: Vec<Line>,
    /// A bit for each float that the clip sets.
    keyed_floats: &'a [u8],
    rank: u32,
}

/// The joints of eight slots.
#[derive(Deserialize)]
struct Group {
    centre: [[f32; 8]; 3],
    /// An index into `moving`, or past its end.
    moving: u32,
    /// A bit for each joint whose rotation, translation and scale the clip sets.
    keyed: [u8; 3],
}

/// A group's rotation keys: in each frame, a row of X, then of Y, then of Z.
#[derive(Deserialize)]
struct Moving {
    scale: [f32; 8],
    /// For each joint, which bytes of its half of a row make the 32-bit number that `scale` scales.
    shuffle: [[u8; 4]; 8],
    offset: u32,
    half_bytes: u8,
    row_bytes: u8,
}

/// One number that is not a rotation's.
#[derive(Deserialize)]
struct Line {
    /// Each group has 48: eight of each axis of translation and then of scale. Floats follow.
    number: u32,
    _masked_by: u32,
    centre: f32,
    /// Of the key moved to the top of 32 bits.
    scale: f32,
    offset: u32,
    spare_bits: u8,
}

pub(super) fn read(body: &[u8], limits: Limits) -> Result<Model> {
    let file: File<'_> = postcard::from_bytes(body).map_err(|_| FORMAT.damaged())?;
    let node = |Node { name, parent, rest, weights }| {
        let rest = Transform { translation: rest.0, rotation: rest.1, scale: rest.2 };
        Joint { name, parent: parent.map(JointId), rest, weights }
    };
    let skin = |skin: Vec<_>| Skin::new(skin.into_iter().map(|(at, bind)| (JointId(at), bind)));
    let stored = StoredModel {
        tolerance: file.tolerance,
        nodes: file.nodes.into_iter().map(node).collect(),
        skins: file.skins.into_iter().map(skin).collect(),
        floats: file.floats,
        clip_count: file.clips.len(),
    };
    let mut model = stored.build(limits)?;
    let nodes = nodes_by_slot(model.skeleton());
    for Clip { name, ticks, worst_error, markers, keys, root } in file.clips {
        let markers = markers.into_iter().map(|it| marker(it.0, it.1, it.2, it.3)).collect();
        let root = root.map(|Root { joint, times, places }| RootTrack { joint, times, places });
        let tracks = keys.into_tracks(&nodes, model.skeleton().float_count());
        StoredClip { name, ticks, worst_error, tracks, markers, root }.add_to(&mut model)?;
    }
    Ok(model)
}

/// The node in each slot. Nodes were ranked by depth and then depth first, with leaves that no skin
/// uses last, and the ranks of a group alternated between its halves.
fn nodes_by_slot(skeleton: &Skeleton) -> Vec<Option<usize>> {
    let (nodes, skins) = (skeleton.joints(), skeleton.skins());
    let (mut children, mut stack) = (vec![Vec::new(); nodes.len()], Vec::new());
    for (index, node) in nodes.iter().enumerate().rev() {
        match node.parent {
            Some(parent) => children[parent.index()].push(index),
            None => stack.push((index, 0)),
        }
    }
    let mut last = Vec::from_iter(children.iter().map(|all| all.is_empty() && !skins.is_empty()));
    skins.iter().flat_map(Skin::joints).for_each(|joint| last[joint.index()] = false);
    let mut order = Vec::new();
    while let Some((node, depth)) = stack.pop() {
        order.push((node, depth));
        stack.extend(children[node].iter().map(|child| (*child, depth + 1)));
    }
    order.sort_by_key(|(node, depth)| (last[*node], *depth));
    let mut slots = vec![None; nodes.len().next_multiple_of(8)];
    for (rank, (node, _)) in order.into_iter().enumerate() {
        slots[rank / 8 * 8 + rank % 8 / 2 + rank % 2 * 4] = Some(node);
    }
    slots
}

impl<'a> Keys<'a> {
    fn into_tracks(self, nodes: &[Option<usize>], floats: usize) -> Option<Tracks<'a>> {
        if self.groups.len() * 8 != nodes.len() || self.keyed_floats.len() > floats.div_ceil(8) {
            return None;
        }
        // Where among the tracks each slot's translation and scale are, and then each float.
        let mut places = vec![usize::MAX; 2 * nodes.len()];
        let keyed = self.groups.iter().flat_map(|group| &group.keyed).chain(self.keyed_floats);
        let most = keyed.map(|bits| bits.count_ones() as usize).sum();
        // They are filled in place, since moving each as it is made takes longer than reading it.
        let (mut tracks, mut count) = (vec![Track::new(Channel::Float, 0); most], 0);
        for (slot, node) in nodes.iter().enumerate().filter_map(|(at, node)| Some((at, (*node)?))) {
            let is_set = |part: usize| self.groups[slot / 8].keyed[part] >> (slot % 8) & 1 == 1;
            let channels = [Channel::Rotation, Channel::Translation, Channel::Scale];
            for (part, channel) in channels.into_iter().enumerate().filter(|(at, _)| is_set(*at)) {
                (tracks[count].channel, tracks[count].index) = (channel, node as u32);
                match part {
                    0 => self.rotation(slot, &mut tracks[count].numbers)?,
                    _ => places[2 * slot + part - 1] = count,
                }
                count += 1;
            }
        }
        for float in 0..self.keyed_floats.len() * 8 {
            let is_set = self.keyed_floats[float / 8] >> (float % 8) & 1 == 1;
            places.push(if is_set { count } else { usize::MAX });
            if is_set {
                (tracks[count].index, count) = (float as u32, count + 1);
            }
        }
        tracks.truncate(count);
        for line in &self.lines {
            let number = line.number as usize;
            let (place, axis) = match number.checked_sub(6 * nodes.len()) {
                Some(float) => (2 * nodes.len() + float, 0),
                None => (2 * (number / 48 * 8 + number % 8) + number / 24 % 2, number / 8 % 3),
            };
            let width = 32_u8.checked_sub(line.spare_bits)? / 8 % 4;
            tracks.get_mut(*places.get(place)?)?.numbers[axis] = Series {
                centre: line.centre,
                step: f64::from(line.scale) * (1_u64 << line.spare_bits) as f64,
                column: self.column(line.offset as usize, width, false),
            };
        }
        let Self { first, per_second, last_frame, times, bytes, rank, .. } = self;
        let timeline = Timeline { first, per_second, last_frame, times: times.into() };
        Some(Tracks { timeline, tracks, keys: bytes, rank })
    }

    fn rotation(&self, slot: usize, numbers: &mut [Series; 3]) -> Option<()> {
        let (group, lane) = (&self.groups[slot / 8], slot % 8);
        numbers.iter_mut().zip(&group.centre).for_each(|(series, row)| series.centre = row[lane]);
        let moving = self.moving.get(group.moving as usize).filter(|it| it.scale[lane] != 0.0);
        if let Some(moving) = moving {
            let order = moving.shuffle[lane];
            let start = order[0].min(order[1]);
            let (width, unit) = match order.map(|byte| byte.wrapping_sub(start)) {
                [0, 0, 0, 0] => (1, 0x0101_0101),
                [0, 1, 0, 1] => (2, 0x0001_0001),
                [2, 0, 1, 2] => (3, 0x0100),
                _ => return None,
            };
            let half = if lane < 4 { 0 } else { moving.half_bytes };
            let first = usize::from(start) + usize::from(half);
            for (axis, series) in numbers.iter_mut().enumerate() {
                let within = first + axis * usize::from(moving.row_bytes);
                series.step = f64::from(moving.scale[lane]) * f64::from(unit);
                series.column =
                    self.column(within.checked_add(moving.offset as usize)?, width, true);
            }
        }
        Some(())
    }

    fn column(&self, offset: usize, width: u8, ones: bool) -> Column {
        Column { offset, stride: self.frame_bytes, width, ones }
    }
}
