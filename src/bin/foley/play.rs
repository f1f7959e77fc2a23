//! `foley play`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use foley::audio::{
    Audio, AudioConfig, AudioEvent, Cue, Format, LoadMode, Quality, Sound, WavWriter,
};
use foley::{Result, Seconds};

use crate::audition::Audition;
use crate::impulse::{Impulse, Through};
use crate::{number_in, output, terminal};

/// Plays a sound or a bank's event on the default device, or renders it to a WAV.
#[derive(clap::Args)]
pub struct Play {
    /// A WAV, AIFF, CAF, FLAC, Ogg Vorbis, Opus, MP3 or MP4 file, or a bank.
    file: PathBuf,
    /// Render to this 32-bit float WAV: at unity gain, with no limiter and no added delay.
    #[arg(long, value_name = "WAV")]
    out: Option<PathBuf>,
    /// The output's rate [default with --out: the file's own].
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(1_000..=768_000))]
    rate: Option<u32>,
    /// The output's channels [default with --out: the file's own, for the same speakers].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    channels: Option<u8>,
    /// Playback speed: 2 is an octave up.
    #[arg(long, value_name = "RATIO", default_value_t = 1.0, value_parser = number_in(1.0 / 1_024.0..=1_024.0))]
    pitch: f64,
    /// The resampler.
    #[arg(long, default_value = "sinc")]
    quality: Resampler,
    /// How the sound is held.
    #[arg(long, default_value = "decoded")]
    load: Load,
    /// Play the loop region (the file's, else all of it) so many times, then on to the end.
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    loops: u32,
    /// Start here, with a fade-in of 6 ms.
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = number_in(0.0..=1e9))]
    seek: f64,
    /// Frames asked of the mixer in each call.
    #[arg(long, value_name = "FRAMES", default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    block: u32,
    #[command(flatten)]
    impulse: Impulse,
    #[command(flatten)]
    audition: Audition,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Resampler {
    Linear,
    Cubic,
    Sinc,
    Best,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Load {
    Decoded,
    Adpcm,
    Compressed,
    Stream,
}

impl Play {
    pub fn run(self) -> Result<String> {
        let mode = match self.load {
            Load::Decoded => LoadMode::Decoded,
            Load::Adpcm => LoadMode::Adpcm,
            Load::Compressed => LoadMode::Compressed,
            Load::Stream => LoadMode::Stream,
        };
        let quality = match self.quality {
            Resampler::Linear => Quality::Linear,
            Resampler::Cubic => Quality::Cubic,
            Resampler::Sinc => Quality::Sinc,
            Resampler::Best => Quality::Best,
        };
        if self.audition.event.is_some() {
            let mut config = AudioConfig::default().quality(quality);
            if self.rate.is_some() || self.channels.is_some() {
                let channels = self.channels.map_or(2, usize::from);
                config = config.format(Format::new(self.rate.unwrap_or(48_000), channels)?);
            }
            self.audition.run(&self.file, self.out.as_deref(), config, self.pitch as f32)?;
            return Ok(String::new());
        }
        if let Some(out) = &self.out {
            output::refuse_to_replace(
                out,
                [self.file.clone()].into_iter().chain(self.impulse.file.clone()),
            );
        }
        let through = self.impulse.load()?;
        let keeps_speakers =
            self.out.is_some() && self.channels.is_none() && through.least_channels < 2;
        let spinner = terminal::spinner("loading", &self.file);
        let sound = Sound::options().mode(mode).ignore_speakers(keeps_speakers).load(&self.file)?;
        drop(spinner);
        terminal::warn(&self.file, &sound.warnings());

        let channels =
            self.channels.map_or(sound.channels().max(through.least_channels), usize::from);
        let format = Format::new(self.rate.unwrap_or(sound.rate_hz()), channels);
        let format = || format.map_err(|error| error.in_file(self.file.display()));
        let config = AudioConfig::default().quality(quality).real_voices(1);
        let cue = Cue::new(&sound).pitch(self.pitch as f32).loops(self.loops);
        match &self.out {
            Some(path) => {
                let format = format()?;
                self.check_speed(&sound, format);
                output::put_off_interrupts()?;
                let mut wav = WavWriter::create(path, format)?;
                if keeps_speakers {
                    wav.set_speaker_mask(sound.speaker_mask())?;
                }
                self.render(
                    config.format(format).limiter(false),
                    (cue, &through),
                    &sound,
                    &mut wav,
                )?;
                sound.error().map_or_else(|| wav.finish(), Err)?;
            }
            None if self.rate.is_some() || self.channels.is_some() => {
                self.sound(config.format(format()?), (cue, &through), &sound)?
            }
            None => self.sound(config, (cue, &through), &sound)?,
        }
        Ok(String::new())
    }

    fn check_speed(&self, sound: &Sound, format: Format) {
        let step = self.pitch * f64::from(sound.rate_hz()) / f64::from(format.rate_hz());
        if !(1.0 / 4_096.0..=64.0).contains(&step) {
            crate::bad_usage(format!(
                "that pitch and rate play {step} frames of the file for each of the output's, and the limits are 1/4096 and 64"
            ));
        }
    }

    /// Where to start, and how many frames there are from there, with the loops written out.
    fn span(&self, sound: &Sound) -> (Seconds, u64) {
        let region = sound.loop_region().unwrap_or(0..sound.frames());
        let frames =
            sound.frames() + (region.end - region.start).saturating_mul(u64::from(self.loops - 1));
        let seek = Seconds::from(self.seek);
        (seek, frames.saturating_sub(seek.to_frames(sound.rate_hz()) as u64))
    }

    fn render(
        &self,
        config: AudioConfig,
        (cue, through): (Cue, &Through),
        sound: &Sound,
        wav: &mut WavWriter,
    ) -> Result<()> {
        let (mut audio, mut mixer) = Audio::offline(config)?;
        through.add_to(&mut audio)?;
        let (format, (seek, frames)) = (audio.format(), self.span(sound));
        audio.play(cue.skip(seek));
        audio.update(0.0);
        // The tolerance keeps a length that is whole but for rounding from gaining a frame.
        let exact =
            frames as f64 * f64::from(format.rate_hz()) / f64::from(sound.rate_hz()) / self.pitch;
        let total = (exact - 1e-6).ceil() as u64 + through.tail_frames(format.rate_hz());
        let (bar, mut block) =
            (terminal::bar(total), vec![0.0; self.block as usize * format.channels()]);
        for done in (0..total).step_by(self.block as usize) {
            let samples =
                &mut block[..(total - done).min(self.block.into()) as usize * format.channels()];
            mixer.render(samples);
            wav.write(samples)?;
            bar.set_position(done);
            output::check_interrupt()?;
        }
        Ok(())
    }

    fn sound(
        &self,
        config: AudioConfig,
        (cue, through): (Cue, &Through),
        sound: &Sound,
    ) -> Result<()> {
        let mut audio = Audio::new(config)?;
        through.add_to(&mut audio)?;
        let rate_hz = audio.format().rate_hz();
        let tail = Seconds::from_frames(through.tail_frames(rate_hz) as i64, rate_hz);
        self.check_speed(sound, audio.format());
        let (seek, frames) = self.span(sound);
        let source = audio.play(cue.skip(seek));
        let (start, mut end, mut events) = (audio.next_time(), None, Vec::new());
        let bar =
            terminal::bar((frames as f64 * 1e3 / f64::from(sound.rate_hz()) / self.pitch) as u64);
        let mut last = Instant::now();
        while end.is_none_or(|end| audio.heard_time() < end) {
            audio.update(std::mem::replace(&mut last, Instant::now()).elapsed());
            audio.drain_events(&mut events);
            for event in events.drain(..) {
                match event {
                    AudioEvent::Ended { source: ended, time, .. } if ended == source => {
                        end = Some(time + tail)
                    }
                    AudioEvent::DeviceLost { error, .. } => {
                        bar.suspend(|| eprintln!("foley: warning: playing in silence: {error}"))
                    }
                    _ => {}
                }
            }
            bar.set_position(((audio.heard_time() - start).as_f64() * 1e3) as u64);
            std::thread::sleep(Duration::from_millis(20));
        }
        sound.error().map_or(Ok(()), Err)
    }
}
