//! `foley inspect`

use std::io::Read;
use std::path::{Path, PathBuf};

use foley::animation::{Bone, JointId, Model, Side};
use foley::audio::{LoadMode, Loudness, Sound};
use foley::{Error, ErrorKind, Result};
use serde_json::{Value, json};

use crate::terminal::{self, bytes, table};

/// Says what is in a sound, a model, a baked file, a bank, a controller or a capture, and what it will cost.
#[derive(clap::Args)]
pub struct Inspect {
    /// The file. Its kind is told by its content.
    file: PathBuf,
    /// Print JSON, for scripts.
    #[arg(long)]
    json: bool,
    /// The model to check a controller against. With this, the file is read as a controller.
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Show a capture in the inspector's page, until stopped.
    #[arg(long, conflicts_with_all = ["json", "model"])]
    serve: bool,
    /// The port for that [default: any that is free].
    #[arg(long, requires = "serve")]
    port: Option<u16>,
}

/// The same facts for a script and for a person.
struct Report {
    json: Value,
    text: String,
    warnings: Vec<String>,
}

impl Inspect {
    pub fn run(self) -> Result<String> {
        if self.serve {
            return crate::capture::serve(&self.file, self.port.unwrap_or(0));
        }
        let spinner = terminal::spinner("reading", &self.file);
        let Report { mut json, text, warnings } = match &self.model {
            Some(model) => controller(&self.file, &Model::load(model)?)?,
            None => any(&self.file)?,
        };
        drop(spinner);
        terminal::warn(&self.file, &warnings);
        json["warnings"] = warnings.into();
        Ok(if self.json {
            format!("{json}\n")
        } else {
            format!("{}: {text}", terminal::plain(&self.file.to_string_lossy()))
        })
    }
}

fn any(path: &Path) -> Result<Report> {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(4_096).read_to_end(&mut start));
    read.map_err(|error| Error::from(error).in_file(path.display()))?;
    let start = String::from_utf8_lossy(&start);
    let start = start.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    if start.starts_with("FOLEYCAP") {
        let (json, text) = crate::capture::describe(path)?;
        return Ok(Report { json, text, warnings: Vec::new() });
    }
    // Sounds are found by searching, which could find one in a model's buffers.
    if ["glTF", "{", "FOLEY", "Kaydara FBX", "; FBX", "HIERARCHY"]
        .iter()
        .any(|magic| start.starts_with(magic))
    {
        return model(Model::load(path)?);
    }
    if start.lines().any(|line| line.trim_start().starts_with("version") && line.contains('=')) {
        if crate::bank::is_controller(path) {
            crate::bad_usage("that looks like a controller: name its model with --model");
        }
        let (json, text, warnings) = crate::bank::describe(path)?;
        return Ok(Report { json, text, warnings });
    }
    sound(path).or_else(|error| match Model::load(path) {
        Ok(found) => model(found),
        // The model loader can name the foreign formats that artists send, and say what to export.
        Err(foreign)
            if error.kind() == ErrorKind::Unsupported && foreign.to_string().contains("; ") =>
        {
            Err(foreign)
        }
        _ => Err(error),
    })
}

fn sound(path: &Path) -> Result<Report> {
    let load = |mode| Sound::options().mode(mode).max_bytes(8 << 30).load(path);
    let sound = Sound::options().mode(LoadMode::Stream).measure_fully(true).load(path)?;
    let modes = [
        ("decoded", LoadMode::Decoded),
        ("adpcm", LoadMode::Adpcm),
        ("compressed", LoadMode::Compressed),
        ("stream", LoadMode::Stream),
    ];
    let memory =
        modes.map(|(name, mode)| (name, load(mode).ok().map(|sound| sound.memory_bytes())));
    let (rate, channels, frames, peak) =
        (sound.rate_hz(), sound.channels(), sound.frames(), sound.peak());
    let (seconds, region) = (sound.duration().as_f64(), sound.loop_region());
    let Loudness { integrated_lufs: lufs, true_peak_db, .. } = sound.loudness()?;
    let level = |it: Option<f32>, unit| it.map_or("none".into(), |it| format!("{it:.1} {unit}"));
    let json = json!({
        "kind": "sound", "rate": rate, "channels": channels, "frames": frames, "seconds": seconds, "peak": peak,
        "speaker_mask": sound.speaker_mask(), "lufs": lufs, "true_peak_db": true_peak_db,
        "loop": region.as_ref().map(|region| [region.start, region.end]),
        "bytes": Value::from_iter(memory),
    });
    let facts = [
        (
            "format",
            format!("{rate} Hz, {channels} channel{}", if channels == 1 { "" } else { "s" }),
        ),
        ("speaker mask", format!("{:#x}", sound.speaker_mask())),
        ("length", format!("{seconds:.3} s, {frames} frames")),
        (
            "peak",
            format!(
                "{:.1} dB, loudest at {:.2} s",
                20.0 * peak.log10(),
                sound.loudest_time().as_f64()
            ),
        ),
        ("true peak", level(true_peak_db, "dB")),
        ("loudness", level(lufs, "LUFS")),
        (
            "loop",
            region.map_or("none".into(), |region| {
                format!("frames {} up to {}", region.start, region.end)
            }),
        ),
    ];
    let memory =
        memory.map(|(mode, size)| [mode.to_owned(), size.map_or("too large".into(), bytes)]);
    let text = format!(
        "a sound\n{}\nMemory in each load mode\n{}",
        table(facts.map(|(name, fact)| [name.into(), fact])),
        table(memory)
    );
    Ok(Report { json, text, warnings: sound.warnings() })
}

/// The joints that look like feet: a person's two, or an animal's four.
fn feet(model: &Model) -> Vec<JointId> {
    let (skeleton, humanoid) = (model.skeleton(), model.humanoid());
    let both =
        |bone: fn(Side) -> Bone| [Side::Left, Side::Right].map(|side| humanoid.joint(bone(side)));
    let rest = foley::animation::Pose::new(skeleton);
    let height = |joint| rest.position(joint).map_or(0.0, |[_, y, _]| y);
    let feet: Vec<_> = both(Bone::Foot).into_iter().flatten().collect();
    let highest = feet.iter().map(|foot| height(*foot)).fold(f32::MIN, f32::max);
    // Rigs call an animal's front paws hands. They stand as low as its feet do.
    let paws = both(Bone::Hand).into_iter().flatten();
    let paws = paws.filter(|paw| height(*paw) < highest + 0.05 * skeleton.size());
    feet.into_iter().chain(paws).collect()
}

fn model(mut model: Model) -> Result<Report> {
    let (skeleton, feet, clips) = (model.skeleton().clone(), feet(&model), model.clips().to_vec());
    let name_of = |joint: JointId| skeleton.joints()[joint.index()].name();
    let mut clip_facts = Vec::new();
    let mut rows =
        vec![["clip", "name", "seconds", "packed", "footfalls, in seconds"].map(String::from)];
    for (index, clip) in clips.iter().enumerate() {
        let found = model.find_footfalls(clip.id(), "footfall", &feet).ok();
        let markers =
            model.clips()[index].markers().iter().filter(|marker| Some(marker.id()) == found);
        let footfalls: Vec<_> = markers
            .filter_map(|marker| Some((marker.time().as_f64(), name_of(marker.joint()?))))
            .collect();
        let (name, seconds) = (clip.name(), clip.duration().as_f64());
        clip_facts.push(json!({
            "index": index, "name": Some(name).filter(|name| !name.is_empty()), "seconds": seconds, "bytes": clip.memory_bytes(),
            "footfalls": Value::from_iter(footfalls.iter().map(|(time, joint)| json!({ "time": time, "joint": joint }))),
        }));
        let footfalls: Vec<_> =
            footfalls.iter().map(|(time, joint)| format!("{time:.2} {joint}")).collect();
        rows.push([
            index.to_string(),
            name.into(),
            format!("{seconds:.3}"),
            bytes(clip.memory_bytes()),
            footfalls.join(", "),
        ]);
    }
    let nodes = skeleton.joints();
    let joints: Vec<_> = nodes
        .iter()
        .map(|node| json!({ "name": node.name(), "parent": node.parent().map(JointId::index) }))
        .collect();
    let (skins, total) =
        (skeleton.skins().len(), clips.iter().map(|clip| clip.memory_bytes()).sum());
    let json = json!({
        "kind": "model", "nodes": nodes.len(), "skins": skins, "size": skeleton.size(), "error": model.tolerance(),
        "joints": joints, "clips": clip_facts,
        "bones": Value::from_iter(model.humanoid().bones().map(|(bone, joint)| (bone.to_string(), name_of(joint)))),
    });
    let facts = [
        ("nodes", format!("{}, in {skins} skin{}", nodes.len(), if skins == 1 { "" } else { "s" })),
        ("size", format!("{:.3} units", skeleton.size())),
        (
            "clips",
            format!(
                "{}, taking {} at an error of {:.2e}",
                clips.len(),
                bytes(total),
                model.tolerance()
            ),
        ),
    ];
    let text = format!(
        "a model\n{}\nNodes\n{}\nClips\n{}",
        table(facts.map(|(name, fact)| [name.into(), fact])),
        tree(&model),
        table(rows)
    );
    Ok(Report { json, text, warnings: model.warnings().to_vec() })
}

/// The nodes, each under its parent.
fn tree(model: &Model) -> String {
    let nodes = model.skeleton().joints();
    let mut children = vec![Vec::new(); nodes.len() + 1];
    for (index, node) in nodes.iter().enumerate().rev() {
        children[node.parent().map_or(nodes.len(), JointId::index)].push(index);
    }
    let mut stack: Vec<_> = children[nodes.len()].iter().map(|&root| (root, 0)).collect();
    table(std::iter::from_fn(|| {
        let (index, depth) = stack.pop()?;
        stack.extend(children[index].iter().map(|&child| (child, depth + 1)));
        Some([
            index.to_string(),
            format!("{:indent$}{}", "", nodes[index].name(), indent = depth.min(40)),
        ])
    }))
}

fn controller(path: &Path, model: &Model) -> Result<Report> {
    let outline = foley::animation::Outline::load(path, model)?;
    let column = |texts: &[String]| table(texts.iter().map(|text| [text.clone()]));
    let text = format!(
        "a controller\n\nParameters\n{}\nLayers\n{}\nStates\n{}\nTransitions\n{}",
        table(outline.parameters().map(|(name, kind)| [name.into(), kind.into()])),
        column(outline.layers()),
        table(outline.states().map(|(path, clips)| [path.into(), clips.join(", ")])),
        column(outline.transitions()),
    );
    if let Some(first) = outline.problems().first() {
        // The run fails, so standard output stays empty for scripts.
        let problems: Vec<_> = outline.problems().iter().map(Error::to_string).collect();
        eprintln!("{text}\nDoes not bind\n{}", column(&problems));
        return Err(first.clone().in_file(path.display()));
    }
    let parameters = outline.parameters().map(|(name, kind)| json!({ "name": name, "type": kind }));
    let states = outline.states().map(|(path, clips)| json!({ "path": path, "clips": clips }));
    let json = json!({
        "kind": "controller", "parameters": Value::from_iter(parameters), "layers": outline.layers(),
        "states": Value::from_iter(states), "transitions": outline.transitions(),
    });
    Ok(Report { json, text, warnings: Vec::new() })
}
