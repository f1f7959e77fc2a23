//! What is done to a pose after its clips: IK, the ground, and ragdolls.

use foley::animation::{
    Animation, GroundQuery, JointMotion, Limb, LookAt, Pose, RagdollJoint, Reach,
};

use crate::prelude::*;
use crate::space::Space;

/// Where an arm or a leg should reach. Points are in the world.
#[repr(C)]
pub struct FoleyReach {
    /// The struct's size.
    pub size: usize,
    /// Whose limb it is.
    pub character: FoleyCharacterId,
    /// The hip or the shoulder.
    pub upper: u32,
    /// The knee or the elbow.
    pub middle: u32,
    /// The ankle or the wrist.
    pub end: u32,
    /// Where to put the end.
    pub target: FoleyVec3,
    /// A point to turn the middle toward. The default is the way that it bends already.
    pub pole: FoleyOptionalVec3,
    /// How much of the change to make, 0 to 1. The default is 1.
    pub weight: FoleyOptionalFloat,
}

/// Where a joint should face.
#[repr(C)]
pub struct FoleyLookAt {
    /// The struct's size.
    pub size: usize,
    /// Whose joint it is.
    pub character: FoleyCharacterId,
    /// The joint.
    pub joint: u32,
    /// The point in the world to face.
    pub target: FoleyVec3,
    /// The way that the joint faces at rest, in model space. The default is as glTF has it.
    pub forward: FoleyOptionalVec3,
    /// The furthest to turn from the animated pose, in radians.
    pub max_angle: FoleyOptionalFloat,
    /// How much of the turn to make, 0 to 1. The default is 1.
    pub weight: FoleyOptionalFloat,
}

/// A ray straight down, which the game casts against its ground.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FoleyGroundQuery {
    /// Whose foot it is for.
    pub character: FoleyCharacterId,
    /// Where in the world it starts.
    pub origin: FoleyVec3,
    /// How far down it goes.
    pub length: f32,
    /// Set this, if it hits, to how far up the ground is from the world's origin.
    pub height: FoleyOptionalFloat,
    /// Set this too if the ground slopes. At first it is up.
    pub normal: FoleyVec3,
    /// Leave this alone.
    pub reserved: u32,
}

/// Answers a batch of queries, and keeps their order. It must not call the owner.
pub type FoleyGroundFn =
    Option<unsafe extern "C" fn(user: *mut c_void, queries: *mut FoleyGroundQuery, count: usize)>;

/// Where a joint is in the world and how it is moving, for a rigid body to start from.
#[repr(C)]
pub struct FoleyJointMotion {
    /// Its transform in the world.
    pub transform: FoleyTransform,
    /// How far it goes in a second.
    pub velocity: FoleyVec3,
    /// The axis that it turns about, times its radians a second.
    pub angular_velocity: FoleyVec3,
}

/// Where the game's physics has put a joint.
#[repr(C)]
pub struct FoleyRagdollJoint {
    /// The joint.
    pub joint: u32,
    /// Its place and rotation in the world.
    pub transform: FoleyTransform,
    /// How much of it shows over the animation, 0 to 1. The default is 1.
    pub weight: FoleyOptionalFloat,
}

/// Edits a pose, which counts its own rejections.
#[inline]
pub(crate) fn edit(
    animation: &mut Animation,
    character: FoleyCharacterId,
    change: impl FnOnce(&mut Pose),
) -> Outcome {
    let pose = live(animation.pose_mut(character.get()))?;
    let before = *pose.rejections();
    change(pose);
    unchanged(&before, pose.rejections())
}

fn ask_ground(queries: &mut [GroundQuery], space: &Space, cast: impl Fn(&mut [FoleyGroundQuery])) {
    for queries in queries.chunks_mut(BATCH) {
        let mut asked = [FoleyGroundQuery::default(); BATCH];
        for (asked, query) in asked.iter_mut().zip(&*queries) {
            asked.character = query.character().into();
            asked.origin = space.host_point(query.origin());
            asked.length = query.length() * space.units_per_metre;
            asked.normal = space.host_direction([0.0, 1.0, 0.0]);
        }
        cast(&mut asked[..queries.len()]);
        for (query, asked) in queries.iter_mut().zip(asked) {
            if let Some(height) = asked.height.get() {
                query.hit(space.metres(height), space.direction(asked.normal));
            }
        }
    }
}

/// Bends limbs so that their ends reach points. Call it after a present. It lasts until the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_reach(
    animation: Option<&FoleyAnimation>,
    reaches: *const FoleyReach,
    count: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        for_each(each_of(reaches, count)?, |given| {
            let skeleton = given.character.animator(it)?.pose().skeleton();
            let limb = Limb::new(
                skeleton,
                joint_at(given.upper),
                joint_at(given.middle),
                joint_at(given.end),
            )?;
            let reach = Reach::to(cx.space.point(given.target))
                .maybe(given.pole.get().map(|it| cx.space.point(it)), Reach::pole)
                .maybe(given.weight.get(), Reach::weight);
            edit(it, given.character, |pose| pose.reach(limb, reach))
        })
    })
}

/// Turns joints toward points, in order. Call it after a present. It lasts until the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_look_at(
    animation: Option<&FoleyAnimation>,
    looks: *const FoleyLookAt,
    count: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        for_each(each_of(looks, count)?, |given| {
            let look = LookAt::new(cx.space.point(given.target))
                .maybe(given.forward.get().map(|it| cx.space.direction(it)), LookAt::forward)
                .maybe(given.max_angle.get(), LookAt::max_angle)
                .maybe(given.weight.get(), LookAt::weight);
            edit(it, given.character, |pose| pose.look_at(joint_at(given.joint), look))
        })
    })
}

/// Overrides a joint's transform from its parent, until the next present.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_local(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    joint: u32,
    local: Option<&FoleyTransform>,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let local = cx.space.transform(need(local)?);
        edit(it, character, |pose| pose.set_local(joint_at(joint), local))
    })
}

/// Has the game cast the rays that the controllers' feet want, in animation that was made alone.
/// Call it after each step, once the characters have been moved. `cast` is called on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_find_ground(
    animation: Option<&FoleyAnimation>,
    cast: FoleyGroundFn,
    user: *mut c_void,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let cast = cx.alone().and(need(cast))?;
        it.find_ground(|all| {
            ask_ground(all, cx.space, |some| cast(user, some.as_mut_ptr(), some.len()))
        });
        Ok(())
    })
}

/// As `foley_animation_find_ground`, from where the characters' nodes are now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_find_ground(
    engine: Option<&FoleyEngine>,
    cast: FoleyGroundFn,
    user: *mut c_void,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        let cast = need(cast)?;
        cx.logs_rejections();
        it.find_ground(|all| {
            ask_ground(all, cx.space, |some| cast(user, some.as_mut_ptr(), some.len()))
        });
        Ok(())
    })
}

/// Moves planted feet and springs along with a lift or a ship.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_carry(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    by: Option<&FoleyTransform>,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        need(by).map(|by| it.carry(character.get(), cx.space.transform(by)))
    })
}

/// Writes where each joint is and how fast it moves, by joint index, to start a ragdoll from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_write_motions(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    motions: *mut FoleyJointMotion,
    motion_stride: usize,
    capacity: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let count = character.animator(it)?.pose().skeleton().joints().len();
        let (slots, space) = (slots((motions, motion_stride, capacity), count)?, cx.space);
        cx.buffers.motions.resize(count, JointMotion::default());
        it.write_motions(character.get(), &mut cx.buffers.motions);
        for (slot, motion) in slots.zip(&cx.buffers.motions) {
            slot.put(FoleyJointMotion {
                transform: space.host_transform(motion.transform),
                velocity: space.host_point(motion.velocity),
                angular_velocity: space.host_spin(motion.angular_velocity),
            });
        }
        Ok(())
    })
}

/// Shows joints where the game's physics has them, until this is called again. With none, the
/// ragdoll ends. The controller must have a `[ragdoll]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_set_ragdoll(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    joints: *const FoleyRagdollJoint,
    joint_stride: usize,
    count: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let joints = items(joints, joint_stride, count)?.map(|given| {
            let plain =
                RagdollJoint::new(joint_at(given.joint), cx.space.transform(&given.transform));
            plain.maybe(given.weight.get(), RagdollJoint::weight)
        });
        cx.buffers.ragdoll.clear();
        cx.buffers.ragdoll.extend(joints);
        it.set_ragdoll(character.get(), &cx.buffers.ragdoll);
        Ok(())
    })
}

/// Ends a ragdoll by getting up, and gives where in the world the game must now put the character.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_get_up(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    out: Option<&mut MaybeUninit<FoleyTransform>>,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        answer(out, || {
            character.animator(it)?;
            let place = it.get_up(character.get());
            Ok(cx
                .space
                .host_transform(place.ok_or_else(|| failure!(BadValue, "it has no ragdoll"))?))
        })
    })
}
