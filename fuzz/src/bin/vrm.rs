//! The JSON of VRM avatars and animations: read with any meshes, posed, retargeted and baked.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| foley_fuzz::read_whole(bytes));
