//! Where sources and listeners are.

use glam::{Quat, Vec3};

use super::Audio;
use crate::Transform;
use crate::audio::sources::emitter::is_position;
use crate::audio::sources::listeners::{Listener, MAX_LISTENERS};
use crate::audio::sources::shaping::Shaping;
use crate::audio::{Cone, Falloff, Head, SourceId};

/// # Space
/// Positions are in the game's units, right-handed. A listener faces its own -Z, with +X on its
/// right and +Y up. Moves glide over one frame.
impl Audio {
    /// Places listener 0, 1, 2 or 3, adding it if it is new. The scale is ignored. Each source is
    /// heard once, as loud as it is at the listener that hears it best. Between two listeners it
    /// passes smoothly from the one's direction and Doppler shift to the other's.
    pub fn set_listener(&mut self, listener: usize, transform: Transform) {
        let transform = transform
            .checked()
            .filter(|it| is_position(it.translation.into()) && listener < MAX_LISTENERS);
        self.rejections.valid("set_listener", transform.is_some());
        if let Some(Transform { translation, rotation, .. }) = transform {
            let position = Vec3::from(translation) * self.sources.metres_per_unit;
            let listener =
                self.sources.listeners_mut()[listener].get_or_insert_with(Listener::default);
            listener.position = position;
            listener.to_local = Quat::from_array(rotation).conjugate();
        }
    }

    /// Says that a listener's move in this frame is a jump, which must cause no Doppler shift.
    pub fn teleport_listener(&mut self, listener: usize) {
        let listener = self.sources.listeners_mut().get_mut(listener).and_then(Option::as_mut);
        if let Some(listener) = self.rejections.found("teleport_listener", listener) {
            listener.tracker.last_position = None;
            self.sources.propagation.iter_mut().for_each(|it| it.forget_listeners());
        }
    }

    /// Takes a listener away.
    pub fn remove_listener(&mut self, listener: usize) {
        self.rejections.found(
            "remove_listener",
            self.sources.listeners_mut().get_mut(listener).and_then(Option::take),
        );
    }

    /// Plays placed sources through a head, for headphones, or with `None` pans them between
    /// speakers. What is playing cross-fades. Sources with no position are not changed.
    ///
    /// The ears are the output's first two channels, and mono output takes no head. Fitting a head
    /// to the output's rate allocates, so call this when the setting changes and not every frame.
    pub fn set_head(&mut self, head: Option<&Head>) {
        self.sources.voices.set_head(head);
    }

    /// Whether placed sources play through a head.
    pub fn is_binaural(&self) -> bool {
        self.sources.voices.binaural
    }

    /// Moves a source, and makes it a placed one if it was not. This takes a few nanoseconds.
    #[inline]
    pub fn set_position(&mut self, source: SourceId, position: impl Into<[f32; 3]>) {
        let position = Vec3::from(position.into());
        if let Some(index) = self.source("set_position", source, is_position(position)) {
            self.sources.move_to(index, position * self.sources.metres_per_unit);
        }
    }

    /// Moves many sources, for a game that has a hierarchy of its own.
    pub fn set_positions<P: Into<[f32; 3]>>(
        &mut self,
        moves: impl IntoIterator<Item = (SourceId, P)>,
    ) {
        moves.into_iter().for_each(|(source, position)| self.set_position(source, position));
    }

    /// Where a source is. `None` if it is not placed, or has ended.
    pub fn position(&self, source: SourceId) -> Option<[f32; 3]> {
        let emitter = self.sources.emitter(self.sources.find(source)?);
        emitter.placed.then(|| (emitter.position / self.sources.metres_per_unit).into())
    }

    /// Says that a source's move in this frame is a jump, which must cause no Doppler shift.
    pub fn teleport(&mut self, source: SourceId) {
        if let Some(index) = self.source("teleport", source, true) {
            self.sources.teleport(index);
        }
    }

    /// Makes `origin` the new zero, by taking it from the position of every source, listener and room.
    /// Nothing is heard to change. The cost grows with the number of sources.
    pub fn shift_origin(&mut self, origin: impl Into<[f32; 3]>) {
        let origin = Vec3::from(origin.into());
        if self.rejections.valid("shift_origin", is_position(origin)) {
            self.places.origin += origin;
            self.sources.shift_origin(origin * self.sources.metres_per_unit);
        }
    }

    /// How far it is from a position to the nearest listener, in metres. `None` if there is none.
    #[inline]
    pub fn metres_to_listener(&self, position: impl Into<[f32; 3]>) -> Option<f32> {
        let position = Vec3::from(position.into()) * self.sources.metres_per_unit;
        self.sources
            .listeners()
            .iter()
            .flatten()
            .map(|listener| listener.position.distance(position))
            .reduce(f32::min)
    }

    /// Sets how a source fades with distance.
    pub fn set_falloff(&mut self, source: SourceId, falloff: Falloff) {
        if let Some(index) = self.source("set_falloff", source, falloff.is_valid()) {
            self.sources.change_emitter(index, |emitter| emitter.falloff = falloff.clone());
        }
    }

    /// Sets or clears a source's [cone](crate::audio::Cue::cone).
    pub fn set_cone(&mut self, source: SourceId, cone: Option<Cone>) {
        self.shape("set_cone", source, |shaping| shaping.cone = cone);
    }

    /// Sets the way that a source's cone [points](crate::audio::Cue::facing).
    pub fn set_facing(&mut self, source: SourceId, direction: impl Into<[f32; 3]>) {
        self.shape("set_facing", source, |shaping| {
            shaping.facing = Vec3::from(direction.into()).normalize()
        });
    }

    /// Sets a source's [velocity](crate::audio::Cue::velocity), in the game's units a second.
    pub fn set_velocity(&mut self, source: SourceId, velocity: impl Into<[f32; 3]>) {
        self.shape("set_velocity", source, |shaping| {
            shaping.velocity = Some(velocity.into().into())
        });
    }

    /// Sets a source's [spread](crate::audio::Cue::spread), 0 to 1.
    pub fn set_spread(&mut self, source: SourceId, spread: f32) {
        self.shape("set_spread", source, |shaping| shaping.spread = spread);
    }

    /// Sets a source's [radius](crate::audio::Cue::radius).
    pub fn set_radius(&mut self, source: SourceId, metres: f32) {
        self.shape("set_radius", source, |shaping| shaping.radius_m = metres);
    }

    /// Sets a source's [occlusion](crate::audio::Cue::occlusion), 0 to 1.
    pub fn set_occlusion(&mut self, source: SourceId, amount: f32) {
        self.shape("set_occlusion", source, |shaping| shaping.occlusion = amount);
    }

    /// Sets the [balance](crate::audio::Cue::pan) of a source with no position, -1 to 1.
    pub fn set_pan(&mut self, source: SourceId, pan: f32) {
        self.shape("set_pan", source, |shaping| shaping.pan = pan);
    }

    /// Sets a source's [low-pass filter](crate::audio::Cue::low_pass).
    pub fn set_low_pass(&mut self, source: SourceId, frequency_hz: f32) {
        self.shape("set_low_pass", source, |shaping| shaping.low_pass_hz = frequency_hz);
    }

    /// Sets a source's [high-pass filter](crate::audio::Cue::high_pass).
    pub fn set_high_pass(&mut self, source: SourceId, frequency_hz: f32) {
        self.shape("set_high_pass", source, |shaping| shaping.high_pass_hz = frequency_hz);
    }

    fn shape(&mut self, call: &'static str, source: SourceId, change: impl FnOnce(&mut Shaping)) {
        let Some(index) = self.source(call, source, true) else { return };
        let mut shaping = self.sources.get(index).shaping();
        change(&mut shaping);
        if self.rejections.valid(call, shaping.is_valid()) {
            self.sources.set_shaping(index, shaping, self.tick());
        }
    }
}
