//! Clips, poses, controllers and crowds.
//!
//! | To | Use |
//! |---|---|
//! | Load a character and its clips | [`Model`] |
//! | Play them on many characters, on several threads | [`Animation`] |
//! | Play them on one, from your own job system | [`Animator`] |
//! | Choose and blend clips by parameters | [`Controller`] |
//! | Read joints and skin matrices, and apply IK | [`Pose`] |
//! | Draw or skin its vertices | [`Mesh`] |
//! | Animate a prop, a light or any number | [`CurveAnimator`] |
//!
//! ```no_run
//! use foley::animation::{Animation, Model};
//!
//! let model = Model::load("hero.glb")?;
//! let mut animation = Animation::new();
//! let hero = animation.spawn(&model);
//! animation.play(hero, model.clip("walk")?);
//! animation.update(1.0 / 60.0);
//! let mut skin = [[0.0; 16]; 64];
//! animation.write_skin(hero, 0, &mut skin);
//! # Ok::<(), foley::Error>(())
//! ```

mod animator;
mod bits;
mod body;
mod controller;
mod cpu;
mod crowd;
mod curve;
mod import;
mod limits;
mod mesh;
mod model;
mod names;
mod pose;
pub(crate) mod steps;
mod stored;
mod writers;

pub use animator::{
    AnimationEvent, Animator, Cause, CharacterId, CharacterSnapshot, Detail, MarkerEvent, Montage,
    MontageEvent, Occurrence, Play, Playing, Scratch, StateEvent,
};
pub use body::{GroundQuery, JointMotion, RagdollJoint};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use controller::Outline;
pub(crate) use controller::ParamKind;
pub use controller::{
    Blend, Controller, ControllerBuilder, GoalId, Layer, LayerId, MontageId, Motion, ParamId,
    ParamValue, SectionId, SetId, State, StateId, Transition, TriggerId,
};
pub use crowd::{Animation, AnimationSnapshot, AnimationStats};
pub use curve::{Curve, CurveAnimator, CurveClip, CurveEvent, Interpolation, Marker, Target, Wrap};
pub use import::{ModelOptions, SourceModel};
pub use mesh::{Deformed, Material, Mesh, Morph, Skinning};
pub use model::{
    Binding, Bone, Clip, ClipId, Face, Finger, Humanoid, Model, Retarget, RootMotion, Side, Springs,
};
pub use names::{JointId, MarkerId};
pub use pose::{
    FloatId, Footing, Joint, Limb, LookAt, Pose, PoseEdits, Reach, Skeleton, Skin, SkinMatrix,
};
