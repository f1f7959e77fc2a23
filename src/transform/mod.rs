//! A hierarchy of transforms that recomputes only what moved.

mod bits;
mod links;
mod shard;
mod structure;
mod watch;

use glam::Mat4;

use crate::id::{IdTable, define_id};
use crate::simd::Level;
use crate::stats::{Stage, span};
use crate::tasks::Workers;
use crate::{Rejections, Transform};
use links::{Links, Place, SHARDS};
use shard::Shard;

define_id! {
    /// A node in a [`Transforms`].
    NodeId
}

define_id! {
    /// One consumer of changes, such as the game's physics or renderer.
    WatcherId
}

/// With fewer nodes to compute than this, waking other threads costs more than it saves.
const NODES_TO_SHARE: usize = 8_192;

/// A hierarchy of transforms.
///
/// Setting a transform only marks it, and [`sync`](Self::sync) recomputes the world transforms of
/// what was marked and of all under it. **Between a write and a sync, local transforms are the new
/// ones and world transforms are the old ones.**
///
/// ```
/// use foley::{Transform, transform::Transforms};
///
/// let mut transforms = Transforms::new();
/// let cart = transforms.add(None, Transform::IDENTITY);
/// let lamp = transforms.add(cart, Transform::at([0.0, 2.0, 0.0]));
/// transforms.set_translation(cart, [5.0, 0.0, 0.0]);
/// transforms.sync();
/// assert_eq!(transforms.world_position(lamp), Some([5.0, 2.0, 0.0]));
/// ```
#[derive(Clone)]
pub struct Transforms {
    ids: IdTable,
    places: Vec<Place>,
    links: Vec<Links>,
    shards: [Shard; SHARDS],
    /// The shard that takes new roots, how many it has taken, and its size before the first.
    intake: (usize, usize, usize),
    watcher_ids: IdTable,
    /// For each watcher, the nodes it wanted that have been removed.
    removed: Vec<Vec<NodeId>>,
    workers: Workers,
    level: Level,
    rejections: Rejections,
}

impl Transforms {
    /// An empty hierarchy that syncs on the calling thread.
    pub fn new() -> Self {
        Self::with_workers(Workers::default())
    }

    /// An empty hierarchy that shares large syncs among `workers`, by root.
    pub fn with_workers(workers: Workers) -> Self {
        Self {
            ids: IdTable::default(),
            places: Vec::new(),
            links: Vec::new(),
            shards: Default::default(),
            intake: (0, 0, 0),
            watcher_ids: IdTable::default(),
            removed: Vec::new(),
            workers,
            level: Level::best(),
            rejections: Rejections::default(),
        }
    }

    /// How many nodes there are.
    pub fn count(&self) -> usize {
        self.ids.len()
    }

    /// The calls that changed nothing.
    pub fn rejections(&self) -> &Rejections {
        &self.rejections
    }

    /// Sets a node's transform relative to its parent. The rotation is normalised.
    #[inline]
    pub fn set_local(&mut self, node: NodeId, local: Transform) {
        self.change("set_local", node, |_| local);
    }

    /// Sets many nodes' transforms. It is quickest in the order in which the nodes were added.
    pub fn set_locals(&mut self, locals: impl IntoIterator<Item = (NodeId, Transform)>) {
        locals.into_iter().for_each(|(node, local)| self.set_local(node, local));
    }

    /// Sets just a node's translation.
    #[inline]
    pub fn set_translation(&mut self, node: NodeId, translation: impl Into<[f32; 3]>) {
        self.change("set_translation", node, |local| Transform {
            translation: translation.into(),
            ..local
        });
    }

    /// Sets just a node's rotation, as x, y, z, w.
    #[inline]
    pub fn set_rotation(&mut self, node: NodeId, rotation: impl Into<[f32; 4]>) {
        self.change("set_rotation", node, |local| local.with_rotation(rotation));
    }

    /// Sets just a node's scale.
    #[inline]
    pub fn set_scale(&mut self, node: NodeId, scale: impl Into<[f32; 3]>) {
        self.change("set_scale", node, |local| local.with_scale(scale));
    }

    /// A node's transform relative to its parent, as last set.
    pub fn local(&self, node: NodeId) -> Option<Transform> {
        let place = self.place(node)?;
        Some(self.shards[place.shard()].locals[place.slot()])
    }

    /// A node's world transform as of the last sync, as a column-major matrix.
    #[inline]
    pub fn world_matrix(&self, node: NodeId) -> Option<[f32; 16]> {
        Some(Mat4::from(*self.affine(node)?).to_cols_array())
    }

    /// A node's world position as of the last sync.
    #[inline]
    pub fn world_position(&self, node: NodeId) -> Option<[f32; 3]> {
        Some(self.affine(node)?.translation.into())
    }

    /// A node's world transform as of the last sync. Any shear is lost.
    pub fn world(&self, node: NodeId) -> Option<Transform> {
        self.affine(node).map(Transform::from_affine)
    }

    /// Recomputes the world transforms of the nodes that were set, and of all under them. Call it
    /// whenever fresh ones are needed: with nothing set, it costs nothing.
    pub fn sync(&mut self) {
        let marks: usize = self.shards.iter().map(|shard| shard.marks).sum();
        if marks == 0 {
            return;
        }
        let _span = span(Stage::Sync);
        // One mark can stand for a whole tree, and frames are much alike, so go by the last too.
        let computed =
            self.shards.iter().filter(|shard| shard.marks > 0).map(|shard| shard.computed);
        let shared = marks.max(computed.sum()) >= NODES_TO_SHARE;
        let marked = self.shards.iter_mut().filter(|shard| shard.marks > 0);
        self.workers.for_each(
            marked,
            &mut [(); SHARDS][..if shared { SHARDS } else { 1 }],
            |shard, ()| {
                shard.sync(self.level, &self.links, &self.places);
            },
        );
    }

    #[inline]
    fn place(&self, node: NodeId) -> Option<Place> {
        Some(self.places[self.ids.index(node.0)?])
    }

    #[inline]
    fn affine(&self, node: NodeId) -> Option<&glam::Affine3A> {
        let place = self.place(node)?;
        Some(&self.shards[place.shard()].worlds[place.slot()])
    }

    #[inline(always)]
    fn change(
        &mut self,
        call: &'static str,
        node: NodeId,
        change: impl FnOnce(Transform) -> Transform,
    ) {
        let Some(place) = self.rejections.found(call, self.place(node)) else { return };
        let shard = &mut self.shards[place.shard()];
        let local = &mut shard.locals[place.slot()];
        match change(*local).checked() {
            Some(changed) => {
                *local = changed;
                shard.mark(place.slot());
            }
            None => self.rejections.record(call, crate::RejectReason::BadValue),
        }
    }
}

impl Default for Transforms {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Transforms {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Transforms").field("count", &self.count()).finish_non_exhaustive()
    }
}
