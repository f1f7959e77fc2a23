//! Takes over the scene under a character, so that its joints cost no entity's update.
//!
//! Bevy skins a vertex by `joint's GlobalTransform * inverse bind pose`. Each mesh is given the
//! scene's root for every joint, and the character's own skin matrices for its inverse bind poses.
//! A joint's entity then has no transform, until something is attached to it. That makes it a child
//! of the root, with the joint's transform in model space.

use std::collections::HashMap;

use bevy_asset::prelude::*;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Mat4};
use bevy_mesh::Mesh3d;
use bevy_mesh::morph::MorphWeights;
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes as Matrices};
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;
use bevy_world_serialization::WorldAssetRoot;
use foley::animation::{JointId, Skeleton};

use crate::assets::name_of;
use crate::character::{Cast, Character};
use crate::engine::Foley;

/// Has a child of a [`Character`] follow one of its joints, to carry a sword, an emitter or a
/// listener. The plugin sets its `Transform`, so put any offset on a child of its own.
///
/// Making something a child of the joint's own entity in the scene works too.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Clone, Debug)]
#[require(Transform)]
pub struct Socket(pub String);

impl Socket {
    /// Follows the joint of this name.
    pub fn new(joint: &str) -> Self {
        Self(joint.into())
    }
}

/// The joint that a [`Socket`] names.
#[derive(Component, Debug)]
pub struct SocketJoint(pub JointId);

/// An entity of the scene that stands for a joint, and how it was found.
#[derive(Component, Debug)]
#[component(clone_behavior = Ignore)]
pub struct JointEntity {
    character: Entity,
    joint: JointId,
    parent: Entity,
    transform: Transform,
}

/// One skin of the scene, and the meshes that share it.
#[derive(Debug)]
pub struct Skin {
    original: SkinnedMesh,
    meshes: Vec<Entity>,
    pub joints: Vec<(JointId, Mat4)>,
    pub matrices: Handle<Matrices>,
    /// On their way from a worker to the asset.
    pub fresh: Vec<Mat4>,
}

/// What a character drives.
#[derive(Component, Debug)]
#[component(clone_behavior = Ignore)]
pub struct Puppet {
    /// The entity whose space is the model's.
    pub root: Entity,
    /// The root's place within the character's.
    pub offset: Affine3A,
    pub skins: Vec<Skin>,
    pub morphs: Vec<(Entity, JointId)>,
    /// The joints' entities that something is attached to.
    pub followers: Vec<(Entity, JointId)>,
    pub meshes: Vec<Entity>,
    joints: Vec<Entity>,
}

/// Marks a character whose scene must be looked at again.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Unbound;

type Changes = Or<(Changed<Cast>, Changed<Children>)>;

pub fn notice_scenes(
    changed: Query<(Entity, Ref<Cast>, Option<&Puppet>), Changes>,
    new_meshes: Query<Entity, Added<Mesh3d>>,
    new_skins: Query<Entity, Added<SkinnedMesh>>,
    (characters, parents): (Query<Option<&Puppet>, With<Cast>>, Query<&ChildOf>),
    puppets: Query<(Entity, &Puppet)>,
    joints: Query<(), With<JointEntity>>,
    mut commands: Commands,
) {
    let is_live = |it: &Puppet| it.joints.first().is_some_and(|first| joints.contains(*first));
    for (entity, cast, puppet) in &changed {
        if cast.is_changed() || !puppet.is_some_and(is_live) {
            commands.entity(entity).try_insert(Unbound);
        }
    }
    for (entity, _) in puppets.iter().filter(|(_, it)| !it.joints.is_empty() && !is_live(it)) {
        commands.entity(entity).try_insert(Unbound);
    }
    // A scene further down has been spawned, or spawned again.
    for (mesh, is_skin) in
        new_meshes.iter().map(|it| (it, false)).chain(new_skins.iter().map(|it| (it, true)))
    {
        let mut above = parents.iter_ancestors(mesh);
        if let Some((entity, puppet)) = above.find_map(|it| Some((it, characters.get(it).ok()?)))
            && (is_skin || !puppet.is_some_and(is_live))
        {
            commands.entity(entity).try_insert(Unbound);
        }
    }
}

pub fn bind_scenes(world: &mut World, unbound: &mut QueryState<Entity, With<Unbound>>) {
    for entity in Vec::from_iter(unbound.iter(world)) {
        let old = world.entity_mut(entity).remove::<Unbound>().take::<Puppet>();
        let had_scene = old.as_ref().is_some_and(|old| !old.joints.is_empty());
        old.into_iter().for_each(|old| old.release(world));
        let Some(id) = world.get::<Cast>(entity).map(|cast| cast.id) else { continue };
        let pose = world.resource::<Foley>().animation().pose(id);
        let Some(skeleton) = pose.map(|pose| pose.skeleton().clone()) else { continue };
        let survey = Survey::of(world, entity, &skeleton);
        let model = world.get::<Character>(entity).map(|it| it.model.id()).unwrap_or_default();
        // While one half is on its way, the other may not match it.
        let is_loading =
            survey.is_loading || world.resource::<AssetServer>().load_state(model).is_loading();
        let bound = match had_scene && survey.joints.is_empty() && survey.meshes.is_empty() {
            true => Err("a character's scene has been despawned".into()),
            false => survey.bind(world, entity, &skeleton),
        };
        match bound {
            Ok(puppet) => _ = world.entity_mut(entity).insert(puppet),
            Err(_) if is_loading => {}
            Err(misfit) => {
                let file = name_of(world.resource(), model);
                world.resource_mut::<Foley>().complain(format_args!("{file}: {misfit}"));
            }
        }
    }
}

/// Gives the scene back when its entity stops being a character.
pub fn release_scene(gone: On<Remove, Cast>, mut commands: Commands) {
    let entity = gone.entity;
    commands.queue(move |world: &mut World| {
        if let Some(puppet) =
            world.get_entity_mut(entity).ok().and_then(|mut it| it.take::<Puppet>())
        {
            puppet.release(world);
        }
    });
}

/// What is under a character. Parents come before their children.
#[derive(Default)]
struct Survey {
    joints: Vec<(Entity, JointId)>,
    meshes: Vec<Entity>,
    /// Whether a scene there has yet to load.
    is_loading: bool,
}

fn ancestors(skeleton: &Skeleton, joint: JointId) -> impl Iterator<Item = JointId> {
    let parent = |joint: &JointId| skeleton.joints()[joint.index()].parent();
    std::iter::successors(parent(&joint), parent)
}

impl Survey {
    fn of(world: &World, character: Entity, skeleton: &Skeleton) -> Self {
        let mut named = HashMap::<String, Vec<JointId>>::new();
        for (index, joint) in skeleton.joints().iter().enumerate() {
            // This is what Bevy's loader calls a node that has no name.
            let name = Some(joint.name().to_owned()).filter(|name| !name.is_empty());
            let name = name.unwrap_or_else(|| format!("GltfNode{index}"));
            named.entry(name).or_default().push(JointId::from_index(index));
        }
        let (mut survey, mut left) = (Self::default(), vec![(character, None::<JointId>)]);
        while let Some((parent, above)) = left.pop() {
            if let Some(scene) = world.get::<WorldAssetRoot>(parent) {
                survey.is_loading |=
                    world.resource::<AssetServer>().load_state(&scene.0).is_loading();
            }
            for child in world.get::<Children>(parent).into_iter().flat_map(|it| it.iter()) {
                let Ok(entity) = world.get_entity(child) else { continue };
                if entity.contains::<Character>() || entity.contains::<Socket>() {
                    continue;
                }
                let is_mesh = entity.contains::<Mesh3d>() || entity.contains::<SkinnedMesh>();
                let namesakes = entity.get::<Name>().and_then(|name| named.get(name.as_str()));
                // Of joints with one name, it is the nearest below the joint that it hangs from.
                let depth = |joint: JointId| match above {
                    Some(above) => ancestors(skeleton, joint).position(|it| it == above),
                    None => Some(ancestors(skeleton, joint).count()),
                };
                let namesakes = namesakes.filter(|_| !is_mesh).into_iter().flatten();
                let joint = namesakes.filter_map(|&it| Some((depth(it)?, it))).min().map(|it| it.1);
                survey.joints.extend(joint.map(|joint| (child, joint)));
                survey.meshes.extend(is_mesh.then_some(child));
                left.push((child, joint.or(above)));
            }
        }
        survey
    }

    /// The entity that the model's topmost nodes hang from, and its place within the character's.
    fn root(&self, world: &World, character: Entity, skeleton: &Skeleton) -> (Entity, Affine3A) {
        let parent = |entity: &Entity| {
            world.get::<ChildOf>(*entity).map(ChildOf::parent).filter(|_| *entity != character)
        };
        let root = self.joints.first().and_then(|&(entity, joint)| {
            std::iter::successors(parent(&entity), parent).nth(ancestors(skeleton, joint).count())
        });
        let between = std::iter::successors(root, parent).take_while(|it| *it != character);
        let offset = between
            .filter_map(|entity| world.get::<Transform>(entity))
            .fold(Affine3A::IDENTITY, |below, local| local.compute_affine() * below);
        (root.unwrap_or(character), offset)
    }

    fn skins(&self, world: &World) -> Result<Vec<Skin>, String> {
        let joints = EntityHashMap::from_iter(self.joints.iter().copied());
        let mut skins = Vec::<Skin>::new();
        for &mesh in &self.meshes {
            let Some(original) = world.get::<SkinnedMesh>(mesh) else { continue };
            if let Some(shared) = skins.iter_mut().find(|it| {
                it.original.inverse_bindposes == original.inverse_bindposes
                    && it.original.joints == original.joints
            }) {
                shared.meshes.push(mesh);
                continue;
            }
            let binds = world.resource::<Assets<Matrices>>().get(&original.inverse_bindposes);
            let pair = |(index, entity): (usize, &Entity)| {
                let joint = joints.get(entity).ok_or_else(|| {
                    let name = world.get::<Name>(*entity).map_or("", Name::as_str);
                    format!("the scene has a joint \"{name}\", and the model has none there")
                })?;
                Ok((*joint, binds.and_then(|it| it.get(index)).copied().unwrap_or_default()))
            };
            skins.push(Skin {
                joints: original
                    .joints
                    .iter()
                    .enumerate()
                    .map(pair)
                    .collect::<Result<_, String>>()?,
                original: original.clone(),
                meshes: vec![mesh],
                matrices: Handle::default(),
                fresh: Vec::new(),
            });
        }
        Ok(skins)
    }

    /// # Errors
    /// How the scene differs from the skeleton. The scene is then left as it is.
    fn bind(
        self,
        world: &mut World,
        character: Entity,
        skeleton: &Skeleton,
    ) -> Result<Puppet, String> {
        let (mut skins, (root, offset)) =
            (self.skins(world)?, self.root(world, character, skeleton));
        for skin in &mut skins {
            let at_rest = Matrices::from(vec![Mat4::IDENTITY; skin.joints.len()]);
            skin.matrices = world.resource_mut::<Assets<Matrices>>().add(at_rest);
            let joints = vec![root; skin.joints.len()];
            set_skin(
                world,
                &skin.meshes,
                &SkinnedMesh { inverse_bindposes: skin.matrices.clone(), joints },
            );
        }
        let joints = EntityHashSet::from_iter(self.joints.iter().map(|it| it.0));
        let (mut morphs, mut followers) = (Vec::new(), Vec::new());
        for &(id, joint) in &self.joints {
            let mut entity = world.entity_mut(id);
            let parent = entity.get::<ChildOf>().map_or(root, ChildOf::parent);
            let transform = entity.get::<Transform>().copied().unwrap_or_default();
            entity.insert(JointEntity { character, joint, parent, transform });
            morphs.extend(entity.contains::<MorphWeights>().then_some((id, joint)));
            if entity.get::<Children>().is_some_and(|it| it.iter().any(|it| !joints.contains(&it)))
            {
                entity.insert(ChildOf(root));
                followers.push((id, joint));
            } else {
                entity.remove::<(Transform, GlobalTransform)>();
            }
        }
        let joints = self.joints.into_iter().map(|it| it.0).collect();
        Ok(Puppet { root, offset, skins, morphs, followers, meshes: self.meshes, joints })
    }
}

fn set_skin(world: &mut World, meshes: &[Entity], skin: &SkinnedMesh) {
    for &mesh in meshes {
        world.get_mut::<SkinnedMesh>(mesh).into_iter().for_each(|mut it| *it = skin.clone());
    }
}

impl Puppet {
    /// Puts what is left of the scene back as it was found.
    fn release(self, world: &mut World) {
        self.skins.iter().for_each(|skin| set_skin(world, &skin.meshes, &skin.original));
        for entity in self.joints {
            let found =
                world.get_entity_mut(entity).ok().and_then(|mut it| it.take::<JointEntity>());
            let Some(JointEntity { parent, transform, .. }) = found else { continue };
            let parent = world.get_entity(parent).is_ok().then_some(ChildOf(parent));
            let mut entity = world.entity_mut(entity);
            if let Some(parent) = parent.filter(|it| entity.get::<ChildOf>() != Some(it)) {
                entity.insert(parent);
            }
            entity.insert(transform);
        }
    }
}

/// Has a joint's entity follow its joint while something is attached to it, and rest otherwise.
pub fn notice_attachments(
    changed: Query<(Entity, &JointEntity, &Children), Changed<Children>>,
    mut emptied: RemovedComponents<Children>,
    joints: Query<(Entity, &JointEntity, Option<&Children>)>,
    mut puppets: Query<&mut Puppet>,
    mut commands: Commands,
) {
    let changed = changed.iter().map(|(entity, joint, children)| (entity, joint, Some(children)));
    for (entity, joint, children) in changed.chain(joints.iter_many(emptied.read())) {
        let Ok(mut puppet) = puppets.get_mut(joint.character) else { continue };
        let is_used = children.is_some_and(|it| it.iter().any(|child| !joints.contains(child)));
        let place = puppet.followers.iter().position(|it| it.0 == entity);
        match (is_used, place) {
            (true, None) => {
                puppet.followers.push((entity, joint.joint));
                commands.entity(entity).try_insert((ChildOf(puppet.root), Transform::IDENTITY));
            }
            (false, Some(place)) => {
                puppet.followers.swap_remove(place);
                commands.entity(entity).try_remove::<(Transform, GlobalTransform)>();
            }
            _ => {}
        }
    }
}

pub fn find_sockets(
    sockets: Query<(Entity, Ref<Socket>, Ref<ChildOf>)>,
    characters: Query<(&Character, Ref<Cast>)>,
    server: Res<AssetServer>,
    mut foley: ResMut<Foley>,
    mut commands: Commands,
) {
    for (entity, socket, parent) in &sockets {
        let Ok((character, cast)) = characters.get(parent.parent()) else { continue };
        let Some(animator) = foley.animation().animator(cast.id) else { continue };
        if socket.is_changed() || parent.is_changed() || cast.is_changed() {
            let joint = animator.model().joint(&socket.0);
            let joint = joint.map_err(|it| it.in_file(name_of(&server, character.model.id())));
            match foley.checked(joint) {
                Some(joint) => commands.entity(entity).try_insert(SocketJoint(joint)),
                None => commands.entity(entity).try_remove::<SocketJoint>(),
            };
        }
    }
}
