//! Rooms, portals and geometry.

use foley::audio::Audio;
use foley::audio::rooms::{Acoustics, Geometry, Material, Portal, Room, RoomId, RoomReverb};

use crate::cue::FoleyCue;
use crate::log::warn;
use crate::prelude::*;

/// A share, 0 to 1, for each of three bands.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FoleyBands {
    /// The lows.
    pub low: f32,
    /// The middle.
    pub middle: f32,
    /// The highs.
    pub high: f32,
}

/// What a surface does to sound. `foley_material_named` has common ones.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FoleyMaterial {
    /// How much it soaks up.
    pub absorption: FoleyBands,
    /// How much of what it reflects goes every way.
    pub scattering: FoleyBands,
    /// How much passes through.
    pub transmission: FoleyBands,
}

impl FoleyMaterial {
    fn get(&self) -> Material {
        let mut it = Material::default();
        [it.absorption, it.scattering, it.transmission] =
            [self.absorption, self.scattering, self.transmission]
                .map(|it| [it.low, it.middle, it.high]);
        it
    }
}

/// How a room rings. All zeros has that worked out from its shape and its walls.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FoleyRoomReverb {
    /// How loud it is beside a distant source, 0 to 1. The default is 0.7, and 0 is no reverb.
    pub level: FoleyOptionalFloat,
    /// A decay time of 0.1 to 30 s.
    pub decay: f32,
    /// With a decay, how much sooner the highs die, 0 to 0.9.
    pub damping: f32,
}

impl FoleyRoomReverb {
    fn get(&self) -> RoomReverb {
        let given = nonzero(self.decay).map(|decay| RoomReverb::new(decay, self.damping));
        given.unwrap_or_default().maybe(self.level.get(), RoomReverb::level)
    }
}

/// A convex space with walls.
#[repr(C)]
pub struct FoleyRoom {
    /// The struct's size.
    pub size: usize,
    /// Two opposite corners of a box, or 4 to 64 points that it must hold.
    pub corners: *const FoleyVec3,
    /// How many of those there are.
    pub corner_count: usize,
    /// What its walls, floor and ceiling are made of. The default is a furnished room's.
    pub walls: *const FoleyMaterial,
    /// How it rings.
    pub reverb: FoleyRoomReverb,
}

/// A rectangle through which sound passes. It lies along the nearest wall of its rooms.
#[repr(C)]
pub struct FoleyPortal {
    /// The struct's size.
    pub size: usize,
    /// One room. The default is the outdoors.
    pub from: FoleyRoomId,
    /// The other. The default is the outdoors.
    pub to: FoleyRoomId,
    /// What shuts it. The default is wood.
    pub door: *const FoleyMaterial,
    /// Its middle, within a metre of each room.
    pub centre: FoleyVec3,
    /// Its width.
    pub width: f32,
    /// Its height.
    pub height: f32,
    /// How much of it is open at first, 0 to 1. The default is 1.
    pub open: FoleyOptionalFloat,
    /// Must be zero.
    pub reserved: u32,
}

/// Settings for all rooms and geometry.
#[repr(C)]
pub struct FoleyAcoustics {
    /// The struct's size.
    pub size: usize,
    /// The bus that rooms' reverbs play on. The default is the master.
    pub bus: FoleyBusId,
    /// How the outdoors rings. Without a decay it does not.
    pub outdoors: FoleyRoomReverb,
    /// How many rooms' reverbs are fed at once, 0 to 8. The default is 4.
    pub reverbs: FoleyOptionalInt,
    /// How many of the loudest sources get early reflections, 0 to 8. The default is 4.
    pub reflected_sources: FoleyOptionalInt,
    /// How many sources with no voice are traced in each batch. The default is 128.
    pub budget: u32,
    /// Whether the game will call `foley_audio_answer_rays` each frame.
    pub game_rays: FoleyBool,
}

/// Triangles that block and reflect sound.
#[repr(C)]
pub struct FoleyTriangles {
    /// The struct's size.
    pub size: usize,
    /// The vertices.
    pub positions: *const FoleyVec3,
    /// The bytes from each to the next.
    pub position_stride: usize,
    /// How many there are.
    pub position_count: usize,
    /// Three vertices for each triangle.
    pub indices: *const u32,
    /// How many indices there are.
    pub index_count: usize,
    /// The materials.
    pub materials: *const FoleyMaterial,
    /// How many there are: at least 1.
    pub material_count: usize,
    /// One for each triangle. The default is the first material for all.
    pub material_indices: *const u32,
}

/// Triangles that are ready to be put in the world, any number of times.
pub struct FoleyGeometry(Geometry);

/// A line that the game's own physics is asked about.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FoleyRay {
    /// Where it starts.
    pub from: FoleyVec3,
    /// Where it ends.
    pub to: FoleyVec3,
    /// Set this if it passes through a wall.
    pub is_blocked: FoleyBool,
    /// Then set how much of the sound passes too. At first none does.
    pub transmission: FoleyBands,
}

/// Answers a batch of rays, and keeps their order. It must not call the owner.
pub type FoleyRaysFn =
    Option<unsafe extern "C" fn(user: *mut c_void, rays: *mut FoleyRay, count: usize)>;

fn room_or_outdoors(audio: &Audio, room: FoleyRoomId) -> Outcome<RoomId> {
    let room = room.given().unwrap_or(audio.outdoors());
    live((room == audio.outdoors() || audio.has_room(room)).then_some(room))
}

/// A common material, by the name that banks use, such as "brick", "wood" or "glass".
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_material_named(
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyMaterial>>,
) -> FoleyResult {
    call(|| {
        answer(out, || {
            let name = text(name)?;
            let (_, it) =
                named("material", name, |name| Material::common().find(|it| it.0 == name))?;
            let [absorption, scattering, transmission] =
                [it.absorption, it.scattering, it.transmission]
                    .map(|[low, middle, high]| FoleyBands { low, middle, high });
            Ok(FoleyMaterial { absorption, scattering, transmission })
        })
    })
}

/// Changes the settings of all rooms.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_set_acoustics(
    audio: Option<&FoleyAudio>,
    acoustics: *const FoleyAcoustics,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        let given = options(acoustics)?;
        let count = |count: FoleyOptionalInt| count.get().map(|it| it as usize);
        let acoustics = Acoustics::default()
            .game_rays(given.game_rays != 0)
            .maybe(given.bus.given().map(|_| given.bus.in_use(it)).transpose()?, Acoustics::bus)
            .maybe(nonzero(given.outdoors.decay).map(|_| given.outdoors.get()), Acoustics::outdoors)
            .maybe(count(given.reverbs), Acoustics::reverbs)
            .maybe(count(given.reflected_sources), Acoustics::reflected_sources)
            .maybe(nonzero(given.budget as usize), Acoustics::budget);
        Ok(it.set_acoustics(acoustics)?)
    })
}

/// The room of all that is in no other.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_outdoors(
    audio: Option<&FoleyAudio>,
    out: Option<&mut MaybeUninit<FoleyRoomId>>,
) -> FoleyResult {
    with_audio(audio, |it, _| answer(out, || Ok(it.outdoors())))
}

/// Adds a room. A point is in the smallest room that holds it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_add_room(
    audio: Option<&FoleyAudio>,
    room: *const FoleyRoom,
    out: Option<&mut MaybeUninit<FoleyRoomId>>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        answer(out, || {
            let given = options(room)?;
            let room = match slice(given.corners, given.corner_count)? {
                [a, b] => Room::cuboid(cx.space.point(*a), cx.space.point(*b)),
                corners => Room::convex(corners.iter().map(|it| cx.space.point(*it))),
            };
            let room = room.maybe(given.walls.as_ref().map(FoleyMaterial::get), Room::walls);
            Ok(it.add_room(&room.reverb(given.reverb.get()))?)
        })
    })
}

/// Changes how a room rings.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_room_reverb(
    audio: Option<&FoleyAudio>,
    room: FoleyRoomId,
    reverb: Option<&FoleyRoomReverb>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        need(reverb).map(|reverb| it.set_room_reverb(room.get(), &reverb.get()))
    })
}

/// Removes a room, with its portals and its tones.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_remove_room(
    audio: Option<&FoleyAudio>,
    room: FoleyRoomId,
) -> FoleyResult {
    set_audio(audio, |it| it.remove_room(room.get()))
}

/// The room that a point is in.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_room_at(
    audio: Option<&FoleyAudio>,
    point: Option<&FoleyVec3>,
    out: Option<&mut MaybeUninit<FoleyRoomId>>,
) -> FoleyResult {
    with_audio(audio, |it, cx| answer(out, || Ok(it.room_at(cx.space.point(*need(point)?)))))
}

/// Loops a cue all around inside a room, and from its doorways outside. `out` may be NULL.
///
/// Ownership: the source shares its sound, which the caller may destroy at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_play_room_tone(
    audio: Option<&FoleyAudio>,
    room: FoleyRoomId,
    cue: *const FoleyCue,
    out: Option<&mut MaybeUninit<FoleySourceId>>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        let (cue, before) = (options(cue)?, *it.rejections());
        let source = it.play_room_tone(room.get(), cue.get(cx.space)?);
        cue.played((it, &before), source, out)
    })
}

/// Adds a doorway, a window or a hatch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_add_portal(
    audio: Option<&FoleyAudio>,
    portal: *const FoleyPortal,
    out: Option<&mut MaybeUninit<FoleyPortalId>>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        answer(out, || {
            let given = options(portal)?;
            reserved(given.reserved)?;
            let rooms = [room_or_outdoors(it, given.from)?, room_or_outdoors(it, given.to)?];
            let size = [given.width, given.height].map(|length| cx.space.metres(length));
            let portal = Portal::new(rooms, cx.space.point(given.centre), size)
                .maybe(given.door.as_ref().map(FoleyMaterial::get), Portal::door)
                .maybe(given.open.get(), Portal::open);
            Ok(it.add_portal(&portal)?)
        })
    })
}

/// Sets how much of a portal is open, 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_portal_open(
    audio: Option<&FoleyAudio>,
    portal: FoleyPortalId,
    open: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_portal_open(portal.get(), open))
}

/// How much of a portal is open.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_portal_open(
    audio: Option<&FoleyAudio>,
    portal: FoleyPortalId,
    out: Option<&mut MaybeUninit<f32>>,
) -> FoleyResult {
    with_audio(audio, |it, _| answer(out, || live(it.portal_open(portal.get()))))
}

/// Removes a portal, which leaves a wall.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_remove_portal(
    audio: Option<&FoleyAudio>,
    portal: FoleyPortalId,
) -> FoleyResult {
    set_audio(audio, |it| it.remove_portal(portal.get()))
}

/// Prepares triangles, in the host's axes and unit.
///
/// Thread: any. It blocks, so it suits a job of the host's.
/// Ownership: the arrays are copied. The caller destroys the geometry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_geometry_create(
    triangles: *const FoleyTriangles,
    out: Option<&mut MaybeUninit<*mut FoleyGeometry>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            let given = options(triangles)?;
            let positions = items(given.positions, given.position_stride, given.position_count)?;
            let positions = Vec::from_iter(positions.map(<[f32; 3]>::from));
            let materials = slice(given.materials, given.material_count)?.iter();
            let materials = Vec::from_iter(materials.map(FoleyMaterial::get));
            let indices = slice(given.indices, given.index_count)?;
            let geometry = match given.material_indices.is_null() {
                true => Geometry::new(&positions, indices, *nth(&materials, "material", 0)?),
                false => {
                    let chosen = slice(given.material_indices, indices.len() / 3)?;
                    Geometry::with_materials(&positions, indices, &materials, chosen)
                }
            }?;
            warn(geometry.warnings());
            Ok(FoleyGeometry(geometry))
        })
    })
}

/// Lets go of geometry. Where it has been added, it stays. NULL is no error.
///
/// Thread: any, once no other call is using it.
/// Ownership: takes the geometry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_geometry_destroy(geometry: *mut FoleyGeometry) -> FoleyResult {
    call(|| destroy(geometry))
}

/// Puts geometry in the world. This is quick, however many triangles it has.
///
/// Ownership: the geometry is shared, and the caller may destroy it at once.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_add_geometry(
    audio: Option<&FoleyAudio>,
    geometry: Option<&FoleyGeometry>,
    transform: Option<&FoleyTransform>,
    out: Option<&mut MaybeUninit<FoleyGeometryId>>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        let transform = cx.space.transform_of_host_vertices(need(transform)?);
        answer(out, || Ok(it.add_geometry(&need(geometry)?.0, transform)?))
    })
}

/// Moves geometry.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_geometry_transform(
    audio: Option<&FoleyAudio>,
    id: FoleyGeometryId,
    transform: Option<&FoleyTransform>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        need(transform)
            .map(|to| it.set_geometry_transform(id.get(), cx.space.transform_of_host_vertices(to)))
    })
}

/// Takes geometry out of the world.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_remove_geometry(
    audio: Option<&FoleyAudio>,
    id: FoleyGeometryId,
) -> FoleyResult {
    set_audio(audio, |it| it.remove_geometry(id.get()))
}

/// Lets the game's physics say what blocks sound, once `game_rays` is on. Call it each frame,
/// before the update. `cast` is called on this thread, for each batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_answer_rays(
    audio: Option<&FoleyAudio>,
    cast: FoleyRaysFn,
    user: *mut c_void,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        let cast = need(cast)?;
        it.answer_rays(|rays| {
            for rays in rays.chunks_mut(BATCH) {
                let mut asked: [_; BATCH] = std::array::from_fn(|at| {
                    let ends = rays.get(at).map(|ray| [ray.from(), ray.to()]).unwrap_or_default();
                    let [from, to] = ends.map(|end| cx.space.host_point(end));
                    FoleyRay { from, to, is_blocked: 0, transmission: FoleyBands::default() }
                });
                cast(user, asked.as_mut_ptr(), rays.len());
                for (ray, asked) in rays.iter_mut().zip(asked).filter(|it| it.1.is_blocked != 0) {
                    let wall =
                        FoleyMaterial { transmission: asked.transmission, ..Default::default() };
                    ray.block(&wall.get());
                }
            }
        });
        Ok(())
    })
}
