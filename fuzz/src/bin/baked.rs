//! Baked models of either version: read, posed and written again.
#![no_main]

use foley_fuzz::{dress, loader, play_clips, with_checksum};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(model) = loader().meshes(true).from_bytes(with_checksum(bytes)) {
        play_clips(&model);
        dress(&model);
        foley::animation::Model::from_bytes(model.to_bytes())
            .expect("what was read can be written");
    }
});
