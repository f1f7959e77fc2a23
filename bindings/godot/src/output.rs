//! foley's mixer as a stream that Godot's audio server plays.

use std::cell::Cell;
use std::time::{Duration, Instant};

use foley::audio::Mixer;
use godot::classes::native::AudioFrame;
use godot::classes::{
    AudioServer, AudioStream, AudioStreamPlayback, AudioStreamPlayer, AudioStreamSynchronized,
    IAudioStream, IAudioStreamPlayback,
};
use godot::meta::conv::RawPtr;
use godot::prelude::*;

/// The audio server mixes this many frames at a time, and asks for them in pieces.
const BLOCK_FRAMES: usize = 512;
const LONGEST_WAIT_AT_EXIT: Duration = Duration::from_millis(200);

/// The audio server outlives the add-on, and would call a playback of ours after it had been
/// unloaded. So it is given a stream of Godot's own, from which ours can be taken out at once.
pub struct Output {
    pub player: Gd<AudioStreamPlayer>,
    holder: Gd<AudioStreamSynchronized>,
}

impl Output {
    pub fn new(mixer: Mixer, bus: &str) -> Self {
        let mut holder = AudioStreamSynchronized::new_gd();
        holder.set_stream_count(1);
        holder.set_sync_stream(0, &Gd::from_object(FoleyStream { mixer: Cell::new(Some(mixer)) }));
        let mut player = AudioStreamPlayer::new_alloc();
        player.set_stream(&holder);
        player.set_bus(bus);
        player.set_autoplay(true);
        Self { player, holder }
    }

    pub fn close(&mut self) {
        self.holder.set_sync_stream(0, None::<&Gd<AudioStream>>);
        self.player.stop();
        // Godot reports a leak unless it mixes once more.
        let (server, stopped) = (AudioServer::singleton(), Instant::now());
        while stopped.elapsed() < LONGEST_WAIT_AT_EXIT
            && stopped.elapsed().as_secs_f64() <= server.get_time_since_last_mix() + 0.001
        {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

/// foley's whole mix. The add-on makes and plays the only one.
#[derive(GodotClass)]
#[class(no_init, base = AudioStream)]
struct FoleyStream {
    mixer: Cell<Option<Mixer>>,
}

#[godot_api]
impl IAudioStream for FoleyStream {
    fn instantiate_playback(&self) -> Option<Gd<AudioStreamPlayback>> {
        let (mixer, block) = (self.mixer.take()?, [[0.0; 2]; BLOCK_FRAMES]);
        Some(Gd::from_object(FoleyPlayback { mixer, block, used: BLOCK_FRAMES }).upcast())
    }
}

/// Plays a [FoleyStream]. Once it has started, only the audio thread reaches it.
#[derive(GodotClass)]
#[class(no_init, base = AudioStreamPlayback)]
struct FoleyPlayback {
    mixer: Mixer,
    block: [[f32; 2]; BLOCK_FRAMES],
    used: usize,
}

#[expect(unsafe_code, reason = "Godot gives its buffer as a pointer")]
#[godot_api]
impl IAudioStreamPlayback for FoleyPlayback {
    fn start(&mut self, _: f64) {}

    fn stop(&mut self) {}

    fn is_playing(&self) -> bool {
        true
    }

    fn get_playback_position(&self) -> f64 {
        self.mixer.time().elapsed().as_f64()
    }

    unsafe fn mix_rawptr(&mut self, buffer: RawPtr<*mut AudioFrame>, _: f32, frames: i32) -> i32 {
        let Ok(count @ 1..) = usize::try_from(frames) else { return 0 };
        // SAFETY: Godot lends `frames` frames for this call.
        for frame in unsafe { std::slice::from_raw_parts_mut(buffer.ptr(), count) } {
            if self.used == BLOCK_FRAMES {
                self.mixer.render(self.block.as_flattened_mut());
                self.used = 0;
            }
            [frame.left, frame.right] = self.block[self.used];
            self.used += 1;
        }
        frames
    }
}
