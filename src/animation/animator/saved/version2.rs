//! Version 2: tagged chunks, as `docs/formats.md` lays them out.
//!
//! Each parameter, layer and entry has a chunk of its own, so that any of them can gain fields.

use super::gameplay::{BODY, FEET, GOAL, MONTAGE, RAGDOLL, RANGE, SET, SPRINGS};
use crate::animation::animator::event::Cause;
use crate::animation::animator::state::{Entry, LayerState, NO_CLIP, ParamState, State, Still};
use crate::animation::curve::{Playhead, Wrap};
use crate::animation::model::Travel;
use crate::animation::names::Key;
use crate::animation::pose::Moment;
use crate::animation::stored::{Chunks, Format, Reader, Tag, Writer};
use crate::{Easing, Result};

const TIME: Tag = *b"TIME";
const ROOT: Tag = *b"ROOT";
const PARAM: Tag = *b"PARM";
const LAYER: Tag = *b"LAYR";
const ENTRY: Tag = *b"PLAY";
const STRIDE: Tag = *b"STRD";
const SWITCH: Tag = *b"INER";

pub(super) static FORMAT: Format = Format {
    magic: b"FOLEYSAV",
    name: "saved animator",
    tags: &[
        TIME, ROOT, PARAM, LAYER, ENTRY, SWITCH, STRIDE, SET, RANGE, MONTAGE, GOAL, BODY, FEET,
        SPRINGS, RAGDOLL,
    ],
};

const EASINGS: [Easing; 4] = [Easing::Linear, Easing::In, Easing::Out, Easing::InOut];
const WRAPS: [Wrap; 3] = [Wrap::Once, Wrap::Loop, Wrap::PingPong];
const MOMENTS: [Moment; 4] = [Moment::Earlier, Moment::Left, Moment::Entered, Moment::Later];
const CAUSES: [Cause; 4] = [Cause::Start, Cause::Played, Cause::Transition(0), Cause::Montage];
/// Whether an entry is a clip and whether it is none: a state, a clip, or nothing.
const KINDS: [(bool, bool); 3] = [(false, false), (true, false), (true, true)];

pub(super) fn write(file: &mut Writer, state: &State) {
    file.chunk(TIME, |out| {
        out.put([state.now, state.clock, state.anchor.0, state.anchor.1, state.due]);
        out.put(state.scale);
    });
    file.chunk(ROOT, |out| {
        out.put(state.travel.offset)
            .put(state.travel.yaw)
            .put(state.steady_since)
            .put(state.driven);
    });
    for param in &state.params {
        file.chunk(PARAM, |out| {
            out.put(param.key.hash).put(param.chosen).put([param.target, param.from]);
            out.put([param.since, param.until]);
        });
    }
    for (index, layer) in (0_u32..).zip(&state.layers) {
        file.chunk(LAYER, |out| {
            out.put(layer.key.hash)
                .put(layer.chosen)
                .put(layer.weight)
                .choice(&EASINGS, layer.easing);
            out.put([layer.fade_start, layer.fade_end, layer.busy_until]).put(layer.serial);
        });
        for entry in layer.entries() {
            file.chunk(ENTRY, |out| write_entry(out.put(index), entry));
        }
        if layer.entries().iter().any(|entry| entry.stride != 1.0) {
            file.chunk(STRIDE, |out| {
                out.put(index).list(layer.entries(), |out, entry| out.put(entry.stride));
            });
        }
    }
    for switch in state.stills.chunk_by(Still::is_of_same_switch) {
        file.chunk(SWITCH, |out| {
            out.put(switch[0].layer).put([switch[0].start, switch[0].ticks]);
            out.list(switch, |out, still| {
                out.choice(&MOMENTS, still.moment)
                    .put(still.clip.hash)
                    .put([still.seconds, still.weight])
            });
        });
    }
}

fn write_entry(out: &mut Writer, entry: &Entry) {
    // A state that was read from version 1 may have any index, and is found by its name.
    let is_nothing = entry.is_clip && entry.key.index == NO_CLIP;
    out.choice(&KINDS, (entry.is_clip, is_nothing)).put(entry.key.hash);
    let (cause, number) = match entry.cause {
        Cause::Transition(number) => (Cause::Transition(0), u32::try_from(number).ok()),
        other => (other, None),
    };
    out.choice(&CAUSES, cause).put(number).put(entry.route);
    out.put(entry.share).put(entry.speed).put(entry.locked);
    out.put(entry.serial).put(entry.run).put(entry.shift);
    let head = &entry.playhead;
    out.choice(&WRAPS, head.wrap).put([head.start, head.period]);
    out.put(head.position).put(head.anchor).put(head.per_tick);
    out.put([head.passed, head.stop]).put(head.due);
    out.put([head.fresh, head.finished]).put(head.turns);
}

pub(super) fn read(chunks: &Chunks<'_>) -> Result<State> {
    let (mut time, mut root) = (chunks.one(TIME)?, chunks.one(ROOT)?);
    let mut state = State {
        now: time.get()?,
        clock: time.get()?,
        anchor: (time.get()?, time.get()?),
        due: time.get()?,
        scale: time.get()?,
        travel: Travel { offset: root.get()?, yaw: root.get()? },
        steady_since: root.get()?,
        driven: root.get()?,
        params: chunks.all(PARAM).map(read_param).collect::<Result<_>>()?,
        // One more than there may be is enough to refuse the file for.
        layers: chunks.all(LAYER).take(65).map(read_layer).collect::<Result<_>>()?,
        ..State::default()
    };
    for mut chunk in chunks.all(ENTRY) {
        let layer = state.layers.get_mut(chunk.get::<u32>()? as usize);
        let layer = layer.filter(|it| usize::from(it.count) < it.slots.len());
        let layer = layer.ok_or_else(|| FORMAT.damaged())?;
        layer.slots[usize::from(layer.count)] = read_entry(chunk)?;
        layer.count += 1;
    }
    for mut chunk in chunks.all(STRIDE) {
        let layer =
            state.layers.get_mut(chunk.get::<u32>()? as usize).ok_or_else(|| FORMAT.damaged())?;
        for (entry, stride) in layer.entries_mut().iter_mut().zip(chunk.list(Reader::get)?) {
            entry.stride = stride;
        }
    }
    for mut chunk in chunks.all(SWITCH) {
        let (layer, [start, ticks]) = (chunk.get()?, chunk.get()?);
        state.stills.extend(chunk.list(|item| {
            let (moment, clip, [seconds, weight]) =
                (item.choice(&MOMENTS)?, name(item)?, item.get()?);
            Ok(Still { layer, start, ticks, moment, clip, seconds, weight })
        })?);
    }
    state.stills.sort_by_key(Still::order);
    Ok(state)
}

/// Its index is found when it is restored.
fn name(chunk: &mut Reader<'_>) -> Result<Key> {
    Ok(Key { hash: chunk.get()?, index: 0 })
}

fn read_param(mut chunk: Reader<'_>) -> Result<ParamState> {
    Ok(ParamState {
        key: name(&mut chunk)?,
        chosen: chunk.get()?,
        target: chunk.get()?,
        from: chunk.get()?,
        since: chunk.get()?,
        until: chunk.get()?,
        spent: false,
    })
}

fn read_layer(mut chunk: Reader<'_>) -> Result<LayerState> {
    Ok(LayerState {
        key: name(&mut chunk)?,
        chosen: chunk.get()?,
        weight: chunk.get()?,
        easing: chunk.choice(&EASINGS)?,
        fade_start: chunk.get()?,
        fade_end: chunk.get()?,
        busy_until: chunk.get()?,
        serial: chunk.get()?,
        ..LayerState::default()
    })
}

fn read_entry(mut chunk: Reader<'_>) -> Result<Entry> {
    let ((is_clip, is_nothing), key) = (chunk.choice(&KINDS)?, name(&mut chunk)?);
    let cause = match (chunk.choice(&CAUSES)?, chunk.get::<Option<u32>>()?) {
        (Cause::Transition(_), number) => {
            Cause::Transition(number.map_or(usize::MAX, |it| it as usize))
        }
        (other, _) => other,
    };
    Ok(Entry {
        key: if is_nothing { Key { index: NO_CLIP, ..key } } else { key },
        is_clip,
        stride: 1.0,
        cause,
        route: chunk.get()?,
        share: chunk.get()?,
        speed: chunk.get()?,
        locked: chunk.get()?,
        serial: chunk.get()?,
        run: chunk.get()?,
        shift: chunk.get()?,
        playhead: Playhead {
            wrap: chunk.choice(&WRAPS)?,
            start: chunk.get()?,
            period: chunk.get()?,
            position: chunk.get()?,
            anchor: chunk.get()?,
            per_tick: chunk.get()?,
            passed: chunk.get()?,
            stop: chunk.get()?,
            due: chunk.get()?,
            fresh: chunk.get()?,
            finished: chunk.get()?,
            turns: chunk.get()?,
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::animation::stored::Body;

    #[test]
    fn a_state_with_any_index_is_written_as_a_state() {
        let mut layer = LayerState { count: 1, ..LayerState::default() };
        layer.slots[0] = Entry { key: Key { hash: 7, index: NO_CLIP }, ..Entry::default() };
        let mut file = FORMAT.writer();
        write(&mut file, &State { layers: vec![layer], ..State::default() });
        let bytes = file.finish();
        let Ok(Body::Version2(chunks)) = FORMAT.open(&bytes) else { panic!("it is of version 2") };
        let entry = read(&chunks).unwrap().layers[0].slots[0];
        assert_eq!((entry.is_clip, entry.key.hash), (false, 7));
    }
}
