//! Reads an accessor of any component type, strided, sparse or absent, as floats.

use super::buffers::Buffers;
use super::schema::{Accessor, Shape, Whole};
use crate::Result;
use crate::animation::limits::Allowance;
use crate::error::error;

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn new(Whole(code): Whole) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(error!(Malformed, "{code} is not a component type")),
        })
    }

    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    #[inline]
    fn read(self, b: &[u8], normalized: bool) -> f64 {
        let (value, largest): (f64, f64) = match self {
            Self::F32 => return f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
            Self::I8 => ((b[0] as i8).into(), 127.0),
            Self::U8 => (b[0].into(), 255.0),
            Self::I16 => (i16::from_le_bytes([b[0], b[1]]).into(), 32_767.0),
            Self::U16 => (u16::from_le_bytes([b[0], b[1]]).into(), 65_535.0),
            Self::U32 => (u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), u32::MAX.into()),
        };
        if normalized { (value / largest).max(-1.0) } else { value }
    }
}

/// `count` elements of `size` bytes from a view, checked to lie inside it.
fn elements<'a>(
    buffers: &'a mut Buffers<'_>,
    (view, Whole(offset)): (Whole, Whole),
    count: usize,
    size: usize,
) -> Result<impl Iterator<Item = &'a [u8]>> {
    let (bytes, stride) = buffers.view(view)?;
    let stride = if stride == 0 { size } else { stride };
    let length =
        count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    let bytes =
        bytes.get(offset..).and_then(|bytes| bytes.get(..length)).filter(|_| stride >= size);
    let bytes = bytes.ok_or_else(|| error!(Malformed, "it does not fit buffer view {}", view.0))?;
    Ok(bytes.chunks(stride).map(move |element| &element[..size]))
}

pub(super) fn read(
    accessor: &Accessor,
    buffers: &mut Buffers<'_>,
    allowance: &mut Allowance,
) -> Result<Vec<f32>> {
    let (columns, rows) = match accessor.shape {
        Shape::Scalar => (1, 1),
        Shape::Vec2 => (1, 2),
        Shape::Vec3 => (1, 3),
        Shape::Vec4 => (1, 4),
        Shape::Mat2 => (2, 2),
        Shape::Mat3 => (3, 3),
        Shape::Mat4 => (4, 4),
    };
    let width: usize = columns * rows;
    let (component, Whole(count)) = (Component::new(accessor.component_type)?, accessor.count);
    allowance.spend(count.saturating_mul(width))?;
    // Each column of a matrix starts on a multiple of four bytes.
    let column = (rows * component.bytes()).next_multiple_of(if columns > 1 { 4 } else { 1 });
    let size = columns * column;
    let fill = |out: &mut [f32], element: &[u8]| {
        for (out, column) in out.chunks_mut(rows).zip(element.chunks(column)) {
            for (out, bytes) in out.iter_mut().zip(column.chunks_exact(component.bytes())) {
                *out = component.read(bytes, accessor.normalized) as f32;
            }
        }
    };

    let place = accessor.buffer_view.map(|view| (view, accessor.byte_offset));
    let dense = place.map(|place| elements(buffers, place, count, size)).transpose()?;
    let mut values = vec![0.0; count * width];
    values.chunks_mut(width).zip(dense.into_iter().flatten()).for_each(|(out, e)| fill(out, e));

    if let Some(sparse) = &accessor.sparse {
        allowance.spend(sparse.count.0)?;
        let [indices, replaced] =
            [&sparse.indices, &sparse.values].map(|p| (p.buffer_view, p.byte_offset));
        let kind = Component::new(sparse.indices.component_type)?;
        if !matches!(kind, Component::U8 | Component::U16 | Component::U32) {
            return Err(error!(Malformed, "its sparse indices are not unsigned integers"));
        }
        let indices = elements(buffers, indices, sparse.count.0, kind.bytes())?;
        let indices: Vec<_> = indices.map(|bytes| kind.read(bytes, false) as usize).collect();
        for (index, element) in
            indices.iter().zip(elements(buffers, replaced, indices.len(), size)?)
        {
            let out = values.chunks_mut(width).nth(*index);
            fill(
                out.ok_or_else(|| error!(Malformed, "sparse index {index} is past its end"))?,
                element,
            );
        }
    }
    Ok(values)
}
