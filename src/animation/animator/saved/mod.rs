//! A character's state as a value, and as bytes. Each version of those has a file of its own.

mod gameplay;
mod version1;
mod version2;

use super::memory::Memory;
use super::state::{LayerState, MAX_SPEED, ParamState, State, Still};
use crate::Result;
use crate::animation::stored::Body;
use crate::error::error;

/// A character's parameters, states, fades, inertia and playheads at one moment, with its montages,
/// ranges, goals, planted feet, springs and ragdoll. It holds no pose, no placement, and nothing of a
/// time group.
///
/// It is under a kilobyte a layer and a little for inertia, and saving into one that has been used allocates nothing. It
/// knows things by name, so it can be restored after the controller has been edited.
///
/// ```
/// use foley::animation::CharacterSnapshot;
/// # let model = foley::animation::Model::load("assets/humanoid.glb")?;
/// # let mut animation = foley::animation::Animation::new();
/// # let hero = animation.spawn(&model);
///
/// let bytes = animation.save_character(hero).unwrap_or_default().to_bytes();
/// animation.restore_character(hero, &CharacterSnapshot::from_bytes(bytes)?);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CharacterSnapshot(pub(super) State, pub(super) Option<Box<Memory>>);

impl Default for CharacterSnapshot {
    /// A character that has not started.
    fn default() -> Self {
        Self(State { rate: 1.0, scale: 1.0, ..State::default() }, None)
    }
}

impl CharacterSnapshot {
    /// The snapshot as versioned bytes, for a save game.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut state = self.0.clone();
        state.run_at(1.0);
        let mut file = version2::FORMAT.writer();
        version2::write(&mut file, &state);
        gameplay::write(&mut file, state.acts(), self.1.as_deref());
        file.finish()
    }

    /// Reads what [`Self::to_bytes`] wrote.
    ///
    /// # Errors
    /// If the bytes are something else, damaged, or of a later version.
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        let format = &version2::FORMAT;
        let (state, memory) = match format.open(bytes.as_ref())? {
            Body::Version1(body) => (version1::read(body).ok_or_else(|| format.damaged())?, None),
            Body::Version2(chunks) => {
                let (acts, memory) = gameplay::read(&chunks)?;
                (State { acts, ..version2::read(&chunks)? }, memory)
            }
        };
        match is_sound(&state) && gameplay::is_sound(state.acts(), memory.as_deref()) {
            true => Ok(Self(State { rate: state.scale, ..state }, memory)),
            false => Err(error!(Malformed, "the saved animator holds impossible values")),
        }
    }
}

fn is_sound(state: &State) -> bool {
    let is_share = |share: f32| (0.0..=1.001).contains(&share);
    let layer_is_sound = |layer: &LayerState| {
        is_share(layer.weight)
            && layer.entries().iter().all(|entry| {
                is_share(entry.share)
                    && (0.0..=2.0).contains(&entry.stride)
                    && entry.speed.abs() <= MAX_SPEED
                    && entry.playhead.is_sound(state.clock)
            })
    };
    let param_is_sound =
        |p: &ParamState| [p.target, p.from].iter().all(|x| (*x as f32).is_finite());
    let still_is_sound = |still: &Still| {
        (0..=state.clock).contains(&still.start)
            && still.ticks > 0
            && still.seconds.is_finite()
            && is_share(still.weight)
    };
    (0..=i64::MAX / 2).contains(&state.clock)
        && (0..=state.clock).contains(&state.anchor.1)
        && (0..=state.now).contains(&state.anchor.0)
        && (0..=state.clock).contains(&state.steady_since)
        && state.due >= state.clock
        && (0.0..=MAX_SPEED).contains(&state.scale)
        && state.travel.is_finite()
        && state.layers.len() <= 64
        && state.layers.iter().all(layer_is_sound)
        && state.params.iter().all(param_is_sound)
        && state.stills.iter().all(still_is_sound)
}
