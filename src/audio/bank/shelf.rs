//! The banks that are in use.

use std::sync::Arc;

use super::handle::Bank;
use super::play::{Binding, Script};
use super::watch::Watch;
use crate::audio::BankId;
use crate::id::Arena;

#[derive(Default)]
pub(super) struct Place {
    /// `None` until it has loaded.
    pub bank: Option<Bank>,
    pub binding: Arc<Binding>,
    pub watch: Option<Watch>,
}

#[derive(Default)]
pub(super) struct Shelf {
    places: Arena<Place>,
    /// Oldest first.
    pub order: Vec<BankId>,
}

impl Shelf {
    pub fn add(&mut self, watch: Option<Watch>) -> BankId {
        let id = BankId(self.places.insert(Place { watch, ..Place::default() }));
        self.order.push(id);
        id
    }

    pub fn remove(&mut self, id: BankId) -> Option<Place> {
        self.order.retain(|&other| other != id);
        self.places.remove(id.0)
    }

    pub fn get(&self, id: BankId) -> Option<&Place> {
        self.places.get(id.0)
    }

    pub fn get_mut(&mut self, id: BankId) -> Option<&mut Place> {
        self.places.get_mut(id.0)
    }

    pub fn held(&self) -> impl DoubleEndedIterator<Item = (&Bank, &Arc<Binding>)> {
        let places = self.order.iter().filter_map(|id| self.places.get(id.0));
        places.filter_map(|place| Some((place.bank.as_ref()?, &place.binding)))
    }

    pub fn is_loading(&self) -> bool {
        let is_loading = |place: &Place| place.watch.as_ref().is_some_and(Watch::is_active);
        self.places.iter().any(|(_, place)| place.bank.is_none() && is_loading(place))
    }

    /// The event of this name in the latest bank that has one.
    pub fn script(&self, key: u64) -> Option<Script> {
        self.held().rev().find_map(|(bank, binding)| {
            let event = bank.plan().events[*bank.plan().numbers.get(&key)?].clone();
            Some(Script { event, binding: binding.clone() })
        })
    }
}
