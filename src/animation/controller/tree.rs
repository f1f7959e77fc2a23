//! Blend trees: from parameters to a weight for each clip.

use glam::Vec2;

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
    pub(super) travels: bool,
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
    fn part(self, leaf: usize) -> Option<Part<'a>> {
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

    /// What to scale the weights by, so that they add up to 1 at most.
    #[inline]
    pub fn limit(self, param: &impl Fn(usize) -> f32) -> f32 {
        let Self::Tree(_, Tree { is_whole: false, root, .. }) = self else { return 1.0 };
        let mut total = 0.0_f32;
        root.each(1.0, param, &mut |_, weight| total += weight);
        total.max(1.0).recip()
    }

    /// Calls `visit` with each clip whose weight is above zero.
    #[inline]
    pub fn each(self, param: &impl Fn(usize) -> f32, mut visit: impl FnMut(Part<'a>, f32)) {
        match self {
            Self::Tree(_, Tree { root: Branch::Leaf(_), .. }) | Self::Clip(..) => {
                self.part(0).map_or((), |part| visit(part, 1.0))
            }
            Self::Tree(_, tree) => tree.root.each(1.0, param, &mut |leaf, weight| {
                self.part(leaf).map_or((), |part| visit(part, weight))
            }),
        }
    }
}

impl Branch {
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
                let x = param(*x);
                let after = points.partition_point(|(point, _)| *point <= x);
                match points.get(after.saturating_sub(1)..=after) {
                    Some([(from, low), (to, high)]) => {
                        let along = (x - from) / (to - from);
                        descend(low, 1.0 - along);
                        descend(high, along);
                    }
                    _ => descend(&points[after.saturating_sub(1)].1, 1.0),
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
