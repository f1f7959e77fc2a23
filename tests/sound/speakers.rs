//! Which speaker each of a file's channels plays on.
#![cfg(all(feature = "aiff", feature = "caf", feature = "flac"))]

use foley::audio::{Audio, AudioConfig, Format, Sound, WavWriter};

use crate::containers::*;
use crate::{EXACT_MODES, samples};

/// Channel n holds (n + 1) / 16.
fn steps(channels: u32) -> Vec<i16> {
    Vec::from_iter((1..=channels as i16).map(|step| step << 11)).repeat(12_000)
}

/// The sixteenths that reach each speaker of 7.1: L, R, C, LFE, the back pair and the side pair.
fn on_speakers(sound: &Sound) -> [f32; 8] {
    let config = AudioConfig::default().format(Format::new(48_000, 8).unwrap()).limiter(false);
    let (mut audio, mut mixer) = Audio::offline(config).unwrap();
    audio.play(sound);
    audio.update(0.0);
    let mut played = vec![0.0; 8 * 11_000];
    mixer.render(&mut played);
    played.last_chunk().unwrap().map(|sample| (sample * 160.0).round() / 10.0)
}

fn with_layout(channels: u32, layout: &[u32]) -> [Vec<u8>; 2] {
    [
        aiff(channels, &steps(channels), &aiff_chunk(b"CHAN", &big(layout))),
        caf(channels, &steps(channels), &caf_chunk(b"chan", &big(layout))),
    ]
}

fn labels(labels: &[u32]) -> Vec<u32> {
    let each = labels.iter().flat_map(|&label| [label, 0, 0, 0, 0]);
    [0, 0, labels.len() as u32].into_iter().chain(each).collect()
}

#[track_caller]
fn check(file: &[u8], expected: [f32; 8]) {
    for mode in EXACT_MODES {
        let sound = Sound::options().mode(mode).from_bytes(file).unwrap();
        assert_eq!((on_speakers(&sound), sound.warnings()), (expected, vec![]), "{:?}", &file[..4]);
    }
}

#[test]
fn each_channel_plays_on_the_speaker_that_its_mask_names_in_any_container() {
    // A back centre is shared by the back pair.
    for (mask, expected) in [
        (0xb_u32, [1.0, 2.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0]),
        (0xf, [1.0, 2.0, 3.0, 4.0, 0.0, 0.0, 0.0, 0.0]),
        (0x107, [1.0, 2.0, 3.0, 0.0, 2.8, 2.8, 0.0, 0.0]),
        (0x10f, [1.0, 2.0, 3.0, 4.0, 3.5, 3.5, 0.0, 0.0]),
        (0x707, [1.0, 2.0, 3.0, 0.0, 2.8, 2.8, 5.0, 6.0]),
        (0x60f, [1.0, 2.0, 3.0, 4.0, 0.0, 0.0, 5.0, 6.0]),
    ] {
        let channels = mask.count_ones();
        check(&wav(channels, mask, &steps(channels), &[]), expected);
        with_layout(channels, &[1 << 16, mask, 0]).iter().for_each(|file| check(file, expected));
    }
    let tagged = flac_with_comments(&["WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x0707"]);
    assert_eq!(Sound::from_bytes(tagged).unwrap().speaker_mask(), 0x707);
}

#[test]
fn channels_in_another_order_are_put_in_wav_order() {
    // C L R Ls Rs LFE, by its name and by its labels.
    for layout in [vec![124 << 16 | 6, 0, 0], labels(&[3, 1, 2, 5, 6, 4])] {
        for file in with_layout(6, &layout) {
            check(&file, [2.0, 3.0, 1.0, 6.0, 4.0, 5.0, 0.0, 0.0]);
            assert_eq!(samples(&Sound::from_bytes(file).unwrap())[..3], [0.125, 0.1875, 0.0625]);
        }
    }
    // Apple's 7.1 has its sides before its back.
    for layout in [vec![128 << 16 | 8, 0, 0], labels(&[1, 2, 3, 4, 5, 6, 33, 34])] {
        check(&with_layout(8, &layout)[1], [1.0, 2.0, 3.0, 4.0, 7.0, 8.0, 5.0, 6.0]);
    }
}

#[test]
fn a_file_that_names_no_speakers_or_too_many_plays_on_the_usual_ones() {
    check(&wav(4, 0, &steps(4), &[]), [1.0, 2.0, 0.0, 0.0, 3.0, 4.0, 0.0, 0.0]);
    check(&wav(2, 0x3f, &steps(2), &[]), [1.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    check(&wav(1, 0x1, &steps(1), &[]), [1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    check(&with_layout(2, &[147 << 16 | 2, 0, 0])[1], [1.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_layout_that_cannot_be_honoured_is_named() {
    let [_, ambisonic] = with_layout(4, &[191 << 16 | 4, 0, 0]);
    let [twice, _] = with_layout(4, &labels(&[1, 2, 1, 2]));
    for (file, name) in [
        (wav(4, 3, &steps(4), &[]), "mask 0x3"),
        (ambisonic, "ambisonic"),
        (twice, "Left, Right, Left"),
    ] {
        let sound = Sound::from_bytes(file).unwrap();
        assert!(sound.warnings()[0].contains(name), "{:?}", sound.warnings());
        assert_eq!(sound.speaker_mask(), 0x33);
    }
}

#[test]
fn a_written_file_names_the_mixers_speakers_or_those_it_is_given() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.wav");
    let write = |channels, mask: Option<u32>| {
        let mut writer = WavWriter::create(&path, Format::new(48_000, channels)?)?;
        mask.map(|mask| writer.set_speaker_mask(mask)).transpose()?;
        writer.write(&vec![0.25; channels])?;
        writer.finish().map(|()| std::fs::read(&path).unwrap()[40..44].to_vec())
    };
    for (channels, mask) in (1..).zip([0x4, 0x3, 0x7, 0x33, 0x37, 0x3f, 0x70f, 0x63f]) {
        assert_eq!(write(channels, None), Ok(little(&[mask])));
    }
    assert_eq!(write(4, Some(0x107)), Ok(little(&[0x107])));
    assert_eq!(write(4, Some(0x3)).unwrap_err().kind(), foley::ErrorKind::InvalidArgument);
}

#[test]
fn a_file_that_says_it_is_ambisonic_is_taken_so() {
    use foley::audio::Ambisonics::{AmbiX, FuMa};
    let mut b_format = wav(4, 0, &steps(4), &[]);
    b_format[48..52].copy_from_slice(b"\x21\x07\xd3\x11");
    let [[_, old], [_, new]] = [107, 190].map(|tag| with_layout(4, &[tag << 16 | 4, 0, 0]));
    let [labelled, _] = with_layout(4, &labels(&[200, 201, 202, 203]));
    for (file, kind) in [(b_format, FuMa), (old, FuMa), (new, AmbiX), (labelled, FuMa)] {
        let sound = Sound::from_bytes(file).unwrap();
        assert_eq!((sound.ambisonics(), sound.warnings()), (Some(kind), Vec::new()));
    }
    assert!(Sound::options().ambisonics(AmbiX).from_samples(48_000, 2, &[0.0; 2]).is_err());
}
