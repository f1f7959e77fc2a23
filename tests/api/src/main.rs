//! Holds foley to the public API in `listing.txt`. `scripts/api` runs this with the path of
//! rustdoc's JSON, and with Cargo's metadata on standard input.

mod listing;

use std::collections::BTreeSet;
use std::error::Error;
use std::process::ExitCode;
use std::{env, fs, io};

const LISTING: &str = "tests/api/listing.txt";

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let json = env::args().nth(1).ok_or("run this through scripts/api")?;
    let add = env::args().any(|argument| argument == "--add");
    let mut now = listing::items(&json)?;
    now.extend(listing::features(&serde_json::from_reader(io::stdin().lock())?));

    let listed = match fs::read_to_string(LISTING) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        text => text?,
    };
    let listed: BTreeSet<_> = listed.lines().map(String::from).collect();
    let (lost, new) = (&listed - &now, &now - &listed);
    lost.iter().for_each(|line| println!("- {line}"));
    new.iter().for_each(|line| println!("+ {line}"));

    if !lost.is_empty() {
        eprintln!("The lines marked - were removed or changed, which breaks users. Put them back.");
        return Ok(ExitCode::FAILURE);
    } else if !new.is_empty() && !add {
        eprintln!("The lines marked + are new. To promise them for good, run scripts/api --add.");
        return Ok(ExitCode::FAILURE);
    } else if add {
        let mut lines = Vec::from_iter(now.iter().map(String::as_str));
        lines.sort_by_key(|line| subject(line));
        fs::write(LISTING, lines.join("\n") + "\n")?;
    }
    println!("The public API matches the {} lines of {LISTING}.", now.len());
    Ok(ExitCode::SUCCESS)
}

/// The path that a line is about, so that a type's lines stand together.
fn subject(line: &str) -> &str {
    let line = line.split_once(" for foley").map_or(line, |(before, _)| &line[before.len()..]);
    let path = line.find("foley").map_or("", |start| &line[start..]);
    path.split([' ', '(', '<', '>']).next().unwrap_or(path).trim_end_matches(':')
}
