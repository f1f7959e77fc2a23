//! A character's life: loading, reloading, its cues, its orders and its end.

use std::collections::HashMap;
use std::task::Poll;

use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;
use foley::animation::{self, CharacterId, Detail, MarkerId};

use crate::animator::{Animator, play_named};
use crate::assets::{Controller, Model, name_of};
use crate::cue::{Cue, Cues};
use crate::engine::Foley;

/// Animates the glTF scene on or under its entity, in place of an `AnimationPlayer`.
///
/// It drives the scene's skinned meshes, morph weights and rigid parts, and finds them by their
/// names. Steer it through its [`Animator`]. Its fields can be changed at any time.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone, Debug)]
#[require(Transform, Animator)]
#[non_exhaustive]
pub struct Character {
    /// Its joints and clips, usually from the same file as the scene.
    pub model: Handle<Model>,
    /// The rules that choose and blend its clips. Without any, it plays clips by name.
    pub controller: Option<Handle<Controller>>,
    /// A clip or a state to play from the start.
    pub autoplay: Option<String>,
    /// Whether its clips' travel moves its `Transform`. If not, the travel waits for
    /// [`take_root_motion`](animation::Animation::take_root_motion).
    pub root_motion: bool,
    /// What each marker plays.
    pub marker_cues: Vec<(String, Cue)>,
    /// What each range loops.
    pub range_cues: Vec<(String, Cue)>,
}

impl Default for Character {
    fn default() -> Self {
        Self::new(Handle::default())
    }
}

impl Character {
    /// A character with no controller, at rest.
    pub fn new(model: Handle<Model>) -> Self {
        let (marker_cues, range_cues) = Default::default();
        Self { model, controller: None, autoplay: None, root_motion: true, marker_cues, range_cues }
    }

    /// Gives it rules.
    #[must_use]
    pub fn controller(self, controller: Handle<Controller>) -> Self {
        Self { controller: Some(controller), ..self }
    }

    /// Has it play a clip or a state from the start.
    #[must_use]
    pub fn autoplay(self, name: &str) -> Self {
        Self { autoplay: Some(name.into()), ..self }
    }

    /// Says whether its clips' travel moves its `Transform`, as it does by default.
    #[must_use]
    pub fn root_motion(self, root_motion: bool) -> Self {
        Self { root_motion, ..self }
    }

    /// Plays a cue each time that it crosses a marker, on the exact sample and at the joint.
    #[must_use]
    pub fn on_marker(mut self, marker: &str, cue: impl Into<Cue>) -> Self {
        self.marker_cues.push((marker.into(), cue.into()));
        self
    }

    /// Loops a cue for as long as it is in a range.
    #[must_use]
    pub fn on_range(mut self, range: &str, cue: impl Into<Cue>) -> Self {
        self.range_cues.push((range.into(), cue.into()));
        self
    }

    fn key(&self) -> Key {
        (self.model.id(), self.controller.as_ref().map(Handle::id))
    }

    /// The file that its names come from.
    fn file(&self, server: &AssetServer) -> String {
        let rules = self.controller.as_ref().map(|it| name_of(server, it.id()));
        rules.unwrap_or_else(|| name_of(server, self.model.id()))
    }
}

type Key = (AssetId<Model>, Option<AssetId<Controller>>);

/// Each pair of a model and a controller, compiled once. `None` is one with a mistake.
#[derive(Resource, Debug, Default)]
pub struct Rulebook(HashMap<Key, Option<animation::Controller>>);

/// Marks a character that must catch up with its fields or its assets.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Outdated;

/// What foley has been given of a character. It counts as changed when its rules do.
#[derive(Component, Debug)]
#[component(clone_behavior = Ignore)]
#[require(Sight)]
pub struct Cast {
    pub id: CharacterId,
    key: Option<Key>,
    /// Those with cues, and whether each is a range.
    markers: Vec<(MarkerId, bool)>,
}

/// How much of a character foley was last told to pose.
#[derive(Component, Debug, PartialEq)]
#[component(clone_behavior = Ignore)]
pub struct Sight(pub Option<Detail>);

impl Default for Sight {
    fn default() -> Self {
        Self(Some(Detail::FULL))
    }
}

pub fn notice_changes(
    characters: Query<(Entity, Ref<Character>, Option<&mut Cast>)>,
    mut models: MessageReader<AssetEvent<Model>>,
    mut controllers: MessageReader<AssetEvent<Controller>>,
    (mut rulebook, cues, mut foley): (ResMut<Rulebook>, Cues, ResMut<Foley>),
    mut commands: Commands,
) {
    fn changed<A: Asset>(event: &AssetEvent<A>) -> Option<AssetId<A>> {
        match *event {
            AssetEvent::Modified { id } | AssetEvent::Removed { id } => Some(id),
            _ => None,
        }
    }
    let models = Vec::from_iter(models.read().filter_map(changed));
    let controllers = Vec::from_iter(controllers.read().filter_map(changed).map(Some));
    let is_stale = |key: &Key| models.contains(&key.0) || controllers.contains(&key.1);
    if rulebook.0.extract_if(|key, _| is_stale(key)).count() > 0 {
        foley.forget_complaints();
    }
    for (entity, character, cast) in characters {
        let reloaded = is_stale(&character.key());
        if let Some(mut cast) = cast.filter(|_| reloaded) {
            cast.bypass_change_detection().key = None;
        }
        if reloaded || character.is_changed() || cues.have_banks_changed() {
            commands.entity(entity).try_insert(Outdated);
        }
    }
}

#[derive(SystemParam)]
pub struct Compiler<'w> {
    models: Res<'w, Assets<Model>>,
    controllers: Res<'w, Assets<Controller>>,
    server: Res<'w, AssetServer>,
    rulebook: ResMut<'w, Rulebook>,
}

impl Compiler<'_> {
    /// `None` while an asset is missing or has a mistake.
    fn rules(&mut self, character: &Character, foley: &mut Foley) -> Option<animation::Controller> {
        let model = &self.models.get(&character.model)?.0;
        let Some(handle) = &character.controller else { return Some(model.into()) };
        let text = &self.controllers.get(handle)?.text;
        let compile = || {
            let rules = animation::Controller::from_bytes(text, model);
            foley.checked(rules.map_err(|error| error.in_file(character.file(&self.server))))
        };
        self.rulebook.0.entry(character.key()).or_insert_with(compile).clone()
    }
}

pub fn catch_up(
    outdated: Query<(Entity, &Character, Option<&mut Cast>), With<Outdated>>,
    (mut compiler, mut cues): (Compiler, Cues),
    mut foley: ResMut<Foley>,
    mut commands: Commands,
) {
    for (entity, character, cast) in outdated {
        let Some(rules) = compiler.rules(character, &mut foley) else { continue };
        let file = || character.file(&compiler.server);
        let mut give_cues = |cast: &mut Cast, foley: &mut Foley| {
            cast.give_cues(entity, character, &mut cues, foley, |name| {
                rules.marker(name).map_err(|error| error.in_file(file()))
            })
        };
        let is_done = if let Some(mut cast) = cast {
            if cast.key != Some(character.key()) {
                cast.key = Some(character.key());
                foley.animation_mut().set_controller(cast.id, &rules);
            }
            give_cues(cast.bypass_change_detection(), &mut foley)
        } else {
            let (id, group) = (foley.spawn(&rules, foley::Transform::IDENTITY), foley.time_group);
            let node = foley.node_of(id).unwrap_or_default();
            foley.set_time_group(node, group);
            foley.animation_mut().set_tag(id, entity.to_bits());
            if let Some(play) = character.autoplay.as_ref().map(|name| play_named(&rules, name))
                && let Some(play) = foley.checked(play.map_err(|error| error.in_file(file())))
            {
                foley.animation_mut().play(id, play);
            }
            let mut cast = Cast { id, key: Some(character.key()), markers: Vec::new() };
            let is_done = give_cues(&mut cast, &mut foley);
            commands.queue(move |world: &mut World| match world.get_entity_mut(entity) {
                Ok(mut entity) if entity.contains::<Character>() => {
                    entity.get_mut::<Animator>().into_iter().for_each(|mut it| it.id = Some(id));
                    entity.insert(cast);
                }
                // Another command has been the end of it.
                _ => world.resource_mut::<Foley>().despawn(id),
            });
            is_done
        };
        if is_done {
            commands.entity(entity).try_remove::<Outdated>();
        }
    }
}

impl Cast {
    /// Gives foley all of a character's cues, or none while any is loading. Says which it did.
    fn give_cues(
        &mut self,
        entity: Entity,
        character: &Character,
        cues: &mut Cues,
        foley: &mut Foley,
        find: impl Fn(&str) -> foley::Result<MarkerId>,
    ) -> bool {
        let markers = character.marker_cues.iter().map(|it| (it, false));
        let mut ready = Vec::new();
        for ((name, cue), is_range) in
            markers.chain(character.range_cues.iter().map(|it| (it, true)))
        {
            let Poll::Ready(cue) = cues.resolve(cue, foley) else { return false };
            ready.extend(foley.checked(find(name)).map(|marker| (marker, is_range)).zip(cue));
        }
        let old = std::mem::replace(&mut self.markers, ready.iter().map(|it| it.0).collect());
        let cleared = old.into_iter().filter(|it| !self.markers.contains(it)).map(|it| (it, None));
        let given = ready.into_iter().map(|(it, cue)| (it, Some(cue.emitter(entity.to_bits()))));
        for ((marker, is_range), cue) in cleared.chain(given) {
            match (is_range, cue) {
                (true, Some(cue)) => foley.on_range(self.id, marker, cue),
                (true, None) => foley.clear_on_range(self.id, marker),
                (false, Some(cue)) => foley.on_marker(self.id, marker, cue),
                (false, None) => foley.clear_on_marker(self.id, marker),
            }
        }
        true
    }
}

pub fn steer(
    animators: Query<(&Character, &Cast, &mut Animator)>,
    server: Res<AssetServer>,
    mut foley: ResMut<Foley>,
) {
    for (character, cast, mut animator) in animators {
        if animator.has_orders() || animator.id.is_none() {
            animator.id = Some(cast.id);
            for mistake in animator.obey(foley.animation_mut()) {
                foley.complain(mistake.in_file(character.file(&server)));
            }
        }
    }
}

pub fn dismiss(gone: On<Remove, Character>, mut commands: Commands) {
    commands.entity(gone.entity).try_remove::<(Cast, Sight, Animator, Outdated)>();
}

pub fn despawn(gone: On<Remove, Cast>, cast: Query<&Cast>, mut foley: ResMut<Foley>) {
    if let Ok(cast) = cast.get(gone.entity) {
        foley.despawn(cast.id);
    }
}
