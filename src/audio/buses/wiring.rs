//! Which bus feeds which, and an order to run them in.

use super::bus::Bus;
use crate::Result;
use crate::error::error;

#[derive(Debug, Default)]
pub(super) struct Wiring {
    /// Every bus, after all that feed it, as of the last sort.
    pub order: Vec<usize>,
    pub is_stale: bool,
    /// For each bus, the last search that came by.
    seen_in: Vec<u64>,
    search: u64,
    stack: Vec<usize>,
}

impl Wiring {
    /// Allows one bus to feed another, unless that closes a circle.
    pub fn allow(&mut self, buses: &[Bus], from: usize, to: usize) -> Result<()> {
        self.search += 1;
        self.seen_in.resize(buses.len(), 0);
        self.stack.clear();
        self.stack.push(to);
        while let Some(bus) = self.stack.pop() {
            if bus == from {
                return Err(error!(InvalidArgument, "that would feed a bus back into itself"));
            }
            if std::mem::replace(&mut self.seen_in[bus], self.search) != self.search {
                self.stack.extend(buses[bus].listeners());
            }
        }
        self.is_stale = true;
        Ok(())
    }

    /// Puts every bus after all that feed it.
    pub fn sort(&mut self, buses: &[Bus], is_live: impl Fn(usize) -> bool) {
        let live = || (0..buses.len()).filter(|&index| is_live(index));
        let mut feeders = vec![0_usize; buses.len()];
        live().flat_map(|index| buses[index].listeners()).for_each(|to| feeders[to] += 1);
        self.order.clear();
        self.order.extend(live().rev().filter(|&index| feeders[index] == 0));
        let mut next = 0;
        while let Some(&index) = self.order.get(next) {
            for to in buses[index].listeners() {
                feeders[to] -= 1;
                self.order.extend((feeders[to] == 0).then_some(to));
            }
            next += 1;
        }
        self.is_stale = false;
    }
}
