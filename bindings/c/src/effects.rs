//! Effects on buses: the built-in ones, and the host's own.

use std::cell::Cell;

use foley::Seconds;
use foley::audio::effect::{
    Block, Compressor, Convolver, Delay, Ducker, Effect, EffectParam, Equalizer, Filter, ParamSpec,
    Response, Reverb,
};
use foley::audio::{Audio, EffectId};

use crate::files::FoleyReleaseFn;
use crate::prelude::*;
use crate::sounds::FoleySound;

/// A built-in effect, with the names of its parameters. Their defaults are those of a bank.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyEffectKind {
    /// `frequency` and `q`.
    LowPass = 0,
    /// `frequency` and `q`.
    HighPass = 1,
    /// `frequency` and `q`.
    BandPass = 2,
    /// `frequency` and `q`.
    Notch = 3,
    /// `frequency`, `q` and `gain_db`.
    Peak = 4,
    /// `frequency` and `gain_db`.
    LowShelf = 5,
    /// `frequency` and `gain_db`.
    HighShelf = 6,
    /// `time`, `feedback`, `damping_hz`, `wet` and `dry`.
    Delay = 7,
    /// `decay`, `damping`, `pre_delay`, `diffusion`, `wet` and `dry`, and `size` when it is made.
    Reverb = 8,
    /// `threshold_db`, `ratio`, `knee_db`, `attack`, `release` and `makeup_db`.
    Compressor = 9,
    /// `depth_db`, `threshold_db`, `attack`, `hold` and `release`. It needs a side chain.
    Ducker = 10,
}

/// The value that one of an effect's parameters starts at.
#[repr(C)]
pub struct FoleySetting {
    /// The parameter's name.
    pub name: *const c_char,
    /// Its value.
    pub value: f64,
}

/// A parameter of the host's own effect.
#[repr(C)]
pub struct FoleyParamSpec {
    /// Its name.
    pub name: *const c_char,
    /// The value that it starts at.
    pub value: f32,
    /// The least that it can be.
    pub least: f32,
    /// The most that it can be.
    pub most: f32,
    /// Whether it glides by even ratios, as a frequency should.
    pub logarithmic: FoleyBool,
}

/// Changes 1 to 256 frames of each channel in place. `values` has each parameter's value for them.
/// It is called in the mixer, so it must not allocate, lock, wait or call foley.
pub type FoleyProcessFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        channels: *const *mut f32,
        channel_count: usize,
        frames: usize,
        values: *const f32,
    ),
>;

/// An effect of the host's own.
#[repr(C)]
pub struct FoleyEffectCallbacks {
    /// The struct's size.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Does the work.
    pub process: FoleyProcessFn,
    /// Called once, when the effect is gone. It may be NULL.
    pub release: FoleyReleaseFn,
    /// Its parameters.
    pub specs: *const FoleyParamSpec,
    /// How many of those there are, up to 64.
    pub spec_count: usize,
    /// For how many seconds it rings on after its input falls silent.
    pub tail: f64,
}

const MOST_PARAMS: usize = 64;
const MOST_CHANNELS: usize = 8;

struct HostEffect {
    user: User,
    process: unsafe extern "C" fn(*mut c_void, *const *mut f32, usize, usize, *const f32),
    /// Set once the effect has been added, so that a failure leaves `user` with the host.
    release: std::sync::Arc<std::sync::OnceLock<FoleyReleaseFn>>,
    specs: Vec<ParamSpec>,
    tail: Seconds,
}

impl Effect for HostEffect {
    fn params(&self) -> Vec<ParamSpec> {
        self.specs.clone()
    }

    fn tail(&self) -> Seconds {
        self.tail
    }

    fn process(&mut self, block: &mut Block<'_>) {
        let values: [f32; MOST_PARAMS] =
            std::array::from_fn(|at| block.param(EffectParam::new(at)));
        let (count, frames) = (block.channels(), block.frames());
        let mut channels = [std::ptr::null_mut(); MOST_CHANNELS];
        channels.iter_mut().zip(block.channels_mut()).for_each(|(to, it)| *to = it.as_mut_ptr());
        // SAFETY: there are `count` channels of `frames` samples, and a value for each parameter.
        unsafe {
            (self.process)(self.user.get(), channels.as_ptr(), count, frames, values.as_ptr())
        }
    }
}

impl Drop for HostEffect {
    fn drop(&mut self) {
        if let Some(Some(release)) = self.release.get() {
            // SAFETY: the host gave this callback to be called once, at the end.
            unsafe { release(self.user.get()) }
        }
    }
}

fn built_in(kind: FoleyEffectKind, settings: &[(&str, f32)]) -> Outcome<Box<dyn Effect>> {
    use FoleyEffectKind as Kind;
    let used = vec![Cell::new(false); settings.len()];
    let get = |name: &str| {
        let at = settings.iter().position(|it| it.0 == name)?;
        used[at].set(true);
        Some(settings[at].1)
    };
    let or = |name, default| get(name).unwrap_or(default);
    macro_rules! with {
        ($effect:expr $(, $name:ident)*) => {
            Box::new($effect$(.maybe(get(stringify!($name)), |it, value| it.$name(value)))*)
        };
    }
    let bands = Equalizer::new();
    let effect: Box<dyn Effect> = match kind {
        Kind::LowPass => with!(Filter::low_pass(or("frequency", 20_000.0)), q),
        Kind::HighPass => with!(Filter::high_pass(or("frequency", 10.0)), q),
        Kind::BandPass => with!(Filter::band_pass(or("frequency", 1_000.0)), q),
        Kind::Notch => with!(Filter::notch(or("frequency", 1_000.0)), q),
        Kind::Peak => with!(bands.peak(or("frequency", 1_000.0), or("gain_db", 0.0), or("q", 1.0))),
        Kind::LowShelf => with!(bands.low_shelf(or("frequency", 200.0), or("gain_db", 0.0))),
        Kind::HighShelf => with!(bands.high_shelf(or("frequency", 4_000.0), or("gain_db", 0.0))),
        Kind::Delay => {
            with!(Delay::new(or("time", 0.25)).max_time(4.0), feedback, damping_hz, wet, dry)
        }
        Kind::Reverb => {
            with!(Reverb::new(or("decay", 1.5)), size, damping, pre_delay, diffusion, wet, dry)
        }
        Kind::Compressor => {
            let plain = Compressor::new(or("threshold_db", -18.0), or("ratio", 4.0));
            with!(plain, knee_db, attack, release, makeup_db)
        }
        Kind::Ducker => {
            with!(Ducker::new(or("depth_db", 9.0)), threshold_db, attack, hold, release)
        }
    };
    match used.iter().position(|used| !used.get()).map(|at| settings[at].0) {
        Some(name) => {
            Err(failure!(NotFound, "{name:?} is given twice, or is no setting of {kind:?}"))
        }
        None => Ok(effect),
    }
}

/// A parameter by name. Every effect without any is as good as stale.
unsafe fn param(audio: &Audio, effect: EffectId, name: *const c_char) -> Outcome<EffectParam> {
    let name = text(name)?;
    live(audio.param(effect, EffectParam::new(0)))?;
    named("parameter", name, |name| audio.param_named(effect, name))
}

/// Adds a built-in effect after a bus's others. A bus can have 16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_add_effect(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    kind: MaybeUninit<FoleyEffectKind>,
    settings: *const FoleySetting,
    count: usize,
    out: Option<&mut MaybeUninit<FoleyEffectId>>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        answer(out, || {
            let kind = choose!(kind, FoleyEffectKind => FoleyEffectKind:
                LowPass HighPass BandPass Notch Peak LowShelf HighShelf Delay Reverb Compressor Ducker)?;
            let settings =
                slice(settings, count)?.iter().map(|it| Ok((text(it.name)?, it.value as f32)));
            let effect = built_in(kind, &settings.collect::<Outcome<Vec<_>>>()?)?;
            Ok(it.add_boxed_effect(bus.in_use(it)?, effect)?)
        })
    })
}

/// Adds an effect that convolves with a measured response. Its parameters are `wet` and `dry`.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_add_convolver(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    response: Option<&FoleySound>,
    wet: f32,
    dry: f32,
    out: Option<&mut MaybeUninit<FoleyEffectId>>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        answer(out, || {
            let (bus, response) = (bus.in_use(it)?, Response::new(&need(response)?.sound)?);
            Ok(it.add_effect(bus, Convolver::new(&response).wet(wet).dry(dry))?)
        })
    })
}

/// Adds an effect of the host's own.
///
/// Ownership: `user` is kept until `release`, unless this call fails. The names are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_add_host_effect(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    callbacks: *const FoleyEffectCallbacks,
    out: Option<&mut MaybeUninit<FoleyEffectId>>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        answer(out, || {
            let given = options(callbacks)?;
            if given.spec_count > MOST_PARAMS {
                return Err(failure!(TooLarge, "an effect has at most {MOST_PARAMS} parameters"));
            }
            let specs = slice(given.specs, given.spec_count)?.iter().map(|spec| {
                let plain = ParamSpec::named(text(spec.name)?, spec.value, spec.least..=spec.most);
                Ok(plain.flag(spec.logarithmic, ParamSpec::logarithmic))
            });
            let effect = HostEffect {
                user: User(given.user),
                process: need(given.process)?,
                release: Default::default(),
                specs: specs.collect::<Outcome<_>>()?,
                tail: duration(given.tail)?,
            };
            let release = effect.release.clone();
            let effect = it.add_effect(bus.in_use(it)?, effect)?;
            release.get_or_init(|| given.release);
            Ok(effect)
        })
    })
}

/// Fades an effect out and removes it.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_remove_effect(
    audio: Option<&FoleyAudio>,
    effect: FoleyEffectId,
) -> FoleyResult {
    set_audio(audio, |it| it.remove_effect(effect.get()))
}

/// Lets a built-in effect listen to another bus, as a ducker listens to speech.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_side_chain(
    audio: Option<&FoleyAudio>,
    effect: FoleyEffectId,
    bus: FoleyBusId,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        live(it.param(effect.get(), EffectParam::new(0)))?;
        Ok(it.set_side_chain(effect.get(), bus.in_use(it)?)?)
    })
}

/// Sets an effect's parameter, without a click.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_set_param(
    audio: Option<&FoleyAudio>,
    effect: FoleyEffectId,
    name: *const c_char,
    value: f32,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        param(it, effect.get(), name).map(|param| it.set_param(effect.get(), param, value))
    })
}

/// Glides an effect's parameter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_fade_param(
    audio: Option<&FoleyAudio>,
    effect: FoleyEffectId,
    name: *const c_char,
    value: f32,
    seconds: f64,
    easing: MaybeUninit<FoleyEasing>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        it.fade_param(effect.get(), param(it, effect.get(), name)?, value, fade(seconds, easing)?);
        Ok(())
    })
}

/// What an effect's parameter was last set or sent gliding to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_param(
    audio: Option<&FoleyAudio>,
    effect: FoleyEffectId,
    name: *const c_char,
    out: Option<&mut MaybeUninit<f32>>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        answer(out, || live(it.param(effect.get(), param(it, effect.get(), name)?)))
    })
}
