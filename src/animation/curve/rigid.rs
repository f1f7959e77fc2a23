//! The commonest prop's clip, laid out so that one place in memory holds a whole transform.

use glam::Vec4;

use super::keys::slerp;
use super::{Curve, Interpolation, Target};
use crate::Transform;

/// A copy of a clip's linear translation, rotation and scale, where they share even key times.
#[derive(Clone, Debug, Default)]
pub(crate) struct RigidKeys {
    /// Each key's three parts. The translation's spare lane has the time, and the scale's the arc.
    keys: Box<[[Vec4; 3]]>,
    first: f32,
    keys_per_second: f32,
    parts: [bool; 3],
}

/// A key, and the share of the way to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Between {
    key: u32,
    along: f32,
}

impl RigidKeys {
    /// The keys of curves that share their times, if they are such a clip.
    pub fn of(curves: &[Curve], keys_per_second: f32) -> Option<Self> {
        let (times, mut parts) = (&curves.first()?.times, [false; 3]);
        let mut keys = vec![[Vec4::ZERO; 3]; times.len()];
        let mut arcs: &[f32] = &[];
        for curve in curves {
            let part = match curve.target {
                Target::Translation(_) => 0,
                Target::Rotation(_) => 1,
                Target::Scale(_) => 2,
                _ => return None,
            };
            if curve.interpolation != Interpolation::Linear || parts[part] {
                return None;
            }
            (parts[part], arcs) = (true, if part == 1 { &curve.arcs } else { arcs });
            for (from, key) in keys.iter_mut().enumerate() {
                key[part] = curve.values[from];
            }
        }
        for (index, key) in keys.iter_mut().enumerate() {
            (key[0].w, key[2].w) = (times[index], arcs.get(index).copied().unwrap_or(0.0));
        }
        Some(Self { keys: keys.into(), first: times[0], keys_per_second, parts })
    }

    /// Where `time` lies, if it is plainly between two keys.
    #[inline(always)]
    pub fn locate(&self, time: f32) -> Option<Between> {
        let key = ((time - self.first) * self.keys_per_second) as i32 as u32;
        let [from, to] = self.pair(key)?;
        let (start, end) = (from[0].w, to[0].w);
        (start..end).contains(&time).then(|| Between { key, along: (time - start) / (end - start) })
    }

    #[inline(always)]
    fn pair(&self, key: u32) -> Option<&[[Vec4; 3]; 2]> {
        self.keys.get(key as usize..)?.first_chunk()
    }

    /// Writes the animated parts.
    #[inline(always)]
    pub fn write(&self, Between { key, along: t }: Between, out: &mut Transform) {
        let Some([from, to]) = self.pair(key) else { return };
        let mix = |part: usize| (from[part] * (1.0 - t) + to[part] * t).truncate().to_array();
        if self.parts[0] {
            out.translation = mix(0);
        }
        if self.parts[1] {
            out.rotation = slerp(from[1], to[1], from[2].w, t).to_array();
        }
        if self.parts[2] {
            out.scale = mix(2);
        }
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.keys)
    }
}
