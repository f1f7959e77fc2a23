//! The parts of a controller that only its file can give, as they are written there.

use std::collections::BTreeMap;

use toml::Spanned;

use super::text::Text;

pub(super) type Table<T> = BTreeMap<Spanned<String>, T>;

/// Declares TOML tables in which an unknown key is an error.
macro_rules! tables {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name { $($(#[$meta])* pub $field: $type),* }
    )*};
}
pub(super) use tables;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Tables {
    pub sets: Table<Table<Text>>,
    pub goals: Table<Goal>,
    pub montages: Table<Montage>,
    pub warps: Table<Warp>,
    pub feet: Option<Feet>,
    pub looks: Vec<Look>,
    pub reaches: Vec<Reach>,
    pub ragdoll: Option<Ragdoll>,
    pub springs: Option<Springs>,
    pub face: Option<Face>,
    pub avatar: bool,
}

tables! {
    ClipSettings {
        mirror_of: Option<Text>,
        #[serde(default)] markers: Vec<Marker>,
        #[serde(default)] curves: Table<Vec<[f32; 2]>>,
        footfalls: Option<Footfalls>,
        root_motion: Option<RootMotion>,
    }
    Marker {
        name: Text,
        time: f64,
        until: Option<f64>,
        joint: Option<Text>,
        #[serde(default)] payload: f64,
        #[serde(default)] sync: bool,
    }
    Footfalls { name: Text, feet: Vec<Text> }
    RootMotion {
        joint: Text,
        axes: Option<Text>,
        #[serde(default)] yaw: bool,
        feet: Option<Vec<Text>>,
        velocity: Option<[f32; 3]>,
    }
    Moment { clip: Text, #[serde(default)] time: f64 }

    Goal { #[serde(default)] damping: f64, fade: Option<f64> }
    Montage { slot: Option<Text>, fade_in: Option<f64>, fade_out: Option<f64>, sections: Vec<Section> }
    Section {
        name: Text,
        clip: Text,
        #[serde(default)] from: f64,
        to: Option<f64>,
        next: Option<Text>,
        fade: Option<f64>,
    }
    Warp { goal: Text, turn: Option<bool>, #[serde(default)] height: bool }

    Feet {
        hips: Option<Text>,
        legs: Option<Vec<Vec<Text>>>,
        spine: Option<Vec<Text>>,
        weight: Option<f32>, weight_by: Option<Text>, lod: Option<u8>,
    }
    Look {
        goal: Text,
        joints: Vec<Looker>,
        pointer: Option<Text>,
        forward: Option<[f32; 3]>,
        facing: Option<Moment>,
        #[serde(default)] eyes: Vec<Text>,
        eye_max_degrees: Option<f32>,
        weight: Option<f32>, weight_by: Option<Text>, lod: Option<u8>,
    }
    Looker { joint: Text, share: Option<f32>, max_degrees: Option<f32> }
    Reach {
        joints: Vec<Text>,
        goal: Option<Text>,
        grip: Option<Grip>,
        turn: Option<bool>,
        weight: Option<f32>, weight_by: Option<Text>, lod: Option<u8>,
    }
    Grip { joint: Text, as_in: Option<Moment>, #[serde(default)] offset: [f32; 3] }
    Ragdoll {
        #[serde(default)] get_up: Vec<Text>,
        fade: Option<f64>,
        weight: Option<f32>, weight_by: Option<Text>, lod: Option<u8>,
    }
    Springs {
        #[serde(default)] chains: Vec<SpringChain>,
        #[serde(default)] colliders: Vec<Collider>,
        weight: Option<f32>, weight_by: Option<Text>, lod: Option<u8>,
    }
    SpringChain {
        joint: Text,
        frequency: Option<f32>,
        damping: Option<f32>,
        #[serde(default)] drag: f32,
        #[serde(default)] gravity: f32,
        #[serde(default)] radius: f32,
    }
    Collider { joint: Text, to: Option<Text>, radius: f32, #[serde(default)] offset: [f32; 3] }
    Face {
        #[serde(default)] expressions: Table<Vec<Morph>>,
        blink: Option<Blink>,
        gaze: Option<Text>,
        weight: Option<f32>, weight_by: Option<Text>, lod: Option<u8>,
    }
    Morph { node: Text, index: Option<u32>, name: Option<Text>, weight: Option<f32> }
    Blink { every: Option<f64>, lasts: Option<f64> }
}
