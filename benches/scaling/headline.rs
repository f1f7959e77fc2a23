//! Draws the figures that `scripts/bench` printed as the README's chart.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;

/// `mix.many` is left out, since it shows a feature that the peers lack and not a faster loop.
const BARS: [(&str, &str); 8] = [
    ("mix.dressed_peer", "256 voices with Doppler and filters, against OpenAL Soft"),
    ("mix.binaural", "64 binaural voices, against OpenAL Soft"),
    ("mix.linear", "256 plain moving voices, against the fastest of four"),
    ("mix.flat", "The same standing still"),
    ("pose.rig", "1,000 layered characters, against Bevy's whole update"),
    ("pose.single", "The same with one clip"),
    ("pose.seek", "The same at random times"),
    ("pose.props", "10,000 props, against Bevy's whole update"),
];

pub fn draw(figures: &Path, folder: &Path) -> Result<(), Box<dyn Error>> {
    let (figures, path) = (std::fs::read_to_string(figures)?, folder.join("headline.svg"));
    let area = SVGBackend::new(&path, (900, 330)).into_drawing_area();
    area.fill(&WHITE)?;
    area.draw(&Text::new(
        "How many times faster foley is (logarithmic scale)",
        (16, 14),
        ("sans-serif", 22),
    ))?;
    for ((name, label), top) in BARS.into_iter().zip((56..).step_by(33)) {
        let value = figures.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t'));
        let ratio: f64 =
            value.ok_or_else(|| format!("{name} is not among the figures"))?.parse()?;
        let (end, colour) = (
            410 + (ratio.max(1.0).log10() * 190.0) as i32,
            super::chart::COLOURS[usize::from(name.starts_with("pose"))],
        );
        area.draw(&Text::new(label, (16, top + 5), ("sans-serif", 17)))?;
        area.draw(&Rectangle::new([(410, top), (end, top + 22)], colour.filled()))?;
        let decimals = usize::from(ratio < 10.0);
        area.draw(&Text::new(
            format!("{ratio:.decimals$}×"),
            (end + 8, top + 5),
            ("sans-serif", 18),
        ))?;
    }
    Ok(area.present()?)
}
