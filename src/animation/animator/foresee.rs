//! Looks ahead for markers, on a copy of a character's state.

use super::state::MAX_SPEED;
use super::step::Stepper;
use super::{AnimationEvent, Animator, MarkerEvent, Scratch};
use crate::Seconds;
use crate::animation::MarkerId;

/// # Looking ahead
impl Animator {
    /// The character's clock at the end of a horizon, unless it is known that no marker comes first.
    #[inline]
    pub(crate) fn unknown_until(&self, horizon: Seconds) -> Option<i64> {
        let until = self.state.clock_at(self.state.now.saturating_add(horizon.ticks().max(0)));
        (horizon >= Seconds::ZERO && !self.state.is_known_quiet(until)).then_some(until)
    }

    /// Like [`Self::predict`], and remembers for how long there is nothing to find.
    #[inline]
    pub(crate) fn predict_and_note(
        &mut self,
        horizon: Seconds,
        scratch: &mut Scratch,
        out: &mut Vec<MarkerEvent>,
    ) {
        if let Some(until) = self.unknown_until(horizon) {
            self.state.quiet_until = self.state.find_quiet(&self.controller);
            if until > self.state.quiet_until {
                self.run_ahead(horizon, scratch, &mut |event| out.push(event));
            }
        }
    }

    /// Passes on the markers within `horizon`.
    fn foresee(&self, horizon: Seconds, scratch: &mut Scratch, mut found: impl FnMut(MarkerEvent)) {
        if self
            .unknown_until(horizon)
            .is_some_and(|it| it > self.state.find_quiet(&self.controller))
        {
            self.run_ahead(horizon, scratch, &mut found);
        }
    }

    /// Finds them by running a copy of the state.
    fn run_ahead(
        &self,
        horizon: Seconds,
        scratch: &mut Scratch,
        found: &mut dyn FnMut(MarkerEvent),
    ) {
        scratch.future.clone_from(&self.state);
        let sink = &mut |event| {
            if let AnimationEvent::Marker(event) = event {
                found(event);
            }
        };
        let stepper =
            Stepper::new(&mut scratch.future, &self.controller, (self.character, self.tag), sink);
        Stepper { foresees: true, ..stepper }.run_for(horizon.ticks(), false);
    }

    /// Appends the markers that will be crossed within `horizon` if the game changes nothing.
    ///
    /// They are exactly the events that advancing would raise, through blends, fades, transitions
    /// and damping. It evaluates no pose, and is nearly free when no marker is near.
    pub fn predict(
        &self,
        horizon: impl Into<Seconds>,
        scratch: &mut Scratch,
        out: &mut Vec<MarkerEvent>,
    ) {
        self.foresee(horizon.into(), scratch, |event| out.push(event));
    }

    fn next_marker(
        &self,
        marker: MarkerId,
        horizon: Seconds,
        scratch: &mut Scratch,
    ) -> Option<MarkerEvent> {
        let mut first = None;
        self.foresee(horizon, scratch, |event| {
            first = first.or((event.marker == marker).then_some(event))
        });
        first
    }

    /// How long until a marker is next crossed, if that is within `horizon`.
    pub fn time_until(
        &self,
        marker: MarkerId,
        horizon: impl Into<Seconds>,
        scratch: &mut Scratch,
    ) -> Option<Seconds> {
        Some(self.next_marker(marker, horizon.into(), scratch)?.time - self.time())
    }

    /// Changes the rate of what is playing so that a marker is next crossed `after` from now.
    ///
    /// It is exact if the marker is in the state that is playing and its blend holds still. It is
    /// rejected if no such marker is coming in the next minute.
    pub fn land(&mut self, marker: MarkerId, after: impl Into<Seconds>, scratch: &mut Scratch) {
        let after = after.into();
        let next = [2.0, 60.0]
            .into_iter()
            .find_map(|horizon| self.next_marker(marker, horizon.into(), scratch));
        let change =
            next.map(|next| (next.layer, (next.time - self.time()).as_f64() / after.as_f64()));
        let (layer, ratio) = change.unwrap_or((self.base_layer(), 0.0));
        if let Some(layer) = self.layer_to_set("land", layer, ratio > 0.0 && ratio.is_finite()) {
            let entries = self.state.layers[layer].entries_mut().iter_mut().enumerate();
            for (_, entry) in entries.filter(|(index, entry)| *index == 0 || entry.locked) {
                entry.speed = (entry.speed * ratio).clamp(-MAX_SPEED, MAX_SPEED);
            }
            self.state.due = self.state.clock;
        }
    }
}
