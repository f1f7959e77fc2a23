//! The live inspector.

use std::net::SocketAddr;

use foley::inspect::{InspectOptions, Inspector};

use crate::prelude::*;

/// A recording of the last minute, and the page that shows it.
pub struct FoleyInspector(Inspector);

/// How to start the inspector.
#[repr(C)]
pub struct FoleyInspectOptions {
    /// The struct's size.
    pub size: usize,
    /// Where to listen, such as "127.0.0.1:7878". The default is a free port that only this machine
    /// can reach. Nothing is encrypted.
    pub address: *const c_char,
    /// A secret of 16 or more letters and digits, in place of a random one.
    pub token: *const c_char,
    /// Only records, for a capture, and opens no port.
    pub no_server: FoleyBool,
    /// Must be zero.
    pub reserved: u32,
}

unsafe fn settings(given: *const FoleyInspectOptions) -> Outcome<InspectOptions> {
    let given = options(given)?;
    reserved(given.reserved)?;
    let address = optional_text(given.address)?.map(|text| {
        text.parse::<SocketAddr>()
            .map_err(|_| failure!(InvalidArgument, "{text:?} is no address and port"))
    });
    Ok(InspectOptions::default()
        .serve(given.no_server == 0)
        .maybe(address.transpose()?, InspectOptions::address)
        .maybe(optional_text(given.token)?, InspectOptions::token))
}

/// Starts the inspector in place of any other, and prints its address. `options` may be NULL.
///
/// Ownership: the caller destroys the inspector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_inspect(
    engine: Option<&FoleyEngine>,
    options: *const FoleyInspectOptions,
    out: Option<&mut MaybeUninit<*mut FoleyInspector>>,
) -> FoleyResult {
    with_engine(engine, |it, _| give(out, || Ok(FoleyInspector(it.inspect(settings(options)?)?))))
}

/// Starts the inspector for audio that was made alone.
///
/// Ownership: the caller destroys the inspector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_inspect(
    audio: Option<&FoleyAudio>,
    options: *const FoleyInspectOptions,
    out: Option<&mut MaybeUninit<*mut FoleyInspector>>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        give(out, || Ok(FoleyInspector(it.inspect(cx.alone().and(settings(options))?)?)))
    })
}

/// Starts the inspector for animation that was made alone.
///
/// Ownership: the caller destroys the inspector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_inspect(
    animation: Option<&FoleyAnimation>,
    options: *const FoleyInspectOptions,
    out: Option<&mut MaybeUninit<*mut FoleyInspector>>,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        give(out, || Ok(FoleyInspector(it.inspect(cx.alone().and(settings(options))?)?)))
    })
}

/// The page's address, with its token. It is empty if there is no server.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_inspector_url(
    inspector: Option<&FoleyInspector>,
    buffer: *mut c_char,
    capacity: usize,
    out_length: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    call(|| {
        write_text(need(inspector)?.0.url().unwrap_or_default(), (buffer, capacity), out_length)
    })
}

/// Stops recording, or starts again. While it is stopped, it costs next to nothing.
#[unsafe(no_mangle)]
pub extern "C" fn foley_inspector_set_recording(
    inspector: Option<&FoleyInspector>,
    is_recording: FoleyBool,
) -> FoleyResult {
    call(|| need(inspector).map(|it| it.0.set_recording(is_recording != 0)))
}

/// Gives a bus that was made in code a name on the page.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_inspector_name_bus(
    inspector: Option<&FoleyInspector>,
    bus: FoleyBusId,
    name: *const c_char,
) -> FoleyResult {
    call(|| {
        need(inspector)?.0.name_bus(bus.get(), text(name)?);
        Ok(())
    })
}

/// Saves the last minute to a file that `foley inspect` shows.
///
/// Thread: any. It blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_inspector_save_capture(
    inspector: Option<&FoleyInspector>,
    path: *const c_char,
) -> FoleyResult {
    call(|| {
        let path = text(path)?;
        Ok(need(inspector)?.0.capture().save(path)?)
    })
}

/// Lets go of the handle. The inspector runs on for as long as what it inspects. NULL is no error.
///
/// Thread: any, once no other call is using it.
/// Ownership: takes the inspector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_inspector_destroy(inspector: *mut FoleyInspector) -> FoleyResult {
    call(|| destroy(inspector))
}
