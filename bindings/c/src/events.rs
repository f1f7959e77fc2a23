//! Every kind of event, as one flat struct.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;

use foley::EngineEvent;
use foley::animation::{AnimationEvent, MarkerEvent, StateEvent};
use foley::audio::{AudioEvent, EndReason};

use crate::prelude::*;

/// What happened, with the fields that it sets. Ignore kinds that you do not know.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyEventKind {
    /// A source ended, and its id is now stale: source, tag, reason and time.
    Ended = 1,
    /// A source with loop events went back to the start of its loop: source, tag and time.
    Looped = 2,
    /// A beat of a bank's music was heard: source, tag, time, bar, beat, and the segment's name.
    Beat = 3,
    /// A marker of a bank's event or music was heard: source, tag, time and name.
    AudioMarker = 4,
    /// It is time to show a caption: source, tag, time, duration, text, and the speaker's name.
    Caption = 5,
    /// A bank that was loading, or whose files have changed, is now in use: bank.
    BankLoaded = 6,
    /// A bank could not be loaded: bank, error and text.
    BankFailed = 7,
    /// Sound now goes to a device: name.
    DeviceOpened = 8,
    /// There is no device, and foley keeps looking for one: error and text.
    DeviceLost = 9,
    /// A character crossed a marker: character, tag, time, marker, joint, weight, layer, clip,
    /// payload and occurrence.
    Marker = 10,
    /// A character came into a range. It sets what a marker does.
    RangeBegan = 11,
    /// A range ran out or was cut short. It sets what a marker does.
    RangeEnded = 12,
    /// A state or a clip began: character, tag, time, layer, and state or clip.
    Entered = 13,
    /// One was left, and may still be fading out.
    Exited = 14,
    /// One that plays once reached its end.
    Finished = 15,
    /// A montage ended: character, tag, time, layer, montage, clip and interrupted.
    MontageEnded = 16,
}

/// Why a source ended.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyEndReason {
    /// It played to its end.
    Finished = 0,
    /// The game stopped it, or removed its bus.
    Stopped = 1,
    /// It gave way to another under a limit.
    Stolen = 2,
    /// A limit or a cooldown kept it from starting.
    Refused = 3,
    /// It had no real voice, and its cue says to stop then.
    Inaudible = 4,
    /// It was a one-shot past the virtual cap.
    OverVirtualCap = 5,
    /// Its sound failed to load.
    LoadFailed = 6,
}

/// Something that happened. Fields that its kind does not set are zero, or empty text. It may grow.
#[repr(C)]
pub struct FoleyEvent {
    /// What happened.
    pub kind: FoleyEventKind,
    /// Why the source ended.
    pub reason: FoleyEndReason,
    /// Exactly when: audio time for a source, and game time for a character.
    pub time: f64,
    /// The cue's or the character's tag.
    pub tag: u64,
    /// The source.
    pub source: FoleySourceId,
    /// The bank.
    pub bank: FoleyBankId,
    /// The character.
    pub character: FoleyCharacterId,
    /// The marker or the range.
    pub marker: FoleyMarkerId,
    /// The clip.
    pub clip: FoleyClipId,
    /// The layer.
    pub layer: FoleyLayerId,
    /// The state.
    pub state: FoleyStateId,
    /// The montage.
    pub montage: FoleyMontageId,
    /// Which crossing of a marker this is. It is the same when it happens again after a restore.
    pub occurrence: u64,
    /// The game's number on the marker.
    pub payload: f64,
    /// For how long to show the caption.
    pub duration: f64,
    /// The name of a segment, a marker, a speaker or a device.
    pub name: *const c_char,
    /// A caption's words, or an error's message.
    pub text: *const c_char,
    /// Where on the body the marker is, or `FOLEY_NO_INDEX`.
    pub joint: u32,
    /// How much of the pose the clips with the marker make up, from 0 to 1.
    pub weight: f32,
    /// The bar of the segment, from 0.
    pub bar: u32,
    /// The beat of the bar, from 0.
    pub beat: u32,
    /// Whether the montage was cut short.
    pub interrupted: FoleyBool,
    /// What kind of thing went wrong.
    pub error: FoleyResult,
}

fn blank(kind: FoleyEventKind) -> FoleyEvent {
    let mut event = MaybeUninit::<FoleyEvent>::zeroed();
    // SAFETY: zero is a value of every field but the kind, which is written first.
    let event = unsafe {
        (&raw mut (*event.as_mut_ptr()).kind).write(kind);
        event.assume_init()
    };
    FoleyEvent { joint: FOLEY_NO_INDEX, ..event }
}

fn of_marker(kind: FoleyEventKind, it: &MarkerEvent) -> FoleyEvent {
    let mut occurrence = DefaultHasher::new();
    it.occurrence.hash(&mut occurrence);
    FoleyEvent {
        character: it.character.into(),
        tag: it.tag,
        time: it.time.elapsed().as_f64(),
        marker: it.marker.into(),
        joint: index_of(it.joint),
        weight: it.weight,
        layer: it.layer.into(),
        clip: it.clip.into(),
        payload: it.payload,
        occurrence: occurrence.finish(),
        ..blank(kind)
    }
}

fn of_state(kind: FoleyEventKind, it: &StateEvent) -> FoleyEvent {
    FoleyEvent {
        character: it.character.into(),
        tag: it.tag,
        time: it.time.elapsed().as_f64(),
        layer: it.layer.into(),
        state: it.state.into(),
        clip: it.clip.into(),
        ..blank(kind)
    }
}

fn of_animation(event: &AnimationEvent) -> Option<FoleyEvent> {
    use FoleyEventKind as Kind;
    Some(match event {
        AnimationEvent::Marker(it) => of_marker(Kind::Marker, it),
        AnimationEvent::RangeBegan(it) => of_marker(Kind::RangeBegan, it),
        AnimationEvent::RangeEnded(it) => of_marker(Kind::RangeEnded, it),
        AnimationEvent::Entered(it) => of_state(Kind::Entered, it),
        AnimationEvent::Exited(it) => of_state(Kind::Exited, it),
        AnimationEvent::Finished(it) => of_state(Kind::Finished, it),
        AnimationEvent::MontageEnded(it) => FoleyEvent {
            character: it.character.into(),
            tag: it.tag,
            time: it.time.elapsed().as_f64(),
            layer: it.layer.into(),
            montage: it.montage.into(),
            clip: it.clip.into(),
            interrupted: it.interrupted.into(),
            ..blank(Kind::MontageEnded)
        },
        _ => return None,
    })
}

fn end_reason(reason: EndReason) -> FoleyEndReason {
    match reason {
        EndReason::Finished => FoleyEndReason::Finished,
        EndReason::Stolen => FoleyEndReason::Stolen,
        EndReason::Refused => FoleyEndReason::Refused,
        EndReason::Inaudible => FoleyEndReason::Inaudible,
        EndReason::OverVirtualCap => FoleyEndReason::OverVirtualCap,
        EndReason::LoadFailed => FoleyEndReason::LoadFailed,
        _ => FoleyEndReason::Stopped,
    }
}

/// The event, with offsets into `texts` where its pointers will be.
fn of_audio(event: &AudioEvent, texts: &mut Vec<u8>) -> Option<FoleyEvent> {
    use FoleyEventKind as Kind;
    let mut keep = |text: &dyn std::fmt::Display| {
        let offset = std::ptr::without_provenance(texts.len());
        write!(texts, "{text}\0").map_or(std::ptr::null(), |()| offset)
    };
    let of =
        |kind, source: &foley::audio::SourceId, tag: &u64, time: &foley::AudioTime| FoleyEvent {
            source: (*source).into(),
            tag: *tag,
            time: time.elapsed().as_f64(),
            ..blank(kind)
        };
    Some(match event {
        AudioEvent::Ended { source, tag, reason, time, .. } => {
            FoleyEvent { reason: end_reason(*reason), ..of(Kind::Ended, source, tag, time) }
        }
        AudioEvent::Looped { source, tag, time, .. } => of(Kind::Looped, source, tag, time),
        AudioEvent::Beat { source, tag, segment, bar, beat, time, .. } => {
            let name = keep(segment);
            FoleyEvent { name, bar: *bar, beat: *beat, ..of(Kind::Beat, source, tag, time) }
        }
        AudioEvent::Marker { source, tag, name, time, .. } => {
            FoleyEvent { name: keep(name), ..of(Kind::AudioMarker, source, tag, time) }
        }
        AudioEvent::Caption { source, tag, text, speaker, duration, time, .. } => {
            let (name, text, duration) = (keep(speaker), keep(text), duration.as_f64());
            FoleyEvent { name, text, duration, ..of(Kind::Caption, source, tag, time) }
        }
        AudioEvent::BankLoaded { bank, .. } => {
            FoleyEvent { bank: (*bank).into(), ..blank(Kind::BankLoaded) }
        }
        AudioEvent::BankFailed { bank, error, .. } => {
            let (text, error) = (keep(error), error.kind().into());
            FoleyEvent { bank: (*bank).into(), text, error, ..blank(Kind::BankFailed) }
        }
        AudioEvent::DeviceOpened { name, .. } => {
            FoleyEvent { name: keep(name), ..blank(Kind::DeviceOpened) }
        }
        AudioEvent::DeviceLost { error, .. } => {
            FoleyEvent { text: keep(error), error: error.kind().into(), ..blank(Kind::DeviceLost) }
        }
        _ => return None,
    })
}

fn convert(event: &EngineEvent, texts: &mut Vec<u8>) -> Option<FoleyEvent> {
    match event {
        EngineEvent::Audio(event) => of_audio(event, texts),
        EngineEvent::Animation(event) => of_animation(event),
        _ => None,
    }
}

/// Hands over the events that wait, after `refill` has added to them if there is room for more.
unsafe fn drain(
    buffers: &mut Buffers,
    (events, event_size, capacity): (*mut FoleyEvent, usize, usize),
    out_count: Option<&mut MaybeUninit<usize>>,
    refill: impl FnOnce(&mut Buffers),
) -> Outcome {
    answer(out_count, || {
        check_span(events, check_size(event_size)?, capacity)?;
        if buffers.events.len() - buffers.taken < capacity {
            buffers.events.drain(..std::mem::take(&mut buffers.taken));
            refill(buffers);
        }
        let (waiting, texts) = (&buffers.events[buffers.taken..], &mut buffers.text);
        let batch = &waiting[..capacity.min(waiting.len())];
        // The first pass grows the text, so that in the second it stays where it is.
        texts.clear();
        texts.push(0);
        for event in batch {
            if let EngineEvent::Audio(event) = event {
                of_audio(event, texts);
            }
        }
        texts.truncate(1);
        let mut count = 0_usize;
        for event in batch {
            let Some(mut event) = convert(event, texts) else { continue };
            [event.name, event.text] =
                [event.name, event.text].map(|at| texts.as_ptr().add(at.addr()).cast());
            write_sized(events.byte_add(count * event_size), event_size, &event);
            count += 1;
        }
        buffers.taken += batch.len();
        Ok(count)
    })
}

/// Takes up to `capacity` events, oldest first. Call it until it gives fewer. `event_size` is
/// `sizeof(FoleyEvent)`. Events that are left for a whole frame may be dropped once 2,048 wait.
///
/// Ownership: the events' text is foley's, and lasts until the next drain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_drain_events(
    engine: Option<&FoleyEngine>,
    events: *mut FoleyEvent,
    event_size: usize,
    capacity: usize,
    out_count: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        let refill = |buffers: &mut Buffers| it.drain_events(&mut buffers.events);
        drain(cx.buffers, (events, event_size, capacity), out_count, refill)
    })
}

/// As `foley_engine_drain_events`, for audio that was made alone.
///
/// Ownership: the events' text is foley's, and lasts until the next drain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_drain_events(
    audio: Option<&FoleyAudio>,
    events: *mut FoleyEvent,
    event_size: usize,
    capacity: usize,
    out_count: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        cx.alone()?;
        drain(cx.buffers, (events, event_size, capacity), out_count, |buffers| {
            it.drain_events(&mut buffers.audio_events);
            buffers.events.extend(buffers.audio_events.drain(..).map(EngineEvent::Audio));
        })
    })
}

/// As `foley_engine_drain_events`, for animation that was made alone.
///
/// Ownership: the events' text is foley's, and lasts until the next drain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_drain_events(
    animation: Option<&FoleyAnimation>,
    events: *mut FoleyEvent,
    event_size: usize,
    capacity: usize,
    out_count: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        cx.alone()?;
        drain(cx.buffers, (events, event_size, capacity), out_count, |buffers| {
            it.drain_events(&mut buffers.animation_events);
            buffers.events.extend(buffers.animation_events.drain(..).map(EngineEvent::Animation));
        })
    })
}
