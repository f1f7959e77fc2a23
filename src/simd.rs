//! Chooses the instruction set at run time.
//!
//! Only levels that the tests can run are offered, which leaves AVX-512 off.

pub(crate) use target::{Level, dispatch, prefetch};

impl Level {
    /// The fastest level that this CPU runs.
    pub(crate) fn best() -> Self {
        Self::all().next().expect("every target has a baseline level")
    }
}

#[cfg(target_arch = "x86_64")]
pub(crate) mod target {
    #[derive(Clone, Copy, Debug)]
    pub(crate) enum Level {
        Avx2(fearless_simd::Avx2),
        Sse2(fearless_simd::Sse2),
    }

    /// A build that requires x86-64-v3 always finds AVX2, so its kernels are compiled only for that.
    pub(crate) const NEEDS_SSE2: bool = !cfg!(all(
        target_feature = "avx2",
        target_feature = "bmi1",
        target_feature = "bmi2",
        target_feature = "cmpxchg16b",
        target_feature = "f16c",
        target_feature = "fma",
        target_feature = "fxsr",
        target_feature = "lzcnt",
        target_feature = "movbe",
        target_feature = "popcnt",
        target_feature = "xsave",
    ));

    impl Level {
        /// Every level that this build and this CPU run, fastest first.
        pub(crate) fn all() -> impl Iterator<Item = Self> {
            let found = fearless_simd::Level::new();
            let sse2 = found.as_sse2().filter(|_| NEEDS_SSE2);
            [found.as_avx2().map(Self::Avx2), sse2.map(Self::Sse2)].into_iter().flatten()
        }
    }

    /// Asks for the line of memory at an address, which need not be valid, to be brought into cache.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn prefetch(address: usize) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: SSE is part of x86-64, and a prefetch neither faults nor changes memory.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address)) };
    }

    /// Evaluates an expression with the level's token. What it calls should be `#[simd]`.
    macro_rules! dispatch {
        ($level:expr, $simd:ident => $work:expr) => {
            match $level {
                $crate::simd::Level::Avx2($simd) => $work,
                $crate::simd::Level::Sse2($simd) if $crate::simd::target::NEEDS_SSE2 => $work,
                $crate::simd::Level::Sse2(_) => unreachable!("this build has no SSE2 kernels"),
            }
        };
    }
    pub(crate) use dispatch;
}

/// NEON is part of Arm's baseline and wasm's SIMD is a build flag, so there is one level.
#[cfg(not(target_arch = "x86_64"))]
mod target {
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Level(pub(crate) fearless_simd::Level);

    impl Level {
        pub(crate) fn all() -> impl Iterator<Item = Self> {
            std::iter::once(Self(fearless_simd::Level::baseline()))
        }
    }

    /// Stable Rust offers no prefetch here.
    pub(crate) fn prefetch(_: usize) {}

    macro_rules! dispatch {
        ($level:expr, $simd:ident => $work:expr) => {
            fearless_simd::dispatch!($level.0, $simd => $work)
        };
    }
    pub(crate) use dispatch;
}
