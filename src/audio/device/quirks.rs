//! What each of cpal's hosts does differently, which cpal passes on as it is.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HostKind {
    Alsa,
    /// PulseAudio and PipeWire, when a game has switched on cpal's own hosts for them.
    SoundServer,
    Wasapi,
    WebAudio,
    /// Core Audio among them.
    Other,
}
use HostKind::*;

impl HostKind {
    pub fn named(name: &str) -> Self {
        match &*name.to_ascii_lowercase() {
            "alsa" => Alsa,
            "pulseaudio" | "pipewire" => SoundServer,
            "wasapi" => Wasapi,
            "webaudio" => WebAudio,
            _ => Other,
        }
    }

    /// Whether a device's channels are speakers that the user has set up. Elsewhere they may be the
    /// sockets of a studio interface, with speakers on only the first two.
    pub fn knows_speakers(self) -> bool {
        matches!(self, Wasapi | SoundServer)
    }

    /// Most ALSA devices take any number of channels and so report stereo, whatever the speakers
    /// are. These layouts are worth asking for.
    pub fn may_have(self, channels: usize) -> bool {
        self == Alsa && matches!(channels, 4 | 6 | 8)
    }

    /// ALSA offers a device that throws sound away.
    pub fn hides(self, id: &str) -> bool {
        self == Alsa && id == "null"
    }

    /// That one, or any that leads to it, takes sound as fast as it comes.
    pub fn may_never_block(self) -> bool {
        self == Alsa
    }

    /// ALSA puts the back speakers before the centre and the LFE.
    pub fn reorder(self, samples: &mut [f32], channels: usize) {
        if self == Alsa && matches!(channels, 5 | 6 | 8) {
            let middle = 2..channels.min(6);
            samples
                .chunks_exact_mut(channels)
                .for_each(|frame| frame[middle.clone()].rotate_right(2));
        }
    }

    /// Each WASAPI callback asks for all the room in a ring, so the first gives the ring's size.
    pub fn tops_up_a_ring(self) -> bool {
        self == Wasapi
    }

    /// cpal makes its one WASAPI enumerator in the COM apartment of its first caller, and that
    /// apartment ends with its thread.
    pub fn needs_a_lasting_thread(self) -> bool {
        self == Wasapi
    }

    /// A browser holds a stream back until the page is clicked, and then until it is asked again.
    pub fn waits_for_user(self) -> bool {
        self == WebAudio
    }
}
