//! The flags of every command that reads a model.

use foley::animation::{Model, ModelOptions};

use crate::number_in;

#[derive(clap::Args)]
pub struct Reading {
    /// How many metres one unit of a BVH file is, such as 0.01 [default: its numbers are kept].
    #[arg(long, value_name = "METRES", value_parser = number_in(1e-12..=1e12))]
    unit: Option<f64>,
}

impl Reading {
    pub fn options(&self) -> ModelOptions {
        Model::options().bvh_unit(self.unit.unwrap_or(1.0) as f32)
    }
}
