//! The envelope of every binary format: eight bytes that name it, a version and a checksum.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::error::error;

pub(crate) struct Format {
    pub magic: &'static [u8; 8],
    pub version: u32,
    pub name: &'static str,
}

impl Format {
    pub fn write(&self, value: &impl Serialize) -> Vec<u8> {
        let body = postcard::to_allocvec(value).expect("plain data serialises");
        let checksum = crc32fast::hash(&body).to_le_bytes();
        [self.magic.as_slice(), &self.version.to_le_bytes(), &checksum, &body].concat()
    }

    pub fn read<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T> {
        let name = self.name;
        let rest = bytes.strip_prefix(self.magic).ok_or(error!(Unsupported, "not a {name}"))?;
        let damaged = || error!(Malformed, "the {name} is cut short or damaged");
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (version, known) = (u32::from_le_bytes(*version), self.version);
        if version != known {
            return Err(error!(Unsupported, "a {name} of version {version}; this reads {known}"));
        }
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return Err(damaged());
        }
        postcard::from_bytes(body).map_err(|_| damaged())
    }
}
