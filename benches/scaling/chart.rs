//! A table of measurements, printed or drawn.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;

pub const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(230, 159, 0),
    RGBColor(70, 70, 70),
    RGBColor(150, 150, 150),
];

/// Lines of one quantity against a count.
pub struct Chart {
    pub name: &'static str,
    title: &'static str,
    axes: [&'static str; 2],
    counts: Vec<usize>,
    lines: Vec<(String, Vec<f64>)>,
}

impl Chart {
    pub fn new(
        name: &'static str,
        title: &'static str,
        axes: [&'static str; 2],
        counts: &[usize],
    ) -> Self {
        Self { name, title, axes, counts: counts.to_vec(), lines: Vec::new() }
    }

    pub fn line(mut self, label: impl Into<String>, measure: impl FnMut(usize) -> f64) -> Self {
        self.lines.push((label.into(), self.counts.iter().copied().map(measure).collect()));
        self
    }

    pub fn print(&self) {
        let counts: String = self.counts.iter().map(|count| format!("{count:>10}")).collect();
        println!("\n{} ({})\n{:>36}{counts}", self.title, self.axes[1], self.axes[0]);
        for (label, values) in &self.lines {
            println!(
                "{label:>36}{}",
                values.iter().map(|value| format!("{value:>10.2}")).collect::<String>()
            );
        }
    }

    /// Both axes are logarithmic, so cost in proportion to the count is a straight line.
    pub fn draw(&self, folder: &Path) -> Result<(), Box<dyn Error>> {
        let path = folder.join(self.name).with_extension("svg");
        let area = SVGBackend::new(&path, (820, 380)).into_drawing_area();
        area.fill(&WHITE)?;
        let (plot, legend) = area.split_horizontally(570);
        let values =
            || self.lines.iter().flat_map(|line| &line.1).copied().filter(|value| *value > 0.0);
        let (low, high) =
            (values().fold(f64::MAX, f64::min) / 1.5, values().fold(0.0, f64::max) * 1.5);
        let counts: Vec<f64> = self.counts.iter().map(|&count| count as f64).collect();
        let across = (counts[0] / 1.15..counts[counts.len() - 1] * 1.4)
            .log_scale()
            .with_key_points(counts.clone());
        let steps: &[f64] = if high / low > 2_000.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let marks =
            (-4..8).flat_map(|power| steps.iter().map(move |step| step * 10_f64.powi(power)));
        let up = (low..high)
            .log_scale()
            .with_key_points(marks.filter(|mark| (low..high).contains(mark)).collect());
        let mut chart = ChartBuilder::on(&plot)
            .caption(self.title, ("sans-serif", 20))
            .margin(10)
            .x_label_area_size(45)
            .y_label_area_size(70)
            .build_cartesian_2d(across, up)?;
        let plain = |value: &f64| format!("{}", (value * 1e4).round() / 1e4);
        chart
            .configure_mesh()
            .x_desc(self.axes[0])
            .y_desc(self.axes[1])
            .x_label_formatter(&plain)
            .y_label_formatter(&plain)
            .label_style(("sans-serif", 15))
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.1))
            .draw()?;
        for (((label, values), colour), top) in
            self.lines.iter().zip(COLOURS).zip((55..).step_by(26))
        {
            let points =
                counts.iter().copied().zip(values.iter().copied()).filter(|point| point.1 > 0.0);
            chart.draw_series(
                LineSeries::new(points, colour.filled().stroke_width(2)).point_size(3),
            )?;
            legend.draw(&Rectangle::new([(0, top + 4), (16, top + 8)], colour.filled()))?;
            legend.draw(&Text::new(label.as_str(), (24, top), ("sans-serif", 16)))?;
        }
        Ok(area.present()?)
    }
}
