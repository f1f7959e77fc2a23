use crate::animation::*;
use crate::audio::Cue;
impl Cue {
    pub(crate) fn earshot_m(&self) -> f32 {
        self.falloff.far
    }
    pub(crate) fn scale_volume(self, gain: f32) -> Self {
        let volume = self.volume.start() * gain..=self.volume.end() * gain;
        Self { volume, ..self }
    }
}
impl Pose {
    pub(crate) fn origin_in_world(&self) -> [f32; 3] {
        self.world_position(Joint::from_index(0)).unwrap_or_default()
    }
}
impl CurveAnimator {
    pub(crate) fn write_transform_ahead(&mut self, _: crate::Seconds, t: &mut crate::Transform) {
        self.write_transform(t)
    }
}
