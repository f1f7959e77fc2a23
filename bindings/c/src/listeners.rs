//! The ears in the scene.

use foley::audio::Head;

use crate::prelude::*;

#[cfg(feature = "sofa")]
fn measured(bytes: &[u8]) -> Outcome<Head> {
    Ok(Head::from_bytes(bytes)?)
}

#[cfg(not(feature = "sofa"))]
fn measured(_: &[u8]) -> Outcome<Head> {
    Err(failure!(MissingFeature, "measured heads need the \"sofa\" feature"))
}

/// Places listener 0, 1, 2 or 3, adding it if it is new. Unturned, it faces forward.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_listener(
    audio: Option<&FoleyAudio>,
    listener: u32,
    transform: Option<&FoleyTransform>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        need(transform).map(|to| it.set_listener(listener as usize, cx.space.transform(to)))
    })
}

/// Where a listener is. One that has not been placed counts as stale.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_listener(
    audio: Option<&FoleyAudio>,
    listener: u32,
    out: Option<&mut MaybeUninit<FoleyTransform>>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        answer(out, || Ok(cx.space.host_transform(live(it.listener(listener as usize))?)))
    })
}

/// Says that a listener's move in this frame is a jump, which must cause no Doppler shift.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_teleport_listener(
    audio: Option<&FoleyAudio>,
    listener: u32,
) -> FoleyResult {
    set_audio(audio, |it| it.teleport_listener(listener as usize))
}

/// Takes a listener away.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_remove_listener(
    audio: Option<&FoleyAudio>,
    listener: u32,
) -> FoleyResult {
    set_audio(audio, |it| it.remove_listener(listener as usize))
}

/// Makes a point the new zero, for every source, listener and room. Nothing is heard to change.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_shift_origin(
    audio: Option<&FoleyAudio>,
    origin: Option<&FoleyVec3>,
) -> FoleyResult {
    with_audio(audio, |it, cx| need(origin).map(|origin| it.shift_origin(cx.space.point(*origin))))
}

/// Plays placed sources through a modelled head, for headphones, or pans them between speakers.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_binaural(
    audio: Option<&FoleyAudio>,
    binaural: FoleyBool,
) -> FoleyResult {
    set_audio(audio, |it| it.set_head((binaural != 0).then(Head::modelled).as_ref()))
}

/// Plays placed sources through the measured head in the bytes of a SOFA file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_set_head(
    audio: Option<&FoleyAudio>,
    bytes: *const u8,
    count: usize,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        it.set_head(Some(&measured(slice(bytes, count)?)?));
        Ok(())
    })
}
