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
