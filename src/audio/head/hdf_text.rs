//! The text attributes that sofar cannot read: strings of variable length, as h5py and netCDF's
//! `NC_STRING` write them. The layouts are those of the HDF5 file format specification, version 3.

const ATTRIBUTE: u64 = 0x0c;
const CONTINUATION: u64 = 0x10;
const VARIABLE_LENGTH: u64 = 9;
/// A real object has one or two, and a damaged one could lead round in a circle.
const MAX_BLOCKS: usize = 64;

/// Reads little-endian numbers off the front of some bytes.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(&mut self, len: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(len).ok()?)
    }

    fn number(&mut self, len: u64) -> Option<u64> {
        Some(self.take(len)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}

/// A file, and how many bytes it gives to an address and to a length.
pub(super) struct Hdf<'a> {
    bytes: &'a [u8],
    address_bytes: u64,
    length_bytes: u64,
    /// The size that its header gives.
    pub declared_size: u64,
}

impl<'a> Hdf<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let (addresses_at, widths_at) = match bytes.strip_prefix(b"\x89HDF\r\n\x1a\n")?.first()? {
            0 => (24, 13),
            1 => (28, 13),
            _ => (12, 9),
        };
        let [address_bytes, length_bytes] = bytes.get(widths_at..)?.first_chunk()?.map(u64::from);
        let declared_size = Fields(bytes.get(addresses_at + 2 * address_bytes as usize..)?)
            .number(address_bytes)?;
        Some(Self { bytes, address_bytes, length_bytes, declared_size })
    }

    /// An attribute of the object whose header is at `address`.
    pub fn text(&self, address: u64, name: &str) -> Option<String> {
        let mut header = self.after(address, b"OHDR\x02")?;
        let flags = header.number(1)?;
        // Four times, and two limits on how attributes are stored, if it has them.
        header.take((flags & 0x20) / 2 + (flags & 0x10) / 4)?;
        let len = header.number(1 << (flags & 3))?;
        let mut blocks = vec![header.take(len)?];
        for _ in 0..MAX_BLOCKS {
            let mut block = Fields(blocks.pop()?);
            // A message's flags, and its place in the order of creation if that is kept.
            while let (Some(kind), Some(len), Some(_)) =
                (block.number(1), block.number(2), block.take(1 + (flags & 4) / 2))
                && let Some(mut message) = block.take(len).map(Fields)
            {
                if kind == CONTINUATION {
                    let mut next = self.after(message.number(self.address_bytes)?, b"OCHK")?;
                    // Less its signature and its checksum.
                    blocks.push(next.take(message.number(self.length_bytes)?.checked_sub(8)?)?);
                } else if kind == ATTRIBUTE
                    && let Some(text) = self.attribute(message, name)
                {
                    return Some(text);
                }
            }
        }
        None
    }

    fn attribute(&self, mut message: Fields, wanted: &str) -> Option<String> {
        let version = message.number(2)? & 0xff;
        let sizes = [message.number(2)?, message.number(2)?, message.number(2)?];
        message.take((version == 3).into())?;
        let [name, datatype, _space] = sizes
            .map(|size| message.take(if version == 1 { size.next_multiple_of(8) } else { size }));
        if name?.split(|&byte| byte == 0).next()? != wanted.as_bytes()
            || Fields(datatype?).number(1)? & 0xf != VARIABLE_LENGTH
        {
            return None;
        }
        let (_len, heap, index) =
            (message.number(4)?, message.number(self.address_bytes)?, message.number(4)?);
        let mut heap = self.after(heap, b"GCOL\x01")?;
        heap.take(3 + self.length_bytes)?;
        loop {
            let (object, _, size) =
                (heap.number(2)?, heap.take(6)?, heap.number(self.length_bytes)?);
            let value = heap.take(size).filter(|_| object != 0)?;
            if object == index {
                return Some(String::from_utf8_lossy(value).into());
            }
            heap.take(size.wrapping_neg() % 8)?;
        }
    }

    fn after(&self, address: u64, signature: &[u8]) -> Option<Fields<'a>> {
        self.bytes.get(usize::try_from(address).ok()?..)?.strip_prefix(signature).map(Fields)
    }
}
