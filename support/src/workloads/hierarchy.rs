//! The hierarchy against a plain loop.

use std::hint::black_box;

use foley::Transform;
use foley::transform::{NodeId, Transforms};
use glam::{Affine3A, Quat};

use crate::harness::{figure, race, times};

pub const NODES: usize = 100_000;

/// The same forest, held by foley and as plain arrays.
pub struct Forest {
    pub transforms: Transforms,
    pub nodes: Vec<NodeId>,
    pub parents: Vec<Option<usize>>,
    frames: u32,
}

impl Forest {
    pub fn new(count: usize, parent_of: impl FnMut(usize) -> Option<usize>) -> Self {
        let (mut transforms, mut nodes) = (Transforms::new(), Vec::<NodeId>::new());
        let parents: Vec<_> = (0..count).map(parent_of).collect();
        for parent in &parents {
            nodes.push(transforms.add(parent.map(|parent| nodes[parent]), Transform::IDENTITY));
        }
        Self { transforms, nodes, parents, frames: 0 }
    }

    /// Trees of 100 nodes, each node with up to four children.
    pub fn bushy(count: usize) -> Self {
        Self::new(count, |node| (node % 100 > 0).then(|| node / 100 * 100 + (node % 100 - 1) / 4))
    }

    pub fn leaves(&self) -> Vec<NodeId> {
        self.nodes
            .iter()
            .copied()
            .filter(|&node| self.transforms.children(node).next().is_none())
            .collect()
    }

    /// Sets some nodes, and syncs.
    pub fn frame(&mut self, moved: &[NodeId]) {
        self.frames += 1;
        let local = black_box(local_at(self.frames));
        self.transforms
            .set_locals(moved.iter().zip(0..).map(|(&node, index)| (node, nudged(local, index))));
        self.transforms.sync();
    }
}

pub fn local_at(frame: u32) -> Transform {
    Transform::at([0.1, 0.2, 0.3]).with_yaw(frame as f32 * 0.01)
}

/// Keeps the compiler from checking one transform for all nodes.
#[inline]
fn nudged(mut local: Transform, index: u32) -> Transform {
    local.translation[0] = index as f32 * 1e-5;
    local.rotation[0] = local.translation[0] * 1e-9;
    local
}

pub fn sample(nodes: &[NodeId], count: usize) -> Vec<NodeId> {
    fastrand::Rng::with_seed(1).choose_multiple(nodes.iter().copied(), count)
}

pub fn figures() {
    let [mut all, mut some, mut none] = [(); 3].map(|()| Forest::bushy(NODES));
    let parents: Vec<u32> =
        all.parents.iter().map(|parent| parent.map_or(u32::MAX, |parent| parent as u32)).collect();
    let (mut locals, mut worlds, mut frames) =
        (vec![Transform::IDENTITY; NODES], vec![Affine3A::IDENTITY; NODES], 0);
    let plain = || {
        frames += 1;
        let local = black_box(local_at(frames));
        locals.iter_mut().zip(0..).for_each(|(slot, index)| *slot = nudged(local, index));
        for (node, (local, &parent)) in black_box(&locals).iter().zip(&parents).enumerate() {
            let local = Affine3A::from_scale_rotation_translation(
                local.scale.into(),
                Quat::from_array(local.rotation),
                local.translation.into(),
            );
            worlds[node] = worlds.get(parent as usize).map_or(local, |parent| *parent * local);
        }
        black_box(&worlds);
    };
    let (nodes, leaves) = (all.nodes.clone(), some.leaves());
    let leaves = sample(&leaves, leaves.len() / 100);
    // Each run is repeated so as to take about as long as the others.
    let [plain, every, few, idle] = race(
        200,
        [
            &mut times(4, plain),
            &mut times(4, || all.frame(&nodes)),
            &mut times(100, || some.frame(&leaves)),
            &mut times(4_000, || none.frame(&[])),
        ],
    );
    for (node, world) in nodes.iter().zip(worlds) {
        assert!(glam::Mat4::from(world).abs_diff_eq(
            glam::Mat4::from_cols_array(&all.transforms.world_matrix(*node).unwrap()),
            1e-4
        ));
    }
    eprintln!(
        "100,000 nodes: {:.0} µs, against {:.0} µs for a plain loop",
        every * 1e6 / 4.0,
        plain * 1e6 / 4.0
    );
    figure("transform.all", every / plain);
    figure("transform.some", few / 25.0 / plain);
    figure("transform.none", idle / 1_000.0 / plain);

    let mut wide = Forest::new(100_100, |node| (node % 1_001 > 0).then_some(node / 1_001 * 1_001));
    let mut flat = Forest::new(100_100, |_| None);
    let [under_roots, loose] = [&wide, &flat].map(|forest| sample(&forest.leaves(), 100));
    let [wide, flat] = race(
        40,
        [&mut times(100, || wide.frame(&under_roots)), &mut times(100, || flat.frame(&loose))],
    );
    figure("transform.shape", wide / flat);
}
