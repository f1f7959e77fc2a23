//! Version 1, which is only read. Users have such files, so nothing here may change.
//!
//! It did not keep what an inertial transition had left, nor which values the game had set. So a
//! character comes back with no inertia, and with every value its own.

use serde::Deserialize;

use crate::Easing;
use crate::animation::animator::event::Cause;
use crate::animation::animator::state;
use crate::animation::curve::{self, Wrap};
use crate::animation::model::Travel;
use crate::animation::names;

#[derive(Deserialize)]
struct File {
    now: i64,
    clock: i64,
    due: i64,
    scale: f64,
    _awake: u64,
    layers: Vec<Layer>,
    params: Vec<Param>,
    anchor: (i64, i64),
    offset: [f64; 3],
    yaw: f64,
    _inertia: (u32, i64),
}

/// A name's hash, and its index.
type Key = (u64, u32);

#[derive(Deserialize)]
struct Param {
    target: f64,
    until: i64,
    from: f64,
    since: i64,
    key: Key,
}

#[derive(Deserialize)]
struct Layer {
    weight: f32,
    count: u8,
    /// Linear, in, out, or in and out.
    easing: u32,
    fade_start: i64,
    fade_end: i64,
    slots: [Entry; 6],
    busy_until: i64,
    serial: u32,
    key: Key,
}

#[derive(Deserialize)]
struct Entry {
    key: Key,
    is_clip: bool,
    locked: bool,
    share: f32,
    playhead: Playhead,
    speed: f64,
    serial: u32,
    stride: (u32, i64),
    cause: Reason,
}

#[derive(Deserialize)]
enum Reason {
    Start,
    Played,
    Transition(usize),
}

#[derive(Deserialize)]
struct Playhead {
    position: f64,
    per_tick: f64,
    anchor: i64,
    start: f64,
    period: f64,
    /// Once, loop or ping-pong.
    wrap: u32,
    fresh: bool,
    finished: bool,
    turns: u32,
    due: i64,
    stop: f64,
    passed: f64,
}

pub(super) fn read(body: &[u8]) -> Option<state::State> {
    let File { now, clock, due, scale, layers, params, anchor, offset, yaw, .. } =
        postcard::from_bytes(body).ok()?;
    let param = |Param { target, until, from, since, key }| state::ParamState {
        target,
        until,
        from,
        since,
        key: name(key),
        chosen: true,
        spent: false,
    };
    Some(state::State {
        now,
        clock,
        due,
        anchor,
        scale,
        layers: layers.into_iter().map(layer).collect::<Option<_>>()?,
        params: params.into_iter().map(param).collect(),
        steady_since: clock,
        travel: Travel { offset, yaw },
        ..Default::default()
    })
}

fn name((hash, index): Key) -> names::Key {
    names::Key { hash, index }
}

fn layer(stored: Layer) -> Option<state::LayerState> {
    let Layer { weight, count, fade_start, fade_end, busy_until, serial, .. } = stored;
    let mut slots = [state::Entry::default(); state::MAX_ENTRIES];
    for (slot, stored) in slots.iter_mut().zip(stored.slots.get(..count.into())?) {
        *slot = entry(stored)?;
    }
    let easings = [Easing::Linear, Easing::In, Easing::Out, Easing::InOut];
    let (easing, key, chosen) = (*easings.get(stored.easing as usize)?, name(stored.key), true);
    Some(state::LayerState {
        weight,
        count,
        chosen,
        easing,
        fade_start,
        fade_end,
        slots,
        busy_until,
        serial,
        key,
    })
}

fn entry(stored: &Entry) -> Option<state::Entry> {
    let Playhead {
        position,
        per_tick,
        anchor,
        start,
        period,
        wrap,
        fresh,
        finished,
        turns,
        due,
        stop,
        passed,
    } = stored.playhead;
    let wrap = *[Wrap::Once, Wrap::Loop, Wrap::PingPong].get(wrap as usize)?;
    let playhead = curve::Playhead {
        position,
        per_tick,
        anchor,
        start,
        period,
        wrap,
        fresh,
        finished,
        turns,
        due,
        stop,
        passed,
    };
    let cause = match stored.cause {
        Reason::Start => Cause::Start,
        Reason::Played => Cause::Played,
        Reason::Transition(number) => Cause::Transition(number),
    };
    let Entry { key, is_clip, locked, share, speed, serial, stride: (run, shift), .. } = *stored;
    Some(state::Entry {
        key: name(key),
        is_clip,
        locked,
        share,
        playhead,
        speed,
        serial,
        run,
        shift,
        cause,
        route: 0,
        stride: 1.0,
    })
}
