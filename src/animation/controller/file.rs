//! The controller file: TOML that says what the builders say.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::bound::Controller;
use super::define::{self, ControllerBuilder, MotionKind, ParamDefinition, Reference};
use super::ids::ParamKind;
use super::tables::{self, ClipSettings, Moment, Table, tables};
use super::text::{Text, on_line};
use crate::animation::curve::Wrap;
use crate::animation::limits::{Allowance, read_limited};
use crate::animation::model::Model;
use crate::error::error;
use crate::{Easing, Error, Result};

const MAX_BYTES: usize = 16 << 20;
const VERSION: f64 = 1.0;

/// # Files
impl Controller {
    /// Reads a controller file for a model.
    ///
    /// # Errors
    /// If the file cannot be read, has an unknown key or a bad value, or names something that the
    /// model lacks. The error gives the file, the line and the name.
    pub fn load(path: impl AsRef<Path>, model: &Model) -> Result<Self> {
        load(path.as_ref(), |text| Self::from_bytes(text, model))
    }

    /// Reads a controller file to its end.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_reader(reader: impl std::io::Read, model: &Model) -> Result<Self> {
        Self::from_bytes(read_limited(reader, MAX_BYTES)?, model)
    }

    /// Reads the text of a controller file: TOML, in UTF-8.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_bytes(text: impl AsRef<[u8]>, model: &Model) -> Result<Self> {
        parse(text.as_ref())?.build(model)
    }
}

tables! {
    File {
        version: f64,
        #[serde(default)] parameters: Table<Parameter>,
        #[serde(default)] clips: Table<ClipSettings>,
        #[serde(default)] layers: Vec<Layer>,
        #[serde(default)] sets: Table<Table<Text>>,
        #[serde(default)] goals: Table<tables::Goal>,
        #[serde(default)] montages: Table<tables::Montage>,
        #[serde(default)] warps: Table<tables::Warp>,
        feet: Option<tables::Feet>,
        #[serde(default)] looks: Vec<tables::Look>,
        #[serde(default)] reaches: Vec<tables::Reach>,
        ragdoll: Option<tables::Ragdoll>,
        springs: Option<tables::Springs>,
        face: Option<tables::Face>,
        #[serde(default)] avatar: bool,
    }
    Parameter {
        #[serde(rename = "type")] kind: KindName,
        default: Option<toml::Value>,
        damping: Option<f64>,
        expires: Option<f64>,
    }
    Layer {
        name: Text,
        weight: Option<f32>,
        #[serde(default)] mask: Table<f32>,
        additive: Option<Additive>,
        reference: Option<Moment>,
        space: Option<Space>,
        #[serde(default)] states: Vec<State>,
        #[serde(default)] transitions: Vec<Transition>,
    }
    State {
        name: Text,
        clip: Option<Text>,
        blend: Option<Blend>,
        wrap: Option<WrapName>,
        speed: Option<f32>,
        speed_by: Option<Text>,
        #[serde(default)] offset: f32,
        offset_by: Option<Text>,
        match_speed: Option<Text>,
        #[serde(default)] stride: f32,
        turn_by: Option<Text>,
        #[serde(default)] states: Vec<State>,
    }
    Blend { x: Option<Text>, y: Option<Text>, sync: Option<bool>, children: Vec<Child> }
    Child {
        clip: Option<Text>,
        blend: Option<Blend>,
        x: Option<f32>,
        y: Option<f32>,
        weight: Option<Text>,
        speed: Option<f32>,
    }
    Transition {
        from: Option<Text>,
        to: Text,
        when: Option<Text>,
        exit_time: Option<f32>,
        offset: Option<f32>,
        fade: Option<f64>,
        inertial: Option<f64>,
        easing: Option<EasingName>,
        interruptible: Option<bool>,
        sync: Option<bool>,
        #[serde(default)] restart: bool,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum KindName {
    Float,
    Int,
    Bool,
    Trigger,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Additive {
    FirstFrame,
    Rest,
    Reference,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum WrapName {
    Once,
    Loop,
    PingPong,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum EasingName {
    Linear,
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Space {
    Local,
    Model,
}

/// Hands a file's bytes to `make`, and names the file in any error.
pub(super) fn load<T>(path: &Path, make: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    let file = std::fs::File::open(path).map_err(Error::from);
    file.and_then(|file| make(read_limited(file, MAX_BYTES)?))
        .map_err(|error| error.in_file(path.display()))
}

pub(super) fn parse(bytes: &[u8]) -> Result<ControllerBuilder> {
    Allowance::new("bytes", MAX_BYTES).spend(bytes.len())?;
    let source = str::from_utf8(bytes).map_err(|cause| {
        let advice = error!(Malformed, "the text is not UTF-8; save it as UTF-8, as TOML requires");
        on_line(bytes, Some(cause.valid_up_to()), advice)
    })?;
    let other_version = |version: f64| {
        let origin = if version > VERSION { ", from a newer foley" } else { "" };
        let refusal = || {
            error!(
                Unsupported,
                "a controller of version {version}{origin}; this one reads {VERSION}"
            )
        };
        (version != VERSION).then(refusal)
    };
    let file: File = toml::from_str(source).map_err(|cause| {
        // Keys that a later version added are not misspellings.
        let version = source.parse::<toml::Table>().ok().and_then(|mut all| all.remove("version"));
        version.and_then(|version| other_version(version.try_into().ok()?)).unwrap_or_else(|| {
            let at = cause.span().map(|span| span.start);
            on_line(bytes, at, error!(Malformed, "{}", cause.message()))
        })
    })?;
    other_version(file.version).map_or(Ok(()), Err)?;

    let File {
        sets,
        goals,
        montages,
        warps,
        feet,
        looks,
        reaches,
        ragdoll,
        springs,
        face,
        avatar,
        ..
    } = file;
    let reader = Reader(bytes);
    let params = file.parameters.into_iter().map(|(name, p)| reader.parameter(name.into(), p));
    Ok(ControllerBuilder {
        params: params.collect::<Result<_>>()?,
        layers: file.layers.into_iter().map(|layer| reader.layer(layer)).collect::<Result<_>>()?,
        clips: file.clips.into_iter().map(|(name, settings)| (name.into(), settings)).collect(),
        tables: Arc::new(tables::Tables {
            sets,
            goals,
            montages,
            warps,
            feet,
            looks,
            reaches,
            ragdoll,
            springs,
            face,
            avatar,
        }),
        source: source.into(),
    })
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn refuse<T>(&self, name: &Text, problem: &str) -> Result<T> {
        Err(on_line(self.0, name.at, error!(Malformed, "\"{}\" {problem}", name.text)))
    }

    fn parameter(&self, name: Text, parameter: Parameter) -> Result<ParamDefinition> {
        use toml::Value::{Boolean, Float, Integer};
        let Parameter { kind, default, damping, expires } = parameter;
        let kind = match kind {
            KindName::Float => ParamKind::Float,
            KindName::Int => ParamKind::Int,
            KindName::Bool => ParamKind::Bool,
            KindName::Trigger => ParamKind::Trigger,
        };
        let default = match (kind, default) {
            (_, None) => 0.0,
            (ParamKind::Float | ParamKind::Int, Some(Integer(number))) => number as f64,
            (ParamKind::Float, Some(Float(number))) => number,
            (ParamKind::Int, Some(Float(number))) if number.fract() == 0.0 => number,
            (ParamKind::Bool, Some(Boolean(set))) => set.into(),
            _ => return self.refuse(&name, "has a default that does not suit its type"),
        };
        match (kind, damping, expires) {
            (ParamKind::Float, time, None)
            | (ParamKind::Trigger, None, time)
            | (_, None, time @ None) => {
                Ok(ParamDefinition { name, kind, default, time: time.unwrap_or(0.0).into() })
            }
            _ => {
                self.refuse(&name, "is of the wrong type: floats have damping, and triggers expire")
            }
        }
    }

    fn layer(&self, layer: Layer) -> Result<define::Layer> {
        let additive = match (layer.additive, layer.reference) {
            (None, None) => None,
            (Some(Additive::FirstFrame), None) => Some(Reference::FirstFrame),
            (Some(Additive::Rest), None) => Some(Reference::Rest),
            (Some(Additive::Reference), Some(pose)) => {
                Some(Reference::Clip(pose.clip, pose.time.into()))
            }
            _ => {
                return self
                    .refuse(&layer.name, "needs both `additive = \"reference\"` and `reference`");
            }
        };
        let transitions =
            layer.transitions.into_iter().map(|transition| self.transition(transition));
        Ok(define::Layer {
            name: layer.name,
            weight: layer.weight.unwrap_or(1.0),
            mask: layer.mask.into_iter().map(|(joint, weight)| (joint.into(), weight)).collect(),
            additive,
            model_space: layer.space == Some(Space::Model),
            states: self.states(layer.states)?,
            transitions: transitions.collect::<Result<_>>()?,
        })
    }

    fn states(&self, states: Vec<State>) -> Result<Vec<define::State>> {
        let state = |state: State| {
            let motion = self.motion(&state.name, state.clip, state.blend)?;
            Ok(define::State {
                name: state.name,
                motion: motion.map(|kind| define::Motion { kind, speed: 1.0 }),
                wrap: match state.wrap {
                    Some(WrapName::Once) => Wrap::Once,
                    Some(WrapName::PingPong) => Wrap::PingPong,
                    Some(WrapName::Loop) | None => Wrap::Loop,
                },
                speed: state.speed.unwrap_or(1.0),
                speed_by: state.speed_by,
                offset: state.offset,
                offset_by: state.offset_by,
                match_speed: state.match_speed,
                stride: state.stride,
                turn_by: state.turn_by,
                states: self.states(state.states)?,
            })
        };
        states.into_iter().map(state).collect()
    }

    fn motion(
        &self,
        state: &Text,
        clip: Option<Text>,
        blend: Option<Blend>,
    ) -> Result<Option<MotionKind>> {
        let blend = match (clip, blend) {
            (Some(clip), Some(_)) => return self.refuse(&clip, "cannot have a blend beside it"),
            (clip, None) => return Ok(clip.map(MotionKind::Clip)),
            (None, Some(blend)) => blend,
        };
        let shape = (blend.x.is_some(), blend.y.is_some(), blend.x.is_none());
        let child = |child: Child| {
            let name = child.clip.clone().unwrap_or_else(|| state.clone());
            if (child.x.is_some(), child.y.is_some(), child.weight.is_some()) != shape
                || shape.1 && shape.2
            {
                return self
                    .refuse(&name, "needs the axes of its blend: `x`, `x` and `y`, or `weight`");
            }
            let Some(kind) = self.motion(state, child.clip, child.blend)? else {
                return self.refuse(state, "has a child with no `clip` or `blend`");
            };
            let motion = define::Motion { kind, speed: child.speed.unwrap_or(1.0) };
            let place = [child.x, child.y].map(Option::unwrap_or_default);
            Ok(define::Child { motion, place, weight: child.weight })
        };
        Ok(Some(MotionKind::Blend(define::Blend {
            children: blend.children.into_iter().map(child).collect::<Result<_>>()?,
            axes: blend.x.into_iter().chain(blend.y).collect(),
            synced: blend.sync.unwrap_or(true),
        })))
    }

    fn transition(&self, transition: Transition) -> Result<define::Transition> {
        if transition.fade.is_some() && transition.inertial.is_some() {
            return self.refuse(&transition.to, "is reached by `fade` or by `inertial`, not both");
        }
        Ok(define::Transition {
            from: transition.from.filter(|from| from.text != "*"),
            to: transition.to,
            when: transition.when.into_iter().collect(),
            exit_time: transition.exit_time,
            offset: transition.offset,
            fade: transition.fade.or(transition.inertial).unwrap_or(0.0).into(),
            easing: match transition.easing {
                Some(EasingName::In) => Easing::In,
                Some(EasingName::Out) => Easing::Out,
                Some(EasingName::InOut) => Easing::InOut,
                Some(EasingName::Linear) | None => Easing::Linear,
            },
            inertial: transition.inertial.is_some(),
            interruptible: transition.interruptible.unwrap_or(true),
            synced: transition.sync.unwrap_or(true),
            restart: transition.restart,
        })
    }
}
