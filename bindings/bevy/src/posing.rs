//! Each frame's traffic between characters and their entities.

use bevy_asset::Assets;
use bevy_camera::visibility::ViewVisibility;
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Mat4};
use bevy_mesh::morph::MorphWeights;
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes as Matrices};
use bevy_transform::helper::TransformHelper;
use bevy_transform::prelude::*;
use foley::animation::{Detail, JointId};

use crate::character::{Cast, Character, Sight};
use crate::convert;
use crate::engine::Foley;
use crate::scene::{Puppet, Socket, SocketJoint};

fn offset_of(puppet: Option<&Puppet>) -> Affine3A {
    puppet.map_or(Affine3A::IDENTITY, |puppet| puppet.offset)
}

fn place(foley: &mut Foley, cast: &Cast, world: Affine3A) {
    let node = foley.node_of(cast.id).unwrap_or_default();
    foley.transforms_mut().set_local(node, convert::to_foley(world));
}

/// A character's first step comes before Bevy has worked out where it is, and feet and springs
/// would start from the origin.
pub fn place_newcomers(
    new: Query<(Entity, &Cast, Option<&Puppet>), Added<Cast>>,
    helper: TransformHelper,
    mut foley: ResMut<Foley>,
) {
    for (entity, cast, puppet) in &new {
        if let Ok(world) = helper.compute_global_transform(entity) {
            place(&mut foley, cast, world.affine() * offset_of(puppet));
        }
    }
}

type Moved = Or<(Changed<GlobalTransform>, Added<Puppet>)>;

pub fn place_characters(
    moved: Query<(&Cast, &GlobalTransform, Option<&Puppet>), Moved>,
    mut foley: ResMut<Foley>,
) {
    for (cast, world, puppet) in &moved {
        place(&mut foley, cast, world.affine() * offset_of(puppet));
    }
}

pub fn apply_root_motion(
    characters: Query<(&Character, &Cast, Option<&Puppet>, &mut Transform)>,
    mut foley: ResMut<Foley>,
) {
    for (character, cast, puppet, mut transform) in characters {
        let motion = character.root_motion.then(|| foley.animation_mut().take_root_motion(cast.id));
        let Some(motion) = motion.flatten().filter(|it| *it != foley::Transform::IDENTITY) else {
            continue;
        };
        let offset = offset_of(puppet);
        let local = offset * convert::to_affine(motion.to_matrix()) * offset.inverse();
        if local.is_finite() {
            let (_, turn, travel) = local.to_scale_rotation_translation();
            transform.translation = transform.transform_point(travel);
            transform.rotation = (transform.rotation * turn).normalize();
        }
        // The next fixed step may come before transforms are propagated.
        let node = foley.node_of(cast.id).unwrap_or_default();
        if let Some(before) = foley.transforms().local(node) {
            foley.transforms_mut().set_local(node, before * motion);
        }
    }
}

type Onlooked<'a> = (&'a Cast, Option<Ref<'a, Puppet>>, Option<&'a Children>, &'a mut Sight);

/// A character that no view saw in the last frame is posed only as far as its sounds and
/// attachments need.
pub fn follow_visibility(
    characters: Query<Onlooked>,
    views: Query<&ViewVisibility>,
    (sockets, children): (Query<&SocketJoint, With<Socket>>, Query<&Children>),
    skinned: Query<(), With<SkinnedMesh>>,
    mut foley: ResMut<Foley>,
) {
    for (cast, puppet, own_children, mut sight) in characters {
        let Some(puppet) = puppet else { continue };
        let mut meshes = views.iter_many(&puppet.meshes).peekable();
        let detail = if puppet.is_added() || meshes.peek().is_none() || meshes.any(|it| it.get()) {
            Some(Detail::FULL)
        } else {
            // A skinned mesh hangs from a node too, but does not go by it.
            let carries = |(entity, _): &&(Entity, JointId)| {
                children.get(*entity).is_ok_and(|it| it.iter().any(|it| !skinned.contains(it)))
            };
            let sockets = sockets.iter_many(own_children.into_iter().flatten()).map(|it| it.0);
            let needed = puppet.followers.iter().filter(carries).map(|it| it.1).chain(sockets);
            // foley poses the joints that have its own sockets.
            (needed.map(|joint| foley.socket(cast.id, joint)).count() > 0).then_some(Detail::HEARD)
        };
        // Otherwise the detail is the game's to choose.
        if sight.set_if_neq(Sight(detail)) {
            foley.set_seen(cast.id, detail);
        }
    }
}

pub fn write_skins(
    mut characters: Query<(&Cast, &Sight, &mut Puppet)>,
    (mut roots, mut morphs): (Query<&mut GlobalTransform>, Query<&mut MorphWeights>),
    mut assets: ResMut<Assets<Matrices>>,
    foley: Res<Foley>,
) {
    let seen = |cast: &Cast, sight: &Sight| {
        foley.animation().pose(cast.id).filter(|_| *sight == Sight::default())
    };
    characters.par_iter_mut().for_each(|(cast, sight, mut puppet)| {
        let Some(pose) = seen(cast, sight) else { return };
        for skin in &mut puppet.skins {
            let matrix = |&(joint, bind): &(JointId, Mat4)| {
                pose.matrix(joint).map_or(Mat4::IDENTITY, |it| Mat4::from_cols_array(&it) * bind)
            };
            skin.fresh = skin.joints.iter().map(matrix).collect();
        }
    });
    for (cast, sight, mut puppet) in &mut characters {
        let Some(pose) = seen(cast, sight) else { continue };
        // The renderer would allocate a skin anew if its asset were marked as changed. It only
        // copies the matrices if a joint is.
        for skin in &mut puppet.skins {
            if let Some(matrices) = assets.get_mut_untracked(&skin.matrices) {
                *matrices = std::mem::take(&mut skin.fresh).into();
            }
        }
        roots.get_mut(puppet.root).into_iter().for_each(|mut root| root.set_changed());
        for &(entity, joint) in &puppet.morphs {
            if let Ok(mut morph) = morphs.get_mut(entity)
                && morph.weights() != pose.weights(joint)
            {
                morph
                    .weights_mut()
                    .iter_mut()
                    .zip(pose.weights(joint))
                    .for_each(|(to, from)| *to = *from);
            }
        }
    }
}

type Places<'w, 's> = Query<'w, 's, (&'static mut Transform, &'static mut GlobalTransform)>;

/// Poses come after Bevy has propagated transforms, so what hangs on a joint is brought along here.
fn propagate(
    entity: Entity,
    above: GlobalTransform,
    places: &mut Places,
    children: &Query<&Children>,
) {
    let Ok((local, mut global)) = places.get_mut(entity) else { return };
    *global = above * *local;
    let global = *global;
    for &child in children.get(entity).into_iter().flatten() {
        propagate(child, global, places, children);
    }
}

pub fn move_attachments(
    characters: Query<(&Cast, Option<&Puppet>, &Sight)>,
    sockets: Query<(Entity, &SocketJoint, &ChildOf), With<Socket>>,
    (mut places, children): (Places, Query<&Children>),
    foley: Res<Foley>,
) {
    let mut follow = |entity, parent, local: Affine3A| {
        let local = Transform::from_matrix(local.into());
        if local.is_finite()
            && places.get_mut(entity).is_ok_and(|(mut it, _)| it.set_if_neq(local))
            && let Ok((_, &above)) = places.get(parent)
        {
            propagate(entity, above, &mut places, &children);
        }
    };
    let joint_of =
        |cast: &Cast, joint| foley.animation().pose(cast.id)?.matrix(joint).map(convert::to_affine);
    for (cast, puppet, _) in characters.iter().filter(|it| it.2.0.is_some()) {
        let Some(puppet) = puppet else { continue };
        for &(entity, joint) in &puppet.followers {
            joint_of(cast, joint).into_iter().for_each(|it| follow(entity, puppet.root, it));
        }
    }
    for (entity, joint, parent) in &sockets {
        if let Ok((cast, puppet, _)) = characters.get(parent.parent())
            && let Some(matrix) = joint_of(cast, joint.0)
        {
            follow(entity, parent.parent(), offset_of(puppet) * matrix);
        }
    }
}
