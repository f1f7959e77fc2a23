//! The house from above, as SVG.

use std::fmt::{self, Write};

use super::{DOORS, DRIP, PILLAR, RADIO, ROOMS, Stops, WALK};

/// In pixels.
fn place([x, _, z]: [f32; 3]) -> (f32, f32) {
    ((x + 5.0) * 40.0, (z + 4.0) * 40.0)
}

fn points(points: impl Iterator<Item = [f32; 3]>) -> String {
    Vec::from_iter(points.map(place).map(|(x, y)| format!("{x:.0},{y:.0}"))).join(" ")
}

fn block(svg: &mut String, corners: [[f32; 3]; 2], style: &str) -> fmt::Result {
    let [(x, y), (right, bottom)] = corners.map(place);
    let (width, height) = (right - x, bottom - y);
    writeln!(svg, "<rect x='{x}' y='{y}' width='{width:.0}' height='{height:.0}' {style}/>")
}

fn label(svg: &mut String, at: [f32; 3], colour: &str, text: &str) -> fmt::Result {
    let (x, y) = place(at);
    writeln!(svg, "<circle cx='{x:.0}' cy='{y:.0}' r='5' fill='{colour}'/>")?;
    writeln!(svg, "<text x='{:.0}' y='{:.0}' text-anchor='end'>{text}</text>", x - 8.0, y - 6.0)
}

pub fn draw(stops: &Stops) -> Result<String, fmt::Error> {
    let mut svg = String::from(
        "<svg xmlns='http://www.w3.org/2000/svg' width='680' height='670' font-family='sans-serif' font-size='12'>\n\
         <rect width='680' height='670' fill='white'/>\n\
         <text x='10' y='20'>The radio's loudest way to the listener, and its loss at 1 kHz. Dashes go through walls.</text>\n",
    );
    for (name, corners, _) in ROOMS {
        block(&mut svg, corners, "fill='#f4f1ea' stroke='#444' stroke-width='4'")?;
        let (x, y) = place(corners[1]);
        writeln!(
            svg,
            "<text x='{}' y='{}' text-anchor='end' font-size='16'>{name}</text>",
            x - 8.0,
            y - 8.0
        )?;
    }
    for (joins, [x, _, z], [width, _]) in DOORS {
        let [dx, dz] = if joins[0] == 3 { [width / 2.0, 0.1] } else { [0.2, width / 2.0] };
        block(&mut svg, [[x - dx, 0.0, z - dz], [x + dx, 0.0, z + dz]], "fill='#f4f1ea'")?;
    }
    block(&mut svg, PILLAR, "fill='#444'")?;
    let walk = points(WALK.iter().map(|it| it.1.into()));
    writeln!(svg, "<polyline points='{walk}' fill='none' stroke='#ccc' stroke-width='6'/>")?;
    for (second, path) in stops {
        let colour = ["#0072b2", "#d55e00", "#009e73"][second / 2 % 3];
        let (way, dashes) =
            (points(path.points.iter().copied()), u8::from(path.is_through_walls) * 5);
        writeln!(
            svg,
            "<polyline points='{way}' fill='none' stroke='{colour}' stroke-dasharray='5 {dashes}'/>"
        )?;
        let [x, y, z] = path.points[0];
        // The listener has all but stopped by the last.
        let at = [x + f32::from(*second == 20) * 1.9, y, z + f32::from(*second == 20) * 0.6];
        label(&mut svg, path.points[0], colour, "")?;
        label(
            &mut svg,
            at,
            "none",
            &format!("{second} s, {:.0} dB", 20.0 * path.gains[1].log10()),
        )?;
    }
    label(&mut svg, RADIO.into(), "black", "radio")?;
    label(&mut svg, DRIP.into(), "black", "drip")?;
    Ok(svg + "</svg>\n")
}
