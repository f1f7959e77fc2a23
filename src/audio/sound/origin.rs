//! Where a sound file's bytes come from. Any number of decoders can read one origin.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use symphonia::core::io::MediaSource;

use crate::tasks::{catch_panic, lock};

pub(super) trait Reader: Read + Seek + Send {}
impl<R: Read + Seek + Send> Reader for R {}

#[derive(Clone)]
pub(super) enum Origin {
    Memory(Arc<Vec<u8>>),
    /// Opened only while it is read, so that thousands of streamed sounds hold no descriptors.
    File(PathBuf),
    /// The file is the given range of what the reader reads.
    Reader(Arc<Mutex<dyn Reader>>, Range<u64>),
}

impl Origin {
    /// The file that runs from where `reader` stands to its end.
    pub fn from_reader(mut reader: impl Reader + 'static) -> io::Result<Self> {
        let range = reader.stream_position()?..reader.seek(SeekFrom::End(0))?;
        Ok(Self::Reader(Arc::new(Mutex::new(reader)), range))
    }

    pub fn open(&self) -> io::Result<Cursor> {
        let range = match self {
            Self::Memory(bytes) => 0..bytes.len() as u64,
            Self::Reader(_, range) => range.clone(),
            // Opening a pipe would block, and a device may never end.
            Self::File(path) if !path.metadata()?.is_file() => {
                return Err(io::Error::other("not a regular file"));
            }
            Self::File(path) => return Self::from_reader(File::open(path)?)?.open(),
        };
        Ok(Cursor {
            origin: self.clone(),
            range,
            position: 0,
            cover: None,
            failure: Arc::default(),
        })
    }

    pub fn memory_bytes(&self) -> usize {
        match self {
            Self::Memory(bytes) => bytes.capacity(),
            _ => 0,
        }
    }
}

/// One decoder's place in an origin.
#[derive(Clone)]
pub(super) struct Cursor {
    origin: Origin,
    range: Range<u64>,
    position: u64,
    /// Bytes that are read in place of the origin's, and where they start in it.
    cover: Option<Arc<(u64, Vec<u8>)>>,
    /// Shared by clones, because demuxers swallow some errors and disguise others.
    failure: Arc<Mutex<Option<crate::Error>>>,
}

impl Cursor {
    pub fn len(&self) -> u64 {
        self.range.end.saturating_sub(self.range.start)
    }

    /// A cursor at the start of a part of this one.
    pub fn slice(&self, part: Range<u64>) -> Self {
        let [start, end] = [part.start, part.end].map(|at| self.range.start + at.min(self.len()));
        Self { range: start..end, position: 0, ..self.clone() }
    }

    /// The same bytes, but for those at the start.
    pub fn with_start(&self, bytes: Vec<u8>) -> Self {
        Self { cover: Some(Arc::new((self.range.start, bytes))), ..self.clone() }
    }

    /// Up to `len` bytes from `at`: fewer only at the end of the file.
    pub fn bytes(&self, at: u64, len: u64) -> io::Result<Vec<u8>> {
        let mut part = self.slice(at..at.saturating_add(len));
        let mut bytes = vec![0; part.len() as usize];
        part.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// How the reader last failed, if it has since this was last asked.
    pub fn take_failure(&self) -> Option<crate::Error> {
        lock(&self.failure).take()
    }
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.len().saturating_sub(self.position).min(buffer.len() as u64) as usize;
        let (buffer, at) = (&mut buffer[..len], self.range.start.saturating_add(self.position));
        match &self.origin {
            _ if len == 0 => {}
            Origin::Memory(bytes) => buffer.copy_from_slice(&bytes[at as usize..][..len]),
            Origin::Reader(reader, _) => {
                let mut reader = lock(reader);
                let read =
                    || reader.seek(SeekFrom::Start(at)).and_then(|_| reader.read_exact(buffer));
                let outcome = catch_panic("the reader", read)
                    .unwrap_or_else(|panic| Err(io::Error::other(panic)));
                outcome.inspect_err(|error| {
                    *lock(&self.failure) = Some(crate::Error::new(crate::ErrorKind::Io, error));
                })?;
            }
            Origin::File(_) => unreachable!("opening a file makes it a reader"),
        }
        if let Some((start, bytes)) = self.cover.as_deref() {
            let cover = bytes.iter().skip((at - start).min(bytes.len() as u64) as usize);
            buffer.iter_mut().zip(cover).for_each(|(out, byte)| *out = *byte);
        }
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(offset) => self.len().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for Cursor {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.len())
    }
}
