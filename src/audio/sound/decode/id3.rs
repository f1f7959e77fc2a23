//! Tags, and the ID3 tag that may lead any file or be a chunk of a WAV or an AIFF.

use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::{MetadataReader, MetadataRevision};
use symphonia::default::meta::Id3v2Reader;

use super::blocks::Findings;
use super::marks::Marks;
use crate::Result;
use crate::audio::sound::origin::Cursor;

/// A tag is held whole while it is read, cover art and all.
const MAX_BYTES: u64 = 32 << 20;

/// Takes in the tag that `file` starts with, if any, and gives what follows it.
pub(super) fn read(file: &Cursor, found: &mut Findings) -> Result<Cursor> {
    let [b'I', b'D', b'3', _, _, flags, a, b, c, d] = *file.bytes(0, 10)? else {
        return Ok(file.clone());
    };
    let size = [a, b, c, d].iter().fold(0, |size, &byte| size << 7 | u64::from(byte & 0x7f));
    let end = size + if flags & 0x10 == 0 { 10 } else { 20 };
    if size > MAX_BYTES {
        found.warn("the ID3 tag is past 32 MiB, so any loop or trim in it is ignored");
    } else if found.known.is_none() {
        let source = MediaSourceStream::new(Box::new(file.slice(0..end)), Default::default());
        // Players pass over a damaged tag without a word.
        if let Ok(tag) =
            Id3v2Reader::try_new(source, Default::default()).and_then(|mut it| it.read_all())
        {
            add_tags(&tag.revision, &mut found.marks);
        }
    }
    Ok(file.slice(end..u64::MAX))
}

pub(super) fn add_tags(revision: &MetadataRevision, marks: &mut Marks) {
    let tracks = revision.per_track.iter().map(|track| &track.metadata);
    for tag in tracks.chain([&revision.media]).flat_map(|media| &media.tags) {
        // ID3 keeps a user's own key as the description of a frame, and MP4 puts a domain first.
        let mut fields = tag.raw.sub_fields.iter().flatten();
        let described = fields.find(|it| it.field.ends_with("DESCRIPTION"));
        let key = described.map_or_else(|| tag.raw.key.clone(), |it| it.value.to_string());
        marks.add_tag(key.rsplit(':').next().unwrap_or_default(), tag.raw.value.to_string());
    }
}
