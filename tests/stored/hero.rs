//! The chunks of an action game. The character was given the set `left`, the montage `combo` with its
//! second section queued, and a goal. It took 24 steps of 1/64 s over ground at a height of 0.125,
//! and its head was then given to a ragdoll.

use foley::Transform;
use foley::animation::{
    AnimationEvent, Animator, CharacterSnapshot, Controller, JointId, Marker, Model, Scratch,
};

use crate::assert_near;
use crate::chunks::grown;

const MODEL: &[u8] = include_bytes!("files/model-2-ranges.baked");
const CONTROLLER: &str = include_str!("files/controller-1-hero.toml");
const ANIMATOR: &[u8] = include_bytes!("files/animator-2-hero.saved");

#[test]
fn a_baked_clip_keeps_its_ranges_and_payloads() {
    for file in [MODEL, &grown(MODEL, 0)] {
        let model = Model::from_bytes(file).unwrap();
        let range = Marker::new("strike", 0.25).until(0.625).with_joint(JointId::from_index(3));
        assert_eq!(model.clips()[1].ranges(), [range.with_payload(12.5)]);
        assert_eq!(model.clips()[1].markers(), [Marker::new("grunt", 0.125).with_payload(-3.0)]);
    }
}

#[test]
fn a_hero_comes_back_in_its_montage_range_and_warp_with_its_feet_springs_and_ragdoll() {
    let rules = Controller::from_bytes(CONTROLLER, &Model::from_bytes(MODEL).unwrap()).unwrap();
    let (slot, joint) = (rules.layer("slot").unwrap(), |name| rules.model().joint(name).unwrap());
    for file in [ANIMATOR, &grown(ANIMATOR, 0)] {
        let (mut hero, mut events) = (Animator::new(&rules), Vec::new());
        hero.drain_events(&mut Vec::new());
        hero.restore(&CharacterSnapshot::from_bytes(file).unwrap());
        assert_eq!(
            (hero.set(), hero.section(slot)),
            (rules.set("left").ok(), rules.section("combo/first").ok())
        );
        let open = Vec::from_iter(hero.open_ranges().map(|range| (range.joint, range.payload)));
        assert_eq!(open, [(Some(joint("foot.R")), 12.5)]);

        let place = Transform::at([1.0 / 3.0, 0.0, 1.0]).with_yaw(0.5 * 19.0 / 27.0);
        hero.pose_mut().set_placement(place);
        hero.evaluate(&mut Scratch::new());
        let at = |name| hero.pose().world_position(joint(name)).unwrap();
        assert_near(&at("foot.L"), &[0.4272, 0.125, 0.9655]);
        assert_near(&at("tip"), &[0.1305, 0.8818, 0.5473]);
        assert_near(&at("head"), &[1.0, 2.0, 3.0]);
        assert_eq!(hero.pose().weights(joint("head")), [0.25]);

        hero.advance(0.25);
        assert_near(&(place * hero.take_root_motion()).translation, &[1.0, 0.0, 2.0]);
        hero.advance(1.0);
        hero.drain_events(&mut events);
        let ends = events.iter().filter_map(|event| match event {
            AnimationEvent::RangeEnded(range) => Some(range.time),
            AnimationEvent::MontageEnded(end) if !end.interrupted => Some(end.time),
            _ => None,
        });
        assert_near(&Vec::from_iter(ends.map(|time| time.elapsed().as_f32())), &[0.625, 0.875]);
    }
}
