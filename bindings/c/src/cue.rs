//! What to play, and how.

use foley::AudioTime;
use foley::audio::{Audio, Cone, Cue, Falloff, Inaudible, Late, SourceId, Steal};

use crate::prelude::*;
use crate::sounds::FoleySound;
use crate::space::Space;

/// The shape of a falloff.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyFalloffKind {
    /// As in open air: `near_m` over the distance.
    Inverse = 0,
    /// A straight line to silence.
    Linear = 1,
    /// As in open air, raised to `rolloff`.
    Exponential = 2,
}

/// How a placed sound fades with distance, in metres whatever the host's unit.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FoleyFalloff {
    /// Its shape.
    pub kind: MaybeUninit<FoleyFalloffKind>,
    /// It is at full volume within this. The default is 1.
    pub near_m: f32,
    /// It is silent, and costs nothing, beyond this. The default is 100.
    pub far_m: f32,
    /// The power of an exponential falloff, up to 100. The default is 1.
    pub rolloff: f32,
}

impl FoleyFalloff {
    /// `None` if it is all defaults, which leaves a bank's own in force.
    pub(crate) fn get(self) -> Outcome<Option<Falloff>> {
        use FoleyFalloffKind as Kind;
        let kind = choose!(self.kind, FoleyFalloffKind => Kind: Inverse Linear Exponential)?;
        let or = |value, default| nonzero(value).unwrap_or(default);
        let (near, far) = (or(self.near_m, 1.0), or(self.far_m, 100.0));
        Ok(match kind {
            Kind::Inverse if (self.near_m, self.far_m) == (0.0, 0.0) => None,
            Kind::Inverse => Some(Falloff::inverse(near, far)),
            Kind::Linear => Some(Falloff::linear(near, far)),
            Kind::Exponential => Some(Falloff::exponential(near, far, or(self.rolloff, 1.0))),
        })
    }
}

/// Makes a source louder the way that it faces. All zeros is no cone.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct FoleyCone {
    /// The whole width that is at full volume, in radians.
    pub inner_angle: f32,
    /// The whole width outside which it is at `outer_gain`.
    pub outer_angle: f32,
    /// The gain behind it, 0 to 1.
    pub outer_gain: f32,
}

impl FoleyCone {
    pub(crate) fn get(self) -> Option<Cone> {
        nonzero(self).map(|it| Cone::new(it.inner_angle, it.outer_angle, it.outer_gain))
    }
}

/// What gives way when a limit is reached, among sources of one priority.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleySteal {
    /// The source that started first.
    Oldest = 0,
    /// The least audible source.
    Quietest = 1,
    /// The new source.
    Refuse = 2,
}

/// What a source does while it has no real voice.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyInaudible {
    /// It plays on in silence.
    KeepTime = 0,
    /// It ends.
    Stop = 1,
    /// It waits where it is.
    Pause = 2,
}

/// What a source does when its start time has already been mixed.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyLate {
    /// As a cue does by default.
    Default = 0,
    /// It skips what was missed, and so stays on the beat.
    KeepTime = 1,
    /// It plays at once from its start.
    FromStart = 2,
}

/// A sound, a choice of sounds or a bank's event, and how to play it. Give exactly one of the three.
#[repr(C)]
pub struct FoleyCue {
    /// The struct's size.
    pub size: usize,
    /// A sound.
    pub sound: *const FoleySound,
    /// The name of an event or a piece of music in a bank.
    pub event: *const c_char,
    /// Sounds to choose among, at random but never the same twice in a row.
    pub variants: *const *const FoleySound,
    /// How many of those there are.
    pub variant_count: usize,
    /// The bus to play on. The default is the master, or the event's own.
    pub bus: FoleyBusId,
    /// A bus to play on as well, at `send_gain`.
    pub send: FoleyBusId,
    /// A source to start after, with no gap.
    pub after: FoleySourceId,
    /// A number of the game's, which the source's events carry.
    pub tag: u64,
    /// Who makes the sound, by any number but 0, for a bank's parameters and limits.
    pub emitter: u64,
    /// The audio time to start at, on its very sample. The default is at once.
    pub start_at: f64,
    /// Starts early, so that this point in the sound lands on the start time or the marker.
    pub lead: f64,
    /// Starts this far into the sound.
    pub skip: f64,
    /// Rises from silence over this long.
    pub fade_in: f64,
    /// Refuses a cue of the same first sound that would start this soon after another.
    pub cooldown: f64,
    /// Places the sound in the world. It is then silent while there is no listener.
    pub at: FoleyOptionalVec3,
    /// Its velocity, in place of the one that would be found from its positions.
    pub velocity: FoleyOptionalVec3,
    /// The way that its cone points. The default is forward.
    pub facing: FoleyOptionalVec3,
    /// The gain, 0 to 1,000. The default is 1.
    pub volume: FoleyOptionalFloat,
    /// Who gets a voice first, 0 to 255. The default is 128, or the event's own.
    pub priority: FoleyOptionalInt,
    /// How it fades with distance.
    pub falloff: FoleyFalloff,
    /// Makes it directional.
    pub cone: FoleyCone,
    /// The playback speed, 1/1,024 to 1,024. The default is 1.
    pub pitch: f32,
    /// Picks the gain of each play between `volume` and this.
    pub volume_up_to: f32,
    /// Picks the speed of each play between `pitch` and this.
    pub pitch_up_to: f32,
    /// The gain on `send`.
    pub send_gain: f32,
    /// The balance of a sound with no position, -1 to 1.
    pub pan: f32,
    /// How wide a placed sound is, 0 to 1.
    pub spread: f32,
    /// How large a placed sound is, in metres.
    pub radius: f32,
    /// How strongly motion shifts its pitch, 0 to 10, where 1 is as in air.
    pub doppler: f32,
    /// How much it dulls with distance, 0 to 100, where 1 is as in air.
    pub air_absorption: f32,
    /// How much stands in its way, 0 to 1.
    pub occlusion: f32,
    /// Takes away the highs above this, in hertz. The default is off.
    pub low_pass: f32,
    /// Takes away the lows below this, in hertz.
    pub high_pass: f32,
    /// Repeats until stopped.
    pub looping: FoleyBool,
    /// Plays the loop so many times.
    pub loops: u32,
    /// Raises an event each time that it loops.
    pub loop_events: FoleyBool,
    /// Plays backwards.
    pub reversed: FoleyBool,
    /// Starts paused.
    pub paused: FoleyBool,
    /// Starts muted.
    pub muted: FoleyBool,
    /// Sources of one group, by any number but 0, start on one sample and are real together.
    pub group: u32,
    /// How many cues of the same first sound may sound at once. The default is no limit.
    pub limit: u32,
    /// What gives way at that limit.
    pub steal: MaybeUninit<FoleySteal>,
    /// What it does while it has no real voice.
    pub when_inaudible: MaybeUninit<FoleyInaudible>,
    /// What it does if its start time has passed.
    pub when_late: MaybeUninit<FoleyLate>,
}

impl FoleyCue {
    unsafe fn what(&self) -> Outcome<Cue> {
        let variants = slice(self.variants, self.variant_count)?;
        match (self.sound.as_ref(), optional_text(self.event)?, variants) {
            (Some(it), None, []) => Ok(Cue::new(&it.sound)),
            (None, Some(event), []) => Ok(Cue::event(event)),
            (None, None, [_, ..]) => {
                let sounds = variants.iter().map(|it| Ok(need(it.as_ref())?.sound.clone()));
                Ok(Cue::variants(&sounds.collect::<Outcome<Vec<_>>>()?))
            }
            _ => Err(failure!(InvalidArgument, "a cue has one of a sound, an event and variants")),
        }
    }

    pub(crate) unsafe fn get(&self, space: &Space) -> Outcome<Cue> {
        let steal = choose!(self.steal, FoleySteal => Steal: Oldest Quietest Refuse)?;
        let inaudible =
            choose!(self.when_inaudible, FoleyInaudible => Inaudible: KeepTime Stop Pause)?;
        let late = nonzero(number_of(self.when_late))
            .map(|_| choose!(self.when_late, FoleyLate => Late: KeepTime FromStart));
        let priority = self.priority.get().map(|it| byte(it, "a priority"));
        let (volume, pitch) =
            (self.volume.get().unwrap_or(1.0), nonzero(self.pitch).unwrap_or(1.0));
        Ok(self
            .what()?
            .random_volume(volume..=nonzero(self.volume_up_to).unwrap_or(volume))
            .random_pitch(pitch..=nonzero(self.pitch_up_to).unwrap_or(pitch))
            .tag(self.tag)
            .when_inaudible(inaudible)
            .maybe(late.transpose()?, Cue::when_late)
            .maybe(priority.transpose()?, Cue::priority)
            .maybe(self.bus.given(), Cue::bus)
            .maybe(self.send.given(), |cue, bus| cue.send(bus, self.send_gain))
            .maybe(self.after.given(), Cue::after)
            .maybe(nonzero(self.emitter), Cue::emitter)
            .maybe(nonzero(self.start_at).map(AudioTime::at), Cue::start_at)
            .maybe(nonzero(self.lead), Cue::lead)
            .maybe(nonzero(self.skip), Cue::skip)
            .maybe(nonzero(self.fade_in), Cue::fade_in)
            .maybe(nonzero(self.cooldown), Cue::cooldown)
            .maybe(self.at.get().map(|it| space.point(it)), Cue::at)
            .maybe(self.velocity.get().map(|it| space.point(it)), Cue::velocity)
            .maybe(self.facing.get().map(|it| space.direction(it)), Cue::facing)
            .maybe(self.falloff.get()?, Cue::falloff)
            .maybe(self.cone.get(), Cue::cone)
            .maybe(nonzero(self.pan), Cue::pan)
            .maybe(nonzero(self.spread), Cue::spread)
            .maybe(nonzero(self.radius), Cue::radius)
            .maybe(nonzero(self.doppler), Cue::doppler)
            .maybe(nonzero(self.air_absorption), Cue::air_absorption)
            .maybe(nonzero(self.occlusion), Cue::occlusion)
            .maybe(nonzero(self.low_pass), Cue::low_pass)
            .maybe(nonzero(self.high_pass), Cue::high_pass)
            .maybe(nonzero(self.loops), Cue::loops)
            .maybe(nonzero(self.group), Cue::group)
            .maybe(nonzero(self.limit as usize), |cue, limit| cue.limit(limit, steal))
            .flag(self.looping, Cue::looping)
            .flag(self.loop_events, Cue::loop_events)
            .flag(self.reversed, Cue::reversed)
            .flag(self.paused, Cue::paused)
            .flag(self.muted, Cue::muted))
    }

    /// Hands over what playing this cue gave, or says why it gave nothing.
    pub(crate) unsafe fn played(
        &self,
        (audio, before): (&Audio, &foley::Rejections),
        source: SourceId,
        out: Option<&mut MaybeUninit<FoleySourceId>>,
    ) -> Outcome {
        if let Err(failure) = unchanged(before, audio.rejections())
            && source == SourceId::default()
        {
            if let Some(event) = optional_text(self.event)? {
                named("event", event, |name| audio.banks().find_map(|bank| bank.is_endless(name)))?;
            }
            return Err(failure);
        }
        out.map(|out| out.write(source.into()));
        Ok(())
    }
}
