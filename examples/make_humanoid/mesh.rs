//! The body: eight-sided tubes through rings, flat-shaded and coloured by vertex.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use crate::rig::{ARMS, CHEST, HEAD, HIPS, LEGS, NECK, SPINE, place};

const SIDES: usize = 8;
// Linear light, as glTF has it.
const SKIN: [u8; 3] = [215, 130, 85];
const SHIRT: [u8; 3] = [10, 105, 125];
const TROUSERS: [u8; 3] = [16, 22, 48];
const SHOES: [u8; 3] = [225, 220, 205];
const HAIR: [u8; 3] = [22, 9, 5];

/// Three to a triangle. Each follows two joints equally.
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub colour: [u8; 3],
    pub joints: [usize; 2],
}

/// A centre, half a width, half a depth, two joints, and the colour from here to the next ring.
type Ring = (Vec3, f32, f32, [usize; 2], [u8; 3]);

/// Adds a closed tube that runs upward or, `lying`, forward.
fn tube(mesh: &mut Vec<Vertex>, lying: bool, rings: &[Ring]) {
    let shut = |ring: Ring| (ring.0, 0.0, 0.0, ring.3, ring.4);
    let rings = [&[shut(rings[0])], rings, &[shut(rings[rings.len() - 1])]].concat();
    let corner = |(centre, width, depth, joints, _): Ring, side: usize| {
        let (sin, cos) = (((side % SIDES) as f32 + 0.5) * TAU / SIDES as f32).sin_cos();
        let across = if lying { Vec3::NEG_Y } else { Vec3::Z };
        (centre + Vec3::X * width * sin + across * depth * cos, joints)
    };
    for (pair, side) in rings.windows(2).flat_map(|pair| (0..SIDES).map(move |side| (pair, side))) {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(r, s)| corner(pair[r], side + s));
        for [a, b, c] in [[a, b, c], [a, c, d]] {
            if let Some(normal) = (b.0 - a.0).cross(c.0 - a.0).try_normalize() {
                let colour = pair[0].4;
                mesh.extend([a, b, c].map(|(position, joints)| Vertex {
                    position,
                    normal,
                    colour,
                    joints,
                }));
            }
        }
    }
}

#[rustfmt::skip]
pub fn build() -> Vec<Vertex> {
    let mut mesh = Vec::new();
    let at = |y, z| vec3(0.0, y, z);
    tube(&mut mesh, false, &[
        (at(0.85, 0.0), 0.13, 0.08, [HIPS; 2], TROUSERS),
        (at(0.93, -0.005), 0.178, 0.115, [HIPS; 2], TROUSERS),
        (at(1.0, 0.0), 0.165, 0.108, [HIPS; 2], SHIRT),
        (at(1.12, 0.0), 0.15, 0.1, [SPINE; 2], SHIRT),
        (at(1.3, 0.008), 0.185, 0.125, [CHEST; 2], SHIRT),
        (at(1.42, 0.0), 0.205, 0.1, [CHEST; 2], SHIRT),
        (at(1.47, 0.0), 0.06, 0.055, [CHEST, NECK], SKIN),
        (at(1.52, 0.0), 0.048, 0.048, [NECK, HEAD], SKIN),
        (at(1.53, 0.02), 0.07, 0.08, [HEAD; 2], SKIN),
        (at(1.61, 0.012), 0.095, 0.105, [HEAD; 2], SKIN),
        (at(1.7, 0.008), 0.092, 0.102, [HEAD; 2], SKIN),
    ]);
    tube(&mut mesh, false, &[
        (at(1.57, -0.05), 0.07, 0.05, [HEAD; 2], HAIR),
        (at(1.66, -0.025), 0.106, 0.095, [HEAD; 2], HAIR),
        (at(1.69, 0.005), 0.106, 0.122, [HEAD; 2], HAIR),
        (at(1.75, 0.0), 0.07, 0.08, [HEAD; 2], HAIR),
    ]);
    for (arm, leg) in ARMS.into_iter().zip(LEGS) {
        let near = |joint, y, z| place(joint) + at(y, z);
        tube(&mut mesh, false, &[
            (near(arm + 2, -0.14, 0.01), 0.014, 0.028, [arm + 2; 2], SKIN),
            (near(arm + 2, -0.06, 0.0), 0.026, 0.048, [arm + 2; 2], SKIN),
            (place(arm + 2), 0.027, 0.03, [arm + 1, arm + 2], SKIN),
            (near(arm + 1, -0.06, 0.0), 0.044, 0.046, [arm + 1; 2], SKIN),
            (place(arm + 1), 0.043, 0.046, [arm, arm + 1], SKIN),
            (near(arm + 1, 0.08, 0.0), 0.052, 0.056, [arm; 2], SHIRT),
            (place(arm), 0.06, 0.066, [arm; 2], SHIRT),
            (near(arm, 0.045, 0.0), 0.03, 0.04, [arm; 2], SHIRT),
        ]);
        tube(&mut mesh, false, &[
            (place(leg + 2), 0.044, 0.048, [leg + 1; 2], TROUSERS),
            (near(leg + 1, -0.1, -0.01), 0.061, 0.068, [leg + 1; 2], TROUSERS),
            (place(leg + 1), 0.06, 0.066, [leg, leg + 1], TROUSERS),
            (near(leg, -0.14, 0.0), 0.086, 0.094, [leg; 2], TROUSERS),
            (near(leg, 0.02, 0.0), 0.078, 0.09, [HIPS, leg], TROUSERS),
        ]);
        tube(&mut mesh, true, &[
            (near(leg + 2, -0.04, -0.07), 0.04, 0.043, [leg + 2; 2], SHOES),
            (near(leg + 2, -0.028, 0.03), 0.05, 0.056, [leg + 2; 2], SHOES),
            (near(leg + 3, 0.03, 0.0), 0.054, 0.032, [leg + 2, leg + 3], SHOES),
            (near(leg + 3, 0.019, 0.065), 0.036, 0.02, [leg + 3; 2], SHOES),
        ]);
        let eye = |z| vec3(0.4 * place(leg).x, 1.635, z);
        tube(&mut mesh, true, &[(eye(0.09), 0.011, 0.014, [HEAD; 2], HAIR), (eye(0.111), 0.011, 0.014, [HEAD; 2], HAIR)]);
    }
    mesh
}
