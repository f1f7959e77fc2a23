//! Fetches a glTF's buffers, each only when something first reads it.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::meshopt;
use super::schema::{Document, Whole};
use crate::Result;
use crate::animation::limits::{Allowance, read_limited};
use crate::error::error;
use crate::paths;

type Fetch = dyn Fn(&str) -> std::io::Result<Vec<u8>> + Send + Sync;

/// How buffers in other files are reached.
#[derive(Clone, Default)]
pub(super) struct Outside {
    pub confined: bool,
    pub fetch: Option<Arc<Fetch>>,
}

impl fmt::Debug for Outside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outside").field("confined", &self.confined).finish_non_exhaustive()
    }
}

impl Outside {
    /// A path that a file gives, with forward slashes, if it is one that may be followed.
    pub fn relative(&self, path: &str) -> Result<String> {
        paths::relative(path, self.confined, "model")
    }

    fn read(&self, uri: &str, folder: Option<&Path>, limit: usize) -> Result<Vec<u8>> {
        let path = self.relative(&unescaped(uri))?;
        if let Some(fetch) = &self.fetch {
            return Ok(fetch(&path)?);
        }
        let folder = folder.ok_or_else(|| {
            error!(NotFound, "it is a separate file; load by path, or set `ModelOptions::buffers`")
        })?;
        read_file(&paths::on_disk(folder, &path, self.confined, "model")?, limit)
    }
}

pub(super) fn unescaped(uri: &str) -> Cow<'_, str> {
    percent_decode_str(uri).decode_utf8().unwrap_or(uri.into())
}

/// The bytes of a URI that holds its own data.
pub(super) fn embedded(uri: &str) -> Option<Result<Vec<u8>>> {
    let (scheme, data) = uri.split_at_checked(5)?;
    scheme.eq_ignore_ascii_case("data:").then(|| decode_data_uri(data))
}

pub(super) fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    Allowance::new("bytes", limit)
        .spend(file.metadata()?.len().try_into().unwrap_or(usize::MAX))?;
    read_limited(file, limit)
}

fn decode_data_uri(data: &str) -> Result<Vec<u8>> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let (kind, text) = data.split_once(',').ok_or_else(|| error!(Malformed, "it has no data"))?;
    let mut bytes: Vec<u8> = percent_decode_str(text).collect();
    if !kind.to_ascii_lowercase().ends_with(";base64") {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    BASE64.decode(bytes).map_err(|cause| error!(Malformed, "its base64 is damaged: {cause}"))
}

pub(super) struct Buffers<'a> {
    document: &'a Document,
    outside: &'a Outside,
    folder: Option<&'a Path>,
    loaded: Vec<Option<Cow<'a, [u8]>>>,
    decompressed: Vec<Option<Vec<u8>>>,
    allowance: Allowance,
}

impl<'a> Buffers<'a> {
    pub fn new(
        document: &'a Document,
        binary: Option<&'a [u8]>,
        outside: &'a Outside,
        folder: Option<&'a Path>,
        allowance: Allowance,
    ) -> Self {
        let mut loaded = vec![None; document.buffers.len()];
        if document.buffers.first().is_some_and(|buffer| buffer.uri.is_none()) {
            loaded[0] = binary.map(Cow::Borrowed);
        }
        let decompressed = vec![None; document.buffer_views.len()];
        Self { document, outside, folder, loaded, decompressed, allowance }
    }

    /// Counts a copy of some of their bytes against the limit.
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.allowance.spend(bytes)
    }

    fn slice(&mut self, Whole(index): Whole, offset: Whole, length: Whole) -> Result<&[u8]> {
        let missing = || error!(Malformed, "buffer {index} does not exist or has no data");
        let slot = self.loaded.get_mut(index).ok_or_else(missing)?;
        if slot.is_none() {
            let uri = self.document.buffers[index].uri.as_deref().ok_or_else(missing)?;
            let (name, bytes) = match embedded(uri) {
                Some(bytes) => ("embedded", bytes),
                None => (uri, self.outside.read(uri, self.folder, self.allowance.left())),
            };
            let bytes = bytes.map_err(|cause| {
                crate::Error::new(
                    cause.kind(),
                    format_args!("buffer {index} ({name:.200}): {cause}"),
                )
            })?;
            self.allowance.spend(bytes.len())?;
            *slot = Some(bytes.into());
        }
        let bytes = slot.as_deref().and_then(|bytes| bytes.get(offset.0..)?.get(..length.0));
        bytes.ok_or_else(|| error!(Malformed, "buffer {index} is shorter than its views need"))
    }

    /// A view's bytes, decompressed, and its stride or 0.
    pub fn view(&mut self, Whole(index): Whole) -> Result<(&[u8], usize)> {
        let view = self.document.buffer_views.get(index);
        let view = view.ok_or_else(|| error!(Malformed, "buffer view {index} does not exist"))?;
        let Some(packed) = &view.extensions.meshopt else {
            let bytes = self.slice(view.buffer, view.byte_offset, view.byte_length)?;
            return Ok((bytes, view.byte_stride.0));
        };
        if self.decompressed[index].is_none() {
            self.allowance.spend(packed.count.0.saturating_mul(packed.byte_stride.0))?;
            let bytes = self.slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
            let damaged =
                || error!(Malformed, "the meshopt data of buffer view {index} is damaged");
            self.decompressed[index] = Some(meshopt::decode(bytes, packed).ok_or_else(damaged)?);
        }
        Ok((self.decompressed[index].as_deref().unwrap_or_default(), view.byte_stride.0))
    }
}
