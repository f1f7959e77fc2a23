//! The hierarchy against a plain recursive model.

use std::collections::{BTreeMap, BTreeSet};

use foley::tasks::Workers;
use foley::transform::{NodeId, Transforms};
use foley::{RejectReason, Transform};
use foley_support::{Heap, heap_use};
use glam::{Mat4, Quat};

#[global_allocator]
static ALLOCATOR: foley_support::Counting = foley_support::Counting;

#[derive(Default)]
struct Model {
    nodes: BTreeMap<NodeId, (Option<NodeId>, Transform)>,
    set: BTreeSet<NodeId>,
    /// For each watcher, what it wants and what it has yet to drain.
    watchers: [(BTreeSet<NodeId>, BTreeSet<NodeId>); 2],
}

impl Model {
    fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |node| self.nodes[node].0)
    }

    fn world(&self, node: NodeId) -> Mat4 {
        self.lineage(node).fold(Mat4::IDENTITY, |below, node| {
            let Transform { translation, rotation, scale } = self.nodes[&node].1;
            Mat4::from_scale_rotation_translation(
                scale.into(),
                Quat::from_array(rotation),
                translation.into(),
            ) * below
        })
    }

    fn under(&self, roots: &BTreeSet<NodeId>) -> BTreeSet<NodeId> {
        self.nodes
            .keys()
            .copied()
            .filter(|&node| self.lineage(node).any(|above| roots.contains(&above)))
            .collect()
    }
}

fn random_transform(random: &mut fastrand::Rng) -> Transform {
    let rotation =
        Quat::from_euler(glam::EulerRot::XYZ, random.f32(), random.f32() * 6.0, random.f32());
    Transform::at([random.f32(), random.f32(), -random.f32()]).with_rotation(rotation).with_scale([
        1.0,
        0.9 + 0.2 * random.f32(),
        1.0,
    ])
}

#[test]
fn random_edits_match_the_model_and_each_watcher_hears_each_change_once() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut transforms, mut model) = (Transforms::new(), Model::default());
    let watchers = [transforms.add_watcher(), transforms.add_watcher()];
    for round in 0..30_000 {
        let mut pick = || random.choice(model.nodes.keys().copied());
        let (node, other, local) = (pick(), pick(), random_transform(&mut random));
        let other = other.filter(|_| random.u8(..8) > 0);
        let growing = round % 10_000 < 7_000;
        match (random.u8(..200), node) {
            (..10, _) | (_, None) => {
                _ = model.nodes.insert(transforms.add(other, local), (other, local))
            }
            (..70, _) if growing => {
                _ = model.nodes.insert(transforms.add(other, local), (other, local))
            }
            (..71, Some(node)) => {
                transforms.remove(node);
                for gone in model.under(&[node].into()) {
                    model.nodes.remove(&gone);
                    model
                        .watchers
                        .iter_mut()
                        .for_each(|(wanted, changed)| changed.extend(wanted.take(&gone)));
                }
            }
            (..85, Some(node)) => {
                transforms.set_parent(node, other);
                if other.is_none_or(|other| model.lineage(other).all(|above| above != node)) {
                    model.nodes.get_mut(&node).unwrap().0 = other;
                    model.set.insert(node);
                }
            }
            (..120, Some(node)) => {
                let which = random.usize(..2);
                transforms.set_watched(watchers[which], node, true);
                let (wanted, changed) = &mut model.watchers[which];
                changed.extend(wanted.insert(node).then_some(node));
            }
            (..198, Some(node)) => {
                transforms.set_local(node, local);
                model.nodes.get_mut(&node).unwrap().1 = local;
                model.set.insert(node);
            }
            (which, _) => {
                transforms.sync();
                let set = std::mem::take(&mut model.set);
                let moved = model.under(&set);
                model
                    .watchers
                    .iter_mut()
                    .for_each(|(wanted, changed)| changed.extend(wanted.intersection(&moved)));
                for (&node, &(parent, _)) in &model.nodes {
                    assert!(
                        Mat4::from_cols_array(&transforms.world_matrix(node).unwrap())
                            .abs_diff_eq(model.world(node), 1e-3)
                    );
                    assert_eq!(transforms.parent(node), parent);
                }
                let (which, mut drained) = (usize::from(which % 2), Vec::new());
                transforms.drain_changed(watchers[which], &mut drained);
                drained.sort();
                assert_eq!(drained, Vec::from_iter(std::mem::take(&mut model.watchers[which].1)));
                assert_eq!(transforms.count(), model.nodes.len());
            }
        }
    }
}

#[test]
fn a_read_between_a_write_and_a_sync_gives_the_old_world_and_the_new_local() {
    let mut transforms = Transforms::new();
    let root = transforms.add(None, Transform::at([1.0, 0.0, 0.0]));
    transforms.set_translation(root, [2.0, 0.0, 0.0]);
    let child = transforms.add(root, Transform::at([0.0, 1.0, 0.0]));
    assert_eq!(transforms.local(root), Some(Transform::at([2.0, 0.0, 0.0])));
    assert_eq!(transforms.world_position(child), Some([1.0, 1.0, 0.0]));
    transforms.sync();
    assert_eq!(transforms.world(child), Some(Transform::at([2.0, 1.0, 0.0])));
}

#[test]
fn threads_give_the_same_bits_and_a_warm_frame_does_not_allocate() {
    let run = |threads| {
        let mut random = fastrand::Rng::with_seed(2);
        let mut transforms = Transforms::with_workers(Workers::new(threads));
        let mut nodes: Vec<NodeId> = Vec::new();
        for index in 0..30_000 {
            let parent = (index % 50 > 0).then(|| nodes[index - 1 - random.usize(..index % 50)]);
            nodes.push(transforms.add(parent, Transform::IDENTITY));
        }
        let heap = heap_use(|| {
            transforms.set_locals(
                nodes.iter().step_by(2).map(|&node| (node, random_transform(&mut random))),
            );
            transforms.sync();
        });
        assert!(threads > 1 || heap == Heap::default());
        nodes.iter().map(|&node| transforms.world_matrix(node)).collect::<Vec<_>>()
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn reserved_nodes_are_added_without_allocating() {
    let mut transforms = Transforms::new();
    transforms.add_watcher();
    let root = transforms.add(None, Transform::IDENTITY);
    for parent in [Some(root), None] {
        transforms.reserve(parent, 20_000);
        assert_eq!(
            heap_use(|| (0..20_000).for_each(|_| _ = transforms.add(parent, Transform::IDENTITY))),
            Heap::default()
        );
    }
}

#[test]
fn a_very_deep_chain_needs_no_stack_and_bad_calls_change_nothing() {
    let mut transforms = Transforms::new();
    let [top, other] = [(); 2].map(|()| transforms.add(None, Transform::IDENTITY));
    let bottom =
        (0..200_000).fold(top, |parent, _| transforms.add(parent, Transform::at([0.0, 1.0, 0.0])));
    transforms.set_parent(top, bottom);
    transforms.set_parent(top, other);
    transforms.set_translation(other, [f32::NAN; 3]);
    transforms.set_rotation(other, [0.0; 4]);
    transforms.set_scale(other, [f32::INFINITY; 3]);
    transforms.set_active(other, false);
    transforms.sync();
    assert_eq!(transforms.world_position(bottom), Some([0.0, 200_000.0, 0.0]));
    assert!(!transforms.is_active(bottom));
    transforms.remove(other);
    assert_eq!(transforms.add(bottom, Transform::IDENTITY), NodeId::default());
    assert_eq!(
        [RejectReason::BadValue, RejectReason::StaleId]
            .map(|reason| transforms.rejections().count(reason)),
        [4, 1]
    );
    assert_eq!(transforms.count(), 0);
}

#[test]
fn multiplying_transforms_is_multiplying_their_matrices() {
    let parent = Transform::at([1.0, 2.0, 3.0]).with_yaw(0.7).with_scale([2.0; 3]);
    let child = Transform::at([-4.0, 0.5, 1.0])
        .with_rotation(glam::Quat::from_rotation_x(1.1))
        .with_scale([1.0, 3.0, 0.5]);
    let matrix = |transform: Transform| glam::Mat4::from_cols_array(&transform.to_matrix());
    let (ours, truth) = (parent * child, matrix(parent) * matrix(child));
    assert!(matrix(ours).abs_diff_eq(truth, 1e-5));
    let point = glam::Vec3::new(0.3, -1.0, 2.0);
    assert!(truth.transform_point3(point).abs_diff_eq(ours.transform_point(point).into(), 1e-5));
}
