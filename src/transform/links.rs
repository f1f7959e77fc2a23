//! Who is whose parent, child and sibling, and where each node's data lies.

/// No node, or no slot.
pub(super) const NONE: u32 = u32::MAX;

pub(super) const SHARDS: usize = 8;

/// A shard and a slot in it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place(u32);

impl Place {
    pub fn new(shard: usize, slot: usize) -> Self {
        Self((slot * SHARDS + shard) as u32)
    }

    #[inline]
    pub fn shard(self) -> usize {
        self.0 as usize % SHARDS
    }

    #[inline]
    pub fn slot(self) -> usize {
        self.0 as usize / SHARDS
    }
}

/// A node's relatives, by the indices of their ids.
#[derive(Clone, Copy, Debug)]
pub(super) struct Links {
    pub parent: u32,
    first_child: u32,
    next: u32,
    previous: u32,
    pub active: bool,
}

impl Links {
    pub const ALONE: Self =
        Self { parent: NONE, first_child: NONE, next: NONE, previous: NONE, active: true };

    /// Newest first.
    #[inline]
    pub fn children(all: &[Self], node: u32) -> impl Iterator<Item = u32> {
        Self::chain(all[node as usize].first_child, |child| all[child].next)
    }

    /// The node itself, then its parent, and so on.
    pub fn lineage(all: &[Self], node: u32) -> impl Iterator<Item = u32> {
        Self::chain(node, |node| all[node].parent)
    }

    #[inline]
    fn chain(first: u32, next: impl Fn(usize) -> u32) -> impl Iterator<Item = u32> {
        let some = |node: u32| Some(node).filter(|&node| node != NONE);
        std::iter::successors(some(first), move |&node| some(next(node as usize)))
    }

    /// The node after `node` in a walk of `root`'s tree that meets parents first. It needs no stack.
    pub fn after(all: &[Self], node: u32, root: u32) -> Option<u32> {
        let siblings = Self::lineage(all, node)
            .take_while(|&node| node != root)
            .map(|node| all[node as usize].next);
        std::iter::once(all[node as usize].first_child).chain(siblings).find(|&node| node != NONE)
    }

    /// Takes a node from its parent, and gives it another or `NONE`.
    pub fn relink(all: &mut [Self], node: u32, parent: u32) {
        let Self { parent: old, next, previous, .. } = all[node as usize];
        match previous {
            NONE if old == NONE => {}
            NONE => all[old as usize].first_child = next,
            _ => all[previous as usize].next = next,
        }
        if let Some(next) = all.get_mut(next as usize) {
            next.previous = previous;
        }
        let next = all
            .get_mut(parent as usize)
            .map_or(NONE, |parent| std::mem::replace(&mut parent.first_child, node));
        if let Some(next) = all.get_mut(next as usize) {
            next.previous = node;
        }
        all[node as usize] = Self { parent, next, previous: NONE, ..all[node as usize] };
    }
}
