//! What a joint's name says about it.

use std::collections::{HashMap, HashSet};

use super::bone::{FINGERS, Finger, Side};

/// A part of the body, as loosely as names give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Root,
    /// With a side, the top of a leg.
    Hips,
    Spine,
    Neck,
    Head,
    Collar,
    /// The collar bone in most schemes, and the upper arm in some.
    Shoulder,
    UpperArm,
    /// Any joint of an arm.
    Arm,
    LowerArm,
    Hand,
    Finger(Finger),
    UpperLeg,
    /// Any joint of a leg.
    Leg,
    LowerLeg,
    Ankle,
    Foot,
    /// A control, which is the foot only where there is no other.
    FootControl,
    Toes,
}

pub(super) type Meaning = (Part, Option<Side>);

/// What each name means. A word that nearly all of them share, such as the character's, is skipped.
pub(super) fn read<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Option<Meaning>> {
    let names: Vec<_> = names.map(|name| (name, words(name))).collect();
    let mut counts = HashMap::<&str, usize>::new();
    for (_, words) in &names {
        for word in words.iter().collect::<HashSet<_>>() {
            *counts.entry(word).or_default() += 1;
        }
    }
    let is_rare = |word: &&String| counts[word.as_str()] * 3 < names.len() * 2;
    // Rigify numbers its neck and head as the last of the spine.
    let is_rigify = names.iter().any(|(name, _)| name.ends_with("spine.006"));
    let read = |(name, words): &(&str, Vec<String>)| {
        let found = meaning(name, words.iter());
        match (
            found.or_else(|| meaning(name, words.iter().filter(is_rare)))?,
            name.rsplit_once("spine."),
        ) {
            ((Part::Spine, side), Some((_, "004" | "005"))) if is_rigify => {
                Some((Part::Neck, side))
            }
            ((Part::Spine, side), Some((_, "006"))) => Some((Part::Head, side)),
            (found, _) => Some(found),
        }
    };
    names.iter().map(read).collect()
}

/// A name without the namespace that exporters put before it, as in `mixamorig:Hips`.
pub(crate) fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// A name's words in lower case, split at punctuation, digits and capitals.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<_> = without_namespace(name).chars().collect();
    let mut text = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let lower_at = |index: usize| letters.get(index).is_some_and(|c| c.is_lowercase());
        if letter.is_uppercase() && (lower_at(index.wrapping_sub(1)) || lower_at(index + 1)) {
            text.push(' ');
        }
        text.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    let text = text.replace("left", " left ").replace("right", " right ");
    text.split_whitespace().map(String::from).collect()
}

fn meaning<'a>(name: &str, words: impl Iterator<Item = &'a String>) -> Option<Meaning> {
    const PREFIXES: [&str; 13] = [
        "def",
        "mixamorig",
        "j",
        "bip",
        "c",
        "b",
        "f",
        "cc",
        "base",
        "bone",
        "joint",
        "jnt",
        "skeleton",
    ];
    const SEGMENTS: [&str; 5] = ["proximal", "intermediate", "distal", "finger", "bend"];
    let (mut side, mut rest) = (None, String::new());
    for word in words {
        match word.as_str() {
            "l" | "left" => side = Some(Side::Left),
            "r" | "right" => side = Some(Side::Right),
            word if PREFIXES.contains(&word) || SEGMENTS.contains(&word) => {}
            word => rest.push_str(word),
        }
    }
    let part = match rest.strip_prefix("hand").filter(|it| !it.is_empty()).unwrap_or(&rest) {
        "root" | "armature" => Part::Root,
        "hips" | "hip" => Part::Hips,
        "pelvis" if side.is_none() => Part::Hips,
        "spine" | "chest" | "upperchest" | "torso" | "abdomen" => Part::Spine,
        "neck" => Part::Neck,
        "head" => Part::Head,
        "clavicle" | "collar" => Part::Collar,
        "shoulder" | "shldr" => Part::Shoulder,
        "upperarm" | "uparm" | "armupper" => Part::UpperArm,
        "arm" => Part::Arm,
        "lowerarm" | "forearm" | "elbow" | "armlower" => Part::LowerArm,
        "hand" | "wrist" => Part::Hand,
        "upperleg" | "upleg" | "thigh" | "legupper" => Part::UpperLeg,
        "leg" => Part::Leg,
        "lowerleg" | "shin" | "calf" | "knee" | "leglower" => Part::LowerLeg,
        "ankle" => Part::Ankle,
        "foot" => Part::Foot,
        "footik" | "ikfoot" | "footctrl" | "footcontrol" => Part::FootControl,
        "toe" | "toes" | "ball" | "footthumb" => Part::Toes,
        "thumb" | "thumbmetacarpal" => Part::Finger(Finger::Thumb),
        "index" => Part::Finger(Finger::Index),
        "middle" | "mid" => Part::Finger(Finger::Middle),
        "ring" => Part::Finger(Finger::Ring),
        "pinky" | "little" | "ringpinky" => Part::Finger(Finger::Little),
        // Biped counts fingers from the thumb: `Finger2` is the middle one, and `Finger21` its next.
        "" => {
            let digit = name.to_lowercase().split_once("finger")?.1.chars().next()?.to_digit(10)?;
            Part::Finger(*FINGERS.get(digit as usize)?)
        }
        _ => return None,
    };
    Some((part, side))
}
