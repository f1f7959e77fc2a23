//! The names of what events carry, for an engine whose scripts speak in words.

use super::bound::Controller;
use super::ids::MontageId;
use crate::animation::names::MarkerId;

impl Controller {
    /// The name of a marker or a range, if any of the model's clips has it.
    pub fn marker_name(&self, marker: MarkerId) -> Option<&str> {
        let mut markers = self.model.clips().iter().flat_map(|clip| clip.markers_and_ranges());
        Some(markers.find(|it| it.id() == marker)?.name())
    }

    /// The name of a montage, if this controller has it.
    pub fn montage_name(&self, montage: MontageId) -> Option<&str> {
        let montages = &self.graph.montages;
        Some(&montages[montage.0.find(montages, |it| it.key)?].name)
    }
}
