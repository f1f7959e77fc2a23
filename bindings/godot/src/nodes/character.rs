//! The node that animates a model.

use std::collections::BTreeMap;

use foley::Transform;
use foley::animation::{
    Animation, Animator, CharacterId, Controller, Detail, MarkerId, Play, Wrap,
};
use foley::audio::{Cue, Sound};
use godot::classes::notify::Node3DNotification;
use godot::classes::{AudioStream, VisibleOnScreenNotifier3D};
use godot::prelude::*;

use super::ground::Ground;
use super::model_scene;
use crate::library::{self, Asset};
use crate::puppet::Puppet;
use crate::resources::{FoleyController, path_of};
use crate::stage::{self, Stage};
use crate::{convert, log};

const NO_MODEL: &str = "Add a glTF scene as its child, or set its model.";

/// A marker that a character has crossed, or a range that it has come into or left.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct FoleyMarker {
    /// The marker's name.
    #[var(no_set)]
    pub name: GString,
    /// The joint that it happens at. It is empty if the marker has none.
    #[var(no_set)]
    pub joint: GString,
    /// How much of the pose the clips with this marker make up, from 0 to 1.
    #[var(no_set)]
    pub weight: f32,
    /// The number that the controller's file gives it.
    #[var(no_set)]
    pub payload: f64,
    /// Exactly when it happened, on the clock of [method Foley.time].
    #[var(no_set)]
    pub time: f64,
}

/// What a marker or a range plays.
enum Sounding {
    Event(String),
    Sound(Asset<Sound>),
}

/// Animates the glTF scene that is its child, by a controller or by playing its clips.
///
/// It moves the scene's Skeleton3D, blend shapes and rigid nodes, in place of an AnimationPlayer.
/// States, markers and root motion advance on physics ticks, and poses on every frame.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct FoleyCharacter {
    /// The rules that choose and blend its clips. Without any, call [method play].
    #[export]
    #[var(set)]
    controller: Option<Gd<FoleyController>>,
    /// The file of its joints and clips. If this is empty, it is the file of its child.
    #[export(file = "*.glb,*.gltf,*.vrm")]
    #[var(set)]
    model: GString,
    /// A clip or a state to play from the start.
    #[export]
    autoplay: GString,
    /// The bank's event that each marker plays, on its exact sample and at its joint.
    #[export]
    #[var(set)]
    marker_events: Dictionary<GString, GString>,
    /// Whether its clips' travel moves this node. If not, see [method take_root_motion].
    #[export]
    #[init(val = true)]
    root_motion: bool,
    /// The physics layers that its feet stand on, if its controller has feet. With none, the
    /// ground is level with this node.
    #[export(flags_3d_physics)]
    ground_mask: u32,
    /// While this notifier is off the screen, the character keeps time and is heard, but its
    /// skeleton is not moved. The same holds while the character is hidden.
    #[export]
    notifier: Option<Gd<VisibleOnScreenNotifier3D>>,

    rules: Option<Asset<Controller>>,
    /// The file of `rules`' model.
    file: String,
    id: Option<CharacterId>,
    puppet: Option<Puppet>,
    /// Whether its files or its children have changed since it looked at them.
    outdated: bool,
    /// By name, and by whether it is a range.
    soundings: BTreeMap<(String, bool), Option<Sounding>>,
    soundings_outdated: bool,
    placement: Option<Transform3D>,
    seen: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl FoleyCharacter {
    /// It has crossed a marker, such as a footfall.
    #[signal]
    fn marker(marker: Gd<FoleyMarker>);

    /// It has come into a range, such as the part of a swing that hurts.
    #[signal]
    fn range_began(marker: Gd<FoleyMarker>);

    /// A range has run out, or was cut short.
    #[signal]
    fn range_ended(marker: Gd<FoleyMarker>);

    /// A state has begun, such as `base/roll`, or a clip that was played by name.
    #[signal]
    fn entered(name: GString);

    /// A state or a clip was left. It may still be fading out.
    #[signal]
    fn exited(name: GString);

    /// A state or a clip that plays once has reached its end.
    #[signal]
    fn finished(name: GString);

    /// A montage has finished, or was interrupted.
    #[signal]
    fn montage_ended(name: GString, interrupted: bool);

    /// Plays a state of its controller, or else a clip of its model. It fades in over `fade`
    /// seconds, and starts `skip` seconds in. A clip loops unless `once` is true.
    #[func]
    fn play(
        &mut self,
        name: GString,
        #[opt(default = 0.0)] fade: f64,
        #[opt(default = 0.0)] skip: f64,
        #[opt(default = false)] once: bool,
    ) {
        self.steer(|animation, id, rules| {
            let play = play_named(rules, &name.to_string())?.fade(fade).skip(skip);
            animation.play(id, if once { play.wrap(Wrap::Once) } else { play });
            Ok(())
        });
    }

    /// Sets one of its controller's parameters: a float, an int or a bool.
    #[func]
    fn set_param(&mut self, name: GString, value: Variant) {
        self.steer(|animation, id, rules| {
            let name = name.to_string();
            let Some(number) = convert::number(&value) else {
                let cause = format!("parameter \"{name}\" was given something that is no number");
                return Err(foley::Error::new(foley::ErrorKind::InvalidArgument, cause));
            };
            let float = rules.param(&name).map(|it| animation.set_param(id, it, number as f32));
            float
                .or_else(|_| {
                    rules.param(&name).map(|it| animation.set_param(id, it, number as i32))
                })
                .or_else(|_| {
                    rules.param(&name).map(|it| animation.set_param(id, it, number != 0.0))
                })
        });
    }

    /// Sets one of its controller's triggers.
    #[func]
    fn trigger(&mut self, name: GString) {
        self.steer(|all, id, rules| rules.trigger(&name.to_string()).map(|it| all.trigger(id, it)));
    }

    /// Plays one of its controller's montages.
    #[func]
    fn play_montage(&mut self, name: GString) {
        self.steer(|all, id, rules| {
            rules.montage(&name.to_string()).map(|it| all.play_montage(id, it))
        });
    }

    /// Says which section of the montage comes next, by a path such as `combo/second`.
    #[func]
    fn queue_section(&mut self, path: GString) {
        self.steer(|all, id, rules| {
            rules.section(&path.to_string()).map(|it| all.queue_section(id, it))
        });
    }

    /// Sets how much of one of its controller's layers shows, from 0 to 1.
    #[func]
    fn set_layer_weight(&mut self, layer: GString, weight: f32) {
        self.steer(|all, id, rules| {
            rules.layer(&layer.to_string()).map(|it| all.set_layer_weight(id, it, weight))
        });
    }

    /// Puts one of its controller's goals in the world, to warp to, look at or reach for.
    #[func]
    fn set_goal(&mut self, name: GString, place: Transform3D) {
        self.steer(|all, id, rules| {
            rules.goal(&name.to_string()).map(|it| all.set_goal(id, it, convert::to_foley(place)))
        });
    }

    /// Takes a goal away.
    #[func]
    fn clear_goal(&mut self, name: GString) {
        self.steer(|all, id, rules| rules.goal(&name.to_string()).map(|it| all.clear_goal(id, it)));
    }

    /// Sets how fast its own time runs. Godot's time scale multiplies this.
    #[func]
    fn set_time_scale(&mut self, scale: f32) {
        self.steer(|animation, id, _| {
            animation.set_time_scale(id, scale);
            Ok(())
        });
    }

    /// Whether it is in a state, or in a state of that group.
    #[func]
    fn is_in(&self, state: GString) -> bool {
        self.ask(|it| it.controller().state(&state.to_string()).map(|state| it.is_in(state)))
            .unwrap_or_default()
    }

    /// Where a joint was in the world when the character was last posed.
    #[func]
    fn joint_transform(&self, joint: GString) -> Transform3D {
        let matrix = self.ask(|it| Ok(it.pose().matrix(it.model().joint(&joint.to_string())?)));
        let within = matrix.flatten().map_or(Transform3D::IDENTITY, convert::from_matrix);
        self.placement.unwrap_or_default() * within
    }

    /// How far its clips have travelled and turned since the last call, in this node's space. Turn
    /// [member root_motion] off, and move a CharacterBody3D by this.
    #[func]
    fn take_root_motion(&self) -> Transform3D {
        stage::with(|stage| self.take_motion(stage)).flatten().unwrap_or_default()
    }

    /// Plays `cue` each time that it crosses a marker. That is the name of a bank's event, a sound
    /// file, or null for nothing.
    #[func]
    fn on_marker(&mut self, marker: GString, cue: Variant) {
        self.set_sounding(marker.to_string(), false, &cue);
    }

    /// Loops `cue` for as long as it is in a range. See [method on_marker].
    #[func]
    fn on_range(&mut self, range: GString, cue: Variant) {
        self.set_sounding(range.to_string(), true, &cue);
    }

    /// Sets a bank's parameter to a number or a label, for this character's events alone.
    #[func]
    fn set_parameter(&self, name: GString, value: Variant) {
        stage::with(|stage| stage.set_parameter(Some(self.tag()), &name.to_string(), &value));
    }

    /// What the editor warns of: a file with a mistake, or a scene that does not match.
    #[func]
    fn warnings(&self) -> PackedStringArray {
        library::look();
        let scene = model_scene::find(&self.base());
        let Some(file) = self.model_file(&scene) else { return convert::lines([NO_MODEL.into()]) };
        let rules = match library::controller(&file, &path_of(&self.controller)).get() {
            Ok(rules) => rules,
            Err(error) => return convert::lines([error.to_string()]),
        };
        let misfit = scene.and_then(|scene| Puppet::new(scene, rules.model().skeleton()).err());
        let autoplay = Some(self.autoplay.to_string()).filter(|name| !name.is_empty());
        let markers =
            self.marker_events.keys_shared().map(|it| rules.marker(&it.to_string()).err());
        let unknown = markers.chain(autoplay.map(|name| play_named(&rules, &name).err())).flatten();
        convert::lines(misfit.into_iter().chain(unknown.map(|error| error.to_string())))
    }

    #[func]
    fn set_controller(&mut self, controller: Option<Gd<FoleyController>>) {
        self.controller = controller;
        self.outdate();
    }

    #[func]
    fn set_model(&mut self, model: GString) {
        self.model = model;
        self.outdate();
    }

    #[func]
    fn set_marker_events(&mut self, events: Dictionary<GString, GString>) {
        for marker in std::mem::replace(&mut self.marker_events, events.clone()).keys_shared() {
            self.set_sounding(marker.to_string(), false, &Variant::nil());
        }
        for (marker, event) in events.iter_shared() {
            self.set_sounding(marker.to_string(), false, &event.to_variant());
        }
        self.base_mut().update_configuration_warnings();
    }
}

fn play_named(rules: &Controller, name: &str) -> foley::Result<Play> {
    rules.state(name).map(Play::new).or_else(|_| rules.model().clip(name).map(Play::new))
}

impl FoleyCharacter {
    fn tag(&self) -> u64 {
        stage::tag(self.base().instance_id())
    }

    fn outdate(&mut self) {
        self.outdated = true;
        self.base_mut().update_configuration_warnings();
    }

    /// Logs a mistake under the name of the file that lacks what was asked for.
    fn checked<T>(&self, result: foley::Result<T>) -> Option<T> {
        log::checked(result.map_err(|error| match self.controller {
            Some(_) => error.in_file(path_of(&self.controller)),
            None => error.in_file(&self.file),
        }))
    }

    fn steer(
        &mut self,
        order: impl FnOnce(&mut Animation, CharacterId, &Controller) -> foley::Result<()>,
    ) {
        stage::with(|stage| {
            self.refresh(stage);
            let (animation, id) = (stage.engine.animation_mut(), self.id?);
            let rules = animation.animator(id)?.controller().clone();
            self.checked(order(animation, id, &rules))
        });
    }

    fn ask<T>(&self, question: impl FnOnce(&Animator) -> foley::Result<T>) -> Option<T> {
        stage::with(|stage| self.checked(question(stage.engine.animation().animator(self.id?)?)))?
    }

    fn set_sounding(&mut self, marker: String, is_range: bool, cue: &Variant) {
        let sounding = match cue.try_to::<Gd<AudioStream>>() {
            Ok(sound) => Some(Sounding::Sound(library::sound(&path_of(&Some(sound))))),
            Err(_) => (!cue.is_nil()).then(|| Sounding::Event(cue.to_string())),
        };
        self.soundings.insert((marker, is_range), sounding);
        self.soundings_outdated = true;
    }

    fn model_file(&self, scene: &Option<Gd<Node3D>>) -> Option<String> {
        // The editor stores a file that was picked by its uid.
        let chosen = godot::classes::ResourceUid::ensure_path(&self.model).to_string();
        Some(chosen).filter(|it| !it.is_empty()).or_else(|| model_scene::file_of(scene.as_ref()?))
    }

    /// Catches up with its files, its children and any reload.
    fn refresh(&mut self, stage: &mut Stage) {
        let has_lost_nodes = self.puppet.take_if(|puppet| !puppet.is_whole()).is_some();
        if std::mem::take(&mut self.outdated) || has_lost_nodes {
            let scene = model_scene::find(&self.base());
            if scene.is_none() && has_lost_nodes {
                log::complain(format_args!("{}: a character's scene has been freed", self.file));
            }
            match self.model_file(&scene) {
                Some(file) => self.file = file,
                None if self.file.is_empty() => {
                    let name = self.base().get_name();
                    return log::complain(format_args!("{name} has no model. {NO_MODEL}"));
                }
                None => {}
            }
            self.rules = Some(library::controller(&self.file, &path_of(&self.controller)));
        }
        if let Some(rules) = self.rules.as_mut().and_then(Asset::fresh) {
            self.adopt(stage, &rules);
        }
    }

    fn adopt(&mut self, stage: &mut Stage, rules: &Controller) {
        let id = self.id.unwrap_or_else(|| self.spawn(stage, rules));
        let animation = stage.engine.animation_mut();
        animation.set_controller(id, rules);
        animation.pose_mut(id).into_iter().for_each(|pose| pose.keep_locals(true));
        self.soundings_outdated = true;
        self.puppet = model_scene::find(&self.base()).and_then(|scene| {
            let puppet = Puppet::new(scene, rules.model().skeleton());
            log::checked(puppet.map_err(|misfit| format!("{}: {misfit}", self.file)))
        });
    }

    fn spawn(&mut self, stage: &mut Stage, rules: &Controller) -> CharacterId {
        let engine = &mut stage.engine;
        let id = engine.spawn(rules, Transform::IDENTITY);
        engine.set_time_group(engine.node_of(id).unwrap_or_default(), stage.time_group);
        let animation = engine.animation_mut();
        animation.set_tag(id, self.tag());
        // Until it is prepared for a frame, it may not be in the tree.
        animation.set_enabled(id, false);
        if !self.autoplay.is_empty()
            && let Some(play) = self.checked(play_named(rules, &self.autoplay.to_string()))
        {
            animation.play(id, play);
        }
        (self.id, self.seen) = (Some(id), true);
        id
    }

    fn cue(&self, stage: &Stage, id: CharacterId, name: &str, what: &Sounding) -> Option<Cue> {
        self.checked(stage.engine.animation().animator(id)?.controller().marker(name))?;
        let cue = match what {
            // It is kept even if no bank has it yet.
            Sounding::Event(event) => stage.event_cue(event).unwrap_or_else(|| Cue::event(event)),
            Sounding::Sound(sound) => stage.sound_cue(&log::checked(sound.get())?),
        };
        Some(cue.emitter(self.tag()))
    }

    fn apply_soundings(&self, stage: &mut Stage, id: CharacterId) {
        for ((name, is_range), sounding) in &self.soundings {
            let cue = sounding.as_ref().and_then(|sounding| self.cue(stage, id, name, sounding));
            match (MarkerId::named(name), is_range, cue) {
                (range, true, Some(cue)) => stage.engine.on_range(id, range, cue),
                (range, true, None) => stage.engine.clear_on_range(id, range),
                (marker, false, Some(cue)) => stage.engine.on_marker(id, marker, cue),
                (marker, false, None) => stage.engine.clear_on_marker(id, marker),
            }
        }
    }

    /// The node whose space is the model's, unless that is this one.
    fn scene(&self) -> Option<&Gd<Node3D>> {
        self.puppet.as_ref().map(|it| &it.scene).filter(|it| it.is_instance_valid())
    }

    fn place(&mut self, stage: &mut Stage, id: CharacterId) {
        let offset = self.scene().map_or(Transform3D::IDENTITY, |scene| scene.get_transform());
        let place = self.base().get_global_transform() * offset;
        if self.placement.replace(place) != Some(place) {
            let node = stage.engine.node_of(id).unwrap_or_default();
            stage.engine.transforms_mut().set_local(node, convert::to_foley(place));
        }
    }

    /// Tells foley how the node stands, before a step or a present.
    pub fn prepare(&mut self, stage: &mut Stage) {
        self.refresh(stage);
        let Some(id) = self.id else { return };
        if std::mem::take(&mut self.soundings_outdated) {
            self.apply_soundings(stage, id);
        }
        let runs = self.base().can_process();
        if stage.engine.animation().is_enabled(id) != runs {
            stage.engine.animation_mut().set_enabled(id, runs);
        }
        let notifier = self.notifier.as_ref().filter(|it| it.is_instance_valid());
        let seen = self.base().is_visible_in_tree() && notifier.is_none_or(|it| it.is_on_screen());
        if std::mem::replace(&mut self.seen, seen) != seen {
            stage.engine.set_seen(id, seen.then_some(Detail::FULL));
        }
        self.place(stage, id);
    }

    fn take_motion(&self, stage: &mut Stage) -> Option<Transform3D> {
        let motion = stage.engine.animation_mut().take_root_motion(self.id?)?;
        let motion = (motion != Transform::IDENTITY).then(|| convert::to_godot(motion))?;
        let offset = self.scene().map_or(Transform3D::IDENTITY, |scene| scene.get_transform());
        offset.basis.determinant().is_normal().then(|| offset * motion * offset.affine_inverse())
    }

    /// Moves the node by the last step's root motion.
    pub fn travel(&mut self, stage: &mut Stage) {
        if let Some(id) = self.id.filter(|_| self.root_motion)
            && let Some(motion) = self.take_motion(stage)
        {
            let moved = self.base().get_transform() * motion;
            self.base_mut().set_transform(moved);
            self.place(stage, id);
        }
    }

    pub fn ground(&self) -> Option<(CharacterId, Ground)> {
        let id = self.id.filter(|_| self.ground_mask != 0)?;
        let space = self.base().get_world_3d()?.get_direct_space_state()?;
        Some((id, Ground { space, mask: self.ground_mask }))
    }

    pub fn show(&mut self, stage: &Stage) {
        let pose = self.id.filter(|_| self.seen).and_then(|id| stage.engine.animation().pose(id));
        if let Some((puppet, pose)) = self.puppet.as_mut().zip(pose) {
            puppet.show(pose);
        }
    }
}

#[godot_api]
impl INode3D for FoleyCharacter {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                stage::with(|stage| stage.characters.insert(self.base().instance_id()));
                self.outdated |= self.id.is_none();
            }
            Node3DNotification::CHILD_ORDER_CHANGED => {
                let is_ours = |scene: &Gd<Node3D>| {
                    scene.get_parent().map(|it| it.instance_id()) == Some(self.base().instance_id())
                };
                if !self.scene().is_some_and(is_ours) {
                    self.outdate();
                }
            }
            // It keeps its state, in case it is only being moved to another parent.
            Node3DNotification::EXIT_TREE => {
                stage::with(|stage| {
                    stage.characters.remove(&self.base().instance_id());
                    self.id.map(|id| stage.engine.animation_mut().set_enabled(id, false))
                });
            }
            Node3DNotification::PREDELETE => {
                stage::with(|stage| {
                    stage.engine.audio_mut().forget_emitter(self.tag());
                    self.id.take().map(|id| stage.engine.despawn(id))
                });
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}
