//! Adds to the model's clips what the file says of them.

use glam::Vec3;

use super::compiler::{Compiler, text_of};
use crate::Result;
use crate::animation::controller::tables::{self, ClipSettings};
use crate::animation::controller::text::Text;
use crate::animation::curve::{Curve, Interpolation, Marker, Target};
use crate::animation::model::{ClipId, RootMotion};

impl Compiler<'_> {
    pub(super) fn prepare_clips(&mut self, clips: &[(Text, ClipSettings)]) -> Result<()> {
        // A mirror image is made of a clip that has all its own markers and root motion.
        let (mirrored, plain): (Vec<_>, Vec<_>) =
            clips.iter().partition(|it| it.1.mirror_of.is_some());
        for (name, settings) in plain.into_iter().chain(mirrored) {
            // The model may be one that a controller has prepared before.
            if let Some(of) =
                settings.mirror_of.as_ref().filter(|_| self.model.clip(&name.text).is_err())
            {
                let made =
                    self.model.mirror_clip(&name.text, self.model.clips()[self.clip(of)?].id());
                self.at(name, made)?;
            }
            self.prepare_clip(name, settings)?;
        }
        Ok(())
    }

    fn prepare_clip(&mut self, name: &Text, settings: &ClipSettings) -> Result<()> {
        let clip = self.model.clips()[self.clip(name)?].id();
        if let Some(footfalls) = &settings.footfalls {
            let feet = self.joints(&footfalls.feet)?;
            let found = self.model.find_footfalls(clip, &footfalls.name.text, &feet);
            self.at(name, found)?;
        }
        for marker in &settings.markers {
            let joint = marker.joint.as_ref().map(|joint| self.joint(joint)).transpose()?;
            let (sync, end) = (marker.sync, marker.until.map(Into::into));
            self.check(&marker.name, !sync || end.is_none(), "is a range, so it cannot sync")?;
            let new = Marker { joint, sync, end, ..Marker::new(&marker.name.text, marker.time) };
            let added = self.model.add_marker(clip, new.with_payload(marker.payload));
            self.at(&marker.name, added)?;
        }
        let length = self.model.clips()[self.clip(name)?].duration.as_f32();
        let curve = |(name, keys): (_, &Vec<[f32; 2]>)| {
            let name = text_of(name);
            let fits = keys.iter().all(|[time, _]| (0.0..=length + 1e-3).contains(time));
            self.check(&name, fits, &format!("needs keys from 0 to {length} s"))?;
            let (times, values): (Vec<_>, Vec<_>) =
                keys.iter().map(|[time, value]| (time.min(length), value)).unzip();
            let target = Target::Value(name.text.clone());
            self.at(&name, Curve::new(target, Interpolation::Linear, times, &values))
        };
        if !settings.curves.is_empty() {
            let curves = settings.curves.iter().map(curve).collect::<Result<_>>()?;
            let added = self.model.add_floats(clip, curves);
            self.at(name, added)?;
        }
        settings.root_motion.as_ref().map_or(Ok(()), |root| self.root_motion(name, clip, root))
    }

    fn root_motion(&mut self, name: &Text, clip: ClipId, root: &tables::RootMotion) -> Result<()> {
        let axes = root.axes.clone().unwrap_or_else(|| "xz".into());
        let letters = axes.text.to_ascii_lowercase();
        self.check(&axes, letters.chars().all(|c| "xyz".contains(c)), "is not made of x, y and z")?;
        let axes = ['x', 'y', 'z'].map(|axis| letters.contains(axis));
        let joint = self.joint(&root.joint)?;
        let done = match (&root.feet, root.velocity) {
            (None, None) => {
                self.model.extract_root_motion(clip, RootMotion::of(joint).axes(axes).yaw(root.yaw))
            }
            (Some(feet), None) => {
                self.check(name, (1..=8).contains(&feet.len()), "needs 1 to 8 feet")?;
                let velocity = self.model.velocity_on_the_spot(clip, &self.joints(feet)?)?;
                self.model.add_travel(clip, joint, velocity)
            }
            (None, Some(velocity)) => self.model.add_travel(clip, joint, Vec3::from(velocity)),
            _ => {
                return self.check(
                    name,
                    false,
                    "travels by its `feet` or at a `velocity`, not both",
                );
            }
        };
        self.at(name, done)
    }
}
