//! Progress, warnings and tidy text.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Writes a result. A reader that has seen enough and gone, as `head` does, is no error.
pub fn print(text: &str) -> foley::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn warn(file: &Path, warnings: &[String]) {
    for warning in warnings {
        eprintln!("foley: warning: {}: {}", plain(&file.to_string_lossy()), plain(warning));
    }
}

/// Text from a file, made unable to break a line or drive the terminal.
pub fn plain(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// Shows that something is happening, on a terminal, until it is dropped.
pub fn spinner(doing: &str, file: &Path) -> ProgressBar {
    let message = format!("{doing} {}", plain(&file.to_string_lossy()));
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}

/// Shows how far something has got, on a terminal, until it is dropped.
pub fn bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {elapsed}");
    ProgressBar::new(length)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}

pub fn bytes(count: usize) -> String {
    indicatif::DecimalBytes(count as u64).to_string()
}

/// Lines up rows under their first.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| plain(&cell))).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60)
    });
    let line = |row: &[String; N]| {
        let cells: String =
            row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
