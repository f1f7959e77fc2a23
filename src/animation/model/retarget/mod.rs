//! Turns one humanoid's clip into an ordinary clip of another.
//!
//! A `survey` of each model finds its `neutral` pose and makes it a `body`. The target becomes a
//! `puppet` that follows the source, `contacts` place it, and `keys` writes the result.

mod average;
mod body;
mod contacts;
mod hold;
mod keys;
mod neutral;
mod puppet;
mod survey;

use self::body::Body;
use self::contacts::Contacts;
use self::puppet::Puppet;
use self::survey::Survey;
use super::humanoid::SIDES;
use super::{Binding, Bone, Clip, ClipId, Humanoid, Model};
use crate::Result;
use crate::animation::JointId;
use crate::animation::curve::CurveClip;

/// Frames are added to a clip that has fewer a second, so that contacts hold between them.
const LEAST_RATE: f32 = 29.0;
/// How many frames stand for each where a joint is moved along an arc by keys of its place.
const ARC_FRAMES: f32 = 4.0;
/// A clip in which a leg turns by more radians in a frame gets twice the frames.
const FLICK: f32 = 0.3;
/// A contact that is missed by more than this share of a leg is reported.
const MISSED: f32 = 0.05;

/// Where [`Model::retarget`] takes clips from, and what it cannot tell from the models alone.
///
/// ```
/// use foley::animation::{Model, Retarget};
///
/// let library = Model::load("assets/fighting.glb")?;
/// let mut hero = Model::load("assets/humanoid.glb")?;
/// let kick = hero.retarget("kick", library.clip("kick")?, &Retarget::new(&library))?.clip();
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Retarget {
    source: Model,
    source_map: Option<Humanoid>,
    target_map: Option<Humanoid>,
    reference: Option<Model>,
    target_reference: Option<Model>,
    contacts: bool,
}

impl Retarget {
    /// Takes clips from `source`, with each model's [own bone map](Model::humanoid) and neutral pose.
    pub fn new(source: &Model) -> Self {
        Self {
            source: source.clone(),
            source_map: None,
            target_map: None,
            reference: None,
            target_reference: None,
            contacts: true,
        }
    }

    /// Gives the source's bone map.
    #[must_use]
    pub fn source_map(self, map: Humanoid) -> Self {
        Self { source_map: Some(map), ..self }
    }

    /// Gives the target's bone map.
    #[must_use]
    pub fn target_map(self, map: Humanoid) -> Self {
        Self { target_map: Some(map), ..self }
    }

    /// Takes the source's neutral pose from another model of the same rig, by joint name. A file
    /// that holds only clips often needs it.
    #[must_use]
    pub fn reference(self, model: &Model) -> Self {
        Self { reference: Some(model.clone()), ..self }
    }

    /// Like [`Self::reference`], for the target.
    #[must_use]
    pub fn target_reference(self, model: &Model) -> Self {
        Self { target_reference: Some(model.clone()), ..self }
    }

    /// Whether limbs bend to keep feet and hands on the floor, and hands together, as they do by
    /// default. Otherwise each points exactly as the source's does, and only the hips shift.
    #[must_use]
    pub fn contacts(self, contacts: bool) -> Self {
        Self { contacts, ..self }
    }
}

/// What is worked out once for a pair of models.
struct Pairing<'a> {
    how: &'a Retarget,
    source: Body,
    target: Body,
    puppet: Puppet,
    warnings: Vec<String>,
}

impl<'a> Pairing<'a> {
    fn new(how: &'a Retarget, target: &Model) -> Result<Self> {
        let mut warnings = Vec::new();
        let mut survey =
            |role, model: &Model, map: &Option<Humanoid>, reference: &Option<Model>| {
                let map = map.clone().unwrap_or_else(|| model.humanoid());
                Survey { role, model, map, reference: reference.as_ref() }.body(&mut warnings)
            };
        let source = survey("source", &how.source, &how.source_map, &how.reference)?;
        let target = survey("target", target, &how.target_map, &how.target_reference)?;
        Ok(Self { how, puppet: Puppet::new(&source, &target), source, target, warnings })
    }

    fn frame_times(&self, clip: &Clip) -> Vec<f32> {
        let on_arcs = keys::detached(&self.target, &self.puppet).contains(&true);
        let frames = clip.packed.frame_times(clip.duration.as_f32());
        let bends = self.how.contacts && !self.puppet.same_legs;
        let flicks = bends && flicks_a_leg(clip, &self.source, &frames);
        let rate = LEAST_RATE * if on_arcs { ARC_FRAMES } else { 1.0 + f32::from(flicks) };
        let fill = |pair: &[f32]| {
            let (from, span) = (pair[0], pair[1] - pair[0]);
            let parts = (span * rate).ceil().clamp(1.0, 64.0);
            (0..parts as u32).map(move |part| from + span * part as f32 / parts)
        };
        frames.windows(2).flat_map(fill).chain(frames.last().copied()).collect()
    }

    fn add(&self, model: &mut Model, name: &str, clip: ClipId) -> Result<Binding> {
        let Self { how, source, target, puppet, .. } = self;
        let clip = how.source.clip_to_copy(clip)?;
        let times = self.frame_times(clip);
        model.allowance().spend(times.len().saturating_mul(7 * puppet.links.len()))?;

        let contacts = Contacts::new(source, target, puppet);
        let (mut stances, mut marks) = (Vec::new(), Vec::new());
        clip.packed.each_pose(&source.skeleton, &times, |pose| {
            stances.push(puppet.follow(source, pose));
            marks.push(contacts.marks(pose));
        });
        let missed = contacts.keep(&times, &marks, &mut stances, how.contacts);
        let mut curves = keys::curves(target, puppet, &times, &stances)?;
        if !source.skeleton.float_names().is_empty() {
            let own = clip.packed.unpack(&source.skeleton, clip.duration.as_f32())?;
            curves.extend(own.into_iter().filter(|curve| curve.target().joint().is_none()));
        }
        let curves = CurveClip::new(name, curves);

        let mut joints = vec![None; source.skeleton.joints().len()];
        for link in &puppet.links {
            link.follows.iter().for_each(|(from, _)| joints[from.index()] = Some(link.joint));
        }
        for (bone, from) in source.map.bones() {
            joints[from.index()] = target.map.joint(bone).or(joints[from.index()]);
        }
        let unbound = (0..joints.len()).filter(|at| joints[*at].is_none()).map(JointId::from_index);
        let unbound = varying(clip, source, &times, unbound.collect());
        let mut binding = model.add_copy(curves, &how.source, clip, &joints, unbound)?;
        binding.warnings.clone_from(&self.warnings);
        if missed > MISSED {
            binding.warnings.push(format!(
                "in clip \"{name}\" a hand or foot falls short of its contact by {:.0}% of a leg; \
                 the target cannot reach it",
                missed * 100.0
            ));
        }
        Ok(binding)
    }
}

/// Whether a leg turns so far between two frames that one of another shape would slip there.
fn flicks_a_leg(clip: &Clip, source: &Body, times: &[f32]) -> bool {
    let [[a, b, c], [d, e, f]] = SIDES.map(Bone::leg);
    let joints = [a, b, c, d, e, f].map(|bone| source.map.joint(bone));
    let (mut last, mut flicks) = ([None; 6], false);
    clip.packed.each_pose(&source.skeleton, times, |pose| {
        let now = joints.map(|joint| Some(pose.rotation(joint?)));
        let pairs = now.into_iter().zip(std::mem::replace(&mut last, now));
        flicks |= pairs.filter_map(|(a, b)| Some(a?.angle_between(b?))).any(|turn| turn > FLICK);
    });
    flicks
}

/// Those of `joints` that a clip does not hold still.
fn varying(clip: &Clip, source: &Body, times: &[f32], joints: Vec<JointId>) -> Vec<JointId> {
    let mut seen: Vec<_> = joints.into_iter().map(|joint| (joint, None, false)).collect();
    clip.packed.each_pose(&source.skeleton, times, |pose| {
        for (joint, first, varies) in &mut seen {
            *varies |= *first.get_or_insert(pose.local(*joint)) != pose.local(*joint);
        }
    });
    seen.into_iter().filter_map(|(joint, _, varies)| varies.then_some(joint)).collect()
}

impl Model {
    /// Adds a clip of another humanoid under `name`, refitted to this one's proportions, bone axes
    /// and rest pose. The result is an ordinary clip, and costs the same to play.
    ///
    /// Bones keep their lengths, and travel is scaled by the length of the legs. Markers and custom
    /// floats come too. Extract root motion after. The [warnings](Binding::warnings) say if a bone map or a neutral
    /// pose is doubtful, and what to give.
    ///
    /// # Errors
    /// If a map lacks the hips or legs, a reference is of another rig, or the clip is not one of
    /// the source's or has had its root motion extracted.
    pub fn retarget(&mut self, name: &str, clip: ClipId, how: &Retarget) -> Result<Binding> {
        Pairing::new(how, self)?.add(self, name, clip)
    }

    /// A new model with this one's skeleton and, in place of its clips, all of the source's,
    /// [retargeted](Self::retarget) under their own names. A report on each comes with it.
    ///
    /// # Errors
    /// As [`Self::retarget`].
    pub fn retarget_all(&self, how: &Retarget) -> Result<(Model, Vec<Binding>)> {
        let (pairing, mut model) = (Pairing::new(how, self)?, self.without_clips());
        let add = |clip: &Clip| pairing.add(&mut model, clip.name(), clip.id());
        let bindings = how.source.clips().iter().map(add).collect::<Result<_>>()?;
        Ok((model, bindings))
    }

    /// [`Self::retarget`] with both bone maps given and [contacts](Retarget::contacts) off. `map`
    /// is this model's.
    ///
    /// # Errors
    /// As [`Self::retarget`].
    pub fn retarget_clip(
        &mut self,
        name: &str,
        map: &Humanoid,
        source: &Model,
        source_map: &Humanoid,
        clip: ClipId,
    ) -> Result<Binding> {
        let how = Retarget::new(source).source_map(source_map.clone()).target_map(map.clone());
        self.retarget(name, clip, &how.contacts(false))
    }
}
