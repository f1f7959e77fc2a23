//! Loading controllers, and finding what they name.

use foley::animation::{Controller, ParamId};

use crate::files::FoleyFiles;
use crate::models::FoleyModel;
use crate::prelude::*;

/// The rules that choose and blend a model's clips. Any number of characters can share one.
pub struct FoleyController(pub(crate) Controller);

/// Reads a controller's file for a model. `files` is NULL for the disk.
///
/// Thread: any. It blocks, so it suits a job of the host's.
/// Ownership: the model is shared. The caller destroys the controller.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_load(
    path: *const c_char,
    files: Option<&FoleyFiles>,
    model: Option<&FoleyModel>,
    out: Option<&mut MaybeUninit<*mut FoleyController>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            let (path, model) = (text(path)?, &need(model)?.0);
            Ok(FoleyController(match files {
                None => Controller::load(path, model)?,
                Some(files) => {
                    files.host.load(path, |bytes| Controller::from_bytes(bytes, model))?
                }
            }))
        })
    })
}

/// Reads the text of a controller's file.
///
/// Thread: any.
/// Ownership: the model is shared. The caller destroys the controller.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_from_bytes(
    bytes: *const u8,
    count: usize,
    model: Option<&FoleyModel>,
    out: Option<&mut MaybeUninit<*mut FoleyController>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            Ok(FoleyController(Controller::from_bytes(slice(bytes, count)?, &need(model)?.0)?))
        })
    })
}

/// Makes a controller with one layer and no states, for playing clips directly.
///
/// Ownership: the model is shared. The caller destroys the controller.
#[unsafe(no_mangle)]
pub extern "C" fn foley_controller_from_model(
    model: Option<&FoleyModel>,
    out: Option<&mut MaybeUninit<*mut FoleyController>>,
) -> FoleyResult {
    call(|| give(out, || Ok(FoleyController((&need(model)?.0).into()))))
}

/// Lets go of a controller. Characters that follow it go on. NULL is no error.
///
/// Thread: any, once no other call is using it.
/// Ownership: takes the controller.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_destroy(controller: *mut FoleyController) -> FoleyResult {
    call(|| destroy(controller))
}

/// Finds a float, an int or a bool by its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_param(
    controller: Option<&FoleyController>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyParamId>>,
) -> FoleyResult {
    call(|| {
        answer(out, || {
            let (it, name) = (&need(controller)?.0, text(name)?);
            let other = || {
                let int = it.param::<i32>(name).map(ParamId::to_bits);
                int.or_else(|_| it.param::<bool>(name).map(ParamId::to_bits))
            };
            let float = it.param::<f32>(name).map(ParamId::to_bits);
            Ok(FoleyParamId { bits: float.or_else(|error| other().map_err(|_| error))? })
        })
    })
}

/// Finds a trigger by its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_trigger(
    controller: Option<&FoleyController>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyTriggerId>>,
) -> FoleyResult {
    call(|| answer(out, || Ok(need(controller)?.0.trigger(text(name)?)?)))
}

/// Finds a marker or a range, among the model's own and those that the controller's file added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_marker(
    controller: Option<&FoleyController>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyMarkerId>>,
) -> FoleyResult {
    call(|| answer(out, || Ok(need(controller)?.0.marker(text(name)?)?)))
}

/// Finds a layer by its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_layer(
    controller: Option<&FoleyController>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyLayerId>>,
) -> FoleyResult {
    call(|| answer(out, || Ok(need(controller)?.0.layer(text(name)?)?)))
}

/// Finds a state by its name, or by as much of its path as sets it apart, such as "air/fall".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_state(
    controller: Option<&FoleyController>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyStateId>>,
) -> FoleyResult {
    call(|| answer(out, || Ok(need(controller)?.0.state(text(name)?)?)))
}

/// Finds a montage by its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_montage(
    controller: Option<&FoleyController>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyMontageId>>,
) -> FoleyResult {
    call(|| answer(out, || Ok(need(controller)?.0.montage(text(name)?)?)))
}

/// Finds a section of a montage by its path, such as "combo/second".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_section(
    controller: Option<&FoleyController>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleySectionId>>,
) -> FoleyResult {
    call(|| answer(out, || Ok(need(controller)?.0.section(text(name)?)?)))
}

/// Finds a goal by its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_goal(
    controller: Option<&FoleyController>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyGoalId>>,
) -> FoleyResult {
    call(|| answer(out, || Ok(need(controller)?.0.goal(text(name)?)?)))
}

/// Finds a set of clips by its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_set(
    controller: Option<&FoleyController>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleySetId>>,
) -> FoleyResult {
    call(|| answer(out, || Ok(need(controller)?.0.set(text(name)?)?)))
}

/// Finds a clip, among the model's own and those that the controller's file added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_clip(
    controller: Option<&FoleyController>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyClipId>>,
) -> FoleyResult {
    call(|| answer(out, || Ok(need(controller)?.0.model().clip(text(name)?)?)))
}

/// A state's whole path, starting with its layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_state_name(
    controller: Option<&FoleyController>,
    state: FoleyStateId,
    buffer: *mut c_char,
    capacity: usize,
    out_length: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    call(|| {
        write_text(
            live(need(controller)?.0.state_name(state.get()))?,
            (buffer, capacity),
            out_length,
        )
    })
}

/// The name of a marker or a range, if any of the model's clips has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_marker_name(
    controller: Option<&FoleyController>,
    marker: FoleyMarkerId,
    buffer: *mut c_char,
    capacity: usize,
    out_length: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    call(|| {
        let name = live(need(controller)?.0.marker_name(marker.get()))?;
        write_text(name, (buffer, capacity), out_length)
    })
}

/// A montage's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_controller_montage_name(
    controller: Option<&FoleyController>,
    montage: FoleyMontageId,
    buffer: *mut c_char,
    capacity: usize,
    out_length: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    call(|| {
        let name = live(need(controller)?.0.montage_name(montage.get()))?;
        write_text(name, (buffer, capacity), out_length)
    })
}
