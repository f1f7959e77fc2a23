//! Running a frame.

use foley::Seconds;

use crate::prelude::*;

/// Called once the poses are fresh, and before sockets and sounds follow them. It may call the
/// engine's halves, but not the engine.
pub type FoleyAdjustFn = Option<unsafe extern "C" fn(user: *mut c_void)>;

fn engine_frame(
    engine: Option<&FoleyEngine>,
    seconds: f64,
    run: fn(&mut foley::Engine, Seconds),
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        cx.logs_rejections();
        duration(seconds).map(|seconds| run(it, seconds))
    })
}

fn audio_frame(
    audio: Option<&FoleyAudio>,
    seconds: f64,
    run: fn(&mut foley::audio::Audio, Seconds),
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        let seconds = cx.alone().and(duration(seconds))?;
        cx.logs_rejections();
        cx.jobs.collect(0.002);
        run(it, seconds);
        Ok(())
    })
}

fn animation_frame(
    animation: Option<&FoleyAnimation>,
    seconds: f64,
    run: fn(&mut foley::animation::Animation, Seconds),
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        cx.alone()?;
        cx.logs_rejections();
        duration(seconds).map(|seconds| run(it, seconds))
    })
}

/// Runs a frame: one step of `dt` seconds, then a present. It never waits for the mixer or a file.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_update(engine: Option<&FoleyEngine>, dt: f64) -> FoleyResult {
    engine_frame(engine, dt, |it, dt| it.update(dt))
}

/// Advances the game. A fixed-step or rollback game calls this any number of times for each present.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_step(engine: Option<&FoleyEngine>, dt: f64) -> FoleyResult {
    engine_frame(engine, dt, |it, dt| it.step(dt))
}

/// Shows and sounds the game as it will be `ahead` of the last step. A fixed-step game passes the
/// part of a step that is left over, and others pass 0.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_present(engine: Option<&FoleyEngine>, ahead: f64) -> FoleyResult {
    engine_frame(engine, ahead, |it, ahead| it.present(ahead))
}

/// Presents, and calls `adjust` on this thread at the moment for IK.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_present_with(
    engine: Option<&FoleyEngine>,
    ahead: f64,
    adjust: FoleyAdjustFn,
    user: *mut c_void,
) -> FoleyResult {
    call(|| {
        let adjust = need(adjust)?;
        need(engine)?.owner.present_with(duration(ahead)?, || adjust(user))
    })
}

/// The sum of every step so far.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_time(
    engine: Option<&FoleyEngine>,
    out: Option<&mut MaybeUninit<f64>>,
) -> FoleyResult {
    with_engine(engine, |it, _| answer(out, || Ok(it.time().elapsed().as_f64())))
}

/// Runs a frame of audio that was made alone: picks the voices, and sends the mixer what has changed.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_update(audio: Option<&FoleyAudio>, dt: f64) -> FoleyResult {
    audio_frame(audio, dt, |it, dt| it.update(dt))
}

/// The first part of `foley_audio_update`. After it is the best moment to schedule sounds.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_step(audio: Option<&FoleyAudio>, dt: f64) -> FoleyResult {
    audio_frame(audio, dt, |it, dt| it.step(dt))
}

/// The second part of `foley_audio_update`.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_present(audio: Option<&FoleyAudio>) -> FoleyResult {
    audio_frame(audio, 0.0, |it, _| it.present())
}

/// Runs a frame of animation that was made alone: a step, then a present.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_update(
    animation: Option<&FoleyAnimation>,
    dt: f64,
) -> FoleyResult {
    animation_frame(animation, dt, |it, dt| it.update(dt))
}

/// Moves states, events and root motion on, but no poses.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_step(animation: Option<&FoleyAnimation>, dt: f64) -> FoleyResult {
    animation_frame(animation, dt, |it, dt| it.step(dt))
}

/// Poses the characters as they will be `ahead` of the last step.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_present(
    animation: Option<&FoleyAnimation>,
    ahead: f64,
) -> FoleyResult {
    animation_frame(animation, ahead, |it, ahead| it.present(ahead))
}

/// Limits how long posing may take in a frame. Those left over go first in the next. 0 is no limit.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_budget(
    animation: Option<&FoleyAnimation>,
    seconds: f64,
) -> FoleyResult {
    with_animation(animation, |it, _| duration(seconds).map(|time| it.set_budget(nonzero(time))))
}
