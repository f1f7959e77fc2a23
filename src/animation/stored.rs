//! What every binary format shares: its header, its chunks, and how numbers are spelt.
//!
//! `docs/formats.md` gives the layout.

use crate::error::error;
use crate::{Error, Result};

/// The version that is written. It grows by new chunks, so there need be no third.
const VERSION: u32 = 2;
const HEADER_BYTES: usize = 16;
/// The flag of a chunk that a reader must refuse the file for, if it does not know the tag.
const NEEDED: u32 = 1;

pub(crate) type Tag = [u8; 4];

#[derive(Debug)]
pub(crate) struct Format {
    pub magic: &'static [u8; 8],
    pub name: &'static str,
    /// The chunks that this version of foley reads.
    pub tags: &'static [Tag],
}

/// What follows a file's header.
pub(crate) enum Body<'a> {
    /// One value in postcard's encoding.
    Version1(&'a [u8]),
    Version2(Chunks<'a>),
}

impl Format {
    pub fn writer(&self) -> Writer {
        Writer([self.magic.as_slice(), &VERSION.to_le_bytes(), &[0; 4]].concat())
    }

    #[cold]
    pub fn damaged(&self) -> Error {
        error!(Malformed, "the {} is cut short or damaged", self.name)
    }

    /// Checks a file's header and checksum, and finds its chunks.
    pub fn open<'a>(&'static self, bytes: &'a [u8]) -> Result<Body<'a>> {
        let name = self.name;
        let rest = bytes.strip_prefix(self.magic);
        let rest = rest.ok_or_else(|| error!(Unsupported, "not a {name}"))?;
        let mut file = Reader { rest, format: self };
        let (version, checksum) = (file.get::<u32>()?, file.get::<u32>()?);
        if version > VERSION {
            return Err(error!(
                Unsupported,
                "a {name} of version {version}, from a newer foley; this one reads up to {VERSION}"
            ));
        }
        if version == 0 || crc32fast::hash(file.rest) != checksum {
            return Err(self.damaged());
        }
        if version == 1 {
            return Ok(Body::Version1(file.rest));
        }
        let mut known = Vec::new();
        while !file.rest.is_empty() {
            let (tag, flags) = (file.get::<Tag>()?, file.get::<u32>()?);
            let length = file.get::<u64>()?.try_into().unwrap_or(usize::MAX);
            let content = file.bytes(length)?;
            if self.tags.contains(&tag) {
                known.push((tag, content));
            } else if flags & NEEDED != 0 {
                let tag = tag.escape_ascii();
                return Err(error!(
                    Unsupported,
                    "a {name} from a newer foley; this one cannot read its {tag} chunk"
                ));
            }
        }
        Ok(Body::Version2(Chunks { known, format: self }))
    }
}

/// The chunks of a file whose tags its format knows.
pub(crate) struct Chunks<'a> {
    known: Vec<(Tag, &'a [u8])>,
    format: &'static Format,
}

impl<'a> Chunks<'a> {
    /// The chunks of one tag, in the file's order.
    pub fn all(&self, tag: Tag) -> impl Iterator<Item = Reader<'a>> {
        let tagged = self.known.iter().filter(move |(other, _)| *other == tag);
        tagged.map(|(_, rest)| Reader { rest, format: self.format })
    }

    /// The chunk of a tag that every file has.
    pub fn one(&self, tag: Tag) -> Result<Reader<'a>> {
        self.all(tag).next().ok_or_else(|| self.format.damaged())
    }
}

/// A value of a fixed size, in little-endian order.
pub(crate) trait Field: Sized {
    fn take(bytes: &mut &[u8]) -> Option<Self>;
    fn put(&self, bytes: &mut Vec<u8>);
}

macro_rules! number_fields {
    ($($type:ty)*) => {$(
        impl Field for $type {
            #[inline]
            fn take(bytes: &mut &[u8]) -> Option<Self> {
                let (first, rest) = bytes.split_first_chunk()?;
                *bytes = rest;
                Some(Self::from_le_bytes(*first))
            }

            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }
        }
    )*};
}

number_fields!(u8 u32 u64 i64 f32 f64);

impl Field for bool {
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u8::take(bytes).map(|byte| byte != 0)
    }

    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push((*self).into());
    }
}

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    #[inline]
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let mut all = [T::default(); N];
        for each in &mut all {
            *each = T::take(bytes)?;
        }
        Some(all)
    }

    fn put(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|each| each.put(bytes));
    }
}

/// An index, or all ones for none.
impl Field for Option<u32> {
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u32::take(bytes).map(|index| (index != u32::MAX).then_some(index))
    }

    fn put(&self, bytes: &mut Vec<u8>) {
        self.unwrap_or(u32::MAX).put(bytes);
    }
}

/// What is left of a chunk. Bytes that are never read are fields that a later foley added.
pub(crate) struct Reader<'a> {
    pub rest: &'a [u8],
    format: &'static Format,
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn get<T: Field>(&mut self) -> Result<T> {
        T::take(&mut self.rest).ok_or_else(|| self.format.damaged())
    }

    /// One of `choices`, by a byte that is its index.
    #[inline]
    pub fn choice<T: Copy>(&mut self, choices: &[T]) -> Result<T> {
        choices.get(usize::from(self.get::<u8>()?)).copied().ok_or_else(|| self.format.damaged())
    }

    #[inline]
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| self.format.damaged())
    }

    pub fn text(&mut self) -> Result<&'a str> {
        let length = self.get::<u32>()? as usize;
        str::from_utf8(self.bytes(length)?).map_err(|_| self.format.damaged())
    }

    /// A count, and then so many items. `item` must take at least a byte.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.get::<u32>()? as usize;
        // The count may be a lie, so it reserves no more than a list of ordinary length.
        let mut items = Vec::with_capacity(count.min(512));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }
}

/// A file in the making.
pub(crate) struct Writer(Vec<u8>);

impl Writer {
    /// Adds a chunk that readers who do not know it skip.
    pub fn chunk(&mut self, tag: Tag, content: impl FnOnce(&mut Self)) {
        self.put(tag).put(0_u32).put(0_u64);
        let start = self.0.len();
        content(self);
        let length = (self.0.len() - start) as u64;
        self.0[start - 8..start].copy_from_slice(&length.to_le_bytes());
    }

    pub fn put(&mut self, value: impl Field) -> &mut Self {
        value.put(&mut self.0);
        self
    }

    /// One of `choices`, as a byte that is its index.
    pub fn choice<T: PartialEq>(&mut self, choices: &[T], value: T) -> &mut Self {
        self.put(choices.iter().take_while(|other| **other != value).count() as u8)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.put(text.len() as u32).bytes(text.as_bytes())
    }

    pub fn list<I: IntoIterator<IntoIter: ExactSizeIterator>>(
        &mut self,
        items: I,
        mut item: impl FnMut(&mut Self, I::Item) -> &mut Self,
    ) -> &mut Self {
        let items = items.into_iter();
        self.put(items.len() as u32);
        items.fold(self, &mut item)
    }

    pub fn finish(mut self) -> Vec<u8> {
        let checksum = crc32fast::hash(&self.0[HEADER_BYTES..]);
        self.0[HEADER_BYTES - 4..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
        self.0
    }
}
