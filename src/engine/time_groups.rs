//! Pause and slow motion for sound and motion together.

use super::Engine;
use crate::audio::{BusId, is_speed};
use crate::id::define_id;
use crate::transform::NodeId;

define_id! {
    /// A bus and some nodes whose time runs at one rate.
    ///
    /// ```
    /// use foley::{Engine, EngineConfig, Transform};
    ///
    /// let (mut engine, _mixer) = Engine::offline(EngineConfig::default())?;
    /// let master = engine.audio().master();
    /// let bus = engine.audio_mut().add_bus(master)?;
    /// let level = engine.transforms_mut().add(None, Transform::IDENTITY);
    /// let world = engine.add_time_group(bus);
    /// engine.set_time_group(level, world);
    /// engine.set_time_group_scale(world, 0.25); // Slow motion, for sound and characters alike.
    /// # Ok::<(), foley::Error>(())
    /// ```
    TimeGroupId
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TimeGroup {
    bus: BusId,
    scale: f32,
    paused: bool,
}

/// # Time groups
/// A group sets the speed and pause of its bus, and multiplies the time scale of the characters and
/// curves on or under its nodes. What is in no group, such as a menu's sounds, runs on. So do coroutines.
impl Engine {
    /// Adds a group whose sounds are those on or under a bus.
    pub fn add_time_group(&mut self, bus: BusId) -> TimeGroupId {
        let known = self.rejections.found("add_time_group", self.audio.bus_volume(bus));
        known.map_or_else(TimeGroupId::default, |_| {
            TimeGroupId(self.time_groups.insert(TimeGroup { bus, scale: 1.0, paused: false }))
        })
    }

    /// Removes a group. Its bus goes back to normal speed, and its nodes go by their parents' groups.
    pub fn remove_time_group(&mut self, group: TimeGroupId) {
        self.change_time_group("remove_time_group", group, |it| {
            (it.scale, it.paused) = (1.0, false)
        });
        self.time_groups.remove(group.0);
        for node in self.timed_nodes.remove(&group).into_iter().flatten() {
            self.apply_time_group(node);
        }
    }

    /// Puts the characters and curves that are on or under a node in a group, as far down as any
    /// node that has a group of its own. With `None`, the node goes by its parent's again.
    pub fn set_time_group(&mut self, node: NodeId, group: impl Into<Option<TimeGroupId>>) {
        let group = group.into();
        let known = group.is_none_or(|group| self.time_groups.get(group.0).is_some());
        if self.rejections.found("set_time_group", known.then_some(())).is_some()
            && let Some(attachments) = self.attachments_of("set_time_group", node)
        {
            attachments.time_group = group;
            let mut below = std::mem::take(&mut self.buffers.nodes);
            below.push(node);
            while let Some(node) = below.pop() {
                self.apply_time_group(node);
                below.extend(self.transforms.children(node));
            }
            self.buffers.nodes = below;
        }
    }

    /// Sets how fast a group's time runs: 1/1,024 to 1,024. Its sounds change pitch with it.
    pub fn set_time_group_scale(&mut self, group: TimeGroupId, scale: f32) {
        if self.rejections.valid("set_time_group_scale", is_speed(scale)) {
            self.change_time_group("set_time_group_scale", group, |it| it.scale = scale);
        }
    }

    /// Holds a group where it is, or lets it go on.
    pub fn set_time_group_paused(&mut self, group: TimeGroupId, paused: bool) {
        self.change_time_group("set_time_group_paused", group, |it| it.paused = paused);
    }

    /// A group's [scale](Self::set_time_group_scale).
    pub fn time_group_scale(&self, group: TimeGroupId) -> Option<f32> {
        Some(self.time_groups.get(group.0)?.scale)
    }

    /// Whether a group is [paused](Self::set_time_group_paused).
    pub fn is_time_group_paused(&self, group: TimeGroupId) -> bool {
        self.time_groups.get(group.0).is_some_and(|group| group.paused)
    }

    /// The group that a node itself was [put in](Self::set_time_group).
    pub fn time_group(&self, node: NodeId) -> Option<TimeGroupId> {
        let group = self.attachments.get(node.0)?.time_group;
        group.filter(|group| self.time_groups.get(group.0).is_some())
    }

    /// Each group's id, bus, scale and pause.
    pub(crate) fn time_group_views(&self) -> impl Iterator<Item = (TimeGroupId, BusId, f32, bool)> {
        self.time_groups.iter().map(|(id, it)| (TimeGroupId(id), it.bus, it.scale, it.paused))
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
            let mut nodes = std::mem::take(&mut self.buffers.nodes);
            nodes.extend(self.timed_nodes.get(&id).into_iter().flatten());
            nodes.drain(..).for_each(|node| self.apply_time_group(node));
            self.buffers.nodes = nodes;
        }
    }

    pub(super) fn apply_time_groups(&mut self) {
        let mut nodes = std::mem::take(&mut self.buffers.nodes);
        nodes.extend(self.attachments.iter().map(|(node, _)| NodeId(node)));
        nodes.drain(..).for_each(|node| self.apply_time_group(node));
        self.buffers.nodes = nodes;
    }

    /// Gives what is on a node the scale of the nearest group at or above it.
    pub(super) fn apply_time_group(&mut self, node: NodeId) {
        let Some(attachments) = self.attachments.get(node.0) else { return };
        let (character, prop) = (attachments.character, self.props.get_mut(node.0));
        if character.is_none() && prop.is_none() {
            return;
        }
        let group_on = |node: NodeId| {
            let id = self.attachments.get(node.0)?.time_group?;
            Some((id, *self.time_groups.get(id.0)?))
        };
        let (id, group) = std::iter::successors(Some(node), |node| self.transforms.parent(*node))
            .find_map(group_on)
            .unzip();
        let scale = group.map_or(1.0, |group| if group.paused { 0.0 } else { group.scale });
        if let Some(character) = character {
            self.animation.set_group_scale(character, scale);
        }
        if let Some(Some(prop)) = prop {
            prop.time_scale = scale;
        }
        if let Some(attachments) = self.attachments.get_mut(node.0).filter(|it| it.timed_by != id) {
            let before = std::mem::replace(&mut attachments.timed_by, id);
            self.regroup(node, before, id);
        }
    }

    pub(super) fn regroup(
        &mut self,
        node: NodeId,
        from: Option<TimeGroupId>,
        to: Option<TimeGroupId>,
    ) {
        if let Some(nodes) = from.and_then(|from| self.timed_nodes.get_mut(&from)) {
            nodes.remove(&node);
        }
        if let Some(to) = to {
            self.timed_nodes.entry(to).or_default().insert(node);
        }
    }
}
