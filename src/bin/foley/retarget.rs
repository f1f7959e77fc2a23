//! `foley retarget`

use std::path::{Path, PathBuf};

use foley::Result;
use foley::animation::{self, Bone, Humanoid, Model};

use crate::reading::Reading;
use crate::{bake, output, terminal};

/// Refits one humanoid's clips to another, and bakes the target's nodes with those clips alone.
#[derive(clap::Args)]
pub struct Retarget {
    /// The model that has the clips.
    source: PathBuf,
    /// The model that is to play them.
    #[arg(long, value_name = "TARGET")]
    onto: PathBuf,
    /// The file to write. It is written whole or not at all.
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// A model that has the source's joints, by name, in a T or A pose.
    #[arg(long, value_name = "MODEL")]
    reference: Option<PathBuf>,
    /// The same for the target.
    #[arg(long, value_name = "MODEL")]
    target_reference: Option<PathBuf>,
    /// Corrects the source's bone map, as in leftFoot=Ankle_L. No joint leaves the bone out.
    #[arg(long, value_name = "BONE=JOINT", value_parser = correction)]
    map: Vec<(Bone, String)>,
    /// The same for the target.
    #[arg(long, value_name = "BONE=JOINT", value_parser = correction)]
    target_map: Vec<(Bone, String)>,
    /// Points each limb exactly as the source's, even if a hand or foot then loses its contact.
    #[arg(long)]
    no_contacts: bool,
    /// Bakes the target's meshes and their textures too.
    #[arg(long)]
    meshes: bool,
    #[command(flatten)]
    reading: Reading,
}

fn correction(text: &str) -> Result<(Bone, String), String> {
    let (bone, joint) = text.split_once('=').ok_or("expected BONE=JOINT")?;
    Ok((bone.parse().map_err(|error: foley::Error| error.to_string())?, joint.into()))
}

fn corrected(model: &Model, path: &Path, corrections: &[(Bone, String)]) -> Result<Humanoid> {
    corrections.iter().try_fold(model.humanoid(), |map, (bone, name)| {
        let joint = (!name.is_empty()).then(|| model.joint(name)).transpose();
        Ok(map.with(*bone, joint.map_err(|error| error.in_file(path.display()))?))
    })
}

impl Retarget {
    pub fn run(self) -> Result<String> {
        let inputs = [&self.source, &self.onto].into_iter();
        let inputs = inputs.chain(&self.reference).chain(&self.target_reference);
        output::refuse_to_replace(&self.out, inputs.flat_map(|path| bake::files_of(path)));
        let spinner = terminal::spinner("retargeting", &self.source);
        let loader = self.reading.options();
        let (source, target) =
            (loader.load(&self.source)?, loader.clone().meshes(self.meshes).load(&self.onto)?);
        if source.clips().is_empty() {
            let error = foley::Error::new(foley::ErrorKind::NotFound, "it has no clips");
            return Err(error.in_file(self.source.display()));
        }
        let theirs = corrected(&source, &self.source, &self.map)?;
        let ours = corrected(&target, &self.onto, &self.target_map)?;
        let mut how = animation::Retarget::new(&source)
            .source_map(theirs.clone())
            .target_map(ours.clone())
            .contacts(!self.no_contacts);
        if let Some(path) = &self.reference {
            how = how.reference(&loader.load(path)?);
        }
        if let Some(path) = &self.target_reference {
            how = how.target_reference(&loader.load(path)?);
        }
        let pair = format!("{} onto {}", self.source.display(), self.onto.display());
        let (model, bindings) = target.retarget_all(&how).map_err(|error| error.in_file(&pair))?;
        drop(spinner);

        terminal::warn(&self.source, source.warnings());
        let mut seen = std::collections::HashSet::new();
        let warnings = bindings.iter().flat_map(|binding| binding.warnings());
        let warnings: Vec<_> = warnings.filter(|it| seen.insert(*it)).cloned().collect();
        terminal::warn(Path::new(&pair), &warnings);
        let bytes = model.to_bytes();
        bake::write_whole(&self.out, &bytes)?;

        let bones = theirs.bones().chain(ours.bones()).map(|(bone, _)| bone);
        let rows = std::collections::BTreeSet::from_iter(bones).into_iter().map(|bone| {
            let name = |model: &Model, map: &Humanoid| {
                map.joint(bone)
                    .map_or("-", |at| model.skeleton().joints()[at.index()].name())
                    .to_owned()
            };
            [bone.to_string(), name(&source, &theirs), name(&target, &ours)]
        });
        Ok(format!(
            "{}{}: {} clips, {}\n",
            terminal::table(
                [["bone", "source", "target"].map(String::from)].into_iter().chain(rows)
            ),
            terminal::plain(&self.out.to_string_lossy()),
            bindings.len(),
            terminal::bytes(bytes.len())
        ))
    }
}
