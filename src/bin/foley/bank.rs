//! What `foley inspect` says of a bank.

use std::path::Path;

use foley::Result;
use foley::audio::bank::Bank;
use serde_json::{Value, json};

use crate::terminal::{bytes, table};

/// Whether TOML text is a controller's, by the tables that only a controller has at its top.
pub fn is_controller(path: &Path) -> bool {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let starts = ["[[layers", "[layers", "[clips"];
    let mut top = text.lines().map(str::trim_start).take_while(|line| !line.starts_with('['));
    text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
        || top.any(|line| line.starts_with("layers"))
}

/// The facts for a script and for a person, and the warnings. Every mistake but the last is printed.
pub fn describe(path: &Path) -> Result<(Value, String, Vec<String>)> {
    let bank = Bank::load(path).map_err(|first| {
        let mut mistakes = Bank::options().mistakes(path);
        let last = mistakes.pop().unwrap_or(first);
        mistakes.iter().for_each(|mistake| eprintln!("foley: {mistake}"));
        last
    })?;
    let is_endless = |name| bank.is_endless(name) == Some(true);
    let parameters = bank.parameters().map(|it| {
        let range = it.range().map(|range| [*range.start(), *range.end()]);
        json!({ "name": it.name(), "labels": Vec::from_iter(it.labels()), "range": range })
    });
    let sounds = bank.sounds().iter().map(|it| {
        json!({ "name": it.name(), "seconds": it.duration().as_f64(), "bytes": it.memory_bytes() })
    });
    let json = json!({
        "kind": "bank", "bytes": bank.memory_bytes(),
        "events": Vec::from_iter(bank.events().map(|name| json!({ "name": name, "endless": is_endless(name) }))),
        "parameters": Vec::from_iter(parameters), "sounds": Vec::from_iter(sounds),
        "buses": Vec::from_iter(bank.buses()), "presets": Vec::from_iter(bank.presets()),
    });
    let events = bank.events().map(|name| {
        [name.into(), if is_endless(name) { "until released" } else { "ends by itself" }.into()]
    });
    let parameters = bank.parameters().map(|it| {
        let values = match it.range() {
            _ if it.labels().len() > 0 => Vec::from_iter(it.labels()).join(", "),
            Some(range) => format!("{} to {}", range.start(), range.end()),
            None => "any number".into(),
        };
        [it.name().into(), values]
    });
    let mix = [
        ["buses".into(), Vec::from_iter(bank.buses()).join(", ")],
        ["presets".into(), Vec::from_iter(bank.presets()).join(", ")],
    ];
    let text = format!(
        "a bank with {} sounds, in {}\n\nEvents\n{}\nParameters\n{}\nThe mix\n{}",
        bank.sounds().len(),
        bytes(bank.memory_bytes()),
        table(events),
        table(parameters),
        table(mix),
    );
    let own = format!("{}: ", path.display());
    let warnings = bank.warnings().iter().map(|it| it.to_string().trim_start_matches(&own).into());
    Ok((json, text, warnings.collect()))
}
