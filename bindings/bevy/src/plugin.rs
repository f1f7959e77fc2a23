//! The plugin, and the order of its systems.

use bevy_app::prelude::*;
use bevy_asset::{AssetApp, AssetEventSystems, Assets};
use bevy_ecs::prelude::*;
use bevy_mesh::skinning::SkinnedMeshInverseBindposes;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_time::TimeSystems;
use bevy_transform::TransformSystems;
use bevy_transform::systems::sync_simple_transforms;
use foley::audio::AudioConfig;
use foley::tasks::Workers;
use foley::{Engine, EngineConfig};

use crate::engine::{self, Foley, OfflineMixer};
use crate::{
    assets, bank, character, clock, cue, dispatch, emitter, listener, posing, rooms, scene,
};

/// Adds foley to an app. It comes after `DefaultPlugins`, or after the plugins for tasks, time,
/// transforms and assets.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct FoleyPlugin {
    audio: AudioConfig,
    game_bus: Option<String>,
    fixed: bool,
    offline: bool,
}

/// Where the plugin's work is done, to order systems of your own around it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FoleySystems {
    /// Takes in new characters, banks and reloads, in `PostUpdate`.
    Load,
    /// Carries out orders, moves characters on, applies root motion and triggers their events. It
    /// is in `PostUpdate`, or in `FixedPostUpdate` if the plugin is [fixed](FoleyPlugin::fixed).
    Step,
    /// Poses characters and sends sound on its way, at the end of `TransformSystems::Propagate`.
    Present,
}

impl FoleyPlugin {
    /// The settings of the sound: voices, device, quality and units. If one is out of range, that
    /// is logged and the defaults are used.
    pub fn audio(self, audio: AudioConfig) -> Self {
        Self { audio, ..self }
    }

    /// Names the bank's bus that follows virtual time, so that music and menus on other buses play
    /// on through a pause. By default all sound follows it.
    pub fn game_bus(self, name: &str) -> Self {
        Self { game_bus: Some(name.into()), ..self }
    }

    /// Moves states, markers and root motion on at Bevy's fixed timestep, as physics and rollback
    /// want. Poses are still for the moment that is drawn. By default all moves once a frame.
    pub fn fixed(self, fixed: bool) -> Self {
        Self { fixed, ..self }
    }

    /// Opens no device, and leaves the mix to be rendered through [`OfflineMixer`].
    pub fn offline(self, offline: bool) -> Self {
        Self { offline, ..self }
    }

    fn start(&self, app: &mut App, audio: AudioConfig) -> foley::Result<()> {
        let pool = ComputeTaskPool::get_or_init(TaskPool::default);
        let workers = Workers::from_pool(pool.thread_num(), |count, task| {
            pool.scope(|scope| (0..count).for_each(|_| scope.spawn(async { task() })));
        });
        // Bevy loads the assets, so foley's own jobs need no more than their one thread.
        let config = EngineConfig::default().audio(audio).workers(workers).threads(1);
        let engine = if self.offline {
            let (engine, mixer) = Engine::offline(config)?;
            app.insert_resource(OfflineMixer::new(mixer));
            engine
        } else {
            Engine::new(config)?
        };
        app.insert_resource(Foley::new(engine, self.game_bus.clone())?);
        Ok(())
    }
}

impl Plugin for FoleyPlugin {
    fn build(&self, app: &mut App) {
        if let Err(error) = self.start(app, self.audio.clone()) {
            tracing::error!("{error}; going on with the default settings");
            self.start(app, AudioConfig::default()).expect("the defaults are in range");
        }
        assets::register(app);
        register_types(app);
        app.init_resource::<clock::Clock>()
            .init_resource::<bank::Banks>()
            .init_resource::<bank::GlobalParameters>()
            .init_resource::<cue::PlayedSounds>()
            .init_resource::<character::Rulebook>()
            .init_resource::<rooms::FloorPlan>()
            .add_observer(bank::forget_parameters)
            .add_observer(emitter::await_start)
            .add_observer(emitter::stop)
            .add_observer(character::dismiss)
            .add_observer(character::despawn)
            .add_observer(scene::release_scene);

        let load = (
            (bank::sync_banks, cue::reload_sounds, assets::reload_scenes),
            (character::notice_changes, character::catch_up).chain(),
            (scene::notice_scenes, scene::bind_scenes, scene::notice_attachments).chain(),
            (scene::find_sockets, posing::place_newcomers),
        );
        let present = (
            (posing::place_characters, posing::follow_visibility, listener::follow_listeners),
            (rooms::sync_rooms, rooms::sync_portals, bank::sync_parameters).chain(),
            (emitter::follow_emitters, emitter::move_emitters, emitter::start_emitters).chain(),
            clock::present,
            (posing::write_skins, posing::move_attachments, engine::report_bad_values),
        );
        app.configure_sets(
            PostUpdate,
            (
                (FoleySystems::Load, FoleySystems::Step)
                    .chain()
                    .before(TransformSystems::Propagate),
                FoleySystems::Load.after(AssetEventSystems),
                FoleySystems::Present
                    .in_set(TransformSystems::Propagate)
                    .after(sync_simple_transforms),
            ),
        )
        .add_systems(First, clock::follow_speed.after(TimeSystems))
        .add_systems(PostUpdate, load.chain().in_set(FoleySystems::Load))
        .add_systems(PostUpdate, present.chain_ignore_deferred().in_set(FoleySystems::Present))
        // Observers may despawn what they like, so they are kept out of the way of the renderer.
        .add_systems(PreUpdate, dispatch::trigger_events);

        let (before, after) =
            (character::steer, (posing::apply_root_motion, dispatch::trigger_events).chain());
        if self.fixed {
            let step = (before, clock::step_fixed, after).chain();
            app.add_systems(FixedPostUpdate, step.in_set(FoleySystems::Step));
        } else {
            let step = (before, clock::step_frame, after).chain();
            app.add_systems(PostUpdate, step.in_set(FoleySystems::Step));
        }
    }

    fn finish(&self, app: &mut App) {
        // An app with no renderer may have no plugin for meshes.
        if !app.world().contains_resource::<Assets<SkinnedMeshInverseBindposes>>() {
            app.init_asset::<SkinnedMeshInverseBindposes>();
        }
        #[cfg(feature = "gizmos")]
        crate::gizmos::register(app);
    }
}

fn register_types(app: &mut App) {
    app.register_type::<bank::ActiveBank>()
        .register_type::<bank::GlobalParameters>()
        .register_type::<bank::Parameters>()
        .register_type::<character::Character>()
        .register_type::<crate::animator::Animator>()
        .register_type::<emitter::Emitter>()
        .register_type::<listener::Listener>()
        .register_type::<rooms::Portal>()
        .register_type::<rooms::Room>()
        .register_type::<scene::Socket>();
}
