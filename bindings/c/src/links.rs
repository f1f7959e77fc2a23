//! What joins an engine's halves: characters on nodes, and sounds on nodes and markers.

use foley::Speech;

use crate::banks::set_parameter;
use crate::characters::FoleyDetail;
use crate::controllers::FoleyController;
use crate::cue::FoleyCue;
use crate::prelude::*;
use crate::sounds::FoleySound;

/// The shapes of the mouth in a line of dialogue.
pub struct FoleySpeech(Speech);

/// Adds a character on a new root node. Move that node to move the character.
///
/// Ownership: the controller is shared, and the caller may destroy it at once.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_spawn(
    engine: Option<&FoleyEngine>,
    controller: Option<&FoleyController>,
    transform: Option<&FoleyTransform>,
    out: Option<&mut MaybeUninit<FoleyCharacterId>>,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        answer(out, || {
            let before = *it.rejections();
            let character = it.spawn(&need(controller)?.0, cx.space.transform(need(transform)?));
            unchanged(&before, it.rejections()).map(|()| character)
        })
    })
}

/// Removes a character, with its node and all under it.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_despawn(
    engine: Option<&FoleyEngine>,
    character: FoleyCharacterId,
) -> FoleyResult {
    set_engine(engine, |it| it.despawn(character.get()))
}

/// The node that a character stands on.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_node_of(
    engine: Option<&FoleyEngine>,
    character: FoleyCharacterId,
    out: Option<&mut MaybeUninit<FoleyNodeId>>,
) -> FoleyResult {
    with_engine(engine, |it, _| answer(out, || live(it.node_of(character.get()))))
}

/// A node that follows one of a character's joints. Asking again gives the same node.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_socket(
    engine: Option<&FoleyEngine>,
    character: FoleyCharacterId,
    joint: u32,
    out: Option<&mut MaybeUninit<FoleyNodeId>>,
) -> FoleyResult {
    with_engine(engine, |it, _| {
        answer(out, || {
            nth(
                character.animator(it.animation())?.model().skeleton().joints(),
                "joint",
                joint as usize,
            )?;
            live(nonzero(it.socket(character.get(), joint_at(joint))))
        })
    })
}

/// Says at what detail each of many characters is seen. Any kind but full says that it is not, and
/// the engine then poses it only as far as it can be heard.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_set_seen(
    engine: Option<&FoleyEngine>,
    characters: *const FoleyCharacterId,
    character_stride: usize,
    details: *const FoleyDetail,
    detail_stride: usize,
    count: usize,
) -> FoleyResult {
    with_engine(engine, |it, _| {
        let each =
            items(characters, character_stride, count)?.zip(items(details, detail_stride, count)?);
        for_each(each, |(who, detail)| {
            detail.get().map(|to| it.set_seen(who.get(), to.is_seen().then_some(to)))
        })
    })
}

/// Plays a cue each time that a character crosses a marker, on the exact sample and at the
/// marker's joint. NULL takes the cue away. Its ranges and its event are checked when it plays, and
/// mistakes go to the log.
///
/// Ownership: the cue is copied and shares its sound, which the caller may destroy at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_on_marker(
    engine: Option<&FoleyEngine>,
    character: FoleyCharacterId,
    marker: FoleyMarkerId,
    cue: *const FoleyCue,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        match cue.is_null() {
            true => it.clear_on_marker(character.get(), marker.get()),
            false => it.on_marker(character.get(), marker.get(), options(cue)?.get(cx.space)?),
        }
        Ok(())
    })
}

/// Loops a cue for as long as a character is in a range. NULL takes the cue away.
///
/// Ownership: the cue is copied and shares its sound, which the caller may destroy at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_on_range(
    engine: Option<&FoleyEngine>,
    character: FoleyCharacterId,
    range: FoleyMarkerId,
    cue: *const FoleyCue,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        match cue.is_null() {
            true => it.clear_on_range(character.get(), range.get()),
            false => it.on_range(character.get(), range.get(), options(cue)?.get(cx.space)?),
        }
        Ok(())
    })
}

/// Plays a cue that follows a node. `out` may be NULL.
///
/// Ownership: the cue is copied and shares its sound, which the caller may destroy at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_play_on(
    engine: Option<&FoleyEngine>,
    node: FoleyNodeId,
    cue: *const FoleyCue,
    out: Option<&mut MaybeUninit<FoleySourceId>>,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        let (cue, before) = (options(cue)?, *it.audio().rejections());
        let ours = cue.get(cx.space)?;
        live(it.transforms().local(node.get()))?;
        let source = it.play_on(node.get(), ours);
        cue.played((it.audio(), &before), source, out)
    })
}

/// Makes a source follow a node, or with the zero id lets it go.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_attach_source(
    engine: Option<&FoleyEngine>,
    source: FoleySourceId,
    node: FoleyNodeId,
) -> FoleyResult {
    set_engine(engine, |it| it.attach_source(source.get(), node.given()))
}

/// Makes listener 0, 1, 2 or 3 follow a node, or with the zero id leaves it where it is.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_attach_listener(
    engine: Option<&FoleyEngine>,
    listener: u32,
    node: FoleyNodeId,
) -> FoleyResult {
    set_engine(engine, |it| it.attach_listener(listener as usize, node.given()))
}

/// Sets a bank's parameter for the events on a node and on its character's markers: to `label`, or
/// if that is NULL to `number`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_set_node_parameter(
    engine: Option<&FoleyEngine>,
    node: FoleyNodeId,
    name: *const c_char,
    number: f32,
    label: *const c_char,
) -> FoleyResult {
    with_engine(engine, |it, _| {
        set_parameter((it, foley::Engine::audio), (name, number, label), |it, name, to| {
            it.set_node_parameter(node.get(), name, to)
        })
    })
}

/// Finds the shapes of the mouth in a sound.
///
/// Thread: any. It blocks, so it suits a job of the host's.
/// Ownership: the caller destroys the speech.
#[unsafe(no_mangle)]
pub extern "C" fn foley_speech_analyse(
    sound: Option<&FoleySound>,
    out: Option<&mut MaybeUninit<*mut FoleySpeech>>,
) -> FoleyResult {
    call(|| give(out, || Ok(FoleySpeech(Speech::analyse(&need(sound)?.sound)?))))
}

/// Lets go of speech. Characters that are speaking it go on. NULL is no error.
///
/// Thread: any, once no other call is using it.
/// Ownership: takes the speech.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_speech_destroy(speech: *mut FoleySpeech) -> FoleyResult {
    call(|| destroy(speech))
}

/// Moves a character's mouth with a source until that ends. The controller must have a `[face]`.
///
/// Ownership: the speech is shared, and the caller may destroy it at once.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_speak(
    engine: Option<&FoleyEngine>,
    character: FoleyCharacterId,
    source: FoleySourceId,
    speech: Option<&FoleySpeech>,
) -> FoleyResult {
    with_engine(engine, |it, _| {
        need(speech).map(|speech| it.speak(character.get(), source.get(), &speech.0))
    })
}
