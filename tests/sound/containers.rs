//! Small files of 16-bit samples at 48 kHz, with any chunks, written by each format's specification.
#![allow(dead_code)]

use crate::wav::{chunk, riff};

pub fn big(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

pub fn little(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn big_samples(samples: &[i16]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_be_bytes()).collect()
}

pub fn wav(channels: u32, mask: u32, samples: &[i16], chunks: &[u8]) -> Vec<u8> {
    let format = [0xfffe | channels << 16, 48_000, 96_000 * channels, (2 * channels) | 16 << 16];
    let pcm = [22 | 16 << 16, mask, 1, 0x0010_0000, 0xaa00_0080, 0x719b_3800];
    let data = Vec::from_iter(samples.iter().flat_map(|sample| sample.to_le_bytes()));
    riff(&[
        &chunk(b"fmt ", &[little(&format), little(&pcm)].concat()),
        &chunk(b"data", &data),
        chunks,
    ])
}

pub fn aiff_chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [name, &big(&[body.len() as u32])[..], body, &[0][..body.len() % 2]].concat()
}

pub fn aiff(channels: u32, samples: &[i16], chunks: &[u8]) -> Vec<u8> {
    let frames = big(&[samples.len() as u32 / channels]);
    let common = [&[0, channels as u8], &frames[..], &[0, 16, 0x40, 0x0e, 0xbb, 0x80], &[0; 6]];
    // The samples start four bytes in.
    let data = aiff_chunk(b"SSND", &[big(&[4, 0, !0]), big_samples(samples)].concat());
    aiff_chunk(
        b"FORM",
        &[b"AIFF", &aiff_chunk(b"COMM", &common.concat())[..], &data, chunks].concat(),
    )
}

pub fn caf_chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [name, &big(&[0, body.len() as u32])[..], body].concat()
}

pub fn caf(channels: u32, samples: &[i16], chunks: &[u8]) -> Vec<u8> {
    let format = [&48_000f64.to_be_bytes()[..], b"lpcm", &big(&[0, 2 * channels, 1, channels, 16])];
    let data = caf_chunk(b"data", &[big(&[0]), big_samples(samples)].concat());
    [b"caff\0\x01\0\0", &caf_chunk(b"desc", &format.concat())[..], chunks, &data].concat()
}

/// An ID3v2.3 tag of under 128 bytes.
pub fn id3(frames: &[(&[u8; 4], &str)]) -> Vec<u8> {
    let frame = |(name, text): &(&[u8; 4], &str)| {
        [&name[..], &big(&[text.len() as u32 + 1]), &[0; 3], text.as_bytes()].concat()
    };
    let frames = Vec::from_iter(frames.iter().flat_map(frame));
    [b"ID3\x03\0\0", &big(&[frames.len() as u32])[..], &frames].concat()
}

/// Six channels of 2,205 frames, with a metadata block in place of any of that kind.
pub fn flac(kind: u8, body: &[u8]) -> Vec<u8> {
    let mut file = include_bytes!("data/surround.flac").to_vec();
    // What follows the stream's own block is its comments, which become padding.
    assert_eq!(std::mem::replace(&mut file[42], 1), 4);
    [&file[..42], &big(&[u32::from(kind) << 24 | body.len() as u32]), body, &file[42..]].concat()
}

pub fn flac_with_comments(comments: &[&str]) -> Vec<u8> {
    let counted = |text: &&str| [&little(&[text.len() as u32]), text.as_bytes()].concat();
    let list = Vec::from_iter(comments.iter().flat_map(counted));
    flac(4, &[little(&[0, comments.len() as u32]), list].concat())
}
