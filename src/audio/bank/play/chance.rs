//! Random numbers that depend on what is asked and not on when, and picks that avoid repeats.

use crate::audio::bank::plan::Order;

/// A new seed from a seed and a number, by SplitMix64's finaliser.
#[inline]
pub(in crate::audio::bank) fn mix(seed: u64, number: u64) -> u64 {
    let mut x = seed ^ number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// What a random number is for.
#[derive(Clone, Copy)]
pub(super) enum Draw {
    Chance,
    Delay,
    Length,
    Skip,
    Pick,
    Radius,
    Heading,
    Drive,
}

/// From 0 up to 1.
#[inline]
pub(super) fn share(seed: u64, number: usize, draw: Draw) -> f64 {
    (mix(seed, (number as u64) << 3 | draw as u64) >> 11) as f64 / (1_u64 << 53) as f64
}

/// What all the plays of one event remember together.
#[derive(Debug, Default)]
pub(in crate::audio::bank) struct Memory {
    pub plays: u64,
    /// For each node, its last picks.
    recent: Vec<Vec<usize>>,
}

impl Memory {
    pub(super) fn of(&mut self, node: usize) -> &mut Vec<usize> {
        if self.recent.len() <= node {
            self.recent.resize_with(node + 1, Vec::new);
        }
        &mut self.recent[node]
    }
}

/// One of `count`, which is not zero.
pub(super) fn pick(
    order: Order,
    recent: &mut Vec<usize>,
    (count, weight): (usize, impl Fn(usize) -> f64),
    share: f64,
) -> usize {
    let last = recent.last().copied();
    let mut barred = None;
    match order {
        Order::Sequence => {
            recent.clear();
            recent.push(last.map_or(0, |last| (last + 1) % count));
            return recent[0];
        }
        Order::Random(avoid) => {
            drop(recent.drain(..recent.len().saturating_sub(avoid.min(count - 1))))
        }
        Order::Shuffle if recent.len() >= count => {
            recent.clear();
            barred = last.filter(|_| count > 1);
        }
        Order::Shuffle => {}
    }
    let free = || (0..count).filter(|it| Some(*it) != barred && !recent.contains(it));
    let mut left = share * free().map(&weight).sum::<f64>();
    let picked = free().find(|&it| {
        left -= weight(it);
        left < 0.0
    });
    let picked = picked.or_else(|| free().next_back()).unwrap_or(0);
    recent.push(picked);
    picked
}
