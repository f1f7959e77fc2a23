//! glTF and GLB, with meshopt and meshes: read, played as curves, packed, posed and baked.
#![no_main]

use foley::Transform;
use foley::animation::CurveAnimator;
use foley_fuzz::{loader, read_whole};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The file stands in for its own separate buffers.
    let buffer = bytes.to_vec();
    let loader = loader().buffers(move |_| Ok(buffer.clone()));
    let Ok(source) = loader.source_from_bytes(bytes) else { return };
    for clip in source.clips().iter().take(4) {
        let mut curves = CurveAnimator::new(clip);
        curves.advance(0.7, &mut Vec::new());
        curves.write_values(&mut vec![0.0; clip.width()]);
        curves.write_locals(&mut vec![Transform::IDENTITY; source.skeleton().joints().len()]);
    }
    let Ok(model) = loader.pack(&source) else { return };
    foley_fuzz::play_clips(&model);
    loader.from_bytes(model.to_bytes()).expect("what was baked loads");
    read_whole(bytes);
});
