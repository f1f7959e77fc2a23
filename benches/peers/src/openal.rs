//! OpenAL Soft, through its loopback device, with its limiter off.

use std::ffi::{CStr, c_char, c_void};

use libloading::Library;

use foley_support::workloads::mixing::{BLOCK, FAR_M, GAIN, Player, RATE, Scene};

type Handle = *mut c_void;

pub struct OpenAl {
    library: Library,
    device: Handle,
    context: Handle,
    sources: Vec<u32>,
    // Looked up once, as a program that links to the library would have them.
    make_current: unsafe extern "C" fn(Handle) -> i8,
    /// Whether its sources are told their velocities, from which alone it finds Doppler shift.
    dressed: bool,
    set_vector: unsafe extern "C" fn(u32, i32, f32, f32, f32),
    defer: unsafe extern "C" fn(),
    process: unsafe extern "C" fn(),
    render: unsafe extern "C" fn(Handle, *mut f32, i32),
}

const POSITION: i32 = 0x1004;
const VELOCITY: i32 = 0x1006;

/// Looks up a function, whose type the caller states as `al.h`, `alc.h` and `alext.h` do.
macro_rules! function {
    ($library:expr, $name:ident($($argument:ty),*) $(-> $result:ty)?) => {
        *$library.get::<unsafe extern "C" fn($($argument),*) $(-> $result)?>(stringify!($name)).expect(stringify!($name))
    };
}

/// The libraries to race: those that `OPENAL_LIBRARIES` lists, or else the system's.
pub fn libraries() -> Vec<String> {
    let listed = std::env::var("OPENAL_LIBRARIES").unwrap_or_else(|_| "libopenal.so.1".into());
    listed.split(':').filter(|path| !path.is_empty()).map(String::from).collect()
}

impl OpenAl {
    /// Gives its version too. `None` if the library is absent, or has no resampler with these words in its name.
    pub fn new(
        path: &str,
        scene: &Scene,
        resampler: &[&str],
        binaural: bool,
    ) -> Option<(String, Self)> {
        // SAFETY: each function is called with the signature that its header gives, on handles that
        // the library made, with buffers as long as they are said to be.
        unsafe {
            let library = Library::new(path)
                .inspect_err(|error| eprintln!("skipped {path}: {error}"))
                .ok()?;
            let device = function!(library, alcLoopbackOpenDeviceSOFT(*const c_char) -> Handle)(
                std::ptr::null(),
            );
            // Stereo, float, the rate, mono sources, HRTF, and the output limiter.
            let count = scene.voices.len() as i32;
            let settings = [
                0x1990,
                0x1501,
                0x1991,
                0x1406,
                0x1007,
                RATE as i32,
                0x1010,
                count,
                0x1992,
                binaural.into(),
                0x199A,
                0,
                0,
            ];
            let context = function!(library, alcCreateContext(Handle, *const i32) -> Handle)(
                device,
                settings.as_ptr(),
            );
            let extension = |name: &CStr| {
                function!(library, alGetProcAddress(*const c_char) -> Handle)(name.as_ptr())
            };
            let make_current = function!(library, alcMakeContextCurrent(Handle) -> i8);
            assert_eq!(make_current(context), 1);
            let mut hrtf = 0;
            function!(library, alcGetIntegerv(Handle, i32, i32, *mut i32))(
                device, 0x1992, 1, &mut hrtf,
            );
            assert_eq!(hrtf == 1, binaural);

            let text = |text: *const c_char| CStr::from_ptr(text).to_string_lossy().into_owned();
            let name_of = std::mem::transmute::<
                Handle,
                unsafe extern "C" fn(i32, i32) -> *const c_char,
            >(extension(c"alGetStringiSOFT"));
            let mut resamplers = 0..function!(library, alGetInteger(i32) -> i32)(0x1210);
            // Of two with the same filter, the faster is listed first.
            let resampler = resamplers.find(|&index| {
                resampler.iter().all(|word| text(name_of(0x1213, index)).contains(word))
            })?;
            let version = text(function!(library, alGetString(i32) -> *const c_char)(0xB002));
            let name = format!(
                "OpenAL Soft {} {}",
                version.rsplit(' ').next()?,
                text(name_of(0x1213, resampler))
            );

            function!(library, alDistanceModel(i32))(0xD004);
            let (mut buffers, mut sources) =
                (vec![0; scene.clips.len()], vec![0; scene.voices.len()]);
            function!(library, alGenBuffers(i32, *mut u32))(
                buffers.len() as i32,
                buffers.as_mut_ptr(),
            );
            function!(library, alGenSources(i32, *mut u32))(count, sources.as_mut_ptr());
            for (&buffer, clip) in buffers.iter().zip(&scene.clips) {
                let fill = function!(library, alBufferData(u32, i32, *const f32, i32, i32));
                fill(
                    buffer,
                    0x10010,
                    clip.as_ptr(),
                    size_of_val(&clip[..]) as i32,
                    scene.clip_rate as i32,
                );
            }
            let (set, set_float) = (
                function!(library, alSourcei(u32, i32, i32)),
                function!(library, alSourcef(u32, i32, f32)),
            );
            let set_vector = function!(library, alSource3f(u32, i32, f32, f32, f32));
            for ((&source, voice), [x, y, z]) in
                sources.iter().zip(&scene.voices).zip(scene.positions(0))
            {
                // The buffer, looping, the offset and the resampler; then gain, pitch and the curve's ends.
                for (key, value) in [
                    (0x1009, buffers[voice.clip] as i32),
                    (0x1007, 1),
                    (0x1025, voice.offset_frames as i32),
                    (0x1212, resampler),
                ] {
                    set(source, key, value);
                }
                for (key, value) in
                    [(0x100A, GAIN), (0x1003, voice.pitch), (0x1020, 1.0), (0x1023, FAR_M)]
                {
                    set_float(source, key, value);
                }
                match scene.placed {
                    true => set_vector(source, POSITION, x, y, z),
                    false => set_vector(
                        source,
                        POSITION,
                        voice.pan,
                        0.0,
                        -(1.0 - voice.pan * voice.pan).sqrt(),
                    ),
                }
            }
            if scene.dressed {
                use std::mem::transmute;
                let make = transmute::<Handle, unsafe extern "C" fn(i32, *mut u32)>;
                let tune = transmute::<Handle, unsafe extern "C" fn(u32, i32, i32)>;
                let tune_float = transmute::<Handle, unsafe extern "C" fn(u32, i32, f32)>;
                // A low-pass filter, its gain and its gain at high frequencies.
                let mut filter = 0;
                make(extension(c"alGenFilters"))(1, &mut filter);
                tune(extension(c"alFilteri"))(filter, 0x8001, 1);
                for (key, gain) in [(1, 0.625), (2, 0.1)] {
                    tune_float(extension(c"alFilterf"))(filter, key, gain);
                }
                // The direct filter, and air absorption.
                for &source in &sources {
                    set(source, 0x2_0005, filter as i32);
                    set_float(source, 0x2_0007, 1.0);
                }
            }
            function!(library, alSourcePlayv(i32, *const u32))(count, sources.as_ptr());
            assert_eq!(function!(library, alGetError() -> i32)(), 0);

            let [defer, process] = [c"alDeferUpdatesSOFT", c"alProcessUpdatesSOFT"]
                .map(|name| std::mem::transmute::<Handle, unsafe extern "C" fn()>(extension(name)));
            let render = function!(library, alcRenderSamplesSOFT(Handle, *mut f32, i32));
            Some((
                name,
                Self {
                    library,
                    device,
                    context,
                    sources,
                    make_current,
                    dressed: scene.dressed,
                    set_vector,
                    defer,
                    process,
                    render,
                },
            ))
        }
    }
}

impl Player for OpenAl {
    fn shift(&mut self, scene: &Scene, moves: usize) {
        if scene.placed {
            // SAFETY: the context and its sources live as long as `self`.
            unsafe {
                (self.make_current)(self.context);
                (self.defer)();
                for (&source, [x, y, z]) in self.sources.iter().zip(scene.positions(moves)) {
                    (self.set_vector)(source, POSITION, x, y, z);
                    if self.dressed {
                        (self.set_vector)(source, VELOCITY, -0.6 * z, 0.0, 0.6 * x);
                    }
                }
                (self.process)();
            }
        }
    }

    fn render(&mut self, block: &mut [f32; 2 * BLOCK]) {
        // SAFETY: the device was opened for stereo floats, and the block holds so many frames.
        unsafe { (self.render)(self.device, block.as_mut_ptr(), BLOCK as i32) }
    }
}

impl Drop for OpenAl {
    fn drop(&mut self) {
        // SAFETY: nothing uses the handles after this.
        unsafe {
            (self.make_current)(std::ptr::null_mut());
            function!(self.library, alcDestroyContext(Handle))(self.context);
            function!(self.library, alcCloseDevice(Handle) -> i8)(self.device);
        }
    }
}
