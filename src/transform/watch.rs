//! Telling each consumer of its own nodes' changes.

use super::shard::Watch;
use super::{NodeId, Transforms, WatcherId};

/// # Watching for changes
/// Each consumer has a watcher of its own, says which nodes it cares about, and drains their
/// changes when it likes. No watcher's draining affects another's.
impl Transforms {
    /// Adds a watcher that wants no nodes yet.
    pub fn add_watcher(&mut self) -> WatcherId {
        let id = self.watcher_ids.allocate();
        let count = self.removed.len().max(id.index as usize + 1);
        self.removed.resize(count, Vec::new());
        for shard in &mut self.shards {
            shard.watches.resize(count, Watch::default());
            shard.fit(0);
        }
        WatcherId(id)
    }

    /// Removes a watcher.
    pub fn remove_watcher(&mut self, watcher: WatcherId) {
        if let Some(watcher) =
            self.rejections.found("remove_watcher", self.watcher_ids.index(watcher.0))
        {
            self.watcher_ids.free(watcher);
            self.removed[watcher].clear();
            for shard in &mut self.shards {
                shard.watches[watcher] = Watch::default();
                shard.fit(0);
            }
        }
    }

    /// Whether a watcher wants a node.
    pub fn is_watched(&self, watcher: WatcherId, node: NodeId) -> bool {
        let found = self.watcher_ids.index(watcher.0).zip(self.place(node));
        found.is_some_and(|(watcher, place)| {
            self.shards[place.shard()].watches[watcher].wanted.get(place.slot())
        })
    }

    /// Says whether a watcher wants a node. One that it has just come to want counts as changed.
    pub fn set_watched(&mut self, watcher: WatcherId, node: NodeId, watched: bool) {
        let found = self.watcher_ids.index(watcher.0).zip(self.place(node));
        if let Some((watcher, place)) = self.rejections.found("set_watched", found) {
            let watch = &mut self.shards[place.shard()].watches[watcher];
            if watch.wanted.replace(place.slot(), watched) != watched {
                watch.changed.replace(place.slot(), watched);
                watch.any_changed |= watched;
            }
        }
    }

    /// Appends the watcher's nodes that a sync has recomputed since its last drain, each once
    /// however often it was set. Those that were removed come first, once, as ids that are stale.
    pub fn drain_changed(&mut self, watcher: WatcherId, nodes: &mut Vec<NodeId>) {
        let Some(watcher) =
            self.rejections.found("drain_changed", self.watcher_ids.index(watcher.0))
        else {
            return;
        };
        nodes.append(&mut self.removed[watcher]);
        for shard in &mut self.shards {
            let watch = &mut shard.watches[watcher];
            if std::mem::take(&mut watch.any_changed) {
                watch.changed.drain(|slot| {
                    nodes.extend(self.ids.id_at(shard.nodes[slot] as usize).map(NodeId))
                });
            }
        }
    }
}
