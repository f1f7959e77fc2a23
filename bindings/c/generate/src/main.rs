//! Fails unless `foley.h`, the C# declarations and `listing.txt` are what the source makes. With
//! `--write` it first writes them. It never takes a line out of the listing: that is a promise.

mod csharp;
mod declarations;
mod header;
mod listing;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn run(writes: bool) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let read = |path: &str| fs::read_to_string(root.join(path)).map(|it| it.replace("\r\n", "\n"));
    let plain = header::generate(&root)?;
    let declarations = declarations::parse(&plain)?;
    let listing = listing::list(&declarations);
    listing::check_nothing_is_lost(&read("listing.txt")?, &listing)?;

    let files = [
        ("include/foley.h", header::wrap(&plain)),
        ("listing.txt", listing),
        ("../csharp/src/Native.g.cs", csharp::write(&declarations)?),
    ];
    for (path, text) in files {
        match (read(path).is_ok_and(|old| old == text), writes) {
            (true, _) => {}
            (false, true) => fs::write(root.join(path), text)?,
            (false, false) => {
                Err(format!("{path} is out of date: run scripts/lint-bindings --write"))?
            }
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    match run(std::env::args().any(|argument| argument == "--write")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
