//! Rooms, portals and geometry.

use glam::Vec3;

use super::Audio;
use crate::audio::rooms::room::Ringing;
use crate::audio::rooms::world::{Edit, OUTDOORS, Solid, Space};
use crate::audio::rooms::{
    Acoustics, Geometry, GeometryId, Portal, PortalId, Ray, Room, RoomId, RoomReverb, SoundPath,
};
use crate::audio::{Cue, Falloff, SourceId};
use crate::error::error;
use crate::id::{Arena, IdTable, RawId};
use crate::{Result, Seconds, Transform};

/// Of rooms, of portals and of geometry in the world, each.
const MOST: usize = 65_536;
/// A room's tone is in earshot so far past its walls.
const TONE_REACH_M: f32 = 40.0;

#[derive(Debug, Default)]
struct Interior {
    tones: Vec<SourceId>,
    /// That of the outdoors is in the acoustics.
    reverb: Option<RoomReverb>,
}

/// The ids of what is in the world. Their indices are the world's.
#[derive(Debug)]
pub(super) struct Places {
    rooms: Arena<Interior>,
    outdoors: RawId,
    portals: IdTable,
    /// Each with its transform, and the origin that it was given under.
    solids: Arena<(Transform, Vec3)>,
    /// The sum of every shift of the origin.
    pub origin: Vec3,
}

impl Default for Places {
    fn default() -> Self {
        let (mut rooms, portals, solids) = <(Arena<_>, _, _)>::default();
        Self {
            outdoors: rooms.insert(Interior::default()),
            rooms,
            portals,
            solids,
            origin: Vec3::ZERO,
        }
    }
}

fn check_count(what: &str, count: usize) -> Result<()> {
    match count < MOST {
        true => Ok(()),
        false => Err(error!(TooLarge, "there are already {MOST} {what}")),
    }
}

/// # Rooms
/// [Rooms, portals and geometry](crate::audio::rooms) act on every placed source. Places and sizes
/// are in the game's units. A call that fails changes nothing.
impl Audio {
    /// Changes the settings of all rooms.
    ///
    /// # Errors
    /// If a setting is out of range, or the bus is stale.
    pub fn set_acoustics(&mut self, acoustics: Acoustics) -> Result<()> {
        acoustics.check()?;
        acoustics.bus.map(|bus| self.buses.find(bus)).transpose()?;
        self.prepare(&acoustics.outdoors);
        self.sources.propagation_mut().set(acoustics);
        Ok(())
    }

    /// The settings of all rooms.
    pub fn acoustics(&self) -> Acoustics {
        self.sources.propagation.as_ref().map(|it| it.settings.clone()).unwrap_or_default()
    }

    /// The room of all that is in no other. It has no walls, and cannot be removed.
    pub fn outdoors(&self) -> RoomId {
        RoomId(self.places.outdoors)
    }

    /// Adds a room.
    ///
    /// # Errors
    /// If it is flat, has a value out of range, or there are 65,536 already.
    pub fn add_room(&mut self, room: &Room) -> Result<RoomId> {
        check_count("rooms", self.places.rooms.len())?;
        let space = Space::new(room, self.sources.metres_per_unit)?;
        self.prepare(&room.reverb);
        let interior = Interior { tones: Vec::new(), reverb: Some(room.reverb.clone()) };
        let (id, propagation) =
            (self.places.rooms.insert(interior), self.sources.propagation_mut());
        propagation.edit(Edit::Room(id.index, Some(space)));
        propagation.set_reverb(id.index, Some(&room.reverb));
        Ok(RoomId(id))
    }

    /// How a room was told to ring.
    pub fn room_reverb(&self, room: RoomId) -> Option<RoomReverb> {
        let own = self.places.rooms.get(room.0)?.reverb.clone();
        Some(own.unwrap_or_else(|| self.acoustics().outdoors))
    }

    /// Changes how a room rings.
    pub fn set_room_reverb(&mut self, room: RoomId, reverb: &RoomReverb) {
        let index = self.rejections.found("set_room_reverb", self.room_index(room));
        if let Some(index) =
            index.filter(|_| self.rejections.valid("set_room_reverb", reverb.check().is_ok()))
        {
            self.prepare(reverb);
            let propagation = self.sources.propagation_mut();
            match index {
                OUTDOORS => propagation.set(propagation.settings.clone().outdoors(reverb.clone())),
                _ => {
                    propagation.set_reverb(index, Some(reverb));
                    if let Some(interior) = self.places.rooms.get_mut(room.0) {
                        interior.reverb = Some(reverb.clone());
                    }
                }
            }
        }
    }

    /// Removes a room, with its portals and its tones. Its reverb rings out.
    pub fn remove_room(&mut self, room: RoomId) {
        let Some(index) = self.rejections.found("remove_room", self.room_index(room)) else {
            return;
        };
        if !self.rejections.valid("remove_room", index != OUTDOORS) {
            return;
        }
        for tone in self.places.rooms.remove(room.0).unwrap_or_default().tones {
            let tick = self.tick();
            self.sources.find(tone).into_iter().for_each(|tone| self.sources.stop(tone, tick));
        }
        let propagation = self.sources.propagation_mut();
        while let Some(&portal) = propagation.tracer.world.room(index).portals.last() {
            self.places.portals.free(portal as usize);
            propagation.edit(Edit::Portal(portal, None));
        }
        propagation.set_reverb(index, None);
        propagation.edit(Edit::Room(index, None));
    }

    /// The room that a point is in.
    pub fn room_at(&self, position: impl Into<[f32; 3]>) -> RoomId {
        let position = Vec3::from(position.into()) * self.sources.metres_per_unit;
        let index = self.sources.propagation.as_ref().map(|it| it.tracer.world.locate(position));
        index
            .and_then(|index| self.places.rooms.id_at(index as usize))
            .map_or(self.outdoors(), RoomId)
    }

    /// Measures how long each of the three bands rings in a room, with the geometry in it and its
    /// portals as they stand. It casts 1,500 rays. `None` for the outdoors or a stale id.
    pub fn room_decay(&self, room: RoomId) -> Option<[Seconds; 3]> {
        let index = self.room_index(room).filter(|&index| index != OUTDOORS)?;
        let decay = self.sources.propagation.as_ref()?.tracer.world.measure_decay(index);
        Some(decay.to_array().map(Seconds::from))
    }

    /// Loops a cue as a room's tone: heard all around inside it, and from its doorways outside.
    ///
    /// It is a source like any other, and ends with the room. The cue's position, falloff and spread
    /// are not used.
    pub fn play_room_tone(&mut self, room: RoomId, cue: impl Into<Cue>) -> SourceId {
        self.start_tone(room, cue.into(), |audio, cue| audio.play(cue))
    }

    pub(crate) fn start_tone(
        &mut self,
        room: RoomId,
        cue: Cue,
        play: impl FnOnce(&mut Self, Cue) -> SourceId,
    ) -> SourceId {
        let Some(index) = self.rejections.found("play_room_tone", self.room_index(room)) else {
            return SourceId::default();
        };
        let per_unit = self.sources.metres_per_unit;
        let hull = self.sources.propagation_mut().tracer.world.room(index).hull.as_ref();
        let (centre, reach) = hull.map_or((Vec3::ZERO, 1e7), |it| (it.centre, it.reach.length()));
        let falloff = Falloff::linear(reach + TONE_REACH_M / 2.0, reach + TONE_REACH_M);
        // An event loops by itself, if its bank says so.
        let cue = if cue.event_key().is_some() { cue } else { cue.looping() };
        let mut cue = cue.at(centre / per_unit).falloff(falloff).spread(1.0);
        cue.shaping.fills = Some(index);
        let source = play(self, cue);
        if let Some(Interior { tones, .. }) = self.places.rooms.get_mut(room.0) {
            tones.retain(|&tone| self.sources.find(tone).is_some());
            tones.push(source);
        }
        source
    }

    /// Adds a portal.
    ///
    /// # Errors
    /// If it joins nothing, has a value out of range, or there are 65,536 already.
    pub fn add_portal(&mut self, portal: &Portal) -> Result<PortalId> {
        check_count("portals", self.places.portals.len())?;
        let [a, b] = portal.rooms.map(|room| {
            let stale =
                || error!(NotFound, "the portal joins nothing: {room:?} is not a room here");
            self.room_index(room).ok_or_else(stale)
        });
        let (empty, per_unit) = (Default::default(), self.sources.metres_per_unit);
        let world = self.sources.propagation.as_ref().map_or(&empty, |it| &it.tracer.world);
        let mut opening = world.fit(portal, [a?, b?], per_unit)?;
        let id = PortalId(self.places.portals.allocate());
        opening.id = id;
        self.sources.propagation_mut().edit(Edit::Portal(id.0.index, Some(opening)));
        Ok(id)
    }

    /// Sets how much of a portal is open, 0 to 1. What is heard glides.
    pub fn set_portal_open(&mut self, portal: PortalId, open: f32) {
        if let Some(was) = self.rejections.found("set_portal_open", self.portal_open(portal))
            && self.rejections.valid("set_portal_open", (0.0..=1.0).contains(&open))
            && was != open
        {
            self.sources.propagation_mut().edit(Edit::Open(portal.0.index, open));
        }
    }

    /// How much of a portal is open.
    pub fn portal_open(&self, portal: PortalId) -> Option<f32> {
        let index = self.places.portals.index(portal.0)?;
        Some(self.sources.propagation.as_ref()?.tracer.world.portal(index as u32).open)
    }

    /// Removes a portal, which leaves a wall.
    pub fn remove_portal(&mut self, portal: PortalId) {
        if let Some(index) =
            self.rejections.found("remove_portal", self.places.portals.index(portal.0))
        {
            self.places.portals.free(index);
            self.sources.propagation_mut().edit(Edit::Portal(index as u32, None));
        }
    }

    /// Puts geometry in the world. This is quick, however many triangles it has.
    ///
    /// # Errors
    /// If the transform is not finite or flattens it, or there are 65,536 already.
    pub fn add_geometry(
        &mut self,
        geometry: &Geometry,
        transform: Transform,
    ) -> Result<GeometryId> {
        check_count("geometries", self.places.solids.len())?;
        let solid = Solid::new(geometry, transform, self.sources.metres_per_unit)?;
        let id = self.places.solids.insert((transform, self.places.origin));
        self.sources.propagation_mut().edit(Edit::Solid(id.index, Some(solid)));
        Ok(GeometryId(id))
    }

    /// Moves geometry.
    pub fn set_geometry_transform(&mut self, geometry: GeometryId, transform: Transform) {
        let call = "set_geometry_transform";
        if let Some(given) = self.rejections.found(call, self.places.solids.get_mut(geometry.0)) {
            let (per_unit, propagation) =
                (self.sources.metres_per_unit, self.sources.propagation_mut());
            let old = propagation.tracer.world.solid(geometry.0.index);
            let solid = Solid::new(&old.geometry, transform, per_unit).ok();
            if self.rejections.valid(call, solid.is_some()) {
                *given = (transform, self.places.origin);
                propagation.edit(Edit::Solid(geometry.0.index, solid));
            }
        }
    }

    /// Where geometry stands.
    pub fn geometry_transform(&self, geometry: GeometryId) -> Option<Transform> {
        let &(transform, origin) = self.places.solids.get(geometry.0)?;
        let translation = Vec3::from(transform.translation) - (self.places.origin - origin);
        Some(Transform { translation: translation.into(), ..transform })
    }

    /// Takes geometry out of the world.
    pub fn remove_geometry(&mut self, geometry: GeometryId) {
        if self.rejections.found("remove_geometry", self.places.solids.remove(geometry.0)).is_some()
        {
            self.sources.propagation_mut().edit(Edit::Solid(geometry.0.index, None));
        }
    }

    /// Lets the game's own physics say what blocks sound, once [`Acoustics::game_rays`] is on.
    ///
    /// Call it each frame, after playing and moving things and before the update. `answer` is given
    /// up to two batches, and [blocks](Ray::block) the rays that hit something. A sound that starts
    /// before the game has answered for it is taken to be behind a wall until then.
    pub fn answer_rays(&mut self, answer: impl FnMut(&mut [Ray])) {
        self.sources.answer_rays(answer, self.tick());
    }

    /// The ways by which a placed source reaches a listener now, the loudest first, with what each
    /// loses. This is for tools: it allocates, and leaves out rays that the game answers.
    pub fn paths(&self, source: SourceId, listener: usize) -> Vec<SoundPath> {
        self.sources.find(source).map_or_else(Vec::new, |index| self.sources.paths(index, listener))
    }

    /// Takes metres from the origin as it first was to the game's units from where it is now.
    #[cfg(feature = "bank")]
    pub(crate) fn first_world(&self) -> Transform {
        Transform::at(-self.places.origin).with_scale([self.sources.metres_per_unit.recip(); 3])
    }

    /// Whether a room has not been removed.
    pub fn has_room(&self, room: RoomId) -> bool {
        self.room_index(room).is_some()
    }

    fn room_index(&self, room: RoomId) -> Option<u32> {
        self.places.rooms.get(room.0).map(|_| room.0.index)
    }

    /// So that the frame in which a room is first heard does not have to.
    fn prepare(&self, reverb: &RoomReverb) {
        if let Ringing::Measured(response) = &reverb.ringing {
            response.prepare(self.format);
        }
    }
}
