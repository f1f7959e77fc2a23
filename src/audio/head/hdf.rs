//! The arrays of a SOFA file, through sofar's HDF5 parser.
//!
//! sofar's own SOFA reader also builds search tables, which we have no use for. It sizes them on
//! trust, and repeated positions make them take quadratic time.

use glam::Vec3;
use sofar::hdf::{DataObject, ParsedHdf};

use crate::Result;
use crate::error::error;

/// The densest published sets have about 16,000.
const MAX_DIRECTIONS: usize = 1 << 16;

pub(super) struct Arrays {
    pub rate_hz: f32,
    /// Where each measurement's source stood, in our axes.
    pub positions: Vec<Vec3>,
    /// The frames in one response.
    pub len: usize,
    /// For each position, the left ear's response and then the right's.
    pub samples: Vec<f32>,
    /// In frames: a pair for each position, or one for all, or none.
    pub delays: Vec<f32>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Arrays> {
    if declared_size(bytes) != Some(bytes.len() as u64) {
        return Err(error!(Malformed, "this is not a SOFA file, or it is cut short"));
    }
    let damaged = || error!(Malformed, "this is not a SOFA file, or it is damaged");
    let read = || arrays(&sofar::hdf::parse_with_children(bytes).map_err(|_| damaged())?);
    std::panic::catch_unwind(read).map_err(|_| damaged())?
}

/// The size that an HDF5 header gives. Debug builds of the parser panic if it is wrong.
fn declared_size(bytes: &[u8]) -> Option<u64> {
    let (start, width_at) = match bytes.strip_prefix(b"\x89HDF\r\n\x1a\n")?.first()? {
        0 => (24, 13),
        1 => (28, 13),
        _ => (12, 9),
    };
    let width = usize::from(*bytes.get(width_at)?);
    let size = bytes.get(start + 2 * width..start + 3 * width)?;
    Some(size.iter().rev().fold(0, |size, &byte| size << 8 | u64::from(byte)))
}

fn arrays(file: &ParsedHdf<'_>) -> Result<Arrays> {
    let array = |name: &str| match file.get_child(name) {
        None => Err(error!(Unsupported, "it has no `{name}`, so it is not a measured head")),
        Some(found) => found.map_err(|_| error!(Malformed, "its `{name}` is damaged")),
    };
    let sources = array("SourcePosition")?;
    let is_spherical = (sources.parsed_attributes.iter())
        .any(|it| it.name == "Type" && it.value.as_deref() == Some("spherical"));
    let sources = numbers(sources);
    let (sources, _) = sources.as_chunks();
    if sources.len() > MAX_DIRECTIONS {
        return Err(error!(TooLarge, "a SOFA file may have at most {MAX_DIRECTIONS} directions"));
    }
    let positions: Vec<_> = sources.iter().map(|&source| position(source, is_spherical)).collect();

    let responses = array("Data.IR")?;
    let shape = responses.ds.dimension_size.clone();
    let samples = numbers(responses);
    let len = samples.len().checked_div(2 * positions.len()).unwrap_or(0);
    if len == 0
        || shape[..] != [positions.len() as u64, 2, len as u64]
        || samples.len() != 2 * len * positions.len()
    {
        return Err(error!(Unsupported, "it lacks two ears' impulse responses for each direction"));
    }
    let rate_hz = numbers(array("Data.SamplingRate")?).first().copied().unwrap_or(0.0);
    let delays = array("Data.Delay").map(numbers).unwrap_or_default();
    let is_sane = samples.iter().chain(&delays).all(|value| value.abs() < 1e9);
    if !(8_000.0..=768_000.0).contains(&rate_hz) || !is_sane {
        return Err(error!(Malformed, "its rate or its samples are out of range"));
    }
    Ok(Arrays { rate_hz, positions, len, samples, delays })
}

/// SOFA's axes are ahead, left and up. Its angles are degrees, to the left and then up.
fn position([a, b, c]: [f32; 3], is_spherical: bool) -> Vec3 {
    if !is_spherical {
        return Vec3::new(-b, c, -a);
    }
    let ((left, ahead), (up, level)) = (a.to_radians().sin_cos(), b.to_radians().sin_cos());
    Vec3::new(-left * level, up, -ahead * level) * c
}

/// Empty unless the array holds integers or floats.
fn numbers(array: DataObject) -> Vec<f32> {
    const INTEGER: u8 = 0;
    const FLOAT: u8 = 1;
    let (short, long) = (array.data.as_chunks().0.iter(), array.data.as_chunks().0.iter());
    match (array.dt.class_and_version & 0xf, array.dt.size) {
        (FLOAT, 4) => short.map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        (FLOAT, 8) => long.map(|&bytes| f64::from_le_bytes(bytes) as f32).collect(),
        (INTEGER, 4) => short.map(|&bytes| i32::from_le_bytes(bytes) as f32).collect(),
        (INTEGER, 8) => long.map(|&bytes| i64::from_le_bytes(bytes) as f32).collect(),
        _ => Vec::new(),
    }
}
