//! What another language needs: ids as numbers, writers that fail, and settings read back.
#![cfg(all(feature = "audio", feature = "animation"))]

mod read_back;

use foley::animation::{
    Animation, AnimationEvent, Animator, ClipId, Controller, Curve, CurveAnimator, CurveClip,
    Detail, GoalId, Interpolation, JointMotion, LayerId, MarkerId, Model, MontageId, ParamId,
    Scratch, SectionId, SetId, StateId, Target, TriggerId,
};
use foley::audio::effect::{Block, Effect, EffectParam, ParamSpec, Reverb};
use foley::audio::{Audio, AudioConfig};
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
