//! How much a file may ask for.

use std::io::Read;

use crate::Result;
use crate::error::error;

/// The most that a model file may hold. Past a limit, loading stops before it allocates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limits {
    pub file_bytes: usize,
    pub nodes: usize,
    pub values: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { file_bytes: 1 << 30, nodes: 1 << 16, values: 1 << 26 }
    }
}

/// What is left of one limit.
#[derive(Debug)]
pub(crate) struct Allowance {
    what: &'static str,
    limit: usize,
    spent: usize,
}

impl Allowance {
    pub fn new(what: &'static str, limit: usize) -> Self {
        Self { what, limit, spent: 0 }
    }

    pub fn left(&self) -> usize {
        self.limit.saturating_sub(self.spent)
    }

    pub fn spend(&mut self, amount: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(amount);
        match self.spent <= self.limit {
            true => Ok(()),
            false => Err(error!(TooLarge, "past the limit of {} {}", self.limit, self.what)),
        }
    }
}

pub(crate) fn read_limited(reader: impl Read, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    Allowance::new("bytes", limit).spend(bytes.len())?;
    Ok(bytes)
}
