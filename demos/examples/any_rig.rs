//! Plays one rig's clips on others, with guessed bone maps. Each character rolls with root motion,
//! walks up steps with its feet planted and its head turned, and is drawn at each footfall.

use std::path::PathBuf;

use clap::Parser;
use foley::Transform;
use foley::animation::{
    Animator, Bone, Footing, LookAt, Model, Play, Retarget, RootMotion, Scratch, Side, Wrap,
};
use glam::Vec3;

#[derive(Parser)]
struct Arguments {
    /// The model that has the clips.
    #[arg(long, default_value = "assets/humanoid.glb")]
    source: PathBuf,
    #[arg(long, default_value = "walk")]
    walk: String,
    #[arg(long, default_value = "roll")]
    roll: String,
    /// The models to play them on.
    #[arg(default_value = "assets/humanoid.glb")]
    targets: Vec<PathBuf>,
    /// Where to write a contact sheet, as a PNG.
    #[arg(long)]
    sheet: Option<PathBuf>,
}

/// Stands in for the game's ray casts.
fn steps(z: f32) -> f32 {
    0.1 * (z / 0.5).floor()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Arguments::parse();
    let source = Model::load(&arguments.source)?;
    let how = Retarget::new(&source);
    let mut sheet = foley_demos::sheet::Sheet::new(10, 2 * arguments.targets.len() as u32);
    let mut scratch = Scratch::new();
    for path in &arguments.targets {
        let mut model = Model::load(path)?;
        let map = model.humanoid();
        let bone = |bone| map.joint(bone).ok_or(format!("found no {bone:?}"));
        let (hips, head) = (bone(Bone::Hips)?, bone(Bone::Head)?);
        let legs =
            [map.leg(model.skeleton(), Side::Left)?, map.leg(model.skeleton(), Side::Right)?];
        let mut borrow = |name| model.retarget(name, source.clip(name)?, &how);
        let (walk, roll) = (borrow(&arguments.walk)?.clip(), borrow(&arguments.roll)?);
        roll.warnings().iter().for_each(|warning| eprintln!("{}: {warning}", path.display()));
        model.extract_root_motion(roll.clip(), RootMotion::of(hips))?;
        model.find_footfalls(walk, "step", &legs.map(|leg| leg.end()))?;
        let [walk, rolling] = [walk, roll.clip()].map(|clip| model.get(clip).expect("just added"));

        let (mut hero, mut place) = (Animator::new(&model), Vec3::ZERO);
        hero.play(Play::new(rolling.id()).wrap(Wrap::Once));
        for _ in 0..10 {
            hero.advance(rolling.duration().as_f32() / 10.0);
            place += Vec3::from(hero.take_root_motion().translation);
            hero.evaluate(&mut scratch);
            sheet.draw(hero.pose(), Vec3::ZERO);
            sheet.ground(|_| 0.0);
        }
        let (bones, unbound) = (map.bones().count(), roll.unbound().len());
        println!(
            "{}: {bones} bones, {unbound} joints unbound, rolled {:.2}",
            path.display(),
            place.z
        );

        hero.play(walk.id());
        for frame in 0..8 {
            hero.advance(walk.duration().as_f32() / 8.0);
            hero.evaluate(&mut scratch);
            let (pose, z) = (hero.pose_mut(), 0.15 * frame as f32);
            let place = Vec3::new(0.0, steps(z), z);
            pose.set_placement(Transform::at(place));
            let feet = legs.map(|leg| {
                let [x, _, z] = pose.world_position(leg.end()).unwrap_or_default();
                Footing::new(leg, [x, steps(z), z])
            });
            pose.plant_feet(hips, &feet);
            pose.look_at(head, LookAt::new([2.0, 3.0, 2.0]).max_angle(1.0));
            sheet.draw(pose, place);
            sheet.ground(steps);
        }
        hero.pose_mut().set_placement(Transform::IDENTITY);
        for footfall in walk.markers().iter().cycle().take(2) {
            hero.play(Play::new(walk.id()).skip(footfall.time()));
            hero.evaluate(&mut scratch);
            sheet.draw(hero.pose(), Vec3::ZERO);
            sheet.ground(|_| 0.0);
        }
    }
    arguments.sheet.map_or(Ok(()), |path| sheet.save(&path))
}
