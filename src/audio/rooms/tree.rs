//! Finds the boxes at a point or along a line, among some that come, go and move.

use glam::Vec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ray::Ray;

#[derive(Clone, Default)]
pub(super) struct Tree(Bvh2);

/// With a margin for rounding, and for points just outside a room.
fn bounds(centre: Vec3, reach: Vec3) -> Aabb {
    let reach = reach + 0.25 + 1e-5 * centre.abs();
    Aabb::new((centre - reach).into(), (centre + reach).into())
}

impl Tree {
    pub fn insert(&mut self, item: u32, centre: Vec3, reach: Vec3) {
        self.0.insert_primitive(bounds(centre, reach), item);
    }

    pub fn remove(&mut self, item: u32) {
        self.0.remove_primitive(item);
    }

    pub fn is_empty(&self) -> bool {
        self.0.nodes.is_empty()
    }

    pub fn shift(&mut self, offset: Vec3) {
        let offset = glam::Vec3A::from(offset);
        for node in &mut self.0.nodes {
            node.set_aabb(Aabb::new(node.aabb().min - offset, node.aabb().max - offset));
        }
    }

    #[inline]
    pub fn at(&self, point: Vec3, mut visit: impl FnMut(usize)) {
        self.0.point_traverse(point.into(), |tree, leaf| {
            visit(tree.primitive_indices[tree.nodes[leaf as usize].first_index as usize] as usize);
            true
        });
    }

    #[inline]
    pub fn along(&self, from: Vec3, step: Vec3, mut visit: impl FnMut(usize)) {
        let ray = Ray::new(from.into(), step.into(), 0.0, 1.0);
        self.0.ray_traverse_anyhit(ray, |_, at| visit(self.0.primitive_indices[at] as usize));
    }
}
