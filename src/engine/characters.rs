//! Characters in the hierarchy: their sockets, their sounds, and one budget for eyes and ears.

use super::Engine;
use crate::Transform;
use crate::animation::{CharacterId, Controller, Detail, GroundQuery, JointId, MarkerId};
use crate::audio::{Cue, SourceState};
use crate::transform::NodeId;

#[derive(Debug, Default)]
pub(super) struct Member {
    pub node: NodeId,
    unseen: bool,
    sockets: Vec<(JointId, NodeId)>,
    /// The markers that have cues.
    markers: Vec<MarkerId>,
}

/// # Characters
impl Engine {
    /// Adds a character, from a `&Model` or a `&Controller`, on a new root [node](Self::node_of).
    /// Move or reparent that node to move the character, and its pose's
    /// [placement](crate::animation::Pose::set_placement) follows. A transform that is not finite is
    /// rejected, and gives a stale id.
    pub fn spawn(
        &mut self,
        controller: impl Into<Controller>,
        transform: Transform,
    ) -> CharacterId {
        if !self.rejections.valid("spawn", transform.checked().is_some()) {
            return CharacterId::default();
        }
        let character = self.animation.spawn(controller);
        self.enrol(character, transform);
        character
    }

    /// Removes a character with its node and all under it. Removing the node does the same.
    pub fn despawn(&mut self, character: CharacterId) {
        if self.rejections.found("despawn", self.animation.animator(character)).is_some() {
            self.animation.despawn(character);
            self.dismiss(character);
        }
    }

    /// The node that a character stands on.
    pub fn node_of(&self, character: CharacterId) -> Option<NodeId> {
        self.animation.animator(character).and(self.cast.get(character.0)).map(|member| member.node)
    }

    /// A node that follows one of a character's joints, to hang a sword, a source or a listener
    /// on. Asking again gives the same node. Only joints with sockets cost anything in the hierarchy.
    ///
    /// glTF characters face +Z, but listeners and cones face -Z. So hang those on a child of the
    /// socket that is turned by `Transform::IDENTITY.with_yaw(PI)`.
    pub fn socket(&mut self, character: CharacterId, joint: JointId) -> NodeId {
        let Some(member) = self.member("socket", character) else { return NodeId::default() };
        let (parent, known) = (
            member.node,
            member.sockets.iter().find(|socket| socket.0 == joint).map(|socket| socket.1),
        );
        if let Some(node) = known.filter(|&node| self.transforms.contains(node)) {
            return node;
        }
        let matrix = self.animation.pose(character).and_then(|pose| pose.matrix(joint));
        let Some(matrix) = self.rejections.found("socket", matrix) else {
            return NodeId::default();
        };
        let node = self.transforms.add(parent, Transform::from_matrix(matrix));
        let sockets = &mut self.cast.entry(character.0).sockets;
        sockets.retain(|socket| socket.0 != joint);
        sockets.push((joint, node));
        self.choose_emitters(character);
        node
    }

    /// Plays a cue each time a character crosses a marker, on the exact sample and at the marker's
    /// joint, in place of any that it had there. [`MarkerSounds`](super::MarkerSounds) says how.
    pub fn on_marker(&mut self, character: CharacterId, marker: MarkerId, cue: impl Into<Cue>) {
        self.set_cue("on_marker", character, marker, Some(cue.into()));
    }

    /// Takes away the cue that a character plays on a marker.
    pub fn clear_on_marker(&mut self, character: CharacterId, marker: MarkerId) {
        self.set_cue("clear_on_marker", character, marker, None);
    }

    pub(crate) fn source_of(
        &self,
        event: &crate::animation::MarkerEvent,
    ) -> Option<crate::audio::SourceId> {
        self.marker_sounds.source_of(event)
    }

    fn set_cue(
        &mut self,
        call: &'static str,
        character: CharacterId,
        marker: MarkerId,
        cue: Option<Cue>,
    ) {
        let Some(member) = self.member(call, character) else { return };
        let cue = cue.map(|cue| cue.or_emitter(member.node.to_bits()));
        member.markers.retain(|&other| other != marker);
        member.markers.extend(cue.is_some().then_some(marker));
        match cue {
            Some(cue) => self.marker_sounds.on_marker(character, marker, cue),
            None => self.marker_sounds.clear_on_marker(character, marker),
        }
        self.choose_emitters(character);
    }

    /// Has the game cast the rays that every character's feet want, from where their nodes are now.
    /// Call it after each step, once the characters have been moved. See
    /// [`Animation::find_ground`](crate::animation::Animation::find_ground).
    pub fn find_ground(&mut self, cast: impl FnOnce(&mut [GroundQuery])) {
        self.follow_nodes();
        self.animation.find_ground(cast);
    }

    /// Whether a character exists and was last [said](Self::set_seen) to be seen.
    pub fn is_seen(&self, character: CharacterId) -> bool {
        self.animation.animator(character).is_some()
            && self.cast.get(character.0).is_none_or(|member| !member.unseen)
    }

    /// Says at what detail a character is seen, or with `None` that it is not.
    ///
    /// The engine then chooses for it each frame. If it can be heard, only its sockets and the
    /// joints that its cues play at are posed. If not, it only keeps time. Its events are exact in
    /// every case. At first a character is seen in full.
    pub fn set_seen(&mut self, character: CharacterId, detail: impl Into<Option<Detail>>) {
        let detail = detail.into();
        if let Some(member) = self.member("set_seen", character) {
            member.unseen = detail.is_none();
            detail.into_iter().for_each(|detail| self.animation.set_detail(character, detail));
        }
    }

    /// One that was spawned on the animation itself gets its node now.
    pub(super) fn member(
        &mut self,
        call: &'static str,
        character: CharacterId,
    ) -> Option<&mut Member> {
        self.rejections.found(call, self.animation.animator(character))?;
        if self.cast.get(character.0).is_none() {
            self.enrol(character, Transform::IDENTITY);
        }
        self.cast.get_mut(character.0)
    }

    fn enrol(&mut self, character: CharacterId, transform: Transform) {
        if let Some(despawned) = self.cast.displaced_by(character.0) {
            self.dismiss(CharacterId(despawned));
        }
        let node = self.transforms.add(None, transform);
        self.cast.entry(character.0).node = node;
        if let Some(attachments) = self.attachments_of("spawn", node) {
            attachments.character = Some(character);
        }
        self.follow(node);
    }

    fn dismiss(&mut self, character: CharacterId) {
        self.waits.on_despawn(character);
        if let Some(member) =
            self.cast.remove(character.0).filter(|member| self.transforms.contains(member.node))
        {
            self.transforms.remove(member.node);
        }
    }

    pub(super) fn choose_emitters(&mut self, character: CharacterId) {
        let Some((member, animator)) =
            self.cast.get(character.0).zip(self.animation.animator(character))
        else {
            return;
        };
        let clips = animator.model().clips().iter();
        let markers = clips.flat_map(|clip| clip.markers().iter().chain(clip.ranges()));
        let has_range_cue = |marker| self.range_sounds.contains_key(&(character, marker));
        let cued = markers
            .filter(|marker| member.markers.contains(&marker.id()) || has_range_cue(marker.id()))
            .filter_map(|marker| marker.joint());
        let joints: Vec<JointId> =
            cued.chain(member.sockets.iter().map(|socket| socket.0)).collect();
        self.animation.set_emitters(character, &joints);
    }

    /// Poses unseen characters only as far as they can be heard, and sees off the despawned.
    pub(super) fn choose_details(&mut self) {
        let Self {
            cast,
            audio,
            animation,
            transforms,
            attachments,
            marker_sounds,
            listener_nodes,
            waits,
            ..
        } = self;
        cast.retain(|character, member| {
            let character = CharacterId(character);
            if animation.animator(character).is_none() {
                if transforms.contains(member.node) {
                    transforms.remove(member.node);
                }
                waits.on_despawn(character);
                return false;
            }
            if member.unseen {
                let is_audible = |&source: &_| {
                    use SourceState::*;
                    matches!(
                        audio.state(source),
                        Some(Real | Virtual | OverBusLimit | Buffering | Starting | Scheduled)
                    )
                };
                let matters = |node: NodeId| {
                    listener_nodes.contains(&Some(node))
                        || attachments
                            .get(node.0)
                            .is_some_and(|on| on.sources.iter().any(is_audible))
                };
                let heard = marker_sounds.is_in_earshot(audio, animation, character)
                    || member
                        .sockets
                        .iter()
                        .any(|&(_, node)| matters(node) || transforms.children(node).any(matters));
                animation
                    .set_detail(character, if heard { Detail::HEARD } else { Detail::TIME_ONLY });
            }
            true
        });
    }

    pub(super) fn move_sockets(&mut self) {
        for (character, member) in self.cast.iter().filter(|(_, member)| !member.sockets.is_empty())
        {
            let animator = self.animation.animator(CharacterId(character));
            let Some(pose) =
                animator.filter(|it| it.detail() != Detail::TIME_ONLY).map(|it| it.pose())
            else {
                continue;
            };
            for &(joint, node) in &member.sockets {
                if let Some(matrix) = pose.matrix(joint).filter(|_| self.transforms.contains(node))
                {
                    self.transforms.set_local(node, Transform::from_matrix(matrix));
                }
            }
        }
    }
}
