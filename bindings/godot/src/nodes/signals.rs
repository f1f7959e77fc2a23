//! Turns foley's events into the signals of the nodes that they are about.

use foley::animation::{AnimationEvent, CharacterId, Controller, MarkerEvent, StateEvent};
use foley::audio::{AudioEvent, EndReason};
use godot::prelude::*;

use super::character::{FoleyCharacter, FoleyMarker};
use super::emitter::FoleyEmitter;
use crate::stage;

pub fn emit_audio_signal(event: AudioEvent) -> Option<()> {
    let (tag, signal, arguments) = match &event {
        AudioEvent::Ended { tag, source, reason, .. } => {
            stage::tagged::<FoleyEmitter>(*tag)?.bind_mut().forget(*source);
            (tag, "ended", vec![name_of(*reason).to_variant()])
        }
        AudioEvent::Marker { tag, name, .. } => (tag, "marker", vec![(&**name).to_variant()]),
        AudioEvent::Beat { tag, segment, bar, beat, .. } => {
            (tag, "beat", vec![(&**segment).to_variant(), bar.to_variant(), beat.to_variant()])
        }
        AudioEvent::Caption { tag, text, speaker, duration, .. } => {
            let [text, speaker] = [text, speaker].map(|words| (&**words).to_variant());
            (tag, "caption", vec![text, speaker, duration.as_f64().to_variant()])
        }
        _ => return None,
    };
    stage::tagged::<FoleyEmitter>(*tag)?.emit_signal(signal, &arguments);
    Some(())
}

fn name_of(reason: EndReason) -> &'static str {
    match reason {
        EndReason::Finished => "finished",
        EndReason::Stolen => "stolen",
        EndReason::Refused => "refused",
        EndReason::Inaudible => "inaudible",
        EndReason::OverVirtualCap => "over_virtual_cap",
        EndReason::LoadFailed => "load_failed",
        _ => "stopped",
    }
}

pub fn emit_animation_signal(event: AnimationEvent) -> Option<()> {
    match &event {
        AnimationEvent::Marker(marker) => emit_marker("marker", marker),
        AnimationEvent::RangeBegan(range) => emit_marker("range_began", range),
        AnimationEvent::RangeEnded(range) => emit_marker("range_ended", range),
        AnimationEvent::Entered(state) => emit_state("entered", state),
        AnimationEvent::Exited(state) => emit_state("exited", state),
        AnimationEvent::Finished(state) => emit_state("finished", state),
        AnimationEvent::MontageEnded(end) => {
            emit("montage_ended", end.tag, end.character, |rules| {
                let name = end.montage.and_then(|it| rules.montage_name(it)).unwrap_or_default();
                vec![name.to_variant(), end.interrupted.to_variant()]
            })
        }
        _ => None,
    }
}

/// The arguments are made only if something is connected, which in a crowd is rare.
fn emit(
    signal: &str,
    tag: u64,
    character: CharacterId,
    arguments: impl FnOnce(&Controller) -> Vec<Variant>,
) -> Option<()> {
    let mut node = stage::tagged::<FoleyCharacter>(tag).filter(|it| it.has_connections(signal))?;
    let arguments = stage::with(|stage| {
        Some(arguments(stage.engine.animation().animator(character)?.controller()))
    })??;
    node.emit_signal(signal, &arguments);
    Some(())
}

fn emit_marker(signal: &str, event: &MarkerEvent) -> Option<()> {
    emit(signal, event.tag, event.character, |rules| {
        let joint = event.joint.and_then(|it| rules.model().skeleton().joints().get(it.index()));
        let marker = FoleyMarker {
            name: rules.marker_name(event.marker).unwrap_or_default().into(),
            joint: joint.map_or("", |joint| joint.name()).into(),
            weight: event.weight,
            payload: event.payload,
            time: event.time.elapsed().as_f64(),
        };
        vec![Gd::from_object(marker).to_variant()]
    })
}

fn emit_state(signal: &str, event: &StateEvent) -> Option<()> {
    emit(signal, event.tag, event.character, |rules| {
        let clip = || Some(rules.model().get(event.clip?)?.name());
        let name = event.state.and_then(|state| rules.state_name(state)).or_else(clip);
        vec![name.unwrap_or_default().to_variant()]
    })
}
