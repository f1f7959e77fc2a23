//! The arrays of a SOFA file, through sofar's HDF5 parser.
//!
//! sofar's own SOFA reader also builds search tables, which we have no use for. It sizes them on
//! trust, and repeated positions make them take quadratic time.

use glam::Vec3;
use sofar::hdf::{DataObject, ParsedHdf};

use super::hdf_text::Hdf;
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
    // Debug builds of the parser panic if the size is wrong.
    let Some(raw) = Hdf::new(bytes).filter(|raw| raw.declared_size == bytes.len() as u64) else {
        return Err(error!(Malformed, "this is not a SOFA file, or it is cut short"));
    };
    let damaged = || error!(Malformed, "this is not a SOFA file, or it is damaged");
    let read = || arrays(&sofar::hdf::parse_with_children(bytes).map_err(|_| damaged())?, &raw);
    std::panic::catch_unwind(read).map_err(|_| damaged())?
}

fn arrays(file: &ParsedHdf<'_>, raw: &Hdf) -> Result<Arrays> {
    let array = |name: &str| match file.get_child(name) {
        None => Err(error!(Unsupported, "it has no `{name}`, so it is not a measured head")),
        Some(found) => found.map_err(|_| error!(Malformed, "its `{name}` is damaged")),
    };
    let sources = array("SourcePosition")?;
    let sources = points(Coordinates::of(&sources, raw)?, sources);
    if sources.len() > MAX_DIRECTIONS {
        return Err(error!(TooLarge, "a SOFA file may have at most {MAX_DIRECTIONS} directions"));
    }
    // A listener's up has the coordinates of its view, unless it says otherwise.
    let listener = |name, otherwise| match file.get_child(name) {
        None => Ok((Vec::new(), None)),
        Some(_) => {
            let array = array(name)?;
            let coordinates = Coordinates::of(&array, raw)?.or(otherwise);
            Ok::<_, crate::Error>((points(coordinates, array), coordinates))
        }
    };
    let ((places, _), (views, of_view)) =
        (listener("ListenerPosition", None)?, listener("ListenerView", None)?);
    let (ups, _) = listener("ListenerUp", of_view)?;
    // Each is given once, or for every measurement.
    let seen_by_listener = |(index, &source): (usize, &Vec3)| {
        let pick = |all: &[Vec3]| all.get(index).or(all.first()).copied().unwrap_or_default();
        let ahead = pick(&views).normalize_or(Vec3::X);
        let left = pick(&ups).cross(ahead).try_normalize();
        let left = left.unwrap_or(Vec3::Z.cross(ahead).normalize_or(Vec3::Y));
        let offset = source - pick(&places);
        Vec3::new(-offset.dot(left), offset.dot(ahead.cross(left)), -offset.dot(ahead))
    };
    let positions: Vec<_> = sources.iter().enumerate().map(seen_by_listener).collect();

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

#[derive(Clone, Copy)]
enum Coordinates {
    Cartesian,
    /// An angle to the left, an angle up and a distance.
    Spherical {
        radians_per_unit: f32,
    },
}

impl Coordinates {
    /// `None` if the array does not say.
    fn of(array: &DataObject, raw: &Hdf) -> Result<Option<Self>> {
        let text = |name: &str| {
            let attribute = array.parsed_attributes.iter().find(|it| it.name == name)?;
            let text =
                raw.text(array.address, name).or(attribute.value.clone()).unwrap_or_default();
            Some(text.trim_matches([' ', '\0']).to_ascii_lowercase())
        };
        let units = text("Units").unwrap_or_default();
        let radians_per_unit = if units.starts_with("rad") { 1.0 } else { 1f32.to_radians() };
        match text("Type").as_deref() {
            Some("cartesian") => Ok(Some(Self::Cartesian)),
            Some("spherical") => Ok(Some(Self::Spherical { radians_per_unit })),
            None => Ok(units.starts_with("deg").then_some(Self::Spherical { radians_per_unit })),
            Some(other) => Err(error!(
                Unsupported,
                "its `{}` has the unknown coordinate type `{other:.40}`", array.name
            )),
        }
    }
}

/// In SOFA's axes, which are ahead, left and up.
fn points(coordinates: Option<Coordinates>, array: DataObject) -> Vec<Vec3> {
    let point = |&[a, b, c]: &[f32; 3]| match coordinates {
        Some(Coordinates::Spherical { radians_per_unit }) => {
            let [(left, ahead), (up, level)] =
                [a, b].map(|angle| (angle * radians_per_unit).sin_cos());
            Vec3::new(ahead * level, left * level, up) * c
        }
        _ => Vec3::new(a, b, c),
    };
    numbers(array).as_chunks().0.iter().map(point).collect()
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
