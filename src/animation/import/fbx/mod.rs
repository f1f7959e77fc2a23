//! From an FBX file, through ufbx, to a skeleton, curves and meshes.

mod meshes;
mod scene;
mod takes;

use self::scene::Scene;
use super::options::ModelOptions;
use super::place::within;
use super::source::SourceModel;
use crate::Result;
use crate::animation::limits::Allowance;
use crate::animation::model::Extras;

pub(super) fn read(bytes: &[u8], options: &ModelOptions) -> Result<SourceModel> {
    let limits = options.limits;
    let file = scene::open(bytes, limits, options.meshes)?;
    Allowance::new("clips", limits.nodes).spend(file.anim_stacks.len())?;
    let (scene, mut warnings) = (Scene::new(&file, limits)?, scene::losses(&file));
    let mut allowance = Allowance::new("numbers in keys", limits.values);
    let mut clips = Vec::new();
    for take in &file.anim_stacks {
        let clip = takes::clip(&scene, take, limits, &mut allowance);
        clips.push(
            clip.map_err(|cause| within(format_args!("take {:?}", &*take.element.name), cause))?,
        );
    }
    let meshes =
        if options.meshes { meshes::read(&scene, options, &mut warnings)? } else { Vec::new() };
    let extras = Extras { meshes: meshes.into(), ..Extras::default() };
    Ok(SourceModel { skeleton: scene.skeleton, clips, warnings, extras })
}
