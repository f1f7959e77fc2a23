//! Brings the world's rooms and portals into line with what the banks say.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::floor_plan::{FloorPlan, OUTDOORS, PortalPlan, RoomPlan};
use crate::audio::rooms::{Portal, PortalId, Room, RoomId, RoomReverb};
use crate::audio::{Audio, SourceId};
use crate::{Error, Result};

struct Built {
    id: RoomId,
    plan: Arc<RoomPlan>,
    tone: SourceId,
}

/// Only what has changed is built again, so ids and the game's own changes stand.
#[derive(Default)]
pub(super) struct House {
    rooms: BTreeMap<Arc<str>, Built>,
    portals: BTreeMap<Arc<str>, (PortalId, Arc<PortalPlan>)>,
}

impl House {
    pub fn room(&self, audio: &Audio, name: &str) -> Option<RoomId> {
        if name == OUTDOORS { Some(audio.outdoors()) } else { Some(self.rooms.get(name)?.id) }
    }

    pub fn portal(&self, name: &str) -> Option<PortalId> {
        Some(self.portals.get(name)?.0)
    }

    /// Later plans stand over earlier. Gives what could not be built, by room or portal.
    pub fn arrange(&mut self, audio: &mut Audio, plans: &[&FloorPlan]) -> Vec<(Arc<str>, Error)> {
        let rooms = plans.iter().flat_map(|plan| &plan.rooms);
        let rooms = BTreeMap::from_iter(rooms.filter_map(|(name, it)| Some((name, it.as_ref()?))));
        let portals = plans.iter().flat_map(|plan| &plan.portals);
        let portals = BTreeMap::from_iter(portals.map(|(name, it)| (name, it)));
        self.rooms.retain(|name, built| built.follow(audio, rooms.get(name).copied()));
        self.portals.retain(|name, (id, old)| {
            let is_alike =
                |new: &&Arc<PortalPlan>| PortalPlan { open: old.open, ..(***new).clone() } == **old;
            match (audio.portal_open(*id), portals.get(name).copied().filter(is_alike)) {
                (Some(_), Some(new)) if new.open != old.open => {
                    audio.set_portal_open(*id, new.open)
                }
                (Some(_), None) => audio.remove_portal(*id),
                _ => {}
            }
            portals.get(name).into_iter().for_each(|new| *old = Arc::clone(new));
            audio.portal_open(*id).is_some()
        });

        let mut failures = Vec::new();
        for (name, plan) in rooms {
            if !self.rooms.contains_key(name) {
                let built = |id| Built { id, plan: plan.clone(), tone: SourceId::default() };
                match build(audio, plan) {
                    Ok(id) => _ = self.rooms.insert(name.clone(), built(id)),
                    Err(error) => failures.push((name.clone(), error)),
                }
            }
        }
        for (name, plan) in portals {
            // One into another bank's room waits for that bank.
            let [Some(a), Some(b)] = plan.rooms.each_ref().map(|it| self.room(audio, it)) else {
                continue;
            };
            if !self.portals.contains_key(name) {
                let place = audio.first_world();
                let size = plan.size.map(|it| it * place.scale[0]);
                let portal = Portal::new([a, b], place.transform_point(plan.centre), size);
                match audio.add_portal(&portal.door(plan.door).open(plan.open)) {
                    Ok(id) => _ = self.portals.insert(name.clone(), (id, plan.clone())),
                    Err(error) => failures.push((name.clone(), error)),
                }
            }
        }
        failures
    }

    /// Has `play` start each tone that is not playing.
    pub fn sound(
        &mut self,
        audio: &mut Audio,
        mut play: impl FnMut(&mut Audio, RoomId, &str) -> SourceId,
    ) {
        for Built { id, plan, tone } in self.rooms.values_mut() {
            if let Some(event) = plan.tone.as_ref().filter(|_| audio.state(*tone).is_none()) {
                *tone = play(audio, *id, event);
            }
        }
    }
}

fn build(audio: &mut Audio, plan: &RoomPlan) -> Result<RoomId> {
    let room = match plan.corners[..] {
        [] => {
            audio.set_room_reverb(audio.outdoors(), &plan.reverb);
            return Ok(audio.outdoors());
        }
        [corner, opposite] => Room::cuboid(corner, opposite),
        _ => Room::convex(plan.corners.iter().copied()),
    };
    audio.add_room(
        &room.transformed(audio.first_world()).walls(plan.walls).reverb(plan.reverb.clone()),
    )
}

impl Built {
    /// Takes on a new plan if it can, and otherwise takes itself down. Returns whether it stands.
    fn follow(&mut self, audio: &mut Audio, new: Option<&Arc<RoomPlan>>) -> bool {
        let old = &self.plan;
        let stands = audio.has_room(self.id);
        let new =
            new.filter(|new| stands && (&new.corners, new.walls) == (&old.corners, old.walls));
        if new.is_none_or(|new| new.tone != old.tone) && audio.state(self.tone).is_some() {
            audio.fade_out(std::mem::take(&mut self.tone), 0.05);
        }
        match new {
            Some(new) if new.reverb != old.reverb => audio.set_room_reverb(self.id, &new.reverb),
            None if self.id == audio.outdoors() => {
                audio.set_room_reverb(self.id, &RoomReverb::NONE)
            }
            None if stands => audio.remove_room(self.id),
            _ => {}
        }
        new.map(|new| self.plan = new.clone()).is_some()
    }
}
