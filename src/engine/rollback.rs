//! Going back a few steps and simulating them again.

use super::nodes::Prop;
use super::time_groups::TimeGroup;
use super::{Engine, TimeGroupId};
use crate::animation::AnimationSnapshot;
use crate::id::RawId;

/// What a step changes: the time, every character, the curves on nodes, and the time groups.
///
/// Keep a ring of them. Nodes that the game moves are the game's to put back, and sources and
/// coroutines run on.
///
/// ```
/// use foley::{Engine, EngineConfig, EngineSnapshot};
///
/// let (mut engine, _mixer) = Engine::offline(EngineConfig::default())?;
/// let (mut saved, then) = (EngineSnapshot::default(), engine.time());
/// engine.save(&mut saved);
/// engine.step(1.0 / 60.0);
/// engine.restore(&saved);
/// assert_eq!(engine.time(), then);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct EngineSnapshot {
    animation: AnimationSnapshot,
    props: Vec<(RawId, Option<Prop>)>,
    time_groups: Vec<(RawId, TimeGroup)>,
}

/// # Rollback
impl Engine {
    /// Copies the state into a snapshot, whose memory is reused.
    pub fn save(&self, snapshot: &mut EngineSnapshot) {
        self.animation.save(&mut snapshot.animation);
        snapshot.props.clear();
        snapshot.props.extend(self.props.iter().map(|(node, prop)| (node, prop.clone())));
        snapshot.time_groups.clear();
        snapshot.time_groups.extend(self.time_groups.iter().map(|(id, group)| (id, *group)));
    }

    /// Goes back to a snapshot. Step up to the present again before the next present.
    ///
    /// Those steps raise their events again, but no cue on a marker sounds twice, and one that was
    /// scheduled for a marker that now does not come is withdrawn.
    pub fn restore(&mut self, snapshot: &EngineSnapshot) {
        for &(id, saved) in &snapshot.time_groups {
            if self.time_groups.get(id).is_some() {
                self.change_time_group("restore", TimeGroupId(id), |group| *group = saved);
            }
        }
        self.animation.restore(&snapshot.animation);
        for (node, saved) in &snapshot.props {
            if let Some(prop) = self.props.get_mut(*node) {
                prop.clone_from(saved);
            }
        }
        self.apply_time_groups();
        self.furthest = self.furthest.max(self.time());
        self.marker_sounds.rewind(self.time());
    }

    /// Whether the next step goes over time that has been simulated before. The game should then
    /// hold back the sounds that it plays itself.
    pub fn is_resimulating(&self) -> bool {
        self.time() < self.furthest
    }
}
