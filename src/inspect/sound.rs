//! Samples the audio half.

use std::collections::HashMap;
use std::sync::Arc;

use super::recorder::Sample;
use super::wire::{Bus, Effect, Entry, Id, Name, Outline, Parameter, Plan, Scene, Setting, finite};
use crate::RejectReason;
use crate::audio::bank::ParameterValue;
use crate::audio::probe::{BusView, EffectView};
use crate::audio::{Audio, AudioStats, BusId, EffectId};

/// How many sources each frame looks at in turn, besides the new ones and those with voices.
const SWEEP: usize = 64;

#[derive(Default)]
pub(super) struct Ears {
    next: usize,
    last: AudioStats,
    load: f32,
    rejections: u64,
    banks: Option<u64>,
    /// How long each effect had worked by the last scene, and how much had been mixed.
    worked: HashMap<EffectId, u64>,
    rendered: f64,
    plan: Arc<Plan>,
}

impl Ears {
    pub fn sample(&mut self, audio: &mut Audio, sample: &mut Sample, is_full: bool) {
        let (stats, pulse) = (audio.stats(), &mut sample.pulse);
        let last = std::mem::replace(&mut self.last, stats);
        if stats.rendered > last.rendered {
            self.load = (stats.mixer_time - last.mixer_time).as_f32()
                / (stats.rendered - last.rendered).as_f32();
        }
        (pulse.frame_ms, pulse.load) = (stats.update_time.as_f32() * 1e3, finite(self.load));
        (pulse.sources, pulse.underruns) = (stats.sources, stats.underruns);
        (pulse.virtual_voices, pulse.real_voices) = (stats.virtual_voices, stats.real_voices);

        let rejections = audio.rejections();
        let count =
            rejections.count(RejectReason::StaleId) + rejections.count(RejectReason::BadValue);
        if let Some(last) =
            rejections.last().filter(|_| std::mem::replace(&mut self.rejections, count) != count)
        {
            let (name, cause) = (last.call.into(), format!("{:?}", last.reason).into());
            pulse.log.push(Entry {
                time: pulse.time,
                kind: "rejected".into(),
                name,
                cause,
                ..Entry::default()
            });
        }
        sample.resets |= !audio.take_journal(&mut sample.happenings);
        let started = sample.happenings.iter().filter(|it| it.ending.is_none()).map(|it| it.source);
        self.next =
            audio.probe(started.take(4 * SWEEP), is_full, (self.next, SWEEP), &mut sample.probed);
        if self.banks.replace(audio.dress_revision()) != Some(audio.dress_revision())
            || sample.resets
        {
            sample.banks = Some(audio.banks().cloned().collect());
        }
    }

    pub fn describe(&mut self, audio: &Audio, names: &HashMap<BusId, Name>, scene: &mut Scene) {
        scene.listeners = audio.listener_views().collect();
        let rendered = self.last.rendered.as_f64();
        let seconds = rendered - std::mem::replace(&mut self.rendered, rendered);
        let worked = std::mem::take(&mut self.worked);
        let mut effect = |view: EffectView| {
            self.worked.insert(view.id, view.nanos);
            let nanos =
                view.nanos.saturating_sub(worked.get(&view.id).copied().unwrap_or(view.nanos));
            let params = view.params.into_iter().map(|(spec, value)| Parameter {
                name: spec.name().into(),
                value: Setting::Number(finite(value)),
                range: Some(
                    [*spec.range.start(), *spec.range.end()].map(|it| it.clamp(-1e30, 1e30)),
                ),
                logarithmic: spec.logarithmic,
                labels: Vec::new(),
            });
            let (name, bank_text) = audio.effect_in_bank(view.id).unzip();
            Effect {
                id: Id(view.id.to_bits()),
                name: name.unwrap_or_else(|| view.name.into()),
                bank_text,
                load: finite((nanos as f64 * 1e-9 / seconds) as f32),
                params: params.collect(),
            }
        };
        let in_banks: HashMap<_, _> = audio.named_buses().collect();
        for view in audio.bus_views() {
            let BusView {
                id,
                parent,
                volume,
                fader,
                slider,
                muted,
                soloed,
                paused,
                speed,
                sends,
                effects,
            } = view;
            let unnamed = || {
                if parent.is_none() {
                    "master".into()
                } else {
                    format!("bus {}", id.0.index).into()
                }
            };
            let meter = audio.meter(id).unwrap_or_default();
            scene.buses.push(Bus {
                id: Id(id.to_bits()),
                name: in_banks
                    .get(&id)
                    .copied()
                    .or(names.get(&id))
                    .cloned()
                    .unwrap_or_else(unnamed),
                in_bank: in_banks.contains_key(&id),
                parent: parent.map(|it| Id(it.to_bits())),
                peak: finite(meter.peak),
                rms: finite(meter.rms),
                sends: sends.into_iter().map(|(to, gain)| (Id(to.to_bits()), gain)).collect(),
                effects: effects.into_iter().map(&mut effect).collect(),
                volume,
                fader,
                slider,
                muted,
                soloed,
                paused,
                speed,
            });
        }
        if let Some(it) = audio.bus_loudness(audio.master()) {
            scene.loudness =
                [it.momentary_lufs, it.short_term_lufs, it.integrated_lufs, it.true_peak_db];
        }
        for info in audio.banks().flat_map(|bank| bank.parameters()) {
            if scene.parameters.iter().all(|other| &*other.name != info.name()) {
                scene.parameters.push(Parameter {
                    name: info.name().into(),
                    value: audio.parameter(info.name()).map(setting).unwrap_or_default(),
                    range: info.range().map(|range| [*range.start(), *range.end()]),
                    logarithmic: false,
                    labels: info.labels().map(Into::into).collect(),
                });
            }
        }
        let [rooms, portals] = audio.floor_plan().map(|outlines| {
            outlines
                .into_iter()
                .map(|(number, corners, open)| Outline {
                    name: format!("room {number}").into(),
                    corners,
                    open,
                })
                .collect()
        });
        let plan = Plan { rooms, portals };
        if plan != *self.plan {
            self.plan = Arc::new(plan);
        }
        scene.plan = self.plan.clone();
    }
}

pub(super) fn setting(value: ParameterValue) -> Setting {
    match value {
        ParameterValue::Number(number) => Setting::Number(number),
        ParameterValue::Label(label) => Setting::Label(label.into()),
    }
}
