//! How cost grows: `cargo bench -p foley-scaling -- [GROUP]... [--draw]`
//!
//! It prints tables, and with `--draw` also writes the charts of `docs/performance.md`.

mod audio;
mod chart;
mod headline;
mod memory;
mod motion;

#[global_allocator]
static ALLOCATOR: foley_support::Counting = foley_support::Counting;

use foley_support::harness;

type Group = (&'static str, fn() -> Vec<chart::Chart>);

const GROUPS: [Group; 9] = [
    ("sources", audio::sources),
    ("voices", audio::voices),
    ("formats", audio::formats),
    ("worst", audio::worst),
    ("shared-core", audio::shared_core),
    ("characters", motion::characters),
    ("evaluators", motion::evaluators),
    ("hierarchy", motion::hierarchy),
    ("memory", memory::charts),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/charts");
    if let Some(figures) = std::env::var_os("FOLEY_FIGURES") {
        headline::draw(figures.as_ref(), &folder)?;
    }
    for chart in GROUPS.iter().filter(|group| harness::wanted(group.0)).flat_map(|group| group.1())
    {
        chart.print();
        if std::env::args().any(|word| word == "--draw") {
            chart.draw(&folder)?;
        }
    }
    Ok(())
}
