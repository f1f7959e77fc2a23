//! The JSON Schema of controller files says what the reader says.

use foley::animation::Controller;
use serde_json::{Value, json};

use crate::support::{humanoid, slide, stick};

const SCHEMA: &str = include_str!("../../schemas/controller.schema.json");

fn toml(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(toml)).join(", ")),
        Value::Object(keys) => format!("{{ {} }}", pairs(keys, ", ")),
        other => other.to_string(),
    }
}

fn pairs(keys: &serde_json::Map<String, Value>, between: &str) -> String {
    Vec::from_iter(keys.iter().map(|(key, value)| format!("{key} = {}", toml(value)))).join(between)
}

/// What the reader says of a file's shape, as against its names and numbers.
fn complaint(file: &Value) -> Option<String> {
    let text = pairs(file.as_object().unwrap(), "\n");
    let error = Controller::from_bytes(text, &stick(&[slide("x", 1.0)])).err()?.to_string();
    let kinds = [
        "unknown field",
        "missing field",
        "unknown variant",
        "invalid type",
        "wanted string",
        "invalid length",
    ];
    kinds.iter().any(|kind| error.contains(kind)).then_some(error)
}

/// The names that a complaint says were expected.
fn expected(complaint: Option<String>) -> Vec<String> {
    let complaint = complaint.expect("it is refused");
    let mut names = Vec::from_iter(complaint.split('`').skip(3).step_by(2).map(String::from));
    names.sort();
    names
}

struct Walk {
    root: Value,
    keys: usize,
}

impl Walk {
    fn resolved(&self, schema: &Value) -> Value {
        schema["$ref"]
            .as_str()
            .map_or(schema, |path| self.root.pointer(&path[1..]).unwrap())
            .clone()
    }

    /// The least value that a schema allows.
    fn least(&self, schema: &Value) -> Value {
        let schema = self.resolved(schema);
        let required =
            schema["required"].as_array().into_iter().flatten().map(|key| key.as_str().unwrap());
        match schema["type"].as_str() {
            Some("object") => {
                required.map(|key| (key, self.least(&schema["properties"][key]))).collect()
            }
            Some("array") => (0..schema["minItems"].as_u64().unwrap_or(0))
                .map(|_| self.least(&schema["items"]))
                .collect(),
            Some("string") => schema["enum"].get(0).cloned().unwrap_or(json!("x")),
            Some("boolean") => json!(true),
            Some("number") if schema["const"].is_null() => json!(0.5),
            _ => json!(1),
        }
    }

    /// Checks one place in a file. `file` makes the least file that has a value there.
    fn check(&mut self, schema: &Value, file: &dyn Fn(Value) -> Value, path: &str) {
        let (schema, least) = (self.resolved(schema), self.least(schema));
        assert_eq!(complaint(&file(least.clone())), None, "{path}");
        let others = [("string", json!("x")), ("number", json!(0.5)), ("boolean", json!(true))];
        for (_, other) in others
            .into_iter()
            .filter(|(kind, _)| schema["type"].as_str().is_some_and(|it| it != *kind))
        {
            assert!(path.is_empty() || complaint(&file(other)).is_some(), "{path} has one type");
        }
        if let Some(choices) = schema["enum"].as_array() {
            let mut choices = Vec::from_iter(choices.iter().map(|it| it.as_str().unwrap()));
            choices.sort();
            assert_eq!(expected(complaint(&file(json!("?")))), choices, "{path}");
        }
        let with = |key: &str, value: Value| {
            let mut table = least.clone();
            table[key] = value;
            file(table)
        };
        if let Some(keys) = schema["properties"].as_object() {
            assert_eq!(schema["additionalProperties"], false);
            assert_eq!(
                expected(complaint(&with("zzz", json!(1)))),
                Vec::from_iter(keys.keys().cloned()),
                "{path}"
            );
            for key in least.as_object().unwrap().keys() {
                let mut without = least.clone();
                without.as_object_mut().unwrap().remove(key);
                assert!(
                    complaint(&file(without)).unwrap().contains("missing field"),
                    "{path}.{key}"
                );
            }
            // States and blends nest.
            for (key, inner) in
                keys.iter().filter(|(key, _)| path.matches(&format!(".{key}")).count() < 2)
            {
                assert!(self.resolved(inner)["description"].is_string(), "{path}.{key}");
                self.keys += 1;
                self.check(inner, &|value| with(key, value), &format!("{path}.{key}"));
            }
        } else if schema["type"] == "object" {
            self.check(
                &schema["additionalProperties"],
                &|value| with("x", value),
                &format!("{path}.*"),
            );
        } else if schema["type"] == "array" {
            let count = schema["minItems"].as_u64().unwrap_or(1) as usize;
            self.check(
                &schema["items"],
                &|value| file(vec![value; count].into()),
                &format!("{path}[]"),
            );
        }
    }
}

#[test]
fn the_schema_has_the_readers_keys_types_and_choices_and_requires_what_it_does() {
    let root: Value = serde_json::from_str(SCHEMA).unwrap();
    let mut walk = Walk { root: root.clone(), keys: 0 };
    walk.check(&root, &|file| file, "");
    assert!(walk.keys > 150);
}

#[test]
fn the_fuzzers_seed_with_an_action_games_keys_loads() {
    Controller::from_bytes(include_str!("../../fuzz/seeds/hero.toml"), &humanoid()).unwrap();
}
