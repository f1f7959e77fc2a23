//! Draws voices, rooms and skeletons.

use bevy_app::prelude::*;
use bevy_color::Mix;
use bevy_color::palettes::css::{AQUA, DARK_ORANGE, GRAY, LIME, RED, YELLOW};
use bevy_ecs::prelude::*;
use bevy_gizmos::GizmoPlugin;
use bevy_gizmos::prelude::*;
use bevy_math::{Vec3, vec3};
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;
use foley::animation::JointId;
use foley::audio::SourceState;

use crate::character::{Cast, Sight};
use crate::emitter::Source;
use crate::engine::Foley;
use crate::rooms::{Portal, Room};

/// Says what is drawn. Find it in Bevy's `GizmoConfigStore`. At first nothing is.
#[derive(GizmoConfigGroup, Reflect, Clone, Debug, Default)]
#[reflect(Default, Clone, Debug)]
#[non_exhaustive]
pub struct FoleyGizmos {
    /// A ball at each placed emitter: green if it is mixed, orange if it is in earshot but has no
    /// real voice, and otherwise grey.
    pub voices: bool,
    /// Each room's box, and each portal, which goes from green to red as it shuts.
    pub rooms: bool,
    /// The bones of each character that is seen.
    pub skeletons: bool,
}

pub fn register(app: &mut App) {
    if app.is_plugin_added::<GizmoPlugin>() {
        let over_everything = GizmoConfig { depth_bias: -1.0, ..GizmoConfig::default() };
        app.insert_gizmo_config(FoleyGizmos::default(), over_everything).add_systems(
            PostUpdate,
            (draw_voices, draw_rooms, draw_skeletons).after(TransformSystems::Propagate),
        );
    }
}

fn draw_voices(mut gizmos: Gizmos<FoleyGizmos>, sources: Query<&Source>, foley: Res<Foley>) {
    if !gizmos.config_ext.voices {
        return;
    }
    for id in sources.iter().map(Source::id) {
        let Some(position) = foley.audio().position(id) else { continue };
        let colour = match foley.audio().state(id) {
            Some(SourceState::Real) => LIME,
            Some(SourceState::Virtual | SourceState::OverBusLimit) => DARK_ORANGE,
            _ => GRAY,
        };
        gizmos.sphere(Vec3::from(position), 0.3, colour);
    }
}

fn draw_rooms(
    mut gizmos: Gizmos<FoleyGizmos>,
    rooms: Query<(&Room, &GlobalTransform)>,
    portals: Query<(&Portal, &GlobalTransform)>,
) {
    if !gizmos.config_ext.rooms {
        return;
    }
    for (room, &place) in &rooms {
        gizmos.cube(place * Transform::from_scale(room.size), AQUA);
    }
    for (portal, &place) in &portals {
        let size = vec3(portal.size.x, portal.size.y, 0.02);
        gizmos.cube(place * Transform::from_scale(size), RED.mix(&LIME, portal.open));
    }
}

fn draw_skeletons(
    mut gizmos: Gizmos<FoleyGizmos>,
    cast: Query<(&Cast, &Sight)>,
    foley: Res<Foley>,
) {
    if !gizmos.config_ext.skeletons {
        return;
    }
    let seen = cast.iter().filter(|it| *it.1 == Sight::default());
    for pose in seen.filter_map(|it| foley.animation().pose(it.0.id)) {
        for (index, joint) in pose.skeleton().joints().iter().enumerate() {
            let from = joint.parent().and_then(|parent| pose.world_position(parent));
            if let Some((from, to)) = from.zip(pose.world_position(JointId::from_index(index))) {
                gizmos.line(from.into(), to.into(), YELLOW);
            }
        }
    }
}
