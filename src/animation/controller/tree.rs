//! Blend trees: from parameters to a weight for each clip.

use glam::Vec2;

use crate::animation::cpu::count_while;
use crate::animation::model::{Clip, Model, Timing};

pub(super) const MAX_CHILDREN: usize = 64;

#[derive(Debug)]
pub(super) enum Branch {
    Leaf(usize),
    /// In order along the line.
    Line(usize, Vec<(f32, Branch)>),
    Plane([usize; 2], Vec<(Vec2, Branch)>),
    Direct(Vec<(usize, Branch)>),
}

#[derive(Debug)]
pub(super) struct Leaf {
    pub clip: usize,
    pub speed: f64,
    pub timing: Timing,
}

#[derive(Debug)]
pub(crate) struct Tree {
    pub(super) root: Branch,
    pub(super) leaves: Vec<Leaf>,
    /// The leaf whose laps the playhead counts.
    pub(super) leader: usize,
    /// Whether its weights always add up to 1.
    pub(super) is_whole: bool,
    /// Whether it is a line whose points are its leaves, in order.
    pub(super) is_flat: bool,
    pub(super) travels: bool,
    pub(super) has_ranges: bool,
}

impl Tree {
    #[inline]
    pub fn is_one_clip(&self) -> bool {
        matches!(self.root, Branch::Leaf(_))
    }
}

/// One clip of whatever is playing.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    /// Its place among the blend's clips, and among the model's.
    pub leaf: usize,
    pub index: usize,
    pub clip: &'a Clip,
    pub timing: &'a Timing,
    pub speed: f64,
}

/// Whatever is playing: a state's tree, or a clip played directly.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Tree(&'a Model, &'a Tree),
    Clip(&'a Model, usize),
}

impl<'a> Source<'a> {
    #[inline(always)]
    pub fn part(self, leaf: usize) -> Option<Part<'a>> {
        match self {
            Self::Tree(model, tree) => {
                let Leaf { clip: index, speed, ref timing } = *tree.leaves.get(leaf)?;
                Some(Part { leaf, index, clip: &model.clips()[index], timing, speed })
            }
            Self::Clip(model, index) => {
                let clip = model.clips().get(index).filter(|_| leaf == 0)?;
                Some(Part { leaf, index, clip, timing: &clip.timing, speed: 1.0 })
            }
        }
    }

    /// The clip whose laps the playhead counts. An empty state has none.
    #[inline]
    pub fn leader(self) -> Option<Part<'a>> {
        self.part(if let Self::Tree(_, tree) = self { tree.leader } else { 0 })
    }

    /// Every clip, whatever its weight.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = Part<'a>> {
        (0..).map_while(move |leaf| self.part(leaf))
    }

    /// The clip, unless there is a blend or none.
    #[inline(always)]
    pub fn lone(self) -> Option<Part<'a>> {
        match self {
            Self::Tree(_, Tree { root: Branch::Leaf(_), .. }) | Self::Clip(..) => self.part(0),
            Self::Tree(..) => None,
        }
    }

    /// Whether any of its clips has root motion.
    #[inline]
    pub fn travels(self) -> bool {
        match self {
            Self::Tree(_, tree) => tree.travels,
            Self::Clip(..) => self.part(0).is_some_and(|part| part.clip.root.is_some()),
        }
    }

    #[inline]
    pub fn has_ranges(self) -> bool {
        match self {
            Self::Tree(_, tree) => tree.has_ranges,
            Self::Clip(..) => self.part(0).is_some_and(|part| !part.clip.ranges.is_empty()),
        }
    }

    /// What to scale the weights by, so that they add up to 1 at most.
    #[inline]
    pub fn limit(self, param: &impl Fn(usize) -> f32) -> f32 {
        let Self::Tree(_, Tree { is_whole: false, root, .. }) = self else { return 1.0 };
        let mut total = 0.0_f32;
        root.each(1.0, param, &mut |_, weight| total += weight);
        total.max(1.0).recip()
    }

    /// Its leaves and their weights, if it is one clip or a line of clips. Either weight may be 0.
    #[inline(always)]
    pub fn two(self, param: &impl Fn(usize) -> f32) -> Option<[(usize, f32); 2]> {
        match self {
            Self::Tree(_, Tree { root: Branch::Line(x, points), is_flat: true, .. }) => {
                Some(along_line(points, param(*x)))
            }
            Self::Tree(_, tree) if !tree.is_one_clip() => None,
            _ => Some([(0, 1.0), (0, 0.0)]),
        }
    }

    /// Calls `visit` with each clip whose weight is above zero.
    #[inline(always)]
    pub fn each(self, param: &impl Fn(usize) -> f32, mut visit: impl FnMut(Part<'a>, f32)) {
        if let Some(two) = self.two(param) {
            for (leaf, weight) in two {
                if let Some(part) = (weight > 0.0).then(|| self.part(leaf)).flatten() {
                    visit(part, weight);
                }
            }
        } else if let Self::Tree(_, tree) = self {
            tree.root.each(1.0, param, &mut |leaf, weight| {
                self.part(leaf).map_or((), |part| visit(part, weight))
            });
        }
    }
}

/// The two points about `x`, each with its share. Past an end, the second has none.
#[inline(always)]
fn along_line(points: &[(f32, Branch)], x: f32) -> [(usize, f32); 2] {
    let after = count_while(points, |(point, _)| *point <= x);
    let before = after.saturating_sub(1);
    let along = match points.get(before..=after) {
        Some([(from, _), (to, _)]) => (x - from) / (to - from),
        _ => return [(before, 1.0), (before, 0.0)],
    };
    [(before, 1.0 - along), (after, along)]
}

impl Branch {
    pub fn is_flat(&self) -> bool {
        let Self::Line(_, points) = self else { return false };
        points.iter().enumerate().all(|(at, (_, it))| matches!(it, Self::Leaf(leaf) if *leaf == at))
    }

    pub fn is_whole(&self) -> bool {
        match self {
            Self::Leaf(_) => true,
            Self::Line(_, points) => points.iter().all(|(_, child)| child.is_whole()),
            Self::Plane(_, points) => points.iter().all(|(_, child)| child.is_whole()),
            Self::Direct(_) => false,
        }
    }

    fn each(&self, weight: f32, param: &impl Fn(usize) -> f32, visit: &mut impl FnMut(usize, f32)) {
        let mut descend = |child: &Self, share: f32| match child {
            _ if share.is_nan() || share * weight <= 0.0 => {}
            Self::Leaf(leaf) => visit(*leaf, share * weight),
            _ => child.each(share * weight, param, visit),
        };
        match self {
            Self::Leaf(_) => descend(self, 1.0),
            Self::Line(x, points) => {
                for (point, share) in along_line(points, param(*x)) {
                    descend(&points[point].1, share);
                }
            }
            Self::Plane(axes, points) => {
                let bands = bands(Vec2::from(axes.map(param)), points);
                let total: f32 = bands[..points.len()].iter().sum();
                points
                    .iter()
                    .zip(bands)
                    .for_each(|((_, child), band)| descend(child, band / total));
            }
            Self::Direct(children) => {
                children.iter().for_each(|(weight, child)| descend(child, param(*weight).min(1.0)));
            }
        }
    }
}

/// Gradient bands: each point's influence falls from 1 to 0 on the way to every other, and the
/// least counts. It needs no triangulation, and is exact at the points.
fn bands(at: Vec2, points: &[(Vec2, Branch)]) -> [f32; MAX_CHILDREN] {
    let mut bands = [0.0; MAX_CHILDREN];
    for (band, (point, _)) in bands.iter_mut().zip(points) {
        let ways = points.iter().map(|(other, _)| *other - *point).filter(|way| *way != Vec2::ZERO);
        let influences = ways.map(|way| 1.0 - (at - *point).dot(way) / way.length_squared());
        *band = influences.fold(1.0, f32::min).max(0.0);
    }
    bands
}
