//! The least of the library that the stream and the feed compile against.

pub mod bounds {
    pub const MAX_CHANNELS: usize = 1;
    pub const MAX_READ: usize = 1;
    pub const HISTORY: i64 = 0;

    pub fn sanitise(sample: f32) -> f32 {
        sample
    }
}

/// Each frame of every sound has its own value, and none is silent.
pub fn sample(frame: i64) -> f32 {
    (frame + 1) as f32
}

pub mod tasks {
    /// No model has two threads that take one lock.
    pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
        mutex.try_lock().unwrap()
    }
}

pub mod stats {
    pub enum Stage {
        Decode,
    }

    pub fn span(_: Stage) {}
}

pub mod content {
    use super::generator::Live;

    #[derive(Default)]
    pub struct Encoded {
        pub name: String,
        pub origin: (),
        pub info: (),
        pub head: [Vec<f32>; 1],
        pub last_error: std::sync::Mutex<Option<crate::Error>>,
    }

    #[derive(Default)]
    pub struct Content {
        pub rate_hz: u32,
        pub channels: usize,
        pub encoded: Option<Encoded>,
        pub live: Option<Live>,
    }

    impl Content {
        pub fn live(rate_hz: u32, channels: usize, live: Live) -> Self {
            Self { rate_hz, channels, encoded: None, live: Some(live) }
        }

        pub fn encoded(&self) -> Option<&Encoded> {
            self.encoded.as_ref()
        }
    }
}

pub mod decode {
    pub struct Decoder;

    impl Decoder {
        pub fn open(_: &(), _: Option<&()>) -> crate::Result<Self> {
            Ok(Self)
        }

        pub fn read(&mut self, from: i64, len: usize, out: &mut [Vec<f32>]) -> crate::Result<()> {
            out[0].extend((from..).take(len).map(super::sample));
            Ok(())
        }
    }
}

pub mod generator {
    pub const BLOCK_FRAMES: usize = 2;

    pub trait Generator: Send {
        fn generate(&mut self, block: &mut GeneratorBlock<'_>);
    }

    pub struct GeneratorBlock<'a>(pub &'a mut [f32]);

    impl GeneratorBlock<'_> {
        pub fn channel_mut(&mut self, _: usize) -> &mut [f32] {
            self.0
        }
    }

    pub struct Live {
        pub make: Box<dyn Fn(i64) -> Box<dyn Generator> + Send + Sync>,
        pub loudness: std::sync::Arc<Loudness>,
        pub memory_bytes: usize,
    }

    #[derive(Default)]
    pub struct Loudness;

    impl Loudness {
        pub fn add(&self, _: f32, _: f32) {}
    }
}

pub mod handle {
    use super::content::Content;

    #[derive(Clone)]
    pub struct Sound(pub std::sync::Arc<Content>);

    impl Sound {
        pub fn ready(_: &str, content: Content) -> Self {
            Self(content.into())
        }
    }
}

pub mod policy {
    #[derive(Default)]
    pub struct Policy;

    impl Policy {
        pub fn check_format(&self, _: u32, _: usize) -> crate::Result<()> {
            Ok(())
        }

        pub fn check_memory(&self, _: u64) -> crate::Result<()> {
            Ok(())
        }
    }
}
