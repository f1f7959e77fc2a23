//! `foley play BANK --event`

use std::path::Path;
use std::time::{Duration, Instant};

use foley::audio::bank::{Bank, ParameterValue};
use foley::audio::{Audio, AudioConfig, AudioEvent, Cue, SourceId, WavWriter};
use foley::{Error, ErrorKind, Result, Seconds, Transform};

use crate::{number_in, output, terminal};

/// How long an endless event plays before it is released, unless `--seconds` says.
const ENDLESS_SECONDS: f64 = 10.0;
/// Effects may ring on for this long after the event, while the master is louder than this.
const LONGEST_TAIL_SECONDS: f64 = 30.0;
const QUIET: f32 = 1e-4;

#[derive(clap::Args)]
#[command(next_help_heading = "Banks")]
pub struct Audition {
    /// Read the file as a bank, and play this event or piece of music a metre ahead.
    #[arg(long, value_name = "NAME", conflicts_with_all = ["load", "loops", "seek"])]
    pub event: Option<String>,
    /// Set a parameter, at the start or so many seconds in.
    #[arg(long, value_name = "PARAMETER=VALUE[@SECONDS]", requires = "event", value_parser = setting)]
    set: Vec<Setting>,
    /// Play for this long [default: to its end; an endless one is released 10 s after the last --set].
    #[arg(long, value_name = "S", requires = "event", value_parser = number_in(0.0..=86_400.0))]
    seconds: Option<f64>,
    /// Release the event so many seconds in.
    #[arg(long, value_name = "S", requires = "event", value_parser = number_in(0.0..=86_400.0))]
    release: Option<f64>,
    /// The same seed gives the same samples.
    #[arg(long, value_name = "N", requires = "event", default_value_t = 0)]
    seed: u64,
    /// What stands for {language} in paths.
    #[arg(long, requires = "event")]
    language: Option<String>,
}

#[derive(Clone)]
struct Setting {
    name: String,
    value: String,
    seconds: f64,
}

fn setting(text: &str) -> Result<Setting, String> {
    let (name, rest) = text.split_once('=').ok_or("expected PARAMETER=VALUE[@SECONDS]")?;
    let (value, seconds) = rest.rsplit_once('@').unwrap_or((rest, "0"));
    Ok(Setting {
        name: name.into(),
        value: value.into(),
        seconds: number_in(0.0..=86_400.0)(seconds)?,
    })
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let nearest = known.min_by_key(|other| strsim::osa_distance(name, other));
    let hint = nearest.map_or(String::new(), |it| format!("; the nearest is \"{it}\""));
    Error::new(ErrorKind::NotFound, format_args!("there is no {what} \"{name}\"{hint}"))
}

impl Setting {
    fn value(&self, bank: &Bank) -> Result<ParameterValue<'_>> {
        let Self { name, value, .. } = self;
        let found = bank.parameters().find(|parameter| parameter.name() == name);
        let found = found
            .ok_or_else(|| unknown("parameter", name, bank.parameters().map(|it| it.name())))?;
        match value.parse::<f32>() {
            _ if found.labels().any(|label| label == value) => Ok(value.as_str().into()),
            _ if found.labels().len() > 0 => Err(unknown("label", value, found.labels())),
            Ok(number) if number.is_finite() => Ok(number.into()),
            _ => Err(Error::new(
                ErrorKind::InvalidArgument,
                format_args!("\"{name}\" takes a number, not \"{value}\""),
            )),
        }
    }
}

/// One play of an event, and what is still to happen to it. The next thing is last.
struct Take<'a> {
    source: SourceId,
    /// With no parameter, it is released.
    steps: Vec<(f64, Option<(&'a str, ParameterValue<'a>)>)>,
    seconds: Option<f64>,
    ended: Option<f64>,
}

impl Take<'_> {
    /// Does what is due. Gives the time of the next thing, or `None` if the take is over.
    fn advance(&mut self, audio: &mut Audio, now: f64) -> Option<f64> {
        while let Some((_, step)) = self.steps.pop_if(|step| step.0 <= now + 1e-9) {
            match step {
                Some((name, value)) => audio.set_parameter(name, value),
                None => audio.release(self.source),
            }
        }
        let mut events = Vec::new();
        audio.drain_events(&mut events);
        for event in events {
            match event {
                AudioEvent::Ended { source, .. } if source == self.source => self.ended = Some(now),
                AudioEvent::DeviceLost { error, .. } => {
                    eprintln!("foley: warning: playing in silence: {error}")
                }
                _ => {}
            }
        }
        let rings = audio.meter(audio.master()).is_some_and(|meter| meter.peak > QUIET);
        let goes_on = match self.seconds {
            Some(seconds) => now + 1e-9 < seconds,
            None => self.ended.is_none_or(|ended| rings && now < ended + LONGEST_TAIL_SECONDS),
        };
        let next = self.steps.last().map(|step| step.0).into_iter().chain(self.seconds);
        goes_on.then(|| next.fold(f64::INFINITY, f64::min))
    }
}

impl Audition {
    pub fn run(
        &self,
        path: &Path,
        out: Option<&Path>,
        config: AudioConfig,
        pitch: f32,
    ) -> Result<()> {
        let name = self.event.as_deref().unwrap_or_default();
        let options =
            self.language.iter().fold(Bank::options(), |options, it| options.language(it));
        let bank = options.load(path)?;
        bank.warnings().iter().for_each(|warning| eprintln!("foley: warning: {warning}"));
        let in_file = |error: Error| error.in_file(path.display());
        let is_endless =
            bank.is_endless(name).ok_or_else(|| in_file(unknown("event", name, bank.events())))?;
        let steps =
            self.set.iter().rev().map(|it| Ok((it.seconds, Some((&*it.name, it.value(&bank)?)))));
        let mut steps = steps.collect::<Result<Vec<_>>>().map_err(in_file)?;
        let last = self.set.iter().map(|it| it.seconds).fold(0.0, f64::max);
        let let_go = (is_endless && self.seconds.is_none()).then_some(last + ENDLESS_SECONDS);
        steps.extend(self.release.or(let_go).map(|seconds| (seconds, None)));
        steps.sort_by(|a, b| b.0.total_cmp(&a.0));

        let config = config.seed(self.seed);
        let (mut audio, mut file) = match out {
            None => (Audio::new(config)?, None),
            Some(out) => {
                output::refuse_to_replace(out, bank.files().map(Into::into));
                output::put_off_interrupts()?;
                let (audio, mixer) = Audio::offline(config.limiter(false))?;
                let wav = WavWriter::create(out, audio.format())?;
                (audio, Some((mixer, wav)))
            }
        };
        audio.set_listener(0, Transform::IDENTITY);
        audio.add_bank(&bank);
        for &(name, value) in
            steps.iter().rev().filter(|it| it.0 == 0.0).filter_map(|it| it.1.as_ref())
        {
            audio.set_parameter(name, value);
        }
        let source =
            audio.play(Cue::event(name).at([0.0, 0.0, -1.0]).facing([0.0, 0.0, 1.0]).pitch(pitch));
        let mut take = Take { source, steps, seconds: self.seconds, ended: None };
        let (format, mut last, mut block) = (audio.format(), Instant::now(), Vec::new());
        let _spinner = terminal::spinner("playing", path);
        loop {
            let now = audio.game_time().elapsed();
            let Some(next) = take.advance(&mut audio, now.as_f64()) else { break };
            if let Some((mixer, wav)) = &mut file {
                let left =
                    Seconds::from((next - now.as_f64()).min(0.01)).to_frames(format.rate_hz());
                audio.update(Seconds::from_frames(left.max(1), format.rate_hz()));
                block.resize(left.max(1) as usize * format.channels(), 0.0);
                mixer.render(&mut block);
                wav.write(&block)?;
                output::check_interrupt()?;
            } else {
                audio.update(std::mem::replace(&mut last, Instant::now()).elapsed());
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        file.map_or(Ok(()), |(_, wav)| wav.finish())
    }
}
