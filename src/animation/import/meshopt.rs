//! Decodes `EXT_meshopt_compression` and `KHR_meshopt_compression`: the attribute codec in both its
//! versions, index sequences, triangles and the filters.

use super::schema::Meshopt;

/// The view's bytes, or `None` if the data is damaged.
pub(super) fn decode(data: &[u8], view: &Meshopt) -> Option<Vec<u8>> {
    let (count, stride) = (view.count.0, view.byte_stride.0);
    let mut bytes = match view.mode.as_str() {
        "ATTRIBUTES" if stride % 4 == 0 && (4..=256).contains(&stride) => {
            attributes(data, count, stride)?
        }
        "INDICES" if stride == 2 || stride == 4 => indices(data, count, stride)?,
        "TRIANGLES" if (stride == 2 || stride == 4) && count % 3 == 0 => {
            triangles(data, count, stride)?
        }
        _ => return None,
    };
    match view.filter.as_deref() {
        None | Some("NONE") => {}
        Some("QUATERNION") if stride == 8 => {
            bytes.as_chunks_mut().0.iter_mut().for_each(quaternion)
        }
        Some("EXPONENTIAL") => bytes.as_chunks_mut().0.iter_mut().for_each(exponential),
        Some("OCTAHEDRAL") if stride == 4 || stride == 8 => {
            bytes.chunks_mut(stride).for_each(octahedral)
        }
        Some("COLOR") if stride == 4 || stride == 8 => bytes.chunks_mut(stride).for_each(color),
        Some(_) => return None,
    }
    Some(bytes)
}

fn unzigzag(value: u32) -> u32 {
    (value >> 1) ^ (value & 1).wrapping_neg()
}

/// Elements come in blocks. In a block each byte of the element has a column of differences.
fn attributes(data: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    let (&header, data) = data.split_first()?;
    let (words, second_version) = (stride / 4, header == 0xA1);
    let tail_length = stride + if second_version { words } else { 0 };
    let (mut data, tail) = data.split_at(data.len().checked_sub(tail_length)?);
    let (first, predictors) = tail.split_at(stride);
    let mut last: Vec<_> =
        first.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
    if header & !1 != 0xA0 {
        return None;
    }

    let (mut out, block) = (Vec::new(), ((8192 / stride) & !15).min(256));
    let mut columns = vec![[0; 256]; stride];
    for start in (0..count).step_by(block) {
        let length = block.min(count - start);
        let controls = data.split_off(..if second_version { words } else { 0 })?;
        for (byte, column) in columns.iter_mut().enumerate() {
            match controls.get(byte / 4).map(|controls| controls >> (byte % 4 * 2) & 3) {
                None => groups(&mut data, column, length, [0, 2, 4, 8])?,
                Some(0) => groups(&mut data, column, length, [0, 1, 2, 4])?,
                Some(1) => groups(&mut data, column, length, [1, 2, 4, 8])?,
                Some(2) => column.fill(0),
                Some(_) => column[..length].copy_from_slice(data.split_off(..length)?),
            }
        }
        for element in 0..length {
            for (word, (last, columns)) in last.iter_mut().zip(columns.chunks(4)).enumerate() {
                let change = u32::from_le_bytes([0, 1, 2, 3].map(|byte| columns[byte][element]));
                *last = predict(*last, change, predictors.get(word).copied().unwrap_or(0))?;
                out.extend(last.to_le_bytes());
            }
        }
    }
    Some(out)
}

/// A column in groups of 16 small numbers. A number of all ones stands for the next whole byte.
fn groups(
    data: &mut &[u8],
    column: &mut [u8; 256],
    length: usize,
    widths: [usize; 4],
) -> Option<()> {
    let count = length.div_ceil(16);
    let headers = data.split_off(..count.div_ceil(4))?;
    for (index, group) in column.chunks_mut(16).take(count).enumerate() {
        let bits = widths[usize::from(headers[index / 4] >> (index % 4 * 2) & 3)];
        let packed = data.split_off(..2 * bits)?;
        match bits {
            0 => group.fill(0),
            8 => group.copy_from_slice(packed),
            _ => {
                for (at, out) in (0..).step_by(bits).zip(group) {
                    let shift = if bits == 1 { at % 8 } else { 8 - bits - at % 8 };
                    let (small, ones) = (packed[at / 8] >> shift, (1 << bits) - 1);
                    *out =
                        if small & ones == ones { *data.split_off_first()? } else { small & ones };
                }
            }
        }
    }
    Some(())
}

/// Four bytes of an element, from the last element's and the stored change.
fn predict(last: u32, change: u32, predictor: u8) -> Option<u32> {
    let in_fields = |bits: usize| {
        let mask = (1 << bits) - 1;
        let field =
            |at: usize| ((last >> at).wrapping_add(unzigzag(change >> at & mask)) & mask) << at;
        (0..32).step_by(bits).map(field).sum()
    };
    match predictor & 3 {
        0 => Some(in_fields(8)),
        1 => Some(in_fields(16)),
        2 => Some(last ^ change.rotate_right((predictor >> 4).into())),
        _ => None,
    }
}

/// Variable-length differences, each from one of two running values.
fn indices(data: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    let (header, mut data) = data.split_first()?;
    let (mut out, mut last) = (Vec::new(), [0_u32; 2]);
    for _ in 0..count {
        let code = varint(&mut data)?;
        let last = &mut last[code as usize & 1];
        *last = last.wrapping_add(unzigzag(code >> 1));
        out.extend(&last.to_le_bytes()[..stride]);
    }
    (header & !1 == 0xD0).then_some(out)
}

fn varint(data: &mut &[u8]) -> Option<u32> {
    let length = 1 + data.iter().take(5).position(|byte| *byte < 0x80)?;
    let digits = data.split_off(..length)?.iter().rev();
    Some(digits.fold(0, |code: u32, byte| code << 7 | u32::from(byte & 0x7F)))
}

/// Puts an item first among the last sixteen.
fn remember<T: Copy>(recent: &mut [T; 16], item: T) {
    recent.copy_within(..15, 1);
    recent[0] = item;
}

/// A byte for each triangle says which recent edge or vertices it shares, and which are new.
fn triangles(data: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    let (&header, data) = data.split_first().filter(|(header, _)| **header & !1 == 0xE0)?;
    let (data, table) = data.split_last_chunk::<16>()?;
    let (codes, mut data) = data.split_at_checked(count / 3)?;
    let (mut edges, mut vertices, mut out) = ([[0_u32; 2]; 16], [0_u32; 16], Vec::new());
    let (mut next, mut last) = (0_u32, 0_u32);
    let halves = |byte: u8| [byte >> 4, byte & 15].map(usize::from);
    for &code in codes {
        let [edge, third] = halves(code);
        // For each vertex that is not on a shared edge: 0 is the next unused, and 15 is spelt out.
        let (mut corners, ways) = match code {
            ..0xF0 => ([edges[edge][0], edges[edge][1], 0], [None, None, Some(third)]),
            _ => {
                let pair = if code < 0xFE { table[third] } else { *data.split_off_first()? };
                if code >= 0xFE && pair == 0 {
                    next = 0;
                }
                let [b, c] = halves(pair);
                ([0; 3], [Some(if code == 0xFF { 15 } else { 0 }), Some(b), Some(c)])
            }
        };
        let before = vertices;
        for (corner, way) in corners.iter_mut().zip(ways).filter_map(|(it, way)| Some((it, way?))) {
            let step = match way {
                0 => None,
                13 if code < 0xF0 && header == 0xE1 => Some(u32::MAX),
                14 if code < 0xF0 && header == 0xE1 => Some(1),
                15 if !(0xF0..0xFE).contains(&code) => Some(unzigzag(varint(&mut data)?)),
                _ => {
                    *corner = before[way - usize::from(code >= 0xF0)];
                    continue;
                }
            };
            (*corner, last, next) = match step {
                Some(step) => (last.wrapping_add(step), last.wrapping_add(step), next),
                None => (next, last, next.wrapping_add(1)),
            };
            remember(&mut vertices, *corner);
        }
        let [a, b, c] = corners;
        let new_edges = [[b, a], [c, b], [a, c]];
        new_edges[usize::from(code < 0xF0)..].iter().for_each(|edge| remember(&mut edges, *edge));
        corners.iter().for_each(|index| out.extend(&index.to_le_bytes()[..stride]));
    }
    Some(out)
}

/// An element's four numbers of one or two bytes, as signed and as unsigned.
fn fields(element: &[u8]) -> [(i32, i32); 4] {
    std::array::from_fn(|at| match element.len() {
        4 => ((element[at] as i8).into(), element[at].into()),
        _ => {
            let number = u16::from_le_bytes([element[2 * at], element[2 * at + 1]]);
            ((number as i16).into(), number.into())
        }
    })
}

fn put_fields(element: &mut [u8], numbers: &[f32]) {
    let width = element.len() / 4;
    for (out, number) in element.chunks_mut(width).zip(numbers) {
        out.copy_from_slice(&(number.round() as i32).to_le_bytes()[..width]);
    }
}

/// From a point on an octahedron, and the number that stands for 1, to a unit vector.
fn octahedral(element: &mut [u8]) {
    let [x, y, one, _] = fields(element).map(|(signed, _)| signed as f32);
    let z = one - x.abs() - y.abs();
    let unfold = |number: f32| number - z.min(0.0).copysign(number);
    let largest = if element.len() == 4 { 127.0 } else { 32_767.0 };
    put_fields(
        element,
        &(glam::Vec3::new(unfold(x), unfold(y), z).normalize_or_zero() * largest).to_array(),
    );
}

/// From luma, two chromas, and an opacity whose top bit marks their range, to RGBA.
fn color(element: &mut [u8]) {
    let [(_, luma), (orange, _), (green, _), (_, alpha)] = fields(element);
    let range = (2 << alpha.max(1).ilog2()) - 1;
    let scale = if element.len() == 4 { 255.0 } else { 65_535.0 } / range as f32;
    let numbers = [
        luma + orange - green,
        luma + green,
        luma - orange - green,
        (alpha << 1) & range | alpha & 1,
    ];
    put_fields(element, &numbers.map(|number| number as f32 * scale));
}

/// From the three smallest components, their scale and the place of the largest, to all four.
fn quaternion(element: &mut [u8; 8]) {
    let [x, y, z, last] = bytemuck::cast::<_, [i16; 4]>(*element).map(i16::from_le);
    let scale = std::f32::consts::FRAC_1_SQRT_2 / f32::from(last | 3);
    let small = glam::Vec3::from([x, y, z].map(f32::from)) * scale;
    let mut parts = [(1.0 - small.length_squared()).max(0.0).sqrt(), small.x, small.y, small.z];
    parts.rotate_right((last & 3) as usize);
    *element = bytemuck::cast(parts.map(|part| ((part * 32_767.0).round() as i16).to_le()));
}

/// From an 8-bit exponent and a 24-bit mantissa to a float.
fn exponential(word: &mut [u8; 4]) {
    let bits = i32::from_le_bytes(*word);
    *word = ((f64::from(bits << 8 >> 8) * 2.0_f64.powi(bits >> 24)) as f32).to_le_bytes();
}
