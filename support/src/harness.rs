//! Times rivals in turn, and prints figures.

use std::time::Instant;

use cpu_time::ThreadTime;

pub type Rival<'a> = &'a mut dyn FnMut();

/// The least CPU time that each rival took on this thread, in seconds, over alternating runs.
/// The machine's noise only ever adds, so the least is the truest.
pub fn race<const N: usize>(rounds: usize, mut rivals: [Rival<'_>; N]) -> [f64; N] {
    let times = race_all(rounds, &mut rivals, cpu_seconds);
    std::array::from_fn(|rival| times[rival])
}

pub fn race_all(rounds: usize, rivals: &mut [Rival<'_>], time: fn(Rival<'_>) -> f64) -> Vec<f64> {
    let mut best = vec![f64::MAX; rivals.len()];
    for _ in 0..rounds {
        for (rival, best) in rivals.iter_mut().zip(&mut best) {
            *best = best.min(time(rival));
        }
    }
    best
}

pub fn cpu_seconds(work: Rival<'_>) -> f64 {
    let started = ThreadTime::now();
    work();
    started.elapsed().as_secs_f64()
}

pub fn wall_seconds(work: Rival<'_>) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// Does `work` so many times in each run, to be long enough to time and to find its cache warm.
pub fn times(count: usize, mut work: impl FnMut()) -> impl FnMut() {
    move || (0..count).for_each(|_| work())
}

/// The value that so great a share of the values are at or below.
pub fn percentile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

/// Figures go to standard output, and all else to standard error.
pub fn figure(name: &str, value: f64) {
    let decimals =
        if value.fract() == 0.0 { 0 } else { (2 - value.log10().floor() as i32).clamp(0, 9) };
    println!("{name}\t{value:.*}", decimals as usize);
}

/// Whether the command line asks for a group: by its name, or by naming none.
pub fn wanted(group: &str) -> bool {
    let named: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    named.is_empty() || named.iter().any(|name| name == group)
}
