//! The public API as lines, each of them a promise. A break takes a line away, even where it is
//! made by adding something, and other growth only brings new lines.

use std::collections::BTreeSet;
use std::error::Error;

use public_api::{Builder, PublicItem};
use serde_json::Value;

/// The compiler's own traits, which come and go with its version.
const UNSTABLE: [&str; 4] = ["Freeze", "UnsafeUnpin", "StructuralPartialEq", "TrivialClone"];

/// Every public item in a file of rustdoc's JSON.
pub fn items(path: &str) -> Result<BTreeSet<String>, Box<dyn Error>> {
    let api = Builder::from_rustdoc_json(path).omit_blanket_impls(true).build()?;
    let json = serde_json::from_slice(&std::fs::read(path)?)?;
    let docs = Docs { json, public: api.items().map(|item| item.id().0.into()).collect() };
    Ok(api.items().flat_map(|item| docs.promises(item)).collect())
}

/// The features in Cargo's metadata, and which others each turns on.
pub fn features(metadata: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    let foley = each(&metadata["packages"]).find(|package| package["name"] == "foley");
    let features = &foley.expect("foley is in its workspace")["features"];
    for (name, enables) in features.as_object().into_iter().flatten() {
        let ours = each(enables).filter_map(Value::as_str).filter(|f| features.get(f).is_some());
        lines.push(format!("feature {name}"));
        lines.extend(ours.map(|other| format!("feature {name} enables {other}")));
    }
    lines
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

struct Docs {
    json: Value,
    public: BTreeSet<u64>,
}

impl Docs {
    fn get(&self, id: impl ToString) -> &Value {
        &self.json["index"][id.to_string()]
    }

    fn promises(&self, item: &PublicItem) -> Vec<String> {
        let this = self.get(item.id().0);
        let inner = &this["inner"];
        if let Some(block) = inner.get("impl") {
            let name = block["trait"]["path"].as_str().and_then(|path| path.rsplit("::").next());
            if block["is_negative"] == true || name.is_none_or(|name| UNSTABLE.contains(&name)) {
                return Vec::new();
            }
        }
        // The line for a trait's impl stands for its methods.
        let owner = item.parent_id().map(|id| &self.get(id.0)["inner"]["impl"]["trait"]);
        if owner.is_some_and(Value::is_object) && inner.get("function").is_some() {
            return Vec::new();
        }

        let mut line = self.shorten_paths(&item.to_string());
        if inner.get("struct").is_some() && !line.contains("(pub ") && !line.contains(", pub ") {
            // How private fields are laid out is no promise.
            line.truncate(line.find("(_").unwrap_or(line.len()));
        }
        let mut lines = vec![line.replacen("pub const fn ", "pub fn ", 1), line.clone()];
        if inner["trait"]["is_dyn_compatible"] == true {
            lines.push(format!("{line} is dyn compatible"));
        }
        lines.extend(self.closed_set(this).map(|set| format!("{line} {set}")));
        lines
    }

    /// The members that users must spell out in full, so that there can never be another.
    fn closed_set(&self, item: &Value) -> Option<String> {
        if each(&item["attrs"]).any(|attribute| attribute == "non_exhaustive") {
            return None;
        }
        let (kind, inner) = item["inner"].as_object()?.iter().next()?;
        let (verb, members) = match kind.as_str() {
            "trait" => ("requires", &inner["items"]),
            "enum" => ("has only", &inner["variants"]),
            "struct" if inner["kind"] == "unit" => ("has only", &Value::Null),
            "struct" | "variant" => {
                // A tuple's fields are in its own line.
                let named = inner["kind"].get("plain").or(inner["kind"].get("struct"))?;
                ("has only", named.get("fields").filter(|_| named["has_stripped_fields"] == false)?)
            }
            _ => return None,
        };
        let is_provided = |member: &Value| {
            member["function"]["has_body"] == true
                || !member["assoc_const"]["value"].is_null()
                || !member["assoc_type"]["type"].is_null()
        };
        let members = each(members).map(|id| self.get(id)).filter(|m| !is_provided(&m["inner"]));
        let names: BTreeSet<_> = members.filter_map(|member| member["name"].as_str()).collect();
        Some(format!("{verb} {{{}}}", Vec::from_iter(names).join(", ")))
    }

    /// Takes out the modules that are private, in the standard library and in foley.
    fn shorten_paths(&self, line: &str) -> String {
        let in_path = |c: char| c.is_alphanumeric() || "_:".contains(c);
        let shorten = |piece: &str| {
            let path = piece.trim_end_matches(|c| !in_path(c) || c == ':');
            let parts: Vec<_> = path.split("::").collect();
            let short = match parts[..] {
                ["core" | "alloc" | "std", module, .., "Error"] => format!("{module}::Error"),
                ["core" | "alloc" | "std", .., name] => name.into(),
                ["foley", .., name] if self.is_unnameable(&parts) => format!("foley::_::{name}"),
                _ => path.into(),
            };
            short + &piece[path.len()..]
        };
        line.split_inclusive(|c| !in_path(c)).map(shorten).collect()
    }

    /// Whether a path is that of an item that is not exported, such as a trait that seals another.
    fn is_unnameable(&self, path: &[&str]) -> bool {
        let mut paths = self.json["paths"].as_object().into_iter().flatten();
        paths.any(|(id, item)| {
            item["crate_id"] == 0
                && each(&item["path"]).eq(path)
                && id.parse().is_ok_and(|id| !self.public.contains(&id))
        })
    }
}
