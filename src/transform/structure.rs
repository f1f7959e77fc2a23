//! Adding, removing and reparenting nodes.

use super::links::{Links, NONE, Place, SHARDS};
use super::shard::push_snugly;
use super::{NodeId, Transforms};
use crate::Transform;
use crate::simd::dispatch;

/// A shard takes this many roots, or grows by this many nodes, before the smallest takes over.
/// Runs keep neighbours together in memory, and turns keep the shards even.
const RUN_ROOTS: usize = 16;
const RUN_NODES: usize = 1_024;
/// The most nodes that can be reserved at once.
const MOST_RESERVED: usize = 1 << 26;

/// # Structure
impl Transforms {
    /// Adds a node under a parent, or with `None` as a root. A stale parent or a transform that is
    /// not finite is rejected, and gives a stale id.
    pub fn add(&mut self, parent: impl Into<Option<NodeId>>, local: Transform) -> NodeId {
        let Some(parent) = self.parent_index("add", parent.into()) else {
            return NodeId::default();
        };
        let local = local.checked();
        self.rejections.valid("add", local.is_some());
        let Some(local) = local else { return NodeId::default() };
        let id = self.ids.allocate();
        let node = id.index as usize;
        if node == self.links.len() {
            push_snugly(&mut self.links, Links::ALONE);
            push_snugly(&mut self.places, Place::default());
        }
        self.links[node] = Links::ALONE;
        Links::relink(&mut self.links, id.index, parent);
        let place = self.find_room(parent);
        self.places[node] = place;
        let parent = self.slot_of(parent);
        let (shard, slot) = (&mut self.shards[place.shard()], place.slot());
        (shard.locals[slot], shard.nodes[slot]) = (local, id.index);
        shard.set_parent(slot, parent);
        dispatch!(self.level, simd => shard.compute(simd, slot));
        NodeId(id)
    }

    /// Makes room for so many more nodes in a parent's tree, or with `None` for so many more roots,
    /// so that adding them does not allocate.
    pub fn reserve(&mut self, parent: impl Into<Option<NodeId>>, additional: usize) {
        let parent = self.parent_index("reserve", parent.into());
        let Some(parent) =
            parent.filter(|_| self.rejections.valid("reserve", additional <= MOST_RESERVED))
        else {
            return;
        };
        self.ids.reserve(additional);
        self.links.reserve(additional);
        self.places.reserve(additional);
        match self.places.get(parent as usize) {
            Some(place) => self.shards[place.shard()].reserve(additional),
            None => {
                // Roots go to the smallest shards, and so none ends up far past the mean.
                let most = (self.count() + additional) / SHARDS + RUN_NODES;
                self.shards.iter_mut().for_each(|shard| {
                    shard.reserve(
                        most.saturating_sub(shard.nodes.len()).max(RUN_NODES).min(additional),
                    )
                });
            }
        }
    }

    /// Removes a node and all under it.
    pub fn remove(&mut self, node: NodeId) {
        let Some(root) = self.rejections.found("remove", self.ids.index(node.0)) else { return };
        let (root, shard) = (root as u32, self.places[root].shard());
        Links::relink(&mut self.links, root, NONE);
        let mut next = Some(root);
        while let Some(node) = next {
            let (slot, shard) = (self.places[node as usize].slot(), &mut self.shards[shard]);
            for (watch, removed) in shard.watches.iter_mut().zip(&mut self.removed) {
                watch.changed.replace(slot, false);
                if watch.wanted.replace(slot, false) {
                    removed.extend(self.ids.id_at(node as usize).map(NodeId));
                }
            }
            shard.vacate(slot);
            self.ids.free(node as usize);
            next = Links::after(&self.links, node, root);
        }
        self.close_holes(shard);
    }

    /// Moves a node, with all under it, to another parent or with `None` to the top. It keeps its
    /// local transform. A parent that is the node or lies under it is rejected.
    pub fn set_parent(&mut self, node: NodeId, parent: impl Into<Option<NodeId>>) {
        let Some(root) = self.rejections.found("set_parent", self.ids.index(node.0)) else {
            return;
        };
        let Some(parent) = self.parent_index("set_parent", parent.into()) else { return };
        let (root, old) = (root as u32, self.places[root]);
        if !self
            .rejections
            .valid("set_parent", Links::lineage(&self.links, parent).all(|above| above != root))
        {
            return;
        }
        Links::relink(&mut self.links, root, parent);
        let in_order = self
            .places
            .get(parent as usize)
            .is_none_or(|above| above.shard() == old.shard() && above.slot() < old.slot());
        let above = if in_order { self.slot_of(parent) } else { NONE };
        self.shards[old.shard()].set_parent(old.slot(), above);
        let mut next = Some(root).filter(|_| !in_order);
        while let Some(node) = next {
            let place = self.find_room(self.links[node as usize].parent);
            self.relocate(node, place);
            next = Links::after(&self.links, node, root);
        }
        let place = self.places[root as usize];
        self.shards[place.shard()].mark(place.slot());
        self.close_holes(old.shard());
    }

    /// Whether a node has been added and not removed.
    pub fn contains(&self, node: NodeId) -> bool {
        self.ids.index(node.0).is_some()
    }

    /// A node's parent. `None` for a root or a stale id.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.ids.id_at(self.links[self.ids.index(node.0)?].parent as usize).map(NodeId)
    }

    /// A node's children, newest first.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let children = self
            .ids
            .index(node.0)
            .into_iter()
            .flat_map(|node| Links::children(&self.links, node as u32));
        children.filter_map(|child| self.ids.id_at(child as usize).map(NodeId))
    }

    /// Switches a node off or on. That does nothing to transforms, but counts as a change to it
    /// and all under it, and an engine ends the coroutines that they own.
    pub fn set_active(&mut self, node: NodeId, active: bool) {
        if let Some(node) = self.rejections.found("set_active", self.ids.index(node.0)) {
            self.links[node].active = active;
            self.shards[self.places[node].shard()].mark(self.places[node].slot());
        }
    }

    /// Whether a node exists, and it and all above it are switched on.
    pub fn is_active(&self, node: NodeId) -> bool {
        let all_on = |node| {
            Links::lineage(&self.links, node as u32).all(|node| self.links[node as usize].active)
        };
        self.ids.index(node.0).is_some_and(all_on)
    }

    fn parent_index(&mut self, call: &'static str, parent: Option<NodeId>) -> Option<u32> {
        let index =
            parent.map_or(Some(NONE), |parent| self.ids.index(parent.0).map(|index| index as u32));
        self.rejections.found(call, index)
    }

    fn slot_of(&self, node: u32) -> u32 {
        self.places.get(node as usize).map_or(NONE, |place| place.slot() as u32)
    }

    fn find_room(&mut self, parent: u32) -> Place {
        let shard = match self.places.get(parent as usize) {
            Some(place) => place.shard(),
            None => self.shard_for_root(),
        };
        let parent = self.slot_of(parent);
        Place::new(shard, self.shards[shard].slot_after(parent))
    }

    fn shard_for_root(&mut self) -> usize {
        let size = |shard: usize| self.shards[shard].nodes.len() - self.shards[shard].holes.len();
        let (shard, roots, size_before) = self.intake;
        // The more there is, the longer a run can be without unbalancing the shards.
        let run_roots = RUN_ROOTS.max(self.count() / 64);
        self.intake = if roots < run_roots && size(shard) < size_before + RUN_NODES {
            (shard, roots + 1, size_before)
        } else {
            let smallest = (0..SHARDS).min_by_key(|&shard| size(shard)).unwrap_or(0);
            (smallest, 1, size(smallest))
        };
        self.intake.0
    }

    /// Moves a node's data to a free slot that lies after its parent's.
    fn relocate(&mut self, node: u32, to: Place) {
        let from = std::mem::replace(&mut self.places[node as usize], to);
        let parent = self.slot_of(self.links[node as usize].parent);
        for watcher in 0..self.removed.len() {
            let old = &mut self.shards[from.shard()].watches[watcher];
            let (wanted, changed) =
                (old.wanted.replace(from.slot(), false), old.changed.replace(from.slot(), false));
            let new = &mut self.shards[to.shard()].watches[watcher];
            new.wanted.replace(to.slot(), wanted);
            new.changed.replace(to.slot(), changed);
            new.any_changed |= changed;
        }
        let old = &mut self.shards[from.shard()];
        let (local, world, moved) =
            (old.locals[from.slot()], old.worlds[from.slot()], old.moved.get(from.slot()));
        old.vacate(from.slot());
        let (new, slot) = (&mut self.shards[to.shard()], to.slot());
        (new.locals[slot], new.worlds[slot], new.nodes[slot]) = (local, world, node);
        new.set_parent(slot, parent);
        if moved {
            new.mark(slot);
        }
    }

    /// Packs a shard that is mostly holes, keeping its order.
    fn close_holes(&mut self, shard: usize) {
        let len = self.shards[shard].nodes.len();
        if self.shards[shard].holes.len() <= len / 2 + 64 {
            return;
        }
        let mut packed = 0;
        for slot in 0..len {
            let node = self.shards[shard].nodes[slot];
            if node != NONE {
                self.relocate(node, Place::new(shard, packed));
                self.shards[shard].holes.clear();
                packed += 1;
            }
        }
        self.shards[shard].truncate(packed);
    }
}
