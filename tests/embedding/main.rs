//! What another language needs: ids as numbers, writers that fail, and settings read back.
#![cfg(all(feature = "audio", feature = "animation"))]

use foley::animation::{
    Animation, AnimationEvent, Animator, ClipId, Controller, Curve, CurveAnimator, CurveClip,
    Detail, GoalId, Interpolation, JointMotion, LayerId, MarkerId, Model, MontageId, ParamId,
    Scratch, SectionId, SetId, StateId, Target, TriggerId,
};
use foley::audio::effect::{Block, Effect, EffectParam, ParamSpec, Reverb};
use foley::audio::{Audio, AudioConfig, Cue, Sound};
use foley::{ErrorKind, RejectReason, Transform};

const CONTROLLER: &str = r#"
version = 1
parameters = { first = { type = "int" }, speed = { type = "float" }, go = { type = "trigger" } }
goals = { cover = {}, enemy = {} }
clips.walk.footfalls = { name = "step", feet = ["foot.L", "foot.R"] }
sets.hurried = { walk = "run" }
montages.other.sections = [{ name = "only", clip = "hit" }]
montages.combo.sections = [{ name = "one", clip = "hit" }, { name = "two", clip = "jump" }]

[[layers]]
name = "base"
states = [{ name = "idle", clip = "idle" }, { name = "walk", clip = "walk" }]

[[layers]]
name = "action"
"#;

fn humanoid() -> Model {
    Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/humanoid.glb")).unwrap()
}

#[test]
fn ids_work_after_a_trip_through_numbers() {
    let it = Controller::from_bytes(CONTROLLER, &humanoid()).unwrap();
    let mut hero = Animator::new(&it);
    let speed = ParamId::<f32>::from_bits(it.param::<f32>("speed").unwrap().to_bits());
    let go = TriggerId::from_bits(it.trigger("go").unwrap().to_bits());
    let enemy = GoalId::from_bits(it.goal("enemy").unwrap().to_bits());
    let action = LayerId::from_bits(it.layer("action").unwrap().to_bits());
    let step = MarkerId::from_bits(it.marker("step").unwrap().to_bits());
    hero.set_param(speed, 2.5);
    hero.trigger(go);
    hero.set_goal(enemy, Transform::at([1.0, 2.0, 3.0]));
    hero.play(StateId::from_bits(it.state("walk").unwrap().to_bits()));
    hero.advance(1.0);
    let mut events = Vec::new();
    hero.drain_events(&mut events);
    assert!(events.iter().any(|e| matches!(e, AnimationEvent::Marker(e) if e.marker == step)));
    hero.use_set(Some(SetId::from_bits(it.set("hurried").unwrap().to_bits())), 0.0);
    hero.play_montage(MontageId::from_bits(it.montage("combo").unwrap().to_bits()));
    hero.jump_to_section(SectionId::from_bits(it.section("combo/two").unwrap().to_bits()));

    assert_eq!(hero.rejections().last(), None);
    assert_eq!(hero.param(it.param::<f32>("speed").unwrap()), Some(2.5));
    assert!(hero.is_triggered(it.trigger("go").unwrap()));
    assert!(hero.goal(it.goal("enemy").unwrap()).is_some());
    assert!(hero.goal(it.goal("cover").unwrap()).is_none());
    assert_eq!(hero.set(), it.set("hurried").ok());
    assert_eq!(hero.section(action), it.section("combo/two").ok());

    let (mut plain, run) = (Animator::new(it.model()), it.model().clip("run").unwrap());
    plain.play(ClipId::from_bits(run.to_bits()));
    let mut playing = Vec::new();
    plain.playing(&mut playing);
    assert_eq!(playing[0].clip, run);
}

#[test]
fn numbers_that_no_id_gave_are_rejected() {
    let it = Controller::from_bytes(CONTROLLER, &humanoid()).unwrap();
    let mut hero = Animator::new(&it);
    hero.play(ClipId::from_bits(7));
    hero.play(StateId::from_bits(0));
    hero.play_montage(MontageId::from_bits(7));
    hero.trigger(TriggerId::from_bits(it.param::<f32>("speed").unwrap().to_bits()));
    hero.set_param(ParamId::<f32>::from_bits(it.param::<i32>("first").unwrap().to_bits()), 0.5);
    assert_eq!(hero.rejections().count(RejectReason::StaleId), 5);
}

#[test]
fn checked_writers_write_all_or_nothing() {
    let (model, mut animation) = (humanoid(), Animation::new());
    let [first, second] = [(); 2].map(|()| animation.spawn(&model));
    animation.play(second, model.clip("walk").unwrap());
    animation.update(0.3);
    let skeleton = model.skeleton();
    let (joints, skinned) = (skeleton.joints().len(), skeleton.skins()[0].joints().len());
    let kind = |result: foley::Result<()>| result.err().map(|error| error.kind());
    let (short, missing) = (Some(ErrorKind::InvalidArgument), Some(ErrorKind::NotFound));

    let blank = vec![[7.0; 16]; 2 * skinned];
    let (mut out, mut rows) = (blank.clone(), vec![[7.0; 12]; skinned]);
    let (mut locals, mut motions) =
        (vec![Transform::IDENTITY; joints], vec![JointMotion::default(); joints]);
    let pose = animation.pose(second).unwrap().clone();
    assert_eq!(kind(pose.try_write_matrices(&mut out[..joints - 1])), short);
    assert_eq!(kind(pose.try_write_locals(&mut locals[1..])), short);
    assert_eq!(kind(pose.try_write_skin_3x4(0, &mut rows[1..])), short);
    assert_eq!(kind(pose.try_write_skin_dual_quaternions(0, &mut rows[1..])), short);
    assert_eq!(kind(animation.try_write_skin(second, 0, &mut out[..skinned - 1])), short);
    assert_eq!(kind(animation.try_write_skin(second, 1, &mut out)), missing);
    assert_eq!(kind(animation.try_write_skin(Default::default(), 0, &mut out)), missing);
    assert_eq!(kind(animation.try_write_motions(second, &mut motions[1..])), short);
    assert_eq!(kind(animation.try_write_skins(skinned - 1, &mut out)), short);
    assert_eq!(kind(animation.try_write_skins(skinned, &mut out[1..])), short);
    assert_eq!(kind(animation.try_present_skins(0.0, usize::MAX, &mut out)), short);
    let mut alone = Animator::new(&model);
    assert_eq!(kind(alone.try_write_motions(&mut Scratch::new(), &mut motions[1..])), short);
    assert!(out == blank && rows.iter().all(|row| *row == [7.0; 12]));

    let mut plain = blank.clone();
    animation.write_skins(skinned, &mut plain);
    animation.try_write_skins(skinned, &mut out).unwrap();
    assert!(out == plain && out != blank);
    animation.try_write_skin(second, 0, &mut out[..skinned]).unwrap();
    assert!(out[..skinned] == plain[skinned..]);
    pose.try_write_locals(&mut locals).unwrap();
    animation.try_write_motions(second, &mut motions).unwrap();

    // One that is not seen needs no room.
    animation.set_detail(second, Detail::HEARD);
    let place = animation.skin_place(first).unwrap();
    assert_eq!(Vec::from_iter(animation.written_skins()), [(place, skinned)]);
    animation.try_present_skins(0.0, skinned, &mut out[..skinned]).unwrap();

    let target = Target::Value("glow".into());
    let curve = Curve::new(target, Interpolation::Linear, [0.0], &[3.0, 4.0]).unwrap();
    let (mut curves, mut values) = (CurveAnimator::new(&CurveClip::new("", [curve])), [0.0; 2]);
    assert_eq!((kind(curves.try_write_values(&mut values[..1])), values), (short, [0.0; 2]));
    assert_eq!((kind(curves.try_write_values(&mut values)), values), (None, [3.0, 4.0]));
}

#[test]
fn settings_read_back() {
    let (mut audio, _mixer) = Audio::offline(AudioConfig::default().units_per_metre(2.0)).unwrap();
    let sound = Sound::from_samples(48_000, 1, &[0.1; 480]).unwrap();
    let cue = Cue::new(&sound).looping().volume(0.5).pitch(1.5).priority(9).pan(-0.25);
    let it = audio.play(cue.spread(0.3).radius(2.0).occlusion(0.4).low_pass(900.0).high_pass(80.0));
    let getters = [
        Audio::volume,
        Audio::pitch,
        Audio::pan,
        Audio::spread,
        Audio::radius,
        Audio::occlusion,
        Audio::low_pass,
        Audio::high_pass,
    ];
    let expected = [0.5, 1.5, -0.25, 0.3, 2.0, 0.4, 900.0, 80.0];
    assert_eq!(getters.map(|get| get(&audio, it)), expected.map(Some));
    assert_eq!(getters.map(|get| get(&audio, Default::default())), [None; 8]);
    audio.fade_volume(it, 0.1, 5.0);
    audio.fade_pitch(it, 4.0, 5.0);
    audio.set_muted(it, true);
    audio.update(0.1);
    assert_eq!((audio.volume(it), audio.pitch(it)), (Some(0.1), Some(4.0)));
    assert_eq!(
        (audio.priority(it), audio.is_muted(it), audio.is_paused(it)),
        (Some(9), true, false)
    );
    audio.set_paused(it, true);
    assert!(audio.is_paused(it));

    let ears = Transform::at([2.0, 4.0, 6.0]).with_rotation([0.5; 4]);
    audio.set_listener(1, ears);
    assert_eq!([0, 1, 9].map(|at| audio.listener(at)), [None, Some(ears), None]);

    let [a, b] = [(); 2].map(|()| audio.add_bus(audio.master()).unwrap());
    audio.add_send(a, b, 0.25).unwrap();
    audio.set_bus_muted(a, true);
    audio.set_bus_soloed(b, true);
    audio.set_bus_paused(b, true);
    audio.set_bus_speed(a, 0.5);
    let flags = |it| [audio.is_bus_muted(it), audio.is_bus_soloed(it), audio.is_bus_paused(it)];
    assert_eq!([a, b].map(flags), [[true, false, false], [false, true, true]]);
    assert_eq!((audio.send(a, b), audio.send(b, a)), (Some(0.25), None));
    assert_eq!([a, b].map(|it| audio.bus_speed(it)), [Some(0.5), Some(1.0)]);
}

#[test]
fn an_effects_parameters_can_be_named_as_the_game_runs() {
    struct Scripted;
    impl Effect for Scripted {
        fn params(&self) -> Vec<ParamSpec> {
            Vec::from_iter((0..3).map(|at| ParamSpec::named(format!("tap {at}"), 0.5, 0.0..=1.0)))
        }
        fn process(&mut self, _: &mut Block<'_>) {}
    }
    let (mut audio, _mixer) = Audio::offline(AudioConfig::default()).unwrap();
    let scripted = audio.add_effect(audio.master(), Scripted).unwrap();
    let reverb = audio.add_effect(audio.master(), Reverb::new(1.0)).unwrap();
    assert_eq!(audio.param_named(scripted, "tap 2").map(EffectParam::index), Some(2));
    assert_eq!(audio.param_named(scripted, "tap 3"), None);
    assert_eq!(audio.param_named(reverb, "wet"), Some(Reverb::WET));
}
