//! Real meshes, posed.

use foley::animation::{Deformed, Mesh, Model, Pose};
use glam::Vec3;

use crate::shared;

pub fn with_meshes(name: &str) -> Option<Model> {
    Some(Model::options().meshes(true).load(shared(name)?).unwrap())
}

/// Every vertex of a model, each checked to lie in its mesh's bounds if it is skinned linearly.
pub fn vertices(model: &Model, pose: &Pose) -> Vec<Vec3> {
    let mut posed = Deformed::default();
    let of_mesh = |mesh: &Mesh| {
        mesh.deform(pose, &mut posed);
        let [low, high] = mesh.bounds(pose).unwrap().map(Vec3::from);
        let points: Vec<_> = posed.positions().iter().copied().map(Vec3::from).collect();
        let is_inside =
            |point: &Vec3| point.clamp(low, high).distance(*point) < 1e-4 * low.distance(high);
        assert!(points.iter().all(is_inside) || !mesh.dual_quaternion_shares().is_empty());
        assert!(size(&[low, high]) < 2.0 * size(&points) + 1e-6);
        points
    };
    model.meshes().iter().flat_map(of_mesh).collect()
}

pub fn size(points: &[Vec3]) -> f32 {
    let corner = |pick: fn(Vec3, Vec3) -> Vec3| points.iter().copied().reduce(pick).unwrap();
    (corner(Vec3::max) - corner(Vec3::min)).max_element()
}
