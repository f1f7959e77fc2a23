//! Puts the arena's hero through its paces, and measures what a player would see. The benchmarks
//! print the same figures.

use std::f32::consts::FRAC_PI_2;
use std::path::Path;

use foley::Transform;
use foley::animation::*;
use glam::{Mat4, Quat, Vec3};

use crate::ASSETS;

pub const DT: f32 = 1.0 / 60.0;

/// The arena's rules without its costume: for our humanoid, or for the main rig at a path.
pub fn rules(main_rig: Option<&Path>) -> (Model, String) {
    let mut model =
        Model::load(main_rig.unwrap_or(Path::new(&format!("{ASSETS}/humanoid.glb")))).unwrap();
    if main_rig.is_none() {
        let library = Model::load(format!("{ASSETS}/fighting.glb")).unwrap();
        for clip in library.clips() {
            model.bind_clip(clip.name(), &library, clip.id()).unwrap();
        }
    }
    let name = if main_rig.is_some() { "arena_library" } else { "arena" };
    let text = std::fs::read_to_string(format!("{ASSETS}/{name}.toml")).unwrap();
    (model, text.split("[springs]").next().unwrap().into())
}

pub fn controller(main_rig: Option<&Path>) -> Controller {
    let (model, text) = rules(main_rig);
    Controller::from_bytes(text, &model).unwrap()
}

pub struct Hero {
    pub animator: Animator,
    pub place: Transform,
    scratch: Scratch,
}

impl Hero {
    pub fn new(controller: &Controller, params: &[(&str, f32)]) -> Self {
        let mut animator = Animator::new(controller);
        for (name, value) in params {
            animator.snap_param(controller.param(name).unwrap(), *value);
        }
        Self { animator, place: Transform::IDENTITY, scratch: Scratch::new() }
    }

    /// One frame, on ground of a height along Z. The capsule goes by `capsule`'s.
    pub fn walk(&mut self, dt: f32, ground: &dyn Fn(f32) -> f32, capsule: &dyn Fn(f32) -> f32) {
        self.animator.advance(dt);
        self.place = self.place * self.animator.take_root_motion();
        self.place.translation[1] = capsule(self.place.translation[2]);
        self.animator.pose_mut().set_placement(self.place);
        self.animator.find_ground(|rays| {
            for ray in rays {
                let z = ray.origin()[2];
                ray.hit(ground(z), [0.0, 1e-3, ground(z) - ground(z + 1e-3)]);
            }
        });
        self.animator.evaluate(&mut self.scratch);
    }

    pub fn frame(&mut self) {
        self.walk(DT, &|_| 0.0, &|_| 0.0);
    }

    pub fn joint(&self, bone: Bone) -> JointId {
        self.animator.model().humanoid().joint(bone).unwrap()
    }

    pub fn at(&self, joint: JointId) -> Vec3 {
        self.animator.pose().world_position(joint).unwrap().into()
    }

    pub fn matrix(&self, joint: JointId) -> Mat4 {
        Mat4::from_cols_array(&self.place.to_matrix())
            * Mat4::from_cols_array(&self.animator.pose().matrix(joint).unwrap())
    }
}

/// The worst of walking up and down stairs and a slope, in centimetres.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footwork {
    /// How far a planted toe goes: over the ground, and in all.
    pub slide: f32,
    pub travel: f32,
    /// How far a planted toe is from where the ground would have it.
    pub gap: f32,
    /// How far IK moves the hips in a frame.
    pub hips_step: f32,
    pub stances: usize,
}

/// A foot counts as planted while a twin with no IK, on level ground, has its toe low and slow.
pub fn footwork(controller: &Controller, params: &[(&str, f32)]) -> Footwork {
    let mut worst = Footwork::default();
    let slope = |z: f32| (z - 1.0).clamp(0.0, 4.0) * 25_f32.to_radians().tan();
    for (sign, tread) in
        [1.0, -1.0].into_iter().flat_map(|sign| [0.0, 0.28, 0.3, 0.33].map(|it| (sign, it)))
    {
        let ramp = |z: f32| {
            sign * if tread > 0.0 {
                0.17 * ((z - 1.0) / tread + 0.5).clamp(0.0, 12.0)
            } else {
                slope(z)
            }
        };
        let ground = |z: f32| if tread > 0.0 { (ramp(z) / 0.17).round() * 0.17 } else { ramp(z) };
        // Some games snap the capsule to each stair, and some lay a ramp over them.
        for snaps in [false, true] {
            let capsule: &dyn Fn(f32) -> f32 = if snaps { &ground } else { &ramp };
            walk_over(controller, params, (&ground, capsule, snaps), &mut worst);
        }
    }
    worst
}

type Course<'a> = (&'a dyn Fn(f32) -> f32, &'a dyn Fn(f32) -> f32, bool);

fn walk_over(
    controller: &Controller,
    params: &[(&str, f32)],
    (ground, capsule, snaps): Course<'_>,
    worst: &mut Footwork,
) {
    let [mut hero, mut twin] = [(); 2].map(|()| Hero::new(controller, params));
    twin.animator.snap_param(controller.param("grounded").unwrap(), 0.0);
    let toes = [Side::Left, Side::Right].map(|side| hero.joint(Bone::Toes(side)));
    let (hips, rest) = (hero.joint(Bone::Hips), toes.map(|toe| hero.at(toe).y));
    let (mut before, mut landed, mut lifted) = (toes.map(|toe| twin.at(toe)), [None; 2], None);
    while hero.place.translation[2] < 6.0 {
        hero.walk(DT, ground, capsule);
        twin.frame();
        // The jumps of a capsule that snaps are for IK to take out, so there it is the world that counts.
        let lift =
            hero.at(hips).y - twin.at(hips).y - if snaps { 0.0 } else { hero.place.translation[1] };
        worst.hips_step =
            worst.hips_step.max(100.0 * (lift - lifted.replace(lift).unwrap_or(lift)).abs());
        for (side, toe) in toes.into_iter().enumerate() {
            let (free, now) = (twin.at(toe), hero.at(toe));
            let speed = free.distance(std::mem::replace(&mut before[side], free)) / DT;
            if free.y > rest[side] + 0.015 || speed > 0.2 {
                landed[side] = None;
                continue;
            }
            worst.stances += usize::from(landed[side].is_none());
            let (start, free_start): (Vec3, f32) = *landed[side].get_or_insert((now, free.y));
            worst.slide = worst.slide.max(100.0 * (now - start).with_y(0.0).length());
            worst.travel =
                worst.travel.max(100.0 * (now - start - Vec3::Y * (free.y - free_start)).length());
            // On a stair's edge the heel may bear the foot.
            let gaps =
                (0..=25).map(|back| (now.y - free.y - ground(now.z - 0.01 * back as f32)).abs());
            worst.gap = worst.gap.max(100.0 * gaps.fold(f32::MAX, f32::min));
        }
    }
}

/// The worst angle, in degrees, between the hand's aim and its goal while jogging, sprinting and
/// strafing. With no goal, that is straight ahead.
pub fn aim_degrees(controller: &Controller, has_goal: bool) -> f32 {
    let mut still = Hero::new(controller, &[("aiming", 1.0)]);
    (0..30).for_each(|_| still.frame());
    let hand = still.joint(Bone::Hand(Side::Right));
    let (barrel, mut worst) = (still.matrix(hand).inverse().transform_vector3(Vec3::Z), 0.0_f32);
    for (speed, heading) in
        [(3.3, 0.0), (7.0, 0.0), (2.0, FRAC_PI_2), (4.0, -FRAC_PI_2), (4.0, 0.7)]
    {
        let mut hero =
            Hero::new(controller, &[("aiming", 1.0), ("speed", speed), ("heading", heading)]);
        let goal = Vec3::new(3.0, 4.0, 20.0);
        if has_goal {
            hero.animator.set_goal(controller.goal("enemy").unwrap(), Transform::at(goal));
        }
        for frame in 0..110 {
            hero.frame();
            let wanted = if has_goal { goal - hero.at(hand) } else { Vec3::Z };
            let aim = hero.matrix(hand).transform_vector3(barrel);
            let error = aim.cross(wanted).length().atan2(aim.dot(wanted)).to_degrees();
            worst = if frame > 20 { worst.max(error) } else { worst };
        }
    }
    worst
}

/// The worst miss of a warped roll, in centimetres and in degrees, for goals at half to twice its
/// reach and up to 90° aside, still and moving.
pub fn warp_miss(controller: &Controller) -> [f32; 2] {
    let (cover, tumble) = (controller.goal("cover").unwrap(), controller.marker("tumble").unwrap());
    let roll = |goal: Option<&dyn Fn(f32) -> Transform>| {
        let (mut hero, mut events) = (Hero::new(controller, &[]), Vec::new());
        hero.animator.trigger(controller.trigger("roll").unwrap());
        for frame in 0..200 {
            let goal = goal.map(|goal| goal(frame as f32 * DT));
            goal.into_iter().for_each(|goal| hero.animator.set_goal(cover, goal));
            hero.frame();
            hero.animator.drain_events(&mut events);
            if events
                .drain(..)
                .any(|it| matches!(it, AnimationEvent::RangeEnded(it) if it.marker == tumble))
            {
                return (hero.place, goal.unwrap_or_default());
            }
        }
        panic!("the roll never ended");
    };
    let (reach, mut worst) = (Vec3::from(roll(None).0.translation).length(), [0.0_f32; 2]);
    assert!(reach > 2.0);
    for share in [0.5, 1.0, 2.0] {
        for (aside, drift) in
            [0.0, 0.8, FRAC_PI_2, -FRAC_PI_2].into_iter().flat_map(|it| [(it, 0.0), (it, 1.0)])
        {
            let start = Quat::from_rotation_y(aside) * Vec3::Z * reach * share;
            let goal = |time: f32| {
                Transform::at(start + Vec3::X * drift * time).with_yaw(aside + 0.3 * drift * time)
            };
            let (place, goal) = roll(Some(&goal));
            let [ours, theirs] = [place, goal].map(|it| Quat::from_array(it.rotation) * Vec3::Z);
            worst[0] = worst[0]
                .max(100.0 * Vec3::from(place.translation).distance(goal.translation.into()));
            worst[1] =
                worst[1].max(ours.cross(theirs).y.atan2(ours.dot(theirs)).abs().to_degrees());
        }
    }
    worst
}

/// The worst share by which the root's speed in any frame misses that asked, from 0.5 to 6 m/s.
pub fn speed_error(controller: &Controller) -> f32 {
    let error = |speed: f32| {
        let mut hero = Hero::new(controller, &[("speed", speed)]);
        let frame = |_| {
            hero.animator.advance(DT);
            (Vec3::from(hero.animator.take_root_motion().translation).length() / DT / speed - 1.0)
                .abs()
        };
        (0..200).map(frame).fold(0.0, f32::max)
    };
    (2..=24).map(|quarters| error(quarters as f32 / 4.0)).fold(0.0, f32::max)
}
