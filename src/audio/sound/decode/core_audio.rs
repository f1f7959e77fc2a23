//! Apple's `AudioChannelLayout`, which CAF, AIFF and QuickTime files all hold.

use super::bytes::big;
use super::marks::Speakers;
use crate::audio::sound::ambisonics::Ambisonics;
use crate::audio::sound::layout::Speaker::{self, *};

const BY_LABELS: u64 = 0;
const BY_MASK: u64 = 1;
const DISCRETE: u64 = 147;
const UNKNOWN: u64 = 0xffff;

pub(super) fn speakers(layout: &[u8]) -> Speakers {
    let (Some(tag), Some(mask), Some(count)) =
        (big(layout, 0, 2), big(layout, 4, 4), big(layout, 8, 4))
    else {
        return Speakers::Unstated;
    };
    let other = |name: &str| Speakers::Other(name.into());
    match tag {
        BY_LABELS => {
            let labels = layout[12..].chunks_exact(20).take(count.min(64) as usize);
            labelled(&Vec::from_iter(labels.filter_map(|label| big(label, 0, 4))))
        }
        BY_MASK => Speakers::Mask(mask as u32),
        DISCRETE | UNKNOWN => Speakers::Unstated,
        104 => other("mid and side stereo"),
        107 => Speakers::Ambisonic(Ambisonics::FuMa),
        190 => Speakers::Ambisonic(Ambisonics::AmbiX),
        191 => other("an ambisonic layout"),
        _ => match order(tag) {
            Some(names) => {
                Speakers::Each(names.split(' ').map(|name| named(name, names)).collect())
            }
            None => other(&format!("Core Audio's layout {tag}")),
        },
    }
}

fn labelled(labels: &[u64]) -> Speakers {
    // Unused, unknown and merely numbered channels.
    if labels.iter().all(|label| matches!(label, 0 | 400 | 0x1_0000..0x2_0000 | 0xffff_ffff)) {
        return Speakers::Unstated;
    }
    match labels {
        [200, 201, 202, 203] => return Speakers::Ambisonic(Ambisonics::FuMa),
        [0x2_0000, 0x2_0001, 0x2_0002, 0x2_0003] => return Speakers::Ambisonic(Ambisonics::AmbiX),
        _ => {}
    }
    let has_rear = labels.contains(&33);
    let speaker = |&label: &u64| match label {
        5 if has_rear => Ok(SideLeft),
        6 if has_rear => Ok(SideRight),
        1..=18 => Ok(Speaker::ALL[label as usize - 1]),
        33 => Ok(BackLeft),
        34 => Ok(BackRight),
        // Matrix-encoded, binaural and headphone pairs.
        38 | 208 | 301 => Ok(Left),
        39 | 209 | 302 => Ok(Right),
        42 => Ok(Centre),
        200..=203 | 0x2_0000..0x4_0000 => Err("an ambisonic layout".into()),
        _ => Err(format!("a layout with Core Audio's channel label {label}")),
    };
    labels
        .iter()
        .map(speaker)
        .collect::<Result<_, _>>()
        .map_or_else(Speakers::Other, Speakers::Each)
}

fn named(name: &str, all: &str) -> Speaker {
    // The surround pair is at the back unless something else is.
    let at_sides = all.contains("Rls") || all.contains("Cs");
    match name {
        "L" => Left,
        "R" => Right,
        "C" => Centre,
        "LFE" => Lfe,
        "Ls" if at_sides => SideLeft,
        "Rs" if at_sides => SideRight,
        "Ls" | "Rls" => BackLeft,
        "Rs" | "Rrs" => BackRight,
        "Lsd" => SideLeft,
        "Rsd" => SideRight,
        "Cs" => BackCentre,
        "Lc" => LeftOfCentre,
        "Rc" => RightOfCentre,
        "Vhl" => TopLeft,
        "Vhc" => TopCentre,
        "Vhr" => TopRight,
        "Rlt" => TopBackLeft,
        "Rrt" => TopBackRight,
        _ => Top,
    }
}

/// The channels of each named layout, in Apple's abbreviations.
fn order(tag: u64) -> Option<&'static str> {
    Some(match tag {
        100 => "C",
        101..=103 | 105 | 106 => "L R",
        108 | 132 => "L R Ls Rs",
        109 | 118 => "L R Ls Rs C",
        110 => "L R Rls Rrs C Cs",
        111 => "L R Rls Rrs C Cs Ls Rs",
        112 => "L R Rls Rrs Vhl Vhr Rlt Rrt",
        113 => "L R C",
        114 => "C L R",
        115 => "L R C Cs",
        116 => "C L R Cs",
        117 => "L R C Ls Rs",
        119 => "L C R Ls Rs",
        120 => "C L R Ls Rs",
        121 => "L R C LFE Ls Rs",
        122 => "L R Ls Rs C LFE",
        123 => "L C R Ls Rs LFE",
        124 => "C L R Ls Rs LFE",
        125 => "L R C LFE Ls Rs Cs",
        126 => "L R C LFE Ls Rs Lc Rc",
        127 => "C Lc Rc L R Ls Rs LFE",
        128 => "L R C LFE Ls Rs Rls Rrs",
        129 => "L R Ls Rs C LFE Lc Rc",
        131 => "L R Cs",
        133 => "L R LFE",
        134 => "L R LFE Cs",
        135 => "L R LFE Ls Rs",
        136 => "L R C LFE",
        137 => "L R C LFE Cs",
        138 => "L R Ls Rs LFE",
        139 => "L R Ls Rs C Cs",
        140 => "L R Ls Rs C Rls Rrs",
        141 => "C L R Ls Rs Cs",
        142 => "C L R Ls Rs Cs LFE",
        143 => "C L R Ls Rs Rls Rrs",
        144 => "C L R Ls Rs Rls Rrs Cs",
        148 => "L R Ls Rs C Lc Rc",
        149 => "C LFE",
        150 => "L C R",
        151 => "L C R Cs",
        152 => "L C R LFE",
        153 => "L R Cs LFE",
        154 => "L C R Cs LFE",
        155 => "L C R Ls Rs Cs",
        156 => "L C R Ls Rs Rls Rrs",
        157 => "L C R Ls Rs LFE Cs",
        158 => "L C R Ls Rs LFE Ts",
        159 => "L C R Ls Rs LFE Vhc",
        160 => "L C R Ls Rs LFE Rls Rrs",
        161 => "L C R Ls Rs LFE Lc Rc",
        162 => "L C R Ls Rs LFE Lsd Rsd",
        164 => "L C R Ls Rs LFE Vhl Vhr",
        165 => "L C R Ls Rs LFE Cs Ts",
        166 => "L C R Ls Rs LFE Cs Vhc",
        167 => "L C R Ls Rs LFE Ts Vhc",
        168 => "C L R LFE",
        169 => "C L R Cs LFE",
        170 => "Lc Rc L R Ls Rs",
        171 => "C L R Rls Rrs Ts",
        172 => "C Cs L R Rls Rrs",
        173 => "Lc Rc L R Ls Rs LFE",
        174 => "C L R Rls Rrs Ts LFE",
        175 => "C Cs L R Rls Rrs LFE",
        176 => "Lc C Rc L R Ls Rs",
        177 => "Lc C Rc L R Ls Rs LFE",
        178 => "Lc Rc L R Ls Rs Rls Rrs",
        179 => "Lc C Rc L R Ls Cs Rs",
        182 => "C L R Ls Rs LFE Cs",
        _ => return None,
    })
}
