//! Captures: the bytes as a file, and as the text inside one, which packing would hide from the fuzzer.
#![no_main]

use foley::inspect::Capture;
use miniz_oxide::deflate::compress_to_vec_zlib;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let packed = compress_to_vec_zlib(bytes, 0);
    let header = [1, packed.len() as u32, 0].map(u32::to_le_bytes);
    for file in [bytes, &[b"FOLEYCAP", header.as_flattened(), &packed].concat()] {
        if let Ok(capture) = Capture::from_bytes(file) {
            capture.summary();
            _ = Capture::from_bytes(capture.to_bytes());
        }
    }
});
