//! Pause and slow motion for sound and motion together.

use super::Engine;
use crate::audio::{BusId, is_speed};
use crate::id::define_id;
use crate::transform::NodeId;

define_id! {
    /// A bus and some nodes whose time runs at one rate.
    TimeGroupId
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TimeGroup {
    bus: BusId,
    scale: f32,
    paused: bool,
}

/// # Time groups
/// A group sets the speed and pause of its bus, and the time scale of the characters and curves on
/// its nodes. What is in no group, such as a menu's sounds, runs on. So do coroutines.
impl Engine {
    /// Adds a group whose sounds are those on or under a bus.
    pub fn add_time_group(&mut self, bus: BusId) -> TimeGroupId {
        let known = self.rejections.found("add_time_group", self.audio.bus_volume(bus));
        known.map_or_else(TimeGroupId::default, |_| {
            TimeGroupId(self.time_groups.insert(TimeGroup { bus, scale: 1.0, paused: false }))
        })
    }

    /// Removes a group. Its members go back to normal speed.
    pub fn remove_time_group(&mut self, group: TimeGroupId) {
        self.change_time_group("remove_time_group", group, |it| {
            (it.scale, it.paused) = (1.0, false)
        });
        self.time_groups.remove(group.0);
    }

    /// Puts the character and the curves that are on a node in a group, or with `None` in none.
    pub fn set_time_group(&mut self, node: NodeId, group: impl Into<Option<TimeGroupId>>) {
        let group = group.into();
        let known = group.is_none_or(|group| self.time_groups.get(group.0).is_some());
        if self.rejections.found("set_time_group", known.then_some(())).is_some()
            && let Some(attachments) = self.attachments_of("set_time_group", node)
        {
            attachments.time_group = group;
            self.scale_member(node);
        }
    }

    /// Sets how fast a group's time runs: 1/1,024 to 1,024. Its sounds change pitch with it.
    pub fn set_time_scale(&mut self, group: TimeGroupId, scale: f32) {
        if self.rejections.valid("set_time_scale", is_speed(scale)) {
            self.change_time_group("set_time_scale", group, |it| it.scale = scale);
        }
    }

    /// Holds a group where it is, or lets it go on.
    pub fn set_paused(&mut self, group: TimeGroupId, paused: bool) {
        self.change_time_group("set_paused", group, |it| it.paused = paused);
    }

    pub(super) fn change_time_group(
        &mut self,
        call: &'static str,
        id: TimeGroupId,
        change: impl FnOnce(&mut TimeGroup),
    ) {
        let Some(group) = self.rejections.found(call, self.time_groups.get_mut(id.0)) else {
            return;
        };
        let before = *group;
        change(group);
        if *group != before {
            self.audio.set_bus_speed(group.bus, group.scale);
            self.audio.set_bus_paused(group.bus, group.paused);
            self.scale_members(id);
        }
    }

    pub(super) fn time_scale_of(&self, group: Option<TimeGroupId>) -> f32 {
        let group = group.and_then(|group| self.time_groups.get(group.0));
        group.map_or(1.0, |group| if group.paused { 0.0 } else { group.scale })
    }

    fn scale_members(&mut self, group: TimeGroupId) {
        let mut members = std::mem::take(&mut self.buffers.nodes);
        members.extend(
            self.attachments
                .iter()
                .filter(|(_, on)| on.time_group == Some(group))
                .map(|(node, _)| NodeId(node)),
        );
        members.drain(..).for_each(|node| self.scale_member(node));
        self.buffers.nodes = members;
    }

    fn scale_member(&mut self, node: NodeId) {
        let Some(attachments) = self.attachments.get(node.0) else { return };
        let scale = self.time_scale_of(attachments.time_group);
        if let Some(character) =
            attachments.character.filter(|&character| self.animation.get(character).is_some())
        {
            self.animation.set_time_scale(character, scale);
        }
        if let Some(Some(prop)) = self.props.get_mut(node.0) {
            prop.time_scale = scale;
        }
    }
}
