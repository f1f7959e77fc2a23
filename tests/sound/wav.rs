//! WAV files that break the rules, and the limits.

use std::io::Cursor;

use foley::ErrorKind;
use foley::audio::{LoadMode, Sound};

use crate::{EXACT_MODES, samples};

pub fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

pub fn riff(chunks: &[&[u8]]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
}

/// Tag, channels, rate, block align and bits, then `extra` bytes of zeros.
pub fn format(tag: u16, channels: u16, rate: u32, align: u16, bits: u16, extra: usize) -> Vec<u8> {
    let halves = [tag, channels, rate as u16, (rate >> 16) as u16, 0, 0, align, bits];
    chunk(b"fmt ", &[halves.map(u16::to_le_bytes).as_flattened(), &vec![0; extra]].concat())
}

/// Stereo at 8 kHz, whose samples count up.
pub fn ramp_file(frames: usize) -> Vec<u8> {
    riff(&[&format(1, 2, 8000, 4, 16, 0), &ramp_data(frames)])
}

fn ramp_data(frames: usize) -> Vec<u8> {
    chunk(b"data", &(0..2 * frames).flat_map(|i| (i as i16).to_le_bytes()).collect::<Vec<_>>())
}

pub fn ramp(frames: usize) -> Vec<f32> {
    (0..2 * frames).map(|i| f32::from(i as i16) / 32768.0).collect()
}

fn patched(mut bytes: Vec<u8>, at: usize, value: u32) -> Vec<u8> {
    bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
    bytes
}

#[test]
fn what_players_accept_gives_every_whole_frame() {
    let (good, plain, data) = (ramp_file(5000), format(1, 2, 8000, 4, 16, 0), ramp_data(5000));
    let floats: Vec<_> = ramp(5000).into_iter().flat_map(f32::to_le_bytes).collect();
    let odd = chunk(b"note", b"odd");
    let cases = [
        (patched(good.clone(), 4, good.len() as u32 - 16), 5000, "RIFF size"),
        (patched(good.clone(), 40, 0), 5000, "size is 0"),
        (riff(&[&format(1, 2, 8000, 4, 16, 24), &data]), 5000, ""),
        (riff(&[&format(3, 2, 8000, 8, 32, 24), &chunk(b"data", &floats)]), 5000, ""),
        (riff(&[&format(1, 2, 8000, 32, 16, 0), &data]), 5000, "block align"),
        (riff(&[&odd, &plain, &odd, &data, &odd]), 5000, ""),
        (riff(&[&plain, &odd[..11], &data]), 5000, ""),
        (riff(&[&data, &plain]), 5000, ""),
        (good[..good.len() - 1].to_vec(), 4999, "last frame"),
        (riff(&[&plain, &ramp_data(0)]), 0, ""),
    ];
    for (index, (bytes, frames, warning)) in cases.into_iter().enumerate() {
        for mode in EXACT_MODES {
            let sound = Sound::options().mode(mode).from_bytes(&*bytes).unwrap();
            assert!(samples(&sound) == ramp(frames), "case {index}");
            let warnings = sound.warnings().join("; ");
            assert!(warnings.contains(warning), "case {index}: {warnings}");
            assert_eq!(warnings.is_empty(), warning.is_empty(), "case {index}: {warnings}");
        }
    }
}

#[test]
fn a_refusal_names_the_file_and_the_field() {
    let with = |format: Vec<u8>| riff(&[&format, &ramp_data(9)]);
    let cases = [
        (with(format(1, 0, 8000, 4, 16, 0)), ErrorKind::Malformed, "channel count"),
        (with(format(1, 2, 0, 4, 16, 0)), ErrorKind::Malformed, "sample rate"),
        (with(format(1, 2, 8000, 4, 0, 0)), ErrorKind::Unsupported, "bits per sample"),
        (with(format(0x31, 2, 8000, 4, 16, 0)), ErrorKind::Unsupported, "0x0031"),
        (with(format(1, 9, 8000, 18, 16, 0)), ErrorKind::TooLarge, "9 channels"),
        (with(format(1, 2, u32::MAX, 4, 16, 0)), ErrorKind::TooLarge, "max_rate_hz"),
        (with(format(2, 2, 8000, 0, 4, 0)), ErrorKind::Malformed, "block align"),
        (with(Vec::new()), ErrorKind::Malformed, "`fmt `"),
        (riff(&[&format(1, 2, 8000, 4, 16, 0)]), ErrorKind::Malformed, "`data`"),
        (Vec::new(), ErrorKind::Malformed, "empty"),
        (
            b"version https://git-lfs.github.com/spec/v1\n".to_vec(),
            ErrorKind::Unsupported,
            "not a sound",
        ),
    ];
    for (bytes, kind, cause) in cases {
        let error = Sound::options().name("door.wav").from_bytes(bytes).unwrap_err();
        assert_eq!((error.kind(), error.file()), (kind, Some("door.wav")), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path(), &folder.path().join("absent.wav")] {
        let error = Sound::load(path).unwrap_err();
        assert_eq!((error.kind(), error.file()), (ErrorKind::Io, path.to_str()));
    }
}

#[test]
fn a_loop_chunks_end_is_inclusive_and_kept_inside_the_sound() {
    for (first, last, expected) in
        [(10, 49, Some(10..50)), (10, 100, Some(10..100)), (200, 300, None)]
    {
        let fields = [0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, first, last, 0, 0u32];
        let smpl = chunk(b"smpl", fields.map(u32::to_le_bytes).as_flattened());
        let bytes = riff(&[&format(1, 2, 8000, 4, 16, 0), &ramp_data(100), &smpl]);
        let sound = Sound::from_bytes(bytes).unwrap();
        assert_eq!(sound.warnings().is_empty(), expected.is_some());
        assert_eq!(sound.loop_region(), expected);
    }
}

#[test]
fn non_finite_samples_become_zero() {
    let given = [0.5, f32::NAN, f32::INFINITY, -1.5, f32::NEG_INFINITY];
    let data = chunk(b"data", given.map(f32::to_le_bytes).as_flattened());
    let file = Sound::from_bytes(riff(&[&format(3, 1, 8000, 4, 32, 0), &data]));
    for sound in [file.unwrap(), Sound::from_samples(8000, 1, &given).unwrap()] {
        assert_eq!((samples(&sound), sound.peak()), (vec![0.5, 0.0, 0.0, -1.5, 0.0], 1.5));
    }
}

#[test]
fn limits_refuse_and_can_be_raised() {
    let bytes = ramp_file(80_000);
    let load =
        |options: foley::audio::SoundOptions| options.from_reader(Cursor::new(bytes.clone()));
    let small = Sound::options().max_bytes(100_000);
    for options in [
        small.clone(),
        small.clone().mode(LoadMode::Compressed),
        Sound::options().max_duration(9.9),
    ] {
        assert_eq!(load(options).unwrap_err().kind(), ErrorKind::TooLarge);
    }
    assert_eq!(load(small.mode(LoadMode::Stream)).unwrap().frames(), 80_000);
    assert!(Sound::from_samples(1_000_000, 1, &[0.0]).is_err());
    assert!(Sound::options().max_rate_hz(1_000_000).from_samples(1_000_000, 1, &[0.0]).is_ok());
    for (rate, channels) in [(0, 1), (8000, 0), (8000, 2)] {
        let error = Sound::from_samples(rate, channels, &[0.0; 3]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    }
}

#[test]
fn a_reader_is_read_from_where_it_stands_and_nothing_leaks() {
    let load = || {
        let mut pack = Cursor::new([b"other things", &ramp_file(9000)[..]].concat());
        pack.set_position(12);
        let sound = Sound::options().mode(LoadMode::Stream).from_reader(pack).unwrap();
        assert!(samples(&sound) == ramp(9000));
    };
    load();
    assert_eq!(foley_support::heap_use(load).net_bytes, 0);
}

#[test]
fn a_streamed_file_that_has_changed_is_not_misread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, ramp_file(9000)).unwrap();
    let sound = Sound::options().mode(LoadMode::Stream).load(&file).unwrap();
    std::fs::write(&file, ramp_file(8000)).unwrap();
    assert!(sound.to_samples(0..9000).unwrap_err().to_string().contains("has changed"));
    assert_eq!(sound.error().unwrap().file(), file.path().to_str());
}
