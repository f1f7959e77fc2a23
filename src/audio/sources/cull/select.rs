//! Gives out the real voices: to the most important first, as long as it fits under every cap.
//!
//! What asks for voices is a unit: one source, or all of a group. A group ranks as its best member.

use super::gather::Sought;
use super::index::ClassKey;
use super::rank::{Ranked, put_best_first};
use super::room::Room;
use crate::audio::sources::emitter::{Place, Role};
use crate::audio::sources::scene::Scene;

#[derive(Clone, Copy, Debug, Default)]
struct Marks {
    chosen_in: u32,
    /// Kept on a group's first member: the last selection that found no room for the group.
    refused_in: u32,
}

#[derive(Debug, Default)]
pub(super) struct Selection {
    number: u32,
    marks: Vec<Marks>,
    pub room: Room,
    /// Each with the rank of its unit.
    pub chosen: Vec<Ranked>,
    /// Whether the chosen are just the front of the list that was offered.
    pub is_plain: bool,
}

impl Selection {
    pub fn begin(&mut self, scene: &Scene, voices: usize) {
        self.number = self.number.checked_add(1).unwrap_or_else(|| {
            self.marks.clear();
            1
        });
        self.marks.resize(scene.emitters.capacity(), Marks::default());
        self.room.reset(scene, voices);
        self.chosen.clear();
        self.chosen.reserve(512);
        self.is_plain = true;
    }

    #[inline]
    pub fn is_chosen(&self, index: usize) -> bool {
        self.marks.get(index).is_some_and(|marks| marks.chosen_in == self.number)
    }

    /// Adds a source, whose voice has been counted, to the chosen.
    pub fn choose(&mut self, ranked: Ranked) {
        self.marks[ranked.index as usize].chosen_in = self.number;
        self.chosen.push(ranked);
    }

    /// Goes down a list until the voices run out. It sorts no more of it than it must.
    pub fn offer(&mut self, scene: &Scene, mut list: &mut [Ranked]) {
        let mut count = self.room.voices.max(0) as usize;
        while self.room.voices > 0 && !list.is_empty() {
            if count < list.len() {
                put_best_first(list, count);
            }
            let (best, rest) = list.split_at_mut(count.min(list.len()));
            let all_fit = self.is_plain
                && !self.room.has_bus_limits()
                && best.iter().all(|it| !scene.emitters[it.index as usize].is_tied());
            if all_fit {
                self.room.voices -= best.len() as isize;
                best.iter().for_each(|&ranked| self.choose(ranked));
            } else {
                self.is_plain = false;
                best.sort_unstable_by_key(|it| std::cmp::Reverse(it.rank));
                best.iter().for_each(|&ranked| self.take(scene, ranked));
            }
            (list, count) = (rest, 2 * count);
        }
    }

    fn take(&mut self, scene: &Scene, ranked: Ranked) {
        let index = ranked.index as usize;
        if self.has_room_for(scene, index) {
            scene.leader_of(index).into_iter().for_each(|it| self.room.count_limits(scene, it, 1));
            for member in unit_of(scene, index) {
                self.room.count(scene, member, 1);
                self.choose(Ranked { index: member as u32, ..ranked });
            }
        }
    }

    fn has_room_for(&mut self, scene: &Scene, index: usize) -> bool {
        if self.is_chosen(index) || !self.room.fits(scene, index) {
            return false;
        }
        let group = scene.emitters[index].is_tied().then(|| scene.group_of(index)).flatten();
        let Some(first) = group.and_then(|group| group.members.first()) else { return true };
        if self.marks[first].refused_in == self.number || !wants_voice(scene, index) {
            return false;
        }
        if scene.leader_of(index).is_some_and(|leader| self.room.is_over_limit(scene, leader)) {
            return false;
        }
        let (mut counted, mut fits) = (0, true);
        for member in unit_of(scene, index) {
            fits = self.room.fits(scene, member);
            if !fits {
                self.marks[first].refused_in = self.number;
                break;
            }
            self.room.count(scene, member, 1);
            counted += 1;
        }
        unit_of(scene, index).take(counted).for_each(|member| self.room.count(scene, member, -1));
        fits
    }
}

/// A search for those that could still have a voice.
impl Sought for Selection {
    fn class(&self, scene: &Scene, class: &ClassKey) -> bool {
        class.role != Role::Leader && self.room.full_buses(scene, class.bus).next().is_none()
    }

    fn source(&mut self, scene: &Scene, index: usize) -> bool {
        self.has_room_for(scene, index)
    }
}

/// A source alone, or those of its group that are playing.
fn unit_of(scene: &Scene, index: usize) -> impl Iterator<Item = usize> {
    let group = scene.emitters[index].is_tied().then(|| scene.group_of(index)).flatten();
    let members = group.into_iter().flat_map(|group| scene.members(group));
    members.filter(|&member| wants_voice(scene, member)).chain(group.is_none().then_some(index))
}

/// Stems that are new wait until all of their group have loaded.
fn wants_voice(scene: &Scene, member: usize) -> bool {
    scene.emitters[member].place != Place::NOWHERE
        && !scene.clock(member).is_paused()
        && (scene.sources[member].voice.is_some() || !scene.group_is_loading(member))
}
