//! What the engine keeps about another part's nodes and characters.

use crate::id::RawId;

/// Values found by another table's ids, and walked in a fixed order.
#[derive(Debug)]
pub(super) struct ById<T> {
    /// By an id's index: its place in `entries`.
    places: Vec<u32>,
    entries: Vec<(RawId, T)>,
}

impl<T> Default for ById<T> {
    fn default() -> Self {
        Self { places: Vec::new(), entries: Vec::new() }
    }
}

impl<T> ById<T> {
    #[inline]
    fn place(&self, id: RawId) -> Option<usize> {
        let place = *self.places.get(id.index as usize)? as usize;
        (self.entries.get(place)?.0 == id).then_some(place)
    }

    #[inline]
    pub fn get(&self, id: RawId) -> Option<&T> {
        self.place(id).map(|place| &self.entries[place].1)
    }

    #[inline]
    pub fn get_mut(&mut self, id: RawId) -> Option<&mut T> {
        self.place(id).map(|place| &mut self.entries[place].1)
    }

    /// An id that has an entry under the same index as this one, and so has gone stale.
    pub fn displaced_by(&self, id: RawId) -> Option<RawId> {
        let (other, _) = self.entries.get(*self.places.get(id.index as usize)? as usize)?;
        (other.index == id.index && *other != id).then_some(*other)
    }

    /// The entry of a live id. Whatever it displaces must have been removed.
    pub fn entry(&mut self, id: RawId) -> &mut T
    where
        T: Default,
    {
        let place = self.place(id).unwrap_or_else(|| {
            self.places.resize(self.places.len().max(id.index as usize + 1), u32::MAX);
            self.places[id.index as usize] = self.entries.len() as u32;
            self.entries.push((id, T::default()));
            self.entries.len() - 1
        });
        &mut self.entries[place].1
    }

    pub fn remove(&mut self, id: RawId) -> Option<T> {
        let place = self.place(id)?;
        let (_, value) = self.entries.swap_remove(place);
        if let Some((moved, _)) = self.entries.get(place) {
            self.places[moved.index as usize] = place as u32;
        }
        self.places[id.index as usize] = u32::MAX;
        Some(value)
    }

    /// Removes the entries for which `keep` is false.
    pub fn retain(&mut self, mut keep: impl FnMut(RawId, &mut T) -> bool) {
        let mut place = 0;
        while let Some((id, value)) = self.entries.get_mut(place) {
            match (keep(*id, value), *id) {
                (true, _) => place += 1,
                (false, id) => drop(self.remove(id)),
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (RawId, &T)> {
        self.entries.iter().map(|(id, value)| (*id, value))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (RawId, &mut T)> {
        self.entries.iter_mut().map(|(id, value)| (*id, value))
    }
}
