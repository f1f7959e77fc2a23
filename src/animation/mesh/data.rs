//! A mesh's numbers, and what makes them safe to skin.

use std::sync::Arc;

use crate::Result;
use crate::error::error;

/// The most joints that move one vertex.
pub(crate) const MOST_WEIGHTS: usize = 8;

/// What a mesh looks like, as far as foley reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub(crate) name: String,
    pub(crate) base_color: [f32; 4],
    pub(crate) texture_bytes: Option<Arc<[u8]>>,
    pub(crate) texture_path: Option<String>,
}

impl Default for Material {
    fn default() -> Self {
        Self { name: String::new(), base_color: [1.0; 4], texture_bytes: None, texture_path: None }
    }
}

impl Material {
    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Linear red, green, blue and opacity. It multiplies the texture and the vertices' colours.
    pub fn base_color(&self) -> [f32; 4] {
        self.base_color
    }

    /// The image file of its base colour, still encoded, if that is inside the model's file.
    pub fn texture_bytes(&self) -> Option<&[u8]> {
        self.texture_bytes.as_deref()
    }

    /// Otherwise that file's path from the model's folder. It is never absolute, and foley does not
    /// open it.
    pub fn texture_path(&self) -> Option<&str> {
        self.texture_path.as_deref()
    }
}

/// A morph target, or blend shape: what it adds to some vertices at a weight of 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Morph {
    pub(crate) name: String,
    pub(crate) vertices: Vec<u32>,
    pub(crate) positions: Vec<[f32; 3]>,
    pub(crate) normals: Vec<[f32; 3]>,
}

impl Morph {
    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The vertices that it moves.
    pub fn vertices(&self) -> &[u32] {
        &self.vertices
    }

    /// What it adds to the position of each.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// What it adds to the normal of each. Empty if it leaves them alone.
    pub fn normals(&self) -> &[[f32; 3]] {
        &self.normals
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Vertices {
    pub indices: Vec<u32>,
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub tangents: Vec<[f32; 4]>,
    pub uvs: Vec<[f32; 2]>,
    pub colors: Vec<[f32; 4]>,
    pub joints: Vec<u16>,
    pub weights: Vec<f32>,
    pub dual_shares: Vec<f32>,
    pub morphs: Vec<Morph>,
    /// The highest of `joints`, once they are settled.
    pub last_joint: u16,
}

impl Vertices {
    pub fn weights_per_vertex(&self) -> usize {
        self.weights.len() / self.positions.len().max(1)
    }

    /// Adds the next vertex's heaviest joints, as a `width` of them whose weights add up to 1.
    pub fn push_weights(&mut self, pulls: &mut Vec<(u16, f32)>, width: usize) {
        let first = pulls.first().map_or(0, |pull| pull.0);
        pulls.retain(|pull| pull.1 > 0.0);
        pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
        pulls.truncate(width);
        if pulls.is_empty() {
            pulls.push((first, 1.0));
        }
        let total: f32 = pulls.iter().map(|pull| pull.1).sum();
        pulls.resize(width, (0, 0.0));
        self.joints.extend(pulls.iter().map(|pull| pull.0));
        self.weights.extend(pulls.iter().map(|pull| pull.1 / total));
    }

    fn shrink(&mut self) {
        self.indices.shrink_to_fit();
        self.positions.shrink_to_fit();
        self.normals.shrink_to_fit();
        self.tangents.shrink_to_fit();
        self.uvs.shrink_to_fit();
        self.colors.shrink_to_fit();
        self.joints.shrink_to_fit();
        self.weights.shrink_to_fit();
    }

    /// Checks every list and index, given how many joints the skin has.
    pub(super) fn settle(&mut self, joints: Option<usize>) -> Result<()> {
        if joints.is_none() {
            (self.joints, self.weights, self.dual_shares) = Default::default();
        }
        self.shrink();
        let (count, width) = (self.positions.len(), self.weights_per_vertex());
        let lengths = [self.normals.len(), self.tangents.len(), self.uvs.len(), self.colors.len()];
        let fits = |morph: &Morph| {
            morph.positions.len() == morph.vertices.len()
                && [0, morph.vertices.len()].contains(&morph.normals.len())
        };
        if !lengths.iter().chain([&self.dual_shares.len()]).all(|it| [0, count].contains(it))
            || [self.joints.len(), self.weights.len()] != [count * width; 2]
            || joints.is_some() && ![4, MOST_WEIGHTS].contains(&width)
            || !self.indices.len().is_multiple_of(3)
            || !self.morphs.iter().all(fits)
        {
            return Err(error!(Malformed, "its lists of values differ in length"));
        }
        let mut indices = self.indices.iter().chain(self.morphs.iter().flat_map(|it| &it.vertices));
        if let Some(index) = indices.find(|index| **index as usize >= count) {
            return Err(error!(Malformed, "it uses vertex {index}, and has only {count}"));
        }
        self.last_joint = self.joints.iter().copied().max().unwrap_or(0);
        if joints.is_some_and(|joints| usize::from(self.last_joint) >= joints) {
            return Err(error!(
                Malformed,
                "it uses joint {}, which its skin lacks", self.last_joint
            ));
        }
        // Exporters leave NaN where a triangle has no area, and that spoils only its shading.
        let morphed = self.morphs.iter_mut().map(|morph| morph.normals.as_flattened_mut());
        let shading = [self.normals.as_flattened_mut(), self.tangents.as_flattened_mut()];
        let paint = [self.uvs.as_flattened_mut(), self.colors.as_flattened_mut()];
        for number in shading.into_iter().chain(paint).chain(morphed).flatten() {
            *number = if number.is_finite() { *number } else { 0.0 };
        }
        let morphed = self.morphs.iter().map(|morph| morph.positions.as_flattened());
        let mut places = morphed.chain([self.positions.as_flattened()]).flatten();
        let mut shares = self.weights.iter().chain(&self.dual_shares);
        match places.all(|it| it.is_finite()) && shares.all(|it| (0.0..=1.0).contains(it)) {
            true => Ok(()),
            false => Err(error!(Malformed, "a position or a weight is NaN or infinite")),
        }
    }
}
