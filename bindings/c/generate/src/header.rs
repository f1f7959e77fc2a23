//! The header: cbindgen's, with each function's thread and ownership stated.

use std::path::Path;

use cbindgen::{Builder, Config, Language, RenameRule, Style};

use crate::Result;

/// Rust holds these by shared reference behind a gate, but to C a call changes them.
const CHANGING: [&str; 4] = ["FoleyEngine", "FoleyAudio", "FoleyAnimation", "FoleyMixer"];
const WIDTH: usize = 100;

/// The header, with each declaration on one line.
pub fn generate(root: &Path) -> Result<String> {
    let mut config = Config {
        language: Language::C,
        style: Style::Both,
        cpp_compat: true,
        usize_is_size_t: true,
        no_includes: true,
        sys_includes: vec!["stddef.h".into(), "stdint.h".into()],
        include_guard: Some("FOLEY_H".into()),
        header: Some(include_str!("../preamble.h").trim_end().into()),
        after_includes: Some(include_str!("../macros.h").trim_end().into()),
        line_length: usize::MAX / 2,
        tab_width: 4,
        ..Config::default()
    };
    config.enumeration.rename_variants = RenameRule::QualifiedScreamingSnakeCase;

    let mut bytes = Vec::new();
    Builder::new()
        .with_config(config)
        .with_src(root.join("src/lib.rs"))
        .generate()?
        .write(&mut bytes);
    let mut text = String::from_utf8(bytes)?
        .replace("FOLEY_RESULT_OK", "FOLEY_OK")
        .replace("FOLEY_RESULT_", "FOLEY_ERROR_")
        // Every struct has a typedef, so only its own declaration needs the keyword.
        .replace("typedef struct ", "typedef\0")
        .replace("struct Foley", "Foley")
        .replace('\0', " struct ");
    for name in CHANGING {
        text = text.replace(&format!("const {name} *"), &format!("{name} *"));
    }

    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        if line.contains("foley_") && line.ends_with(");") && !line.starts_with(' ') {
            state_contract(&mut lines, line)?;
        }
        lines.push(line.into());
    }
    Ok(lines.join("\n") + "\n")
}

/// Completes the comment that `lines` end with, by what the function's first parameter is.
fn state_contract(lines: &mut Vec<String>, function: &str) -> Result<()> {
    let missing = |what: &str| format!("no comment says {what}: {function}");
    lines.pop().filter(|end| end == " */").ok_or_else(|| missing("anything"))?;
    let start = lines.iter().rposition(|line| line == "/**").unwrap_or_default();
    let find = |lines: &[String], key| lines[start..].iter().position(|line| line.starts_with(key));
    let (thread, ownership) = (find(lines, " * Thread:"), find(lines, " * Ownership:"));
    if thread.is_none() && ownership.is_none() {
        lines.push(" *".into());
    }
    if thread.is_none() {
        let first =
            function.split(['(', '*']).find(|it| !it.contains("foley_") && it.ends_with(' '));
        let rule = match first.unwrap_or_default().trim() {
            "FoleyEngine" | "FoleyAudio" | "FoleyAnimation" => {
                "any, but one call at a time on an owner. An engine and its halves are one owner."
            }
            "FoleyMixer" => {
                "any, but one call at a time on a mixer. It need not wait for its owner."
            }
            "const FoleyModel" => "any number at once, while none is changing the model.",
            shared if shared.starts_with("const Foley") => "any number at once.",
            _ => Err(missing("which thread may call it"))?,
        };
        lines.insert(ownership.map_or(lines.len(), |at| start + at), format!(" * Thread: {rule}"));
    }
    if ownership.is_none() {
        if function.contains("**") || function.starts_with("const char") {
            Err(missing("who owns what it gives"))?;
        }
        lines.push(" * Ownership: it keeps no pointer, and gives none.".into());
    }
    lines.push(" */".into());
    Ok(())
}

/// Puts each short comment on one line.
fn fold_comments(header: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in header.lines() {
        match &lines[..] {
            [.., open, words] if open.trim() == "/**" && line.trim() == "*/" => {
                let folded = format!("{open}{} */", words.trim().trim_start_matches('*'));
                lines.splice(lines.len() - 2.., [folded]);
            }
            _ => lines.push(line.into()),
        }
    }
    lines
}

/// Lays the header out for people, with long declarations broken between their parameters.
pub fn wrap(header: &str) -> String {
    let mut out = String::new();
    for line in fold_comments(header) {
        let is_long = line.len() > WIDTH && line.ends_with(");");
        let Some((name, parameters)) = line.rsplit_once('(').filter(|_| is_long) else {
            out += &format!("{line}\n");
            continue;
        };
        out += &format!("{name}(");
        let mut column = WIDTH;
        for parameter in parameters.split_inclusive(',').map(str::trim) {
            if column + 1 + parameter.len() > WIDTH {
                out += "\n   ";
                column = 3;
            }
            out += &format!(" {parameter}");
            column += 1 + parameter.len();
        }
        out += "\n";
    }
    out
}
