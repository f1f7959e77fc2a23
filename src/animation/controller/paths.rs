//! States' paths, such as `base/air/fall`, and finding one from its end.

use std::collections::HashMap;

use crate::Result;
use crate::animation::names::{find_unique, hash_name};
use crate::error::error;

#[derive(Debug, Default)]
pub(super) struct Paths {
    all: Vec<String>,
    /// Which might match a name: by the hash of the path within the layer, and of its last part.
    by_path: HashMap<u64, Vec<usize>>,
    by_end: HashMap<u64, Vec<usize>>,
}

fn within_layer(path: &str) -> &str {
    path.split_once('/').map_or(path, |(_, rest)| rest)
}

fn last_part(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, last)| last)
}

impl Paths {
    /// Adds the next state's.
    pub fn push(&mut self, path: String) {
        self.by_path.entry(hash_name(within_layer(&path))).or_default().push(self.all.len());
        self.by_end.entry(hash_name(last_part(&path))).or_default().push(self.all.len());
        self.all.push(path);
    }

    pub fn get(&self, state: usize) -> &str {
        &self.all[state]
    }

    /// Of the states from `first` on: the one whose path within its layer is `name`, or else the
    /// one whose path ends with it.
    pub fn find(&self, name: &str, first: usize) -> Result<usize> {
        let matching = |states: Option<&Vec<usize>>, fits: &dyn Fn(&str) -> bool| {
            let states = states.into_iter().flatten().copied();
            Vec::from_iter(states.filter(|at| *at >= first && fits(&self.all[*at])).take(2))
        };
        let mut found =
            matching(self.by_path.get(&hash_name(name)), &|path| within_layer(path) == name);
        if found.is_empty() {
            found = matching(self.by_end.get(&hash_name(last_part(name))), &|path| {
                path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
            });
        }
        match found[..] {
            [state] => Ok(state),
            [a, b] => Err(error!(
                Ambiguous,
                "state \"{name}\" could be {} or {}", self.all[a], self.all[b]
            )),
            _ => find_unique("state", name, self.all[first..].iter().map(String::as_str)),
        }
    }
}
