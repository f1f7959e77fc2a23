//! Contact sheets: a grid of skeletons, seen from the right and a little in front.

use foley::animation::{JointId, Pose};
use glam::Vec3;
use tiny_skia::{Color, Paint, PathBuilder, Pixmap, Stroke, Transform};

const CELL: u32 = 150;

/// A picture that is filled one cell at a time, left to right and then down.
pub struct Sheet {
    pixels: Pixmap,
    cell: u32,
    /// The point that stands at the foot of the cell, and pixels to the unit.
    centre: Vec3,
    zoom: f32,
}

impl Sheet {
    pub fn new(columns: u32, rows: u32) -> Self {
        let mut pixels = Pixmap::new(columns * CELL, rows * CELL).expect("the sheet has cells");
        pixels.fill(Color::WHITE);
        Self { pixels, cell: u32::MAX, centre: Vec3::ZERO, zoom: 1.0 }
    }

    /// Draws a pose in the next cell, about a point of the world. Its left side is orange.
    pub fn draw(&mut self, pose: &Pose, centre: Vec3) {
        let skeleton = pose.skeleton();
        (self.cell, self.centre) = (self.cell.wrapping_add(1), centre);
        self.zoom = 0.66 * CELL as f32 / skeleton.size();
        let at = |joint| Vec3::from(pose.world_position(joint).unwrap_or_default());
        let joints: Vec<JointId> =
            skeleton.skins().iter().flat_map(|skin| skin.joints()).copied().collect();
        for &joint in &joints {
            let node = &skeleton.joints()[joint.index()];
            let name = node.name().to_lowercase();
            let is_bone =
                |parent: &JointId| !skeleton.joints()[parent.index()].name().contains("root");
            let parent = node.parent().filter(|parent| joints.contains(parent) && is_bone(parent));
            if let Some(parent) =
                parent.filter(|_| !name.contains("ik") && !name.contains("control"))
            {
                let left = name.ends_with(".l") || name.contains("left");
                self.line(at(parent), at(joint), if left { [230, 110, 20] } else { [20, 60, 110] });
            }
        }
    }

    /// Draws ground in the present cell, given its height along Z.
    pub fn ground(&mut self, height: impl Fn(f32) -> f32) {
        let (centre, step) = (self.centre, 1.0 / self.zoom);
        let point = |z: f32| Vec3::new(centre.x, height(z), z);
        for z in (-60..60).map(|pixel| centre.z + pixel as f32 * step) {
            self.line(point(z), point(z + step), [170; 3]);
        }
    }

    /// Draws a line of the world in the present cell.
    pub fn line(&mut self, from: Vec3, to: Vec3, [red, green, blue]: [u8; 3]) {
        let columns = self.pixels.width() / CELL;
        let corner = [self.cell % columns, self.cell / columns].map(|index| (index * CELL) as f32);
        let [from, to] = [from, to].map(|point| (point - self.centre) * self.zoom).map(|point| {
            (
                corner[0] + 0.5 * CELL as f32 + 0.94 * point.z + 0.34 * point.x,
                corner[1] + 0.9 * CELL as f32 - point.y,
            )
        });
        let (mut path, mut paint) = (PathBuilder::new(), Paint::default());
        path.move_to(from.0, from.1);
        path.line_to(to.0, to.1);
        paint.set_color_rgba8(red, green, blue, 255);
        if let Some(path) = path.finish() {
            let stroke = Stroke { width: 2.0, ..Stroke::default() };
            self.pixels.stroke_path(&path, &paint, &stroke, Transform::identity(), None);
        }
    }

    pub fn save(&self, path: &std::path::Path) -> Result<(), Box<dyn std::error::Error>> {
        Ok(self.pixels.save_png(path)?)
    }
}
