//! Generational ids, and the tables that hand them out.

use std::sync::atomic::{AtomicU32, Ordering};

/// An index and the generation that it was handed out in. Generation 0 is never live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RawId {
    pub index: u32,
    pub generation: u32,
}

impl RawId {
    /// An id that is stale in every table.
    pub const DEAD: Self = Self { index: 0, generation: 0 };
}

/// Defines a public id type around a [`RawId`].
macro_rules! define_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// Dropping an id does nothing, and a stale one is harmless. The default id is stale.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) $crate::id::RawId);

        impl $name {
            /// The id as a number, to keep in a component or pass to a script.
            pub fn to_bits(self) -> u64 {
                u64::from(self.0.generation) << 32 | u64::from(self.0.index)
            }

            /// The id that gave this number. Any other number gives a stale id.
            pub fn from_bits(bits: u64) -> Self {
                Self($crate::id::RawId { index: bits as u32, generation: (bits >> 32) as u32 })
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self($crate::id::RawId::DEAD)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({}v{:x})", stringify!($name), self.0.index, self.0.generation)
            }
        }
    };
}
pub(crate) use define_id;

/// Hands out ids whose indices address the owner's flat arrays.
///
/// A slot's generation is odd while it is live. Freeing never allocates.
#[derive(Clone, Debug)]
pub(crate) struct IdTable {
    generations: Vec<u32>,
    free: Vec<u32>,
    first_generation: u32,
}

impl Default for IdTable {
    fn default() -> Self {
        // Tables start far apart, so that another table's id is stale here.
        static TABLES: AtomicU32 = AtomicU32::new(0);
        let first_generation = TABLES.fetch_add(1, Ordering::Relaxed).wrapping_mul(0x9E37_79BA) | 1;
        Self { generations: Vec::new(), free: Vec::new(), first_generation }
    }
}

impl IdTable {
    /// A new id. Its index is either a freed one or the next after all so far.
    pub fn allocate(&mut self) -> RawId {
        if let Some(index) = self.free.pop() {
            let generation = &mut self.generations[index as usize];
            *generation = generation.wrapping_add(1);
            return RawId { index, generation: *generation };
        }
        self.generations.push(self.first_generation);
        self.free.reserve(self.generations.len());
        RawId { index: self.generations.len() as u32 - 1, generation: self.first_generation }
    }

    /// Makes the id of a live index stale.
    pub fn free(&mut self, index: usize) {
        debug_assert!(self.generations[index] & 1 == 1);
        self.generations[index] = self.generations[index].wrapping_add(1);
        self.free.push(index as u32);
    }

    /// The index of a live id.
    #[inline]
    pub fn index(&self, id: RawId) -> Option<usize> {
        let index = id.index as usize;
        (self.generations.get(index) == Some(&id.generation) && id.generation & 1 == 1)
            .then_some(index)
    }

    /// The live id at an index.
    #[inline]
    pub fn id_at(&self, index: usize) -> Option<RawId> {
        let generation = *self.generations.get(index)?;
        (generation & 1 == 1).then_some(RawId { index: index as u32, generation })
    }

    /// How many ids are live.
    pub fn len(&self) -> usize {
        self.generations.len() - self.free.len()
    }

    /// Makes room for `additional` more live ids.
    pub fn reserve(&mut self, additional: usize) {
        let total = self.len() + additional;
        self.generations.reserve(total.saturating_sub(self.generations.len()));
        self.free.reserve(total.saturating_sub(self.free.len()));
    }
}

/// Values addressed by generational id.
#[derive(Clone, Debug)]
pub(crate) struct Arena<T> {
    ids: IdTable,
    values: Vec<Option<T>>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { ids: IdTable::default(), values: Vec::new() }
    }
}

impl<T> Arena<T> {
    pub fn insert(&mut self, value: T) -> RawId {
        let id = self.ids.allocate();
        match self.values.get_mut(id.index as usize) {
            Some(slot) => *slot = Some(value),
            None => self.values.push(Some(value)),
        }
        id
    }

    pub fn remove(&mut self, id: RawId) -> Option<T> {
        let index = self.ids.index(id)?;
        self.ids.free(index);
        self.values[index].take()
    }

    pub fn get(&self, id: RawId) -> Option<&T> {
        self.values[self.ids.index(id)?].as_ref()
    }

    pub fn get_mut(&mut self, id: RawId) -> Option<&mut T> {
        self.values[self.ids.index(id)?].as_mut()
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The live id at an index.
    pub fn id_at(&self, index: usize) -> Option<RawId> {
        self.ids.id_at(index)
    }

    /// The live values in index order.
    pub fn iter(&self) -> impl Iterator<Item = (RawId, &T)> {
        let slots = self.values.iter().enumerate();
        slots.filter_map(|(index, value)| Some((self.ids.id_at(index)?, value.as_ref()?)))
    }

    /// The live values in index order.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (RawId, &mut T)> {
        let slots = self.values.iter_mut().enumerate();
        slots.filter_map(|(index, value)| Some((self.ids.id_at(index)?, value.as_mut()?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_foreign_and_made_up_ids_are_stale() {
        let (mut ours, mut theirs) = (IdTable::default(), IdTable::default());
        let first = ours.allocate();
        assert_eq!(ours.index(theirs.allocate()), None);
        assert_eq!(ours.index(RawId::DEAD), None);
        ours.free(0);
        assert_eq!(ours.index(RawId { generation: first.generation + 1, ..first }), None);
        let second = ours.allocate();
        assert_eq!((ours.index(first), ours.index(second)), (None, Some(0)));
    }
}
