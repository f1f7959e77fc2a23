//! Lays plain tracks out for the kernels, and reads them back.

use glam::Vec4;

use super::local::{LocalPose, ROWS_PER_GROUP};
use super::packed::{Group, Line, Moving, Packed, WINDOW};
use super::skeleton::Skeleton;
use super::tracks::{Channel, Column, Series, Track, Tracks, project};

/// For each width of a rotation's keys: which of its bytes fill a lane, and what a key of 1 is then.
const SPREADS: [([u8; 4], f64); 3] = [
    ([0, 0, 0, 0], 0x0101_0101 as f64),
    ([0, 1, 0, 1], 0x0001_0001 as f64),
    ([2, 0, 1, 2], 0x0100 as f64),
];
/// Far below any step that packing chooses for a rotation.
const LEAST_STEP: f64 = 1e-30;
/// Keys are interleaved so many frames at a time, which share their checks of bounds.
const TILE: usize = 8;

/// The columns of a frame so far: where each comes from, its offset, and whether it is to be
/// in ones' complement.
struct Frame {
    /// By width, so that copying them does not keep changing loops.
    columns: [Vec<(Column, usize, bool)>; 3],
    bytes: usize,
}

impl Frame {
    #[inline(always)]
    fn add(&mut self, from: &Column, ones: bool) {
        if let Some(columns) = self.columns.get_mut(usize::from(from.width).wrapping_sub(1)) {
            columns.push((*from, self.bytes, ones));
            self.bytes += usize::from(from.width);
        }
    }

    fn line(&mut self, series: &Series, number: usize, masked_by: usize) -> Line {
        let (number, masked_by, centre) = (number as u32, masked_by as u32, series.centre);
        let mut line = Line { number, masked_by, centre, scale: 0.0, key: 0 };
        if series.column.width > 0 {
            line.key = (self.bytes as u32) << 5 | (32 - 8 * u32::from(series.column.width));
            line.scale = (series.step / f64::from(1 << line.spare_bits())) as f32;
            self.add(&series.column, false);
        }
        line
    }

    fn group(&mut self, lanes: &[Option<&[Series; 3]>]) -> Moving {
        let mut moving = Moving { offset: self.bytes as u32, ..Moving::default() };
        for (index, lane) in lanes.iter().enumerate() {
            let (step, width) = lane.map_or((0.0, 0), |[x, ..]| (x.step, x.column.width));
            let start = moving.row_bytes - if index < 4 { 0 } else { moving.half_bytes };
            moving.row_bytes += width;
            if index < 4 {
                moving.half_bytes = moving.row_bytes;
            }
            if let Some((order, unit)) = SPREADS.get(usize::from(width).wrapping_sub(1)) {
                moving.shuffle[index * 4..][..4].copy_from_slice(&order.map(|byte| start + byte));
                moving.scale[index] = (step / unit) as f32;
            }
        }
        for axis in 0..3 {
            lanes.iter().flatten().for_each(|lane| self.add(&lane[axis].column, true));
        }
        moving
    }

    fn interleave(mut self, from: &[u8], frames: usize) -> Option<Box<[u8]>> {
        let stride = (self.bytes <= Line::MAX_OFFSET).then_some(self.bytes as u32)?;
        // Columns that overlap could otherwise ask for any amount of memory.
        let bytes = frames.checked_mul(self.bytes).filter(|bytes| *bytes <= from.len())?;
        // Keys that come interleaved are mostly in their places already.
        let mut keys = [&from[..bytes], &[0; WINDOW]].concat();
        for columns in &mut self.columns {
            columns.retain(|(it, offset, ones)| {
                (it.offset, it.stride, it.ones) != (*offset, stride, *ones)
            });
        }
        match frames.checked_sub(TILE) {
            _ if bytes == 0 => {}
            // The last tile overlaps the one before.
            Some(last) => (0..frames)
                .step_by(TILE)
                .for_each(|first| self.tile::<TILE>(from, first.min(last), &mut keys)),
            None => (0..frames).for_each(|frame| self.tile::<1>(from, frame, &mut keys)),
        }
        Some(keys.into())
    }

    fn tile<const N: usize>(&self, from: &[u8], first: usize, keys: &mut [u8]) {
        let mut rest = &mut keys[first * self.bytes..];
        let mut rows: [_; N] = std::array::from_fn(|_| {
            let (row, after) = std::mem::take(&mut rest).split_at_mut(self.bytes);
            rest = after;
            row
        });
        self.fill::<1, N>(from, first, &mut rows);
        self.fill::<2, N>(from, first, &mut rows);
        self.fill::<3, N>(from, first, &mut rows);
    }

    #[inline(always)]
    fn fill<const WIDTH: usize, const N: usize>(
        &self,
        from: &[u8],
        first: usize,
        rows: &mut [&mut [u8]; N],
    ) {
        for &(ref column, offset, ones) in &self.columns[WIDTH - 1] {
            for (row, key) in rows.iter_mut().zip(column.keys::<WIDTH, N>(from, first, ones)) {
                row[..self.bytes][offset..][..WIDTH].copy_from_slice(&key.to_le_bytes()[..WIDTH]);
            }
        }
    }
}

impl Packed {
    /// The clip ready to play, if the tracks are sound, distinct and fit `skeleton`.
    pub fn from_tracks(source: Tracks<'_>, skeleton: &Skeleton) -> Option<Self> {
        let (rest, count) = (skeleton.rest(), skeleton.groups());
        let frames = source.timeline.is_sound().then(|| source.timeline.frames())?;
        let fits = |Series { column, .. }: &Series| {
            column.width == 0 || column.fits(frames, source.keys.len())
        };
        let claim = |bits: &mut u8, at: usize| {
            let bit = 1 << (at % 8);
            (*bits & bit == 0).then(|| *bits |= bit)
        };
        let columns = [(); 3].map(|()| Vec::with_capacity(source.tracks.len()));
        let (mut frame, mut lines) = (Frame { columns, bytes: 0 }, Vec::new());
        let mut rotations = vec![None; count * 8];
        let mut keyed = vec![[0; 3]; count];
        let mut keyed_floats = vec![0; rest.floats().len() / 8];
        for Track { channel, index, numbers } in &source.tracks {
            let index = *index as usize;
            if *channel == Channel::Float {
                claim(keyed_floats.get_mut(index / 8).filter(|_| fits(&numbers[0]))?, index)?;
                let (number, masked_by) = (count * ROWS_PER_GROUP * 8 + index, count * 8 + index);
                let moves = !numbers[0].is_zero();
                lines.extend(moves.then(|| frame.line(&numbers[0], number, masked_by)));
                continue;
            }
            let slot = *skeleton.0.slots.get(index).filter(|_| numbers.iter().all(fits))? as usize;
            claim(&mut keyed[slot / 8][*channel as usize], slot)?;
            if *channel == Channel::Rotation {
                // Keys whose step rounds to nothing would be taken for none when they are read back.
                let is_lost = numbers[0].column.width > 0 && numbers[0].step.abs() < LEAST_STEP;
                rotations[slot] = Some((!is_lost).then_some(numbers)?);
                continue;
            }
            let first_row = if *channel == Channel::Scale { 3 } else { 0 };
            for (row, series) in (first_row..).zip(numbers).filter(|(_, each)| !each.is_zero()) {
                lines.push(frame.line(series, LocalPose::number_index(slot, row), slot));
            }
        }

        let (mut groups, mut moving) = (Vec::with_capacity(count), Vec::new());
        for (first, (lanes, keyed)) in (0..).step_by(8).zip(rotations.chunks(8).zip(keyed)) {
            let mut group = Group { centre: [[0.0; 8]; 3], moving: !0, keyed };
            for (lane, numbers) in lanes.iter().enumerate() {
                let at_rest = || {
                    let rotation = Vec4::from(rest.rotation(first + lane)).normalize_or(Vec4::W);
                    project(rotation * rotation.w.signum()).to_array()
                };
                let centre =
                    numbers.map_or_else(at_rest, |[x, y, z]| [x.centre, y.centre, z.centre]);
                (0..3).for_each(|axis| group.centre[axis][lane] = centre[axis]);
            }
            if lanes.iter().flatten().any(|numbers| numbers[0].column.width > 0) {
                group.moving = moving.len() as u32;
                moving.push(frame.group(lanes));
            }
            groups.push(group);
        }

        let packed = Self {
            timeline: source.timeline,
            frame_bytes: frame.bytes as u32,
            keys: frame.interleave(source.keys, frames)?,
            groups: groups.into(),
            moving: moving.into(),
            lines: lines.into(),
            keyed_floats: keyed_floats.into(),
            rank: source.rank,
            ..Self::default()
        };
        packed.ready_for(skeleton)
    }

    /// The tracks that [`Self::from_tracks`] would make this same clip from.
    pub fn tracks(&self, skeleton: &Skeleton) -> Tracks<'_> {
        let mut linear = vec![Series::default(); skeleton.rest().numbers().len()];
        for line in &self.lines {
            let width = ((32 - line.spare_bits()) / 8 % 4) as u8;
            linear[line.number as usize] = Series {
                centre: line.centre,
                step: f64::from(line.scale) * f64::from(1 << line.spare_bits()),
                column: self.column(line.offset(), width, false),
            };
        }
        let mut tracks = Vec::new();
        for (node, slot) in skeleton.0.slots.iter().map(|slot| *slot as usize).enumerate() {
            let rows = |first: usize| {
                [0, 1, 2].map(|row| linear[LocalPose::number_index(slot, first + row)])
            };
            let all = [
                (Channel::Rotation, self.rotation_series(slot)),
                (Channel::Translation, rows(0)),
                (Channel::Scale, rows(3)),
            ];
            let set = all.into_iter().filter(|(channel, _)| self.sets(slot, *channel));
            tracks.extend(
                set.map(|(channel, numbers)| Track { numbers, ..Track::new(channel, node) }),
            );
        }
        let floats = linear[self.groups.len() * ROWS_PER_GROUP * 8..].iter().enumerate();
        for (float, series) in floats.filter(|(float, _)| self.sets(*float, Channel::Float)) {
            let numbers = [*series, Series::default(), Series::default()];
            tracks.push(Track { numbers, ..Track::new(Channel::Float, float) });
        }
        Tracks { timeline: self.timeline.clone(), tracks, keys: &self.keys, rank: self.rank }
    }

    /// Whether the clip has a track for part of the joint in a slot, or for the float of an index.
    #[inline]
    pub fn sets(&self, at: usize, channel: Channel) -> bool {
        let bits = match channel {
            Channel::Float => self.keyed_floats.get(at / 8),
            _ => self.groups.get(at / 8).map(|group| &group.keyed[channel as usize]),
        };
        bits.is_some_and(|bits| bits >> (at % 8) & 1 == 1)
    }

    fn column(&self, offset: usize, width: u8, ones: bool) -> Column {
        Column { offset, stride: self.frame_bytes, width, ones }
    }

    fn rotation_series(&self, slot: usize) -> [Series; 3] {
        let (group, lane) = (&self.groups[slot / 8], slot % 8);
        let mut numbers = group.centre.map(|row| Series { centre: row[lane], ..Series::default() });
        let moving = self.moving.get(group.moving as usize).filter(|it| it.scale[lane] != 0.0);
        if let Some(moving) = moving {
            let order = &moving.shuffle[lane * 4..][..4];
            let start = order[0].min(order[1]);
            let width = order[3] - start + 1;
            let first = start + if lane < 4 { 0 } else { moving.half_bytes };
            for (axis, series) in numbers.iter_mut().enumerate() {
                let within = usize::from(first) + axis * usize::from(moving.row_bytes);
                series.step = f64::from(moving.scale[lane]) * SPREADS[usize::from(width - 1)].1;
                series.column = self.column(moving.offset as usize + within, width, true);
            }
        }
        numbers
    }
}
