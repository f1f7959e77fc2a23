//! Loading models, and finding what they name.

use foley::animation::{Marker, Model, ModelOptions, Retarget, RootMotion};

use crate::files::FoleyFiles;
use crate::log::warn;
use crate::prelude::*;

/// A skeleton with its clips, and its meshes if they were asked for.
pub struct FoleyModel(pub(crate) Model);

/// How to load a model.
#[repr(C)]
pub struct FoleyModelOptions {
    /// The struct's size.
    pub size: usize,
    /// Where to read it and its buffers from. The default is the disk.
    pub files: *const FoleyFiles,
    /// How far packing may move a joint, in the file's units. The default is 1/18,000 of its size.
    pub tolerance: f32,
    /// How many metres one unit of a BVH file is. The default is 1.
    pub bvh_unit: f32,
    /// Also reads the meshes.
    pub meshes: FoleyBool,
    /// Refuses buffers outside the model's own folder, as for a model that a player made.
    pub confine: FoleyBool,
}

/// How many of each thing a model has. Each is counted from 0, in the file's order.
#[repr(C)]
pub struct FoleyModelInfo {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// Its nodes, whether or not a skin uses them.
    pub joints: u32,
    /// Its clips.
    pub clips: u32,
    /// Its skins.
    pub skins: u32,
    /// The joints of all its skins together.
    pub skin_matrices: u32,
    /// Its meshes.
    pub meshes: u32,
    /// The warnings that loading it gave the log.
    pub warnings: u32,
}

/// A clip.
#[repr(C)]
pub struct FoleyClipInfo {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// Its id.
    pub id: FoleyClipId,
    /// Its length in seconds.
    pub duration: f64,
    /// How many markers it has.
    pub markers: u32,
    /// Whether root motion has been extracted from it.
    pub has_root_motion: FoleyBool,
}

/// A moment of a clip, or a range of it.
#[repr(C)]
pub struct FoleyMarker {
    /// The struct's size.
    pub size: usize,
    /// Its name.
    pub name: *const c_char,
    /// Its time in the clip.
    pub time: f64,
    /// Makes it a range that ends at this time.
    pub until: f64,
    /// A number of the game's, which its events carry.
    pub payload: f64,
    /// Where on the body it happens.
    pub joint: FoleyOptionalInt,
}

/// `folder` is where the host's files have the model's buffers, with its last slash.
unsafe fn settings(given: &FoleyModelOptions, folder: &str) -> ModelOptions {
    let host = given.files.as_ref().map(|files| (files.host.clone(), folder.to_owned()));
    Model::options()
        .meshes(given.meshes != 0)
        .confine(given.confine != 0)
        .maybe(nonzero(given.tolerance), ModelOptions::tolerance)
        .maybe(nonzero(given.bvh_unit), ModelOptions::bvh_unit)
        .maybe(host, |it, (host, folder)| {
            it.buffers(move |path| host.bytes(&format!("{folder}{path}")))
        })
}

fn owned(model: foley::Result<Model>) -> Outcome<FoleyModel> {
    Ok(FoleyModel(model.inspect(|model| warn(model.warnings()))?))
}

/// Loads a glTF, VRM, FBX, BVH or baked file. `options` may be NULL.
///
/// Thread: any. It blocks, so it suits a job of the host's.
/// Ownership: the caller destroys the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_load(
    path: *const c_char,
    options: *const FoleyModelOptions,
    out: Option<&mut MaybeUninit<*mut FoleyModel>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            let (path, given) = (text(path)?, crate::arguments::options(options)?);
            let settings = settings(&given, path.trim_end_matches(|it| !matches!(it, '/' | '\\')));
            owned(match given.files.as_ref() {
                None => settings.load(path),
                Some(files) => files.host.load(path, |bytes| settings.from_bytes(bytes)),
            })
        })
    })
}

/// Loads a model's file that is in memory. `options` may be NULL.
///
/// Thread: any. It blocks, so it suits a job of the host's.
/// Ownership: the bytes are not kept. The caller destroys the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_from_bytes(
    bytes: *const u8,
    count: usize,
    options: *const FoleyModelOptions,
    out: Option<&mut MaybeUninit<*mut FoleyModel>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            owned(
                settings(&crate::arguments::options(options)?, "").from_bytes(slice(bytes, count)?),
            )
        })
    })
}

/// Makes a model with one humanoid's skeleton and all of another's clips.
///
/// Thread: any. It blocks, so it suits a job of the host's.
/// Ownership: the caller destroys the new model.
#[unsafe(no_mangle)]
pub extern "C" fn foley_model_retarget_all(
    model: Option<&FoleyModel>,
    source: Option<&FoleyModel>,
    out: Option<&mut MaybeUninit<*mut FoleyModel>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            let (made, reports) = need(model)?.0.retarget_all(&Retarget::new(&need(source)?.0))?;
            warn(reports.iter().flat_map(|report| report.warnings()));
            Ok(FoleyModel(made))
        })
    })
}

/// Lets go of a model. Controllers that were made from it go on. NULL is no error.
///
/// Thread: any, once no other call is using it.
/// Ownership: takes the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_destroy(model: *mut FoleyModel) -> FoleyResult {
    call(|| destroy(model))
}

/// Counts what a model has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_info(
    model: Option<&FoleyModel>,
    info: *mut FoleyModelInfo,
) -> FoleyResult {
    call(|| {
        let it = &need(model)?.0;
        let skins = it.skeleton().skins();
        fill(info, |size| {
            Ok(FoleyModelInfo {
                size,
                joints: it.skeleton().joints().len() as u32,
                clips: it.clips().len() as u32,
                skins: skins.len() as u32,
                skin_matrices: skins.iter().map(|skin| skin.joints().len() as u32).sum(),
                meshes: it.meshes().len() as u32,
                warnings: it.warnings().len() as u32,
            })
        })
    })
}

/// Finds a joint's index by its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_joint(
    model: Option<&FoleyModel>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u32>>,
) -> FoleyResult {
    call(|| answer(out, || Ok(index_of(need(model)?.0.joint(text(name)?)?))))
}

/// A joint's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_joint_name(
    model: Option<&FoleyModel>,
    joint: u32,
    buffer: *mut c_char,
    capacity: usize,
    out_length: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    call(|| {
        let joint = nth(need(model)?.0.skeleton().joints(), "joint", joint as usize)?;
        write_text(joint.name(), (buffer, capacity), out_length)
    })
}

/// A joint's parent, or `FOLEY_NO_INDEX`.
#[unsafe(no_mangle)]
pub extern "C" fn foley_model_joint_parent(
    model: Option<&FoleyModel>,
    joint: u32,
    out: Option<&mut MaybeUninit<u32>>,
) -> FoleyResult {
    call(|| {
        let joint = nth(need(model)?.0.skeleton().joints(), "joint", joint as usize)?;
        answer(out, || Ok(index_of(joint.parent())))
    })
}

/// How many joints a skin has, and so how many matrices.
#[unsafe(no_mangle)]
pub extern "C" fn foley_model_skin_joints(
    model: Option<&FoleyModel>,
    skin: u32,
    out: Option<&mut MaybeUninit<u32>>,
) -> FoleyResult {
    call(|| {
        let skin = nth(need(model)?.0.skeleton().skins(), "skin", skin as usize)?;
        answer(out, || Ok(skin.joints().len() as u32))
    })
}

/// Finds a clip by its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_clip(
    model: Option<&FoleyModel>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyClipId>>,
) -> FoleyResult {
    call(|| answer(out, || Ok(need(model)?.0.clip(text(name)?)?)))
}

/// The name of the clip at an index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_clip_name(
    model: Option<&FoleyModel>,
    index: u32,
    buffer: *mut c_char,
    capacity: usize,
    out_length: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    call(|| {
        write_text(
            nth(need(model)?.0.clips(), "clip", index as usize)?.name(),
            (buffer, capacity),
            out_length,
        )
    })
}

/// Describes the clip at an index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_clip_info(
    model: Option<&FoleyModel>,
    index: u32,
    info: *mut FoleyClipInfo,
) -> FoleyResult {
    call(|| {
        let clip = nth(need(model)?.0.clips(), "clip", index as usize)?;
        fill(info, |size| {
            Ok(FoleyClipInfo {
                size,
                id: clip.id().into(),
                duration: clip.duration().as_f64(),
                markers: clip.markers().len() as u32,
                has_root_motion: clip.has_root_motion().into(),
            })
        })
    })
}

/// Puts a marker or a range on a clip.
///
/// Thread: any, while no other call is using the model. Controllers that were made from it keep it
/// as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_add_marker(
    model: Option<&mut FoleyModel>,
    clip: FoleyClipId,
    marker: *const FoleyMarker,
    out: Option<&mut MaybeUninit<FoleyMarkerId>>,
) -> FoleyResult {
    call(|| {
        answer(out, || {
            let given = options(marker)?;
            let marker = Marker::new(text(given.name)?, given.time)
                .with_payload(given.payload)
                .maybe(nonzero(given.until), Marker::until)
                .maybe(given.joint.get().map(joint_at), Marker::with_joint);
            Ok(need(model)?.0.add_marker(clip.get(), marker)?)
        })
    })
}

/// Puts a marker of this name wherever one of these feet lands in a clip.
///
/// Thread: any, while no other call is using the model. Controllers that were made from it keep it
/// as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_find_footfalls(
    model: Option<&mut FoleyModel>,
    clip: FoleyClipId,
    name: *const c_char,
    feet: *const u32,
    count: usize,
    out: Option<&mut MaybeUninit<FoleyMarkerId>>,
) -> FoleyResult {
    call(|| {
        let feet = Vec::from_iter(slice(feet, count)?.iter().copied().map(joint_at));
        answer(out, || Ok(need(model)?.0.find_footfalls(clip.get(), text(name)?, &feet)?))
    })
}

/// Takes a joint's travel over the ground out of a clip, and its turning too if `yaw` is set.
///
/// Thread: any, while no other call is using the model. Controllers that were made from it keep it
/// as it was.
#[unsafe(no_mangle)]
pub extern "C" fn foley_model_extract_root_motion(
    model: Option<&mut FoleyModel>,
    clip: FoleyClipId,
    joint: u32,
    yaw: FoleyBool,
) -> FoleyResult {
    call(|| {
        Ok(need(model)?
            .0
            .extract_root_motion(clip.get(), RootMotion::of(joint_at(joint)).yaw(yaw != 0))?)
    })
}

/// Adds a clip of another model whose joints have the same names, under a name of its own.
///
/// Thread: any, while no other call is using the model. Controllers that were made from it keep it
/// as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_bind_clip(
    model: *mut FoleyModel,
    name: *const c_char,
    source: *const FoleyModel,
    clip: FoleyClipId,
    out: Option<&mut MaybeUninit<FoleyClipId>>,
) -> FoleyResult {
    call(|| {
        answer(out, || {
            // Copied first, since the two may be one model.
            let source = need(source.as_ref())?.0.clone();
            let binding = need(model.as_mut())?.0.bind_clip(text(name)?, &source, clip.get())?;
            warn(binding.warnings());
            Ok(binding.clip())
        })
    })
}
