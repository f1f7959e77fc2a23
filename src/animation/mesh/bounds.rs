//! A box around a posed mesh, from a box for each joint.
//!
//! A skinned vertex is an average of where its joints would each put it, so it lies among their boxes.

use glam::{Affine3A, Vec3A};

use super::data::Vertices;

type Corners = (Vec3A, Vec3A);

fn join(a: Corners, b: Corners) -> Corners {
    (a.0.min(b.0), a.1.max(b.1))
}

#[derive(Clone, Debug)]
pub(super) struct Extents {
    /// In order, each joint that moves any vertex, and a box around those.
    joints: Vec<(usize, Corners)>,
    /// For each morph target, a box around its offsets.
    morphs: Vec<Corners>,
}

impl Extents {
    pub fn of(vertices: &Vertices) -> Self {
        let (mut joints, width) =
            (std::collections::BTreeMap::new(), vertices.weights_per_vertex());
        for (index, position) in vertices.positions.iter().enumerate() {
            let point = (Vec3A::from(*position), Vec3A::from(*position));
            let pulls =
                (index * width..(index + 1) * width).filter(|at| vertices.weights[*at] > 0.0);
            let pulls = pulls.map(|at| usize::from(vertices.joints[at]));
            for joint in pulls.chain((width == 0).then_some(0)) {
                joints.entry(joint).and_modify(|it| *it = join(*it, point)).or_insert(point);
            }
        }
        let morphs = vertices.morphs.iter().map(|morph| {
            let offsets = morph.positions.iter().map(|it| (Vec3A::from(*it), Vec3A::from(*it)));
            offsets.fold(Corners::default(), join)
        });
        Self { joints: joints.into_iter().collect(), morphs: morphs.collect() }
    }

    pub fn posed(
        &self,
        matrices: impl Iterator<Item = Affine3A>,
        weights: &[f32],
    ) -> Option<[[f32; 3]; 2]> {
        let mut grown = Corners::default();
        for ((low, high), weight) in self.morphs.iter().zip(weights) {
            let (a, b) = (*low * *weight, *high * *weight);
            grown = (grown.0 + a.min(b), grown.1 + a.max(b));
        }
        let mut joints = self.joints.iter().peekable();
        let boxes = matrices.enumerate().filter_map(|(index, matrix)| {
            let (_, (low, high)) = joints.next_if(|(joint, _)| *joint == index)?;
            let (low, high) = (*low + grown.0, *high + grown.1);
            let centre = matrix.transform_point3a(low.midpoint(high));
            let half = matrix.matrix3.abs() * (high - low) * 0.5;
            Some((centre - half, centre + half))
        });
        boxes.reduce(join).map(|(low, high)| [low.into(), high.into()])
    }
}
