//! Tells what kind of file some bytes are, and unwraps a GLB.

use crate::Result;
use crate::error::error;

/// A file's JSON, and its binary chunk if it has one.
pub(super) fn unwrap(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let json = json.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(json).trim_ascii_start();
    if json.starts_with(b"\xFF\xFE") || json.starts_with(b"\xFE\xFF") || json.starts_with(b"{\0") {
        return Err(error!(Unsupported, "the text is UTF-16; save it as UTF-8"));
    }
    if !json.starts_with(b"{") {
        return Err(foreign(json));
    }
    // Some exporters pad with zeros where the format asks for spaces.
    let end = json.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
    Ok((&json[..end], binary))
}

/// A text FBX starts with comments, of any words, and then its header.
pub(super) fn is_fbx(bytes: &[u8]) -> bool {
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    let mut lines =
        text[..text.len().min(4096)].split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b";")).unwrap_or_default();
    text.starts_with(b"Kaydara FBX")
        || text.starts_with(b"; FBX")
        || first.starts_with(b"FBXHeaderExtension")
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let cut_short = || error!(Malformed, "the GLB is cut short");
    let version = word(4).ok_or_else(cut_short)?;
    if version != 2 {
        return Err(error!(Unsupported, "this is GLB version {version}; export glTF 2.0"));
    }
    let end = word(12).and_then(|length| length.checked_add(20)).ok_or_else(cut_short)?;
    let json = bytes.get(20..end).ok_or_else(cut_short)?;
    // A binary chunk that is cut short is found out by whatever reads past its end.
    let binary = [end, end.next_multiple_of(4)].into_iter().find_map(|start| {
        let data = bytes.get(start + 4..)?.strip_prefix(b"BIN\0")?;
        Some(&data[..word(start)?.min(data.len())])
    });
    Ok((json, binary))
}

fn foreign(bytes: &[u8]) -> crate::Error {
    const KINDS: [(&[u8], &str); 11] = [
        (b"BLENDER", "a Blender file"),
        (b"\x28\xB5\x2F\xFD", "a compressed file, perhaps Blender's"),
        (b"\x1F\x8B", "a compressed file, perhaps Blender's"),
        (b"<?xml", "an XML file, perhaps COLLADA"),
        (b"<COLLADA", "a COLLADA file"),
        (b"PXR-USDC", "a USD file"),
        (b"#usda", "a USD file"),
        (b"PK\x03\x04", "a zip archive, perhaps USDZ"),
        (b"mtllib", "an OBJ file"),
        (b"# Blender", "an OBJ file"),
        (b"//Maya", "a Maya file"),
    ];
    if let Some((_, kind)) = KINDS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        error!(Unsupported, "this is {kind}; export it as glTF 2.0 (.glb or .gltf)")
    } else if bytes.starts_with(super::baked::FORMAT.magic) {
        error!(Unsupported, "this is a baked model, which holds packed clips and not their keys")
    } else if bytes.starts_with(b"version https://git-lfs") {
        error!(Unsupported, "this is a Git LFS pointer; run `git lfs pull` to fetch the model")
    } else if bytes.is_empty() {
        error!(Malformed, "the file is empty")
    } else {
        error!(Unsupported, "this is not a glTF, GLB, VRM, FBX, BVH or baked model")
    }
}
