//! The header as one line for each promise, so that any change but an addition loses a line.

use std::collections::BTreeSet;

use crate::Result;
use crate::declarations::{Declaration, Form, Member};

fn types(parameters: &[Member]) -> String {
    Vec::from_iter(parameters.iter().map(|it| it.kind.as_str())).join(", ")
}

pub fn list(declarations: &[Declaration]) -> String {
    let mut lines = BTreeSet::new();
    for Declaration { name, form, .. } in declarations {
        let mut add = |line: String| _ = lines.insert(format!("{name}: {line}\n"));
        match form {
            Form::Macro(_) if name == "FOLEY_VERSION" => add("macro".into()),
            Form::Macro(value) => add(format!("macro {value}")),
            Form::Alias(kind) => add(format!("is {kind}")),
            Form::Opaque => add("opaque".into()),
            Form::Enum(variants) => {
                variants.iter().for_each(|it| add(format!("{} = {}", it.name, it.kind)));
            }
            Form::Struct(fields) => {
                // The caller states an event's size beside the array.
                if fields[0].name != "size" && name != "FoleyEvent" {
                    add(format!("has only {} fields", fields.len()));
                }
                for (at, it) in fields.iter().enumerate() {
                    add(format!("field {at:02} is {} {}", it.kind, it.name));
                }
            }
            Form::Callback(gives, takes) => add(format!("callback ({}) -> {gives}", types(takes))),
            Form::Function(gives, takes) => add(format!("({}) -> {gives}", types(takes))),
        }
    }
    lines.into_iter().collect()
}

pub fn check_nothing_is_lost(old: &str, new: &str) -> Result<()> {
    let new = BTreeSet::from_iter(new.lines());
    let lost = Vec::from_iter(old.lines().filter(|line| !new.contains(line)));
    match lost.is_empty() {
        true => Ok(()),
        false => Err(format!("foley.h has lost or changed:\n{}", lost.join("\n")).into()),
    }
}
