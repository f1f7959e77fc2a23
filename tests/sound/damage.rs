//! Cut and corrupted files, and readers that fail.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use foley::ErrorKind;
use foley::audio::{LoadMode, Sound};

use crate::real_files::readable;
use crate::wav::ramp_file;
use crate::{EXACT_MODES, samples};

#[test]
fn a_cut_file_gives_the_start_of_the_sound_or_an_error() {
    for file in readable("forms") {
        let bytes = std::fs::read(&file.path).unwrap();
        let whole = samples(&Sound::from_bytes(&*bytes).unwrap());
        for len in [3, 11, 30, 50, bytes.len() / 2, bytes.len() * 9 / 10] {
            let [decoded, _, streamed] =
                EXACT_MODES.map(|mode| Sound::options().mode(mode).from_bytes(&bytes[..len]));
            let frames = |sound: &foley::Result<Sound>| sound.clone().map(|sound| sound.frames());
            assert_eq!(frames(&decoded), frames(&streamed), "{:?} cut to {len}", file.path);
            match decoded {
                Err(error) => assert!(
                    matches!(error.kind(), ErrorKind::Malformed | ErrorKind::Unsupported),
                    "{:?} {error}",
                    file.path
                ),
                Ok(sound) => {
                    assert!(whole.starts_with(&samples(&sound)), "{:?} cut to {len}", file.path);
                    let gives_no_length = file.path.to_string_lossy().contains("piped");
                    assert!(
                        gives_no_length || !sound.warnings().is_empty(),
                        "{:?} {len}",
                        file.path
                    );
                }
            }
        }
    }
}

#[test]
fn a_corrupted_file_gives_finite_samples_or_an_error() {
    let rounds = std::env::var("FOLEY_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(9);
    for file in readable("forms") {
        let original = std::fs::read(&file.path).unwrap();
        for round in 0..rounds {
            let mut bytes = original.clone();
            let len = bytes.len();
            for _ in 0..4 {
                let at = rng.usize([0..100, 0..700, len - 700..len, 0..len][round % 4].clone());
                bytes[at] = [0, 0x7f, 0xff, rng.u8(..)][rng.usize(..4)];
            }
            let options = Sound::options()
                .mode(EXACT_MODES[round % 3])
                .max_bytes(1 << 26)
                .max_duration(600.0);
            match options.name("bad").from_bytes(bytes) {
                Err(error) => assert_eq!(error.file(), Some("bad")),
                Ok(sound) => {
                    let start = sound.frames() / 2;
                    let part = sound.to_samples(start..start + 5000).unwrap();
                    assert_eq!(
                        part.len() as u64,
                        (sound.frames() - start).min(5000) * sound.channels() as u64
                    );
                    assert!(part.iter().all(|sample| sample.is_finite()));
                }
            }
        }
    }
}

/// Calls `trouble` for reads that go past the middle.
pub struct Troubled<F>(pub Cursor<Vec<u8>>, pub F);

impl<F: FnMut() -> io::Result<()>> Read for Troubled<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.position() as usize + buffer.len() > self.0.get_ref().len() / 2 {
            self.1()?;
        }
        self.0.read(buffer)
    }
}

impl<F> Seek for Troubled<F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_reader_that_fails_or_panics_fails_the_load() {
    let files = readable("forms").map(|file| std::fs::read(file.path).unwrap());
    for bytes in files.chain([ramp_file(50_000)]) {
        for mode in [LoadMode::Decoded, LoadMode::Compressed] {
            let reader =
                Troubled(Cursor::new(bytes.clone()), || Err(io::Error::other("disc ejected")));
            let error = Sound::options().mode(mode).from_reader(reader).unwrap_err();
            assert_eq!(
                (error.kind(), &*error.to_string()),
                (ErrorKind::Io, "<reader>: disc ejected")
            );
        }
    }
    let reader = Troubled(Cursor::new(ramp_file(50_000)), || panic!("reader bug"));
    assert!(Sound::from_reader(reader).unwrap_err().to_string().contains("panicked: reader bug"));
}

#[test]
#[cfg(feature = "caf")]
fn an_absurd_packet_size_is_refused_before_it_is_allocated() {
    // The rate, then format, flags, bytes a packet, frames a packet, channels and bits.
    let fields = [u32::from_be_bytes(*b"lpcm"), 0, 2, 0x7f00_0001, 1, 16].map(u32::to_be_bytes);
    let parts: [&[u8]; 7] = [
        b"caff\0\x01\0\0desc",
        &32u64.to_be_bytes(),
        &8000f64.to_be_bytes(),
        fields.as_flattened(),
        b"data",
        &12u64.to_be_bytes(),
        &[0; 12],
    ];
    let error = Sound::from_bytes(parts.concat()).unwrap_err();
    assert!(error.to_string().contains("declares packets of"), "{error}");
}
