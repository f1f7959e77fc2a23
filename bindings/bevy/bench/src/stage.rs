//! An app with no renderer, which works out the skin matrices that the renderer would.

use std::path::Path;
use std::time::Duration;

use bevy::camera::CameraPlugin;
use bevy::ecs::entity::EntityHashMap;
use bevy::gltf::GltfPlugin;
use bevy::image::CompressedImageFormatSupport;
use bevy::mesh::MeshPlugin;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy::world_serialization::WorldSerializationPlugin;

pub const CHARACTERS: usize = 500;

pub struct Stage {
    pub app: App,
    pub file: String,
    pub characters: Vec<Entity>,
    /// Where each joint of the skin is when the mesh is bound.
    bound_at: Vec<Vec3>,
}

/// The matrices of each skinned mesh.
#[derive(Resource, Default)]
struct Skins(EntityHashMap<Vec<Mat4>>);

/// The work of `bevy_pbr`'s `extract_skins`: seen meshes, and only their joints that have changed.
fn extract_skins(
    meshes: Query<(Entity, &SkinnedMesh, &ViewVisibility)>,
    changed: Query<&GlobalTransform, Changed<GlobalTransform>>,
    binds: Res<Assets<SkinnedMeshInverseBindposes>>,
    mut skins: ResMut<Skins>,
) {
    for (entity, skin, _) in meshes.iter().filter(|it| it.2.get()) {
        let Some(binds) = binds.get(&skin.inverse_bindposes) else { continue };
        let matrices = skins.0.entry(entity).or_insert_with(|| vec![Mat4::NAN; binds.len()]);
        for ((matrix, &joint), &bind) in matrices.iter_mut().zip(&skin.joints).zip(binds.iter()) {
            if let Ok(joint) = changed.get(joint) {
                *matrix = joint.affine() * bind;
            }
        }
    }
}

impl Stage {
    pub fn new(model: &Path) -> Self {
        let mut app = App::new();
        let folder = model.parent().unwrap().display().to_string();
        app.add_plugins((
            (TaskPoolPlugin::default(), TimePlugin, TransformPlugin),
            (AssetPlugin { file_path: folder, ..default() }, WorldSerializationPlugin),
            (ImagePlugin::default(), MeshPlugin, CameraPlugin),
            (GltfPlugin::default(), AnimationPlugin),
        ))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
        .insert_resource(CompressedImageFormatSupport(default()))
        .init_resource::<Skins>()
        .add_systems(Last, extract_skins);
        app.world_mut().spawn((Camera3d::default(), Transform::from_xyz(25.0, 1.0, 120.0)));
        let file = model.file_name().unwrap().display().to_string();
        Self { app, file, characters: Vec::new(), bound_at: Vec::new() }
    }

    pub fn load<A: Asset>(&mut self, label: &str) -> Handle<A> {
        let server = self.app.world().resource::<AssetServer>().clone();
        let handle = server.load(format!("{}{label}", self.file));
        while !server.is_loaded_with_dependencies(&handle) {
            assert!(!server.load_state(&handle).is_failed(), "{:?}", server.load_state(&handle));
            self.app.update();
        }
        handle
    }

    pub fn spawn_crowd(&mut self) -> Handle<Gltf> {
        self.app.finish();
        // Loaded after its scene, the whole file would have every instance spawned again.
        let gltf = self.load("");
        let scene = WorldAssetRoot(self.load("#Scene0"));
        for index in 0..CHARACTERS {
            let place = Transform::from_xyz((index % 25 * 2) as f32, 0.0, (index / 25 * 2) as f32);
            self.characters.push(self.app.world_mut().spawn((scene.clone(), place)).id());
        }
        self.settle();
        let (world, mesh) = (self.app.world(), self.first_with::<SkinnedMesh>(0));
        let binds = &world.get::<SkinnedMesh>(mesh).unwrap().inverse_bindposes;
        let binds = world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(binds).unwrap();
        self.bound_at = binds.iter().map(|bind| bind.inverse().w_axis.truncate()).collect();
        gltf
    }

    pub fn settle(&mut self) {
        (0..4).for_each(|_| self.app.update());
    }

    /// A character's entity and all under it, parents first.
    pub fn parts(&self, character: usize) -> Vec<Entity> {
        let (mut parts, mut next) = (vec![self.characters[character]], 0);
        while let Some(&part) = parts.get(next) {
            parts.extend(self.app.world().get::<Children>(part).into_iter().flatten());
            next += 1;
        }
        parts
    }

    pub fn first_with<C: Component>(&self, character: usize) -> Entity {
        let has_it = |part: &Entity| self.app.world().get::<C>(*part).is_some();
        self.parts(character).into_iter().find(has_it).unwrap()
    }

    /// Where a character's skin matrices put its joints, within its own space.
    fn joints(&self, character: usize) -> Vec<Vec3> {
        let world = self.app.world();
        let origin = world.get::<Transform>(self.characters[character]).unwrap().translation;
        let skin = &world.resource::<Skins>().0[&self.first_with::<SkinnedMesh>(character)];
        skin.iter().zip(&self.bound_at).map(|(it, at)| it.transform_point3(*at) - origin).collect()
    }

    pub fn first_joints(&self) -> Vec<Vec3> {
        self.joints(0)
    }

    /// Panics unless each character moves in a frame, and is unlike its neighbour.
    #[track_caller]
    pub fn check_motion(&mut self) {
        let all = |stage: &Self| Vec::from_iter((0..CHARACTERS).map(|it| stage.joints(it)));
        let differ = |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).any(|(a, b)| a.distance(*b) > 1e-4);
        let before = all(self);
        self.app.update();
        assert!(before.iter().flatten().all(|joint| joint.is_finite()));
        let moved = before.iter().zip(all(self)).filter(|(before, after)| differ(before, after));
        assert_eq!(moved.count(), CHARACTERS);
        assert!(before.windows(2).all(|pair| differ(&pair[0], &pair[1])));
    }
}
