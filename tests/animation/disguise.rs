//! One known humanoid, and the same person as exporters disguise it.
//!
//! A pose of the person is a matrix for each bone, in metres, facing +Z, with no turn at all in the
//! T pose. A disguise only changes how nodes spell such a pose, so the right answer is known.

use std::f32::consts::{FRAC_PI_2, TAU};

use fastrand::Rng;
use foley::Transform;
use foley::animation::*;
use glam::{Affine3A, EulerRot, Mat3A, Mat4, Quat, Vec3, vec3};

use crate::support::{any, joint, linear};

pub const FRAMES: usize = 13;

/// Each bone's name in each scheme. `*` is the side, and `#` a finger's segment.
#[rustfmt::skip]
const NAMES: [[&str; 6]; 18] = [
    ["Hips", "DEF-spine", "pelvis", "J_Bip_C_Hips", "Bip01 Pelvis", "Hips"],
    ["Spine", "DEF-spine.001", "spine_01", "J_Bip_C_Spine", "Bip01 Spine", "Spine"],
    ["Spine1", "DEF-spine.002", "spine_02", "J_Bip_C_Chest", "Bip01 Spine1", "Chest"],
    ["Spine2", "DEF-spine.003", "spine_03", "J_Bip_C_UpperChest", "Bip01 Spine2", "Upper Chest"],
    ["Neck", "DEF-spine.004", "neck_01", "J_Bip_C_Neck", "Bip01 Neck", "Neck"],
    ["Head", "DEF-spine.006", "head", "J_Bip_C_Head", "Bip01 Head", "Head"],
    ["*Shoulder", "DEF-shoulder.*", "clavicle_*", "J_Bip_*_Shoulder", "Bip01 * Clavicle", "* shoulder"],
    ["*Arm", "DEF-upper_arm.*", "upperarm_*", "J_Bip_*_UpperArm", "Bip01 * UpperArm", "* arm"],
    ["*ForeArm", "DEF-forearm.*", "lowerarm_*", "J_Bip_*_LowerArm", "Bip01 * Forearm", "* elbow"],
    ["*Hand", "DEF-hand.*", "hand_*", "J_Bip_*_Hand", "Bip01 * Hand", "* wrist"],
    ["*UpLeg", "DEF-thigh.*", "thigh_*", "J_Bip_*_UpperLeg", "Bip01 * Thigh", "* leg"],
    ["*Leg", "DEF-shin.*", "calf_*", "J_Bip_*_LowerLeg", "Bip01 * Calf", "* knee"],
    ["*Foot", "DEF-foot.*", "foot_*", "J_Bip_*_Foot", "Bip01 * Foot", "* ankle"],
    ["*ToeBase", "DEF-toe.*", "ball_*", "J_Bip_*_ToeBase", "Bip01 * Toe0", "* toe"],
    ["*HandThumb#", "DEF-thumb.0#.*", "thumb_0#_*", "J_Bip_*_Thumb#", "Bip01 * Finger0#", "Thumb#_*"],
    ["*HandIndex#", "DEF-f_index.0#.*", "index_0#_*", "J_Bip_*_Index#", "Bip01 * Finger1#", "IndexFinger#_*"],
    ["*HandMiddle#", "DEF-f_middle.0#.*", "middle_0#_*", "J_Bip_*_Middle#", "Bip01 * Finger2#", "MiddleFinger#_*"],
    ["*HandRing#", "DEF-f_ring.0#.*", "ring_0#_*", "J_Bip_*_Ring#", "Bip01 * Finger3#", "RingFinger#_*"],
];
pub const BIPED: usize = 4;
pub const KNEES_AND_ANKLES: usize = 5;

/// A bone of the person: what it is, its row of names, its parent, and its place in the T pose.
pub struct Part {
    pub bone: Bone,
    row: usize,
    side: Option<Side>,
    parent: Option<usize>,
    place: Vec3,
}

pub fn parts() -> Vec<Part> {
    let mut parts = Vec::<Part>::new();
    let mut chain = |mut parent: Option<usize>, side, links: &[(Bone, usize, Vec3)]| {
        for &(bone, row, place) in links {
            let place = place * vec3(if side == Some(Side::Right) { -1.0 } else { 1.0 }, 1.0, 1.0);
            parts.push(Part { bone, row, side, parent, place });
            parent = Some(parts.len() - 1);
        }
        parent
    };
    let trunk = [
        (Bone::Hips, 0, vec3(0.0, 0.98, 0.0)),
        (Bone::Spine, 1, vec3(0.0, 1.08, -0.01)),
        (Bone::Waist, 2, vec3(0.0, 1.2, 0.0)),
        (Bone::Chest, 3, vec3(0.0, 1.33, -0.01)),
        (Bone::Neck, 4, vec3(0.0, 1.5, -0.02)),
        (Bone::Head, 5, vec3(0.0, 1.6, 0.0)),
    ];
    chain(None, None, &trunk);
    for side in [Side::Left, Side::Right] {
        let arm = [
            (Bone::Shoulder(side), 6, vec3(0.04, 1.44, 0.0)),
            (Bone::UpperArm(side), 7, vec3(0.18, 1.44, -0.02)),
            (Bone::LowerArm(side), 8, vec3(0.46, 1.44, -0.02)),
            (Bone::Hand(side), 9, vec3(0.72, 1.44, -0.02)),
        ];
        let hand = chain(Some(3), Some(side), &arm);
        let fingers = [Finger::Thumb, Finger::Index, Finger::Middle, Finger::Ring];
        for (index, finger) in fingers.into_iter().enumerate() {
            let knuckle =
                vec3(if index == 0 { 0.75 } else { 0.81 }, 1.44, 0.02 - 0.02 * index as f32);
            let step = if index == 0 { vec3(0.02, -0.01, 0.02) } else { Vec3::X * 0.03 };
            let segment =
                |at| (Bone::Finger(side, finger, at), 14 + index, knuckle + step * f32::from(at));
            chain(hand, Some(side), &[0, 1, 2].map(segment));
        }
        let leg = [
            (Bone::UpperLeg(side), 10, vec3(0.09, 0.93, 0.0)),
            (Bone::LowerLeg(side), 11, vec3(0.09, 0.51, 0.0)),
            (Bone::Foot(side), 12, vec3(0.09, 0.09, 0.0)),
            (Bone::Toes(side), 13, vec3(0.09, 0.02, 0.13)),
        ];
        chain(Some(0), Some(side), &leg);
    }
    parts
}

/// The person with the hips moved and each bone turned from its parent. `turn` is given the left
/// side's point of view, and the right is its mirror.
fn pose(shift: Vec3, turn: impl Fn(usize, &Part) -> Vec3) -> Vec<Affine3A> {
    let (parts, mut matrices) = (parts(), Vec::<Affine3A>::new());
    for (index, part) in parts.iter().enumerate() {
        let flip = if part.side == Some(Side::Right) { -1.0 } else { 1.0 };
        let [x, y, z] = (turn(index, part) * vec3(1.0, flip, flip)).to_array();
        let above = part.parent.map_or(Affine3A::from_translation(shift), |at| matrices[at]);
        let offset = part.place - part.parent.map_or(Vec3::ZERO, |at| parts[at].place);
        let turn = Quat::from_euler(EulerRot::YZX, y, z, x);
        matrices.push(above * Affine3A::from_rotation_translation(turn, offset));
    }
    matrices
}

/// A frame of the one clip: a lurching stride in which every bone turns about every axis.
fn frame(frame: usize) -> Vec<Affine3A> {
    let phase = TAU * frame as f32 / 30.0;
    let shift = vec3(0.05 * phase.sin(), -0.03, 0.3 + 0.04 * frame as f32);
    pose(shift, |index, part| {
        let wave = Vec3::from([1.0, 2.3, 3.7].map(|step| (phase + step * index as f32).sin()));
        match part.bone {
            Bone::Hips => vec3(0.1, 0.4, 0.0) + wave * 0.15,
            Bone::UpperArm(_) => vec3(0.0, -0.3, -0.8) + wave * 0.5,
            Bone::LowerArm(_) => vec3(0.3, 0.6, 0.05) * wave - Vec3::Y * 0.7,
            Bone::UpperLeg(_) => vec3(0.5, 0.15, 0.1) * wave - Vec3::X * 0.2,
            Bone::LowerLeg(_) => vec3(0.4, 0.05, 0.02) * wave + Vec3::X * 0.5,
            _ => wave * 0.15,
        }
    })
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stance {
    #[default]
    T,
    A,
    /// With bent knees and elbows.
    Bent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mirror {
    #[default]
    None,
    /// The right limbs have a scale of -1 along one axis, or along all three.
    Limbs([f32; 3]),
    /// The node above the body has.
    Armature,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Binds {
    #[default]
    NoSkin,
    InScene,
    InArmature,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Twists {
    #[default]
    None,
    Beside,
    Between,
}

#[derive(Clone, Debug, Default)]
pub struct Disguise {
    pub scheme: usize,
    /// Powers of ten from a metre: of model space, and of the armature's own scale.
    pub units: [i32; 2],
    pub quarter_turns: u8,
    pub z_up_inside: bool,
    /// The seed of each bone's axes and of the order of the nodes.
    pub axes: Option<u64>,
    pub mirror: Mirror,
    pub stance: Stance,
    pub binds: Binds,
    /// The frame of the clip that the nodes rest in.
    pub left_in: Option<usize>,
    pub twists: Twists,
    pub root_bone: bool,
    pub biped_hierarchy: bool,
    pub feet_under_root: bool,
}

/// A node that a bone of the person carries.
struct Node {
    name: String,
    parent: Option<usize>,
    /// The bone and the node's matrix in its space, or else a matrix of model space.
    part: Option<usize>,
    matrix: Affine3A,
    signs: Vec3,
}

impl Disguise {
    pub fn random(random: &mut Rng) -> Self {
        let scheme = random.usize(..6);
        let (one, all) = (Mirror::Limbs([-1.0, 1.0, 1.0]), Mirror::Limbs([-1.0; 3]));
        Self {
            scheme,
            units: any(&[[0, 0], [2, 0], [0, -2], [0, 2], [1, -1]], random),
            quarter_turns: any(&[0, 0, 1, 2, 2, 3], random),
            z_up_inside: random.bool(),
            axes: (random.u8(..4) > 0).then(|| random.u64(..)),
            mirror: any(&[Mirror::None, Mirror::None, one, all, Mirror::Armature], random),
            stance: any(&[Stance::T, Stance::A, Stance::Bent], random),
            binds: any(&[Binds::NoSkin, Binds::InScene, Binds::InArmature], random),
            left_in: (random.u8(..3) == 0).then(|| random.usize(..FRAMES)),
            twists: any(&[Twists::None, Twists::Beside, Twists::Between], random),
            root_bone: random.bool(),
            biped_hierarchy: scheme == BIPED || random.u8(..8) == 0,
            feet_under_root: random.u8(..4) == 0,
        }
    }

    /// The model that must be given with it, if nothing in its own says what pose is neutral.
    pub fn reference(&self) -> Option<Model> {
        let is_needed = self.left_in.is_some() && self.binds == Binds::NoSkin;
        is_needed.then(|| Self { left_in: None, ..self.clone() }.model())
    }

    /// From the person's space to model space.
    pub fn space(&self) -> Affine3A {
        Affine3A::from_rotation_y(FRAC_PI_2 * f32::from(self.quarter_turns))
            * Affine3A::from_scale(Vec3::splat(10_f32.powi(self.units[0])))
    }

    pub fn name(&self, part: &Part) -> String {
        let segment = if let Bone::Finger(_, _, segment) = part.bone { segment } else { 0 };
        let segment = match self.scheme {
            BIPED => ["", "1", "2"][usize::from(segment)].into(),
            _ => (segment + 1).to_string(),
        };
        let side = part.side.map_or(String::new(), |side| format!("{side:?}"));
        let side = match self.scheme {
            0 | KNEES_AND_ANKLES => side,
            2 => side.to_lowercase().chars().take(1).collect(),
            _ => side.chars().take(1).collect(),
        };
        let name = NAMES[part.row][self.scheme].replace('*', &side).replace('#', &segment);
        if self.scheme == 0 { format!("mixamorig:{name}") } else { name }
    }

    fn neutral(&self) -> Vec<Affine3A> {
        let knee: f32 = if self.stance == Stance::Bent { 0.35 } else { 0.0 };
        pose(Vec3::Y * 0.84 * (knee.cos() - 1.0), |_, part| match (part.bone, self.stance) {
            (Bone::UpperArm(_), Stance::A | Stance::Bent) => Vec3::Z * -0.8,
            (Bone::LowerArm(_), Stance::Bent) => Vec3::Y * -0.6,
            (Bone::UpperLeg(_) | Bone::Foot(_), _) => Vec3::X * -knee,
            (Bone::LowerLeg(_), _) => Vec3::X * 2.0 * knee,
            _ => Vec3::ZERO,
        })
    }

    /// Parents come first. The first is the armature, and the second its mesh.
    fn nodes(&self) -> Vec<Node> {
        let mut random = self.axes.map(Rng::with_seed);
        let mut axes = |signs: Vec3| {
            let turn = random.as_mut().map_or([0.0; 3], |it| [(); 3].map(|()| TAU * it.f32()));
            let scale = signs * 10_f32.powi(self.units[1] - self.units[0]);
            let turn = Quat::from_euler(EulerRot::XYZ, turn[0], turn[1], turn[2]);
            Affine3A::from_scale_rotation_translation(scale, turn, Vec3::ZERO)
        };
        let flip = vec3(if self.mirror == Mirror::Armature { -1.0 } else { 1.0 }, 1.0, 1.0);
        let armature = Affine3A::from_rotation_x(if self.z_up_inside { -FRAC_PI_2 } else { 0.0 })
            * Affine3A::from_scale(flip * 10_f32.powi(self.units[1]));
        let still = |name: &str, parent, signs| Node {
            name: name.into(),
            parent,
            part: None,
            matrix: armature,
            signs,
        };
        let mut nodes = vec![still("Armature", None, flip), still("Body", Some(0), Vec3::ONE)];
        nodes.extend(self.root_bone.then(|| still("root", Some(0), Vec3::ONE)));
        let (top, parts) = (if self.root_bone { 2 } else { 0 }, parts());
        // For each bone, the node that the next hangs from.
        let mut holders = Vec::<usize>::new();
        for (index, part) in parts.iter().enumerate() {
            let parent = match part.bone {
                Bone::UpperLeg(_) if self.biped_hierarchy => holders[1],
                Bone::Shoulder(_) if self.biped_hierarchy => holders[4],
                Bone::Foot(_) if self.feet_under_root => top,
                _ => part.parent.map_or(top, |parent| holders[parent]),
            };
            let limb = match self.mirror {
                Mirror::Limbs(signs) if part.side == Some(Side::Right) => signs.into(),
                _ => flip,
            };
            let is_flipped =
                limb.element_product() * nodes[parent].matrix.matrix3.determinant() < 0.0;
            let (name, signs) = (self.name(part), if is_flipped { limb } else { Vec3::ONE });
            let mut add = |name, parent, offset, signs| {
                let matrix = Affine3A::from_translation(offset) * axes(limb);
                nodes.push(Node { name, parent: Some(parent), part: Some(index), matrix, signs });
                nodes.len() - 1
            };
            let mut holder = add(name.clone(), parent, Vec3::ZERO, signs);
            match part.bone {
                Bone::UpperArm(_) | Bone::LowerArm(_) | Bone::UpperLeg(_)
                    if self.twists != Twists::None =>
                {
                    let suffix = if self.scheme == 1 { ".001" } else { "_twist" };
                    let halfway = (parts[index + 1].place - part.place) / 2.0;
                    let twist = add(name + suffix, holder, halfway, Vec3::ONE);
                    holder = if self.twists == Twists::Between { twist } else { holder };
                }
                Bone::Head => _ = add(name + "_end", holder, Vec3::Y * 0.2, Vec3::ONE),
                Bone::Toes(_) => _ = add(name + "_end", holder, Vec3::Z * 0.07, Vec3::ONE),
                _ => {}
            }
            holders.push(holder);
        }
        nodes
    }

    fn worlds(&self, nodes: &[Node], pose: &[Affine3A]) -> Vec<Affine3A> {
        let world =
            |node: &Node| node.part.map_or(node.matrix, |at| self.space() * pose[at] * node.matrix);
        nodes.iter().map(world).collect()
    }

    fn locals(&self, nodes: &[Node], pose: &[Affine3A]) -> Vec<Transform> {
        let worlds = self.worlds(nodes, pose);
        let local = |(node, world): (&Node, &Affine3A)| {
            let local = node.parent.map_or(*world, |parent| worlds[parent].inverse() * *world);
            let scale = node.signs * local.x_axis.length();
            let turn = Quat::from_mat3a(&(local.matrix3 * Mat3A::from_diagonal(scale.recip())));
            Transform::at(local.translation).with_rotation(turn.normalize()).with_scale(scale)
        };
        nodes.iter().zip(&worlds).map(local).collect()
    }

    /// The rig, with the clip as "stride".
    pub fn model(&self) -> Model {
        let nodes = self.nodes();
        let mut order: Vec<_> = (0..nodes.len()).collect();
        self.axes.into_iter().for_each(|seed| Rng::with_seed(seed).shuffle(&mut order));
        let id = |node: usize| joint(order.iter().position(|at| *at == node).unwrap());
        let rests = self.locals(&nodes, &self.left_in.map_or_else(|| self.neutral(), frame));
        let joints = order.iter().map(|&at| {
            let new = Joint::new(&nodes[at].name, rests[at]);
            nodes[at].parent.map(id).into_iter().fold(new, Joint::with_parent)
        });
        let bound = self.worlds(&nodes, &self.neutral());
        let mesh = if self.binds == Binds::InArmature { bound[0] } else { Affine3A::IDENTITY };
        let bind = |at: usize| (id(at), Mat4::from(bound[at].inverse() * mesh).to_cols_array());
        let skin = (self.binds != Binds::NoSkin).then(|| Skin::new((2..nodes.len()).map(bind)));
        let mut model = Model::new(&Skeleton::new(joints, skin).unwrap());

        let frames: Vec<_> = (0..FRAMES).map(|at| self.locals(&nodes, &frame(at))).collect();
        let times: Vec<_> = (0..FRAMES).map(|at| at as f32 / 30.0).collect();
        let curves = (2..nodes.len()).flat_map(|at| {
            let turns: Vec<_> = frames.iter().flat_map(|it| it[at].rotation).collect();
            let places: Vec<_> = frames.iter().flat_map(|it| it[at].translation).collect();
            [
                linear(Target::Rotation(id(at)), &times, &turns),
                linear(Target::Translation(id(at)), &times, &places),
            ]
        });
        model.add_clip(&CurveClip::new("stride", curves)).unwrap();
        model
    }

    /// The node of `model` that is furthest from where it should be in any frame of a clip, and
    /// how far, in metres.
    pub fn worst(&self, model: &Model, clip: ClipId) -> (f32, String) {
        let (nodes, mut worst) = (self.nodes(), (0.0, String::new()));
        for at in 0..FRAMES {
            let played = crate::support::pose_at(model, clip, at as f32 / 30.0);
            for (node, truth) in nodes.iter().zip(self.worlds(&nodes, &frame(at))) {
                let place = played.pose().position(model.joint(&node.name).unwrap()).unwrap();
                let gap = truth.translation.distance(place.into()) / 10_f32.powi(self.units[0]);
                assert!(gap.is_finite());
                if gap > worst.0 {
                    worst = (gap, node.name.clone());
                }
            }
        }
        worst
    }
}
