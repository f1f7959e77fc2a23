//! The animation workloads, through the public API. Each is set up once and run a frame at a time.

use std::mem::discriminant;

use foley::animation::{
    Animation, AnimationEvent, Animator, Blend, CharacterId, Clip, ClipId, Controller, Curve,
    CurveAnimator, CurveClip, CurveEvent, Humanoid, Interpolation, JointId, Layer, Model, Play,
    Scratch, SkinMatrix, State, Target, Wrap,
};
use foley::tasks::Workers;
use foley::{Result, Transform};
use glam::{Mat4, Quat, Vec3};

pub const DT: f64 = 1.0 / 60.0;

/// Characters at random phases.
pub struct Crowd {
    pub animation: Animation,
    pub characters: Vec<CharacterId>,
    seeks: bool,
    random: fastrand::Rng,
    events: Vec<AnimationEvent>,
}

impl Crowd {
    pub fn new(controller: Controller, plays: &[Play], count: usize, threads: usize) -> Self {
        let mut animation = Animation::with_workers(Workers::new(threads));
        let characters: Vec<_> = (0..count).map(|_| animation.spawn(&controller)).collect();
        let mut random = fastrand::Rng::with_seed(1);
        for &character in &characters {
            plays.iter().for_each(|play| animation.play(character, play.skip(10.0 * random.f64())));
        }
        Self { animation, characters, seeks: false, random, events: Vec::new() }
    }

    /// One frame, to model matrices that are kept.
    pub fn frame(&mut self) {
        let first = self.characters.first().and_then(|first| self.animation.animator(*first));
        if let Some(layer) = first.filter(|_| self.seeks).map(|first| first.base_layer()) {
            for &character in &self.characters {
                self.animation.seek(character, layer, 1.3 * self.random.f64());
            }
        }
        self.animation.update(DT);
        self.events.clear();
        self.animation.drain_events(&mut self.events);
    }

    /// Panics unless every character was posed, with no call rejected, and unlike its neighbour.
    pub fn check(&self) {
        assert_eq!(self.animation.stats().evaluated, self.characters.len());
        assert_eq!(self.animation.rejections().last(), None);
        let matrices = |character| {
            let pose = self.animation.pose(character).expect("it is live");
            let mut matrices = vec![[0.0; 16]; pose.skeleton().joints().len()];
            pose.write_matrices(&mut matrices);
            assert!(matrices.as_flattened().iter().all(|number| number.is_finite()));
            matrices
        };
        // In a large crowd, two random phases can round to the same pose.
        let alike =
            self.characters.windows(2).filter(|pair| matrices(pair[0]) == matrices(pair[1]));
        assert!(alike.count() <= self.characters.len() / 2_000);
    }
}

/// A crowd that writes every skin matrix out on each frame, as `N` numbers.
pub struct Skinned<const N: usize> {
    crowd: Crowd,
    stride: usize,
    matrices: Vec<[f32; N]>,
}

impl<const N: usize> Skinned<N>
where
    [f32; N]: SkinMatrix,
{
    pub fn new(crowd: Crowd) -> Self {
        let skeleton = crowd.animation.pose(crowd.characters[0]).expect("it is live").skeleton();
        let stride = skeleton.skins()[0].joints().len();
        Self { matrices: vec![[0.0; N]; stride * crowd.animation.skin_places()], crowd, stride }
    }

    pub fn frame(&mut self) {
        let Crowd { animation, events, .. } = &mut self.crowd;
        animation.step(DT);
        animation.present_skins(0.0, self.stride, &mut self.matrices);
        events.clear();
        animation.drain_events(events);
    }

    /// Panics unless the buffer holds what each pose gives by itself.
    pub fn check(&self) {
        self.crowd.check();
        let (animation, mut own) = (&self.crowd.animation, vec![[0.0; 16]; self.stride]);
        for &character in &self.crowd.characters {
            animation.write_skin(character, 0, &mut own);
            let first = animation.skin_place(character).expect("it is live") * self.stride;
            for (own, written) in own.iter().zip(&self.matrices[first..]) {
                let own = Mat4::from_cols_array(own);
                assert!(
                    if N == 12 { own.transpose() } else { own }.to_cols_array()[..N] == *written
                );
            }
        }
    }
}

/// One clip each.
pub fn single(model: &Model, count: usize) -> Result<Crowd> {
    Ok(Crowd::new(model.into(), &[model.clip("Walk_Loop")?.into()], count, 1))
}

/// One clip each, at a random time on each frame.
pub fn seek(model: &Model, count: usize) -> Result<Crowd> {
    Ok(Crowd { seeks: true, ..single(model, count)? })
}

/// Two clips blended by `speed`, a masked third and an additive fourth, under `idle_layers` at
/// weight zero. Also gives what starts each of the three layers.
pub fn rig_controller(
    model: &Model,
    damping: f64,
    idle_layers: usize,
) -> Result<(Controller, Vec<Play>)> {
    let blend = Blend::line("speed", [(0.0, "Walk_Loop"), (1.0, "Jog_Fwd_Loop")]);
    let upper = Layer::new("upper").weight(0.8).mask("DEF-spine.001");
    let builder = Controller::builder()
        .damped_float("speed", 0.5, damping)
        .layer(Layer::new("base").state(State::new("move", blend)))
        .layer(upper.state(State::new("reload", "Pistol_Reload")))
        .layer(Layer::new("flinch").weight(0.5).additive().state(State::new("hit", "Hit_Chest")));
    let idle = |index| {
        Layer::new(&format!("idle {index}")).weight(0.0).state(State::new("dance", "Dance_Loop"))
    };
    let controller =
        (0..idle_layers).map(idle).fold(builder, |all, layer| all.layer(layer)).build(model)?;
    let plays = ["move", "reload", "hit"].iter().map(|name| controller.state(name).map(Play::new));
    let plays = plays.collect::<Result<Vec<_>>>()?;
    Ok((controller, plays))
}

/// Characters of [`rig_controller`] that nobody steers.
pub fn rig(model: &Model, count: usize, threads: usize, idle_layers: usize) -> Result<Crowd> {
    let (controller, plays) = rig_controller(model, 0.0, idle_layers)?;
    Ok(Crowd::new(controller, &plays, count, threads))
}

/// Times at 30 keys a second, and the keys of each translation and rotation that moves.
fn moving_tracks(model: &Model, clip: ClipId) -> (Vec<f32>, Vec<(Target, Vec<f32>)>) {
    let keys = (model.get(clip).expect("it is the model's").duration().as_f32() * 30.0).round();
    let times: Vec<_> = (0..=keys as usize).map(|key| key as f32 / 30.0).collect();
    let (mut animator, mut scratch) = (Animator::new(model), Scratch::new());
    animator.pose_mut().keep_locals(true);
    let poses = Vec::from_iter(times.iter().map(|time| {
        animator.play(Play::new(clip).wrap(Wrap::Once).skip(*time));
        animator.evaluate(&mut scratch);
        animator.pose().clone()
    }));
    let mut tracks = Vec::new();
    for joint in (0..model.skeleton().joints().len()).map(JointId::from_index) {
        let locals = || poses.iter().filter_map(|pose| pose.local(joint));
        for (target, width, values) in [
            (Target::Translation(joint), 3, Vec::from_iter(locals().flat_map(|l| l.translation))),
            (Target::Rotation(joint), 4, Vec::from_iter(locals().flat_map(|l| l.rotation))),
        ] {
            let mut gaps =
                values.iter().zip(values[..width].iter().cycle()).map(|(a, b)| (a - b).abs());
            if gaps.any(|gap| gap > 1e-3) {
                tracks.push((target, values));
            }
        }
    }
    (times, tracks)
}

/// `source`'s walk retargeted to `target`, and a clip that moves exactly the same joints with the
/// keys of `target`'s own clip whose name starts with `native`. A joint that holds still there takes
/// the keys of another.
pub fn retargeted_and_native(
    source: &Model,
    target: &Model,
    native: &str,
    count: usize,
) -> Result<[Crowd; 2]> {
    let native = target.clips().iter().find(|clip| clip.name().starts_with(native));
    let (times, own) = moving_tracks(target, native.expect("the target has the clip").id());
    let ([theirs, ours], mut target) =
        ([source, target].map(|m| Humanoid::guess(m.skeleton())), target.clone());
    let walk =
        target.retarget_clip("borrowed", &ours, source, &theirs, source.clip("Walk_Loop")?)?.clip();

    let moved = |model: &Model, clip| {
        Vec::from_iter(moving_tracks(model, clip).1.into_iter().map(|(at, _)| at))
    };
    let curves = moved(&target, walk).into_iter().map(|wanted| {
        let alike = own.iter().filter(|(at, _)| discriminant(at) == discriminant(&wanted));
        let (_, keys) = alike.min_by_key(|(at, _)| *at != wanted).expect("the clip has such keys");
        Curve::new(wanted, Interpolation::Linear, &*times, keys)
    });
    let native = target.add_clip(&CurveClip::new("native", curves.collect::<Result<Vec<_>>>()?))?;
    assert!(moved(&target, walk).len() >= 10 && moved(&target, walk) == moved(&target, native));
    Ok([walk, native].map(|clip| Crowd::new((&target).into(), &[clip.into()], count, 1)))
}

/// The memory of a model's clips.
pub fn bytes(model: &Model) -> usize {
    model.clips().iter().map(Clip::memory_bytes).sum()
}

/// Objects with three curves each.
pub struct Props {
    pub animators: Vec<CurveAnimator>,
    pub transforms: Vec<Transform>,
    events: Vec<CurveEvent>,
}

impl Props {
    /// One frame.
    pub fn frame(&mut self) {
        CurveAnimator::update_all(&mut self.animators, DT, &mut self.transforms, &mut self.events);
    }

    /// Panics unless each transform is what a plain search of its curves gives.
    pub fn check(&self) {
        for (animator, ours) in self.animators.iter().zip(&self.transforms) {
            for (curve, ours) in animator.clip().curves().iter().zip([
                &ours.translation[..],
                &ours.rotation,
                &ours.scale,
            ]) {
                let mut truth = [0.0; 4];
                curve.sample(animator.playhead().as_f32(), &mut truth);
                assert!(ours.iter().zip(truth).all(|(ours, truth)| (ours - truth).abs() < 1e-4));
            }
        }
    }
}

/// Translation, rotation and scale from 64 distinct clips of 31 keys.
pub fn props(count: usize) -> Result<Props> {
    let mut random = fastrand::Rng::with_seed(1);
    let times: Vec<_> = (0..31).map(|key| key as f32 / 30.0).collect();
    let mut clips = Vec::new();
    for _ in 0..64 {
        let (joint, mut point) =
            (JointId::from_index(0), || Vec3::from([(); 3].map(|()| random.f32())));
        let turns = times.iter().flat_map(|_| Quat::from_scaled_axis(point()).to_array()).collect();
        let [places, sizes] =
            [(); 2].map(|()| times.iter().flat_map(|_| point().to_array()).collect());
        let keys: [(_, Vec<f32>); 3] = [
            (Target::Translation(joint), places),
            (Target::Rotation(joint), turns),
            (Target::Scale(joint), sizes),
        ];
        let curves = keys
            .into_iter()
            .map(|(target, keys)| Curve::new(target, Interpolation::Linear, &*times, &keys));
        clips.push(CurveClip::new("", curves.collect::<Result<Vec<_>>>()?));
    }
    let mut animators: Vec<_> = clips.iter().cycle().take(count).map(CurveAnimator::new).collect();
    animators.iter_mut().for_each(|animator| animator.seek(random.f64()));
    Ok(Props { animators, transforms: vec![Transform::IDENTITY; count], events: Vec::new() })
}
