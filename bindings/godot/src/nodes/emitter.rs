//! The node that plays sounds and events.

use foley::audio::{Audio, Cue, Falloff, Sound, SourceId};
use godot::classes::AudioStream;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::library::{self, Asset};
use crate::resources::path_of;
use crate::stage::{self, Stage};
use crate::{convert, log};

const NOTHING_TO_PLAY: &str = "Give it a sound, or the name of a bank's event.";

/// Plays a sound file or a bank's event from where it is.
///
/// Its sounds follow it, pause with it, and stop when it leaves the tree. One that is still and
/// out of earshot costs nothing, so a level can have thousands.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct FoleyEmitter {
    /// A WAV, Ogg Vorbis or MP3 file. foley reads the file itself, and not its import settings.
    #[export]
    #[var(set)]
    sound: Option<Gd<AudioStream>>,
    /// The name of an event or a piece of music in a bank, which is played in place of the sound.
    #[export]
    #[var(set)]
    event: GString,
    /// Whether it plays as soon as it is ready.
    #[export]
    autoplay: bool,
    /// Whether it is heard from where it is. Turn this off for music and menus.
    #[export]
    #[init(val = true)]
    placed: bool,
    /// Its gain, where 1 changes nothing.
    #[export(range = (0.0, 2.0, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    volume: f32,
    /// Its speed, where 2 is an octave up.
    #[export(range = (0.1, 4.0, or_greater, or_less))]
    #[var(set)]
    #[init(val = 1.0)]
    pitch: f32,
    /// The bank's bus that it plays on. If this is empty, an event plays on its own.
    #[export]
    bus: GString,
    /// Whether the sound loops. For an event, its bank says.
    #[export]
    looping: bool,
    /// The distance within which the sound is at its loudest. For an event, its bank says.
    #[export(range = (0.1, 20.0, or_greater, suffix = "m"))]
    #[init(val = 1.0)]
    near: f32,
    /// The distance at which the sound is silent. For an event, its bank says.
    #[export(range = (1.0, 200.0, or_greater, suffix = "m"))]
    #[init(val = 100.0)]
    far: f32,
    asset: Option<Asset<Sound>>,
    /// Each source, and whether it is placed.
    sources: Vec<(SourceId, bool)>,
    has_parameters: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl FoleyEmitter {
    /// One of its plays has ended. `reason` is `finished`, `stopped`, `stolen`, `refused`, `inaudible`,
    /// `over_virtual_cap` or `load_failed`.
    #[signal]
    fn ended(reason: GString);

    /// A marker in its event or music has been heard.
    #[signal]
    fn marker(name: GString);

    /// A beat of its music has been heard. The bar of the segment and its beat count from 0.
    #[signal]
    fn beat(segment: GString, bar: i64, beat: i64);

    /// It is time to show a caption, for `duration` seconds.
    #[signal]
    fn caption(text: GString, speaker: GString, duration: f64);

    /// Starts the event or the sound, over any that are still playing.
    #[func]
    fn play(&mut self) {
        stage::with(|stage| {
            let Some(cue) = self.cue(stage) else { return };
            self.sources.push((stage.engine.audio_mut().play(cue), self.placed));
        });
    }

    /// Ends all that it is playing, without a click.
    #[func]
    fn stop(&mut self) {
        self.each_source(Audio::stop);
        self.sources.clear();
    }

    /// Lets its loops play out, and its events play their tails.
    #[func]
    fn release(&self) {
        self.each_source(Audio::release);
    }

    /// Fades all that it is playing to silence, and then ends it.
    #[func]
    fn fade_out(&self, seconds: f64) {
        self.each_source(|audio, source| audio.fade_out(source, seconds));
    }

    /// Whether any of its plays has yet to end, be it heard or not.
    #[func]
    fn is_playing(&self) -> bool {
        !self.sources.is_empty()
    }

    /// How many seconds into its sound its latest play is, as heard.
    #[func]
    fn playhead(&self) -> f64 {
        let playhead = stage::with_audio(|audio| audio.playhead(self.sources.last()?.0));
        playhead.flatten().unwrap_or_default().as_f64()
    }

    /// Plays one of its music's stingers, on the next beat or as the bank says.
    #[func]
    fn play_stinger(&self, name: GString) {
        self.each_source(|audio, music| audio.play_stinger(music, &name.to_string()));
    }

    /// Sets a bank's parameter to a number or a label, for this node's events alone.
    #[func]
    fn set_parameter(&mut self, name: GString, value: Variant) {
        self.has_parameters = true;
        stage::with(|stage| stage.set_parameter(Some(self.tag()), &name.to_string(), &value));
    }

    /// What the editor warns of.
    #[func]
    fn warnings(&self) -> PackedStringArray {
        library::look();
        convert::lines(match (&self.sound, self.event.is_empty()) {
            (None, true) => Some(NOTHING_TO_PLAY.into()),
            (None, false) => None,
            (Some(_), false) => Some("It has an event, so its sound is not played.".into()),
            (Some(_), true) => {
                library::sound(&path_of(&self.sound)).get().err().map(|error| error.to_string())
            }
        })
    }

    #[func]
    fn set_sound(&mut self, sound: Option<Gd<AudioStream>>) {
        (self.sound, self.asset) = (sound, None);
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_event(&mut self, event: GString) {
        self.event = event;
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_volume(&mut self, volume: f32) {
        self.volume = volume;
        self.each_source(|audio, source| audio.set_volume(source, volume));
    }

    #[func]
    fn set_pitch(&mut self, pitch: f32) {
        self.pitch = pitch;
        self.each_source(|audio, source| audio.set_pitch(source, pitch));
    }
}

impl FoleyEmitter {
    fn tag(&self) -> u64 {
        stage::tag(self.base().instance_id())
    }

    fn each_source(&self, mut work: impl FnMut(&mut Audio, SourceId)) {
        stage::with_audio(|audio| self.sources.iter().for_each(|it| work(audio, it.0)));
    }

    pub fn forget(&mut self, source: SourceId) {
        self.sources.retain(|it| it.0 != source);
    }

    fn cue(&mut self, stage: &Stage) -> Option<Cue> {
        let name = self.base().get_name();
        if !self.base().is_inside_tree() {
            return log::checked(Err(format!("{name} cannot play while it is outside the tree")));
        }
        let mut cue = if !self.event.is_empty() {
            stage.event_cue(&self.event.to_string())?
        } else if self.sound.is_some() {
            let asset = self.asset.get_or_insert_with(|| library::sound(&path_of(&self.sound)));
            let cue = stage.sound_cue(&log::checked(asset.get())?);
            let cue = cue.falloff(Falloff::inverse(self.near, self.far));
            if self.looping { cue.looping() } else { cue }
        } else {
            return log::checked(Err(format!("{name} has nothing to play. {NOTHING_TO_PLAY}")));
        };
        if let Some(bus) =
            (!self.bus.is_empty()).then(|| stage.bus(&self.bus.to_string())).flatten()
        {
            cue = cue.bus(bus);
        }
        if self.placed {
            let (position, facing) = self.place();
            cue = cue.at(position).facing(facing);
        }
        if !self.base().can_process() {
            cue = cue.paused();
        }
        Some(cue.volume(self.volume).pitch(self.pitch).tag(self.tag()).emitter(self.tag()))
    }

    fn place(&self) -> ([f32; 3], [f32; 3]) {
        let place = self.base().get_global_transform();
        let facing = (-place.basis.col_c()).try_normalized().unwrap_or(Vector3::FORWARD);
        (place.origin.to_array(), facing.to_array())
    }

    fn follow(&self) {
        for &(source, _) in self.sources.iter().filter(|it| it.1) {
            let (position, facing) = self.place();
            stage::with_audio(|audio| {
                audio.set_position(source, position);
                audio.set_facing(source, facing);
            });
        }
    }
}

#[godot_api]
impl INode3D for FoleyEmitter {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.base_mut().set_notify_transform(true),
            Node3DNotification::READY if self.autoplay => self.play(),
            Node3DNotification::TRANSFORM_CHANGED => self.follow(),
            Node3DNotification::PAUSED | Node3DNotification::UNPAUSED => {
                let paused = what == Node3DNotification::PAUSED;
                self.each_source(|audio, source| audio.set_paused(source, paused));
            }
            Node3DNotification::EXIT_TREE => self.stop(),
            Node3DNotification::PREDELETE if self.has_parameters => {
                stage::with_audio(|audio| audio.forget_emitter(self.tag()));
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}
