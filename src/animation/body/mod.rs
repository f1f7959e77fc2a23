//! What is done to a pose after its layers: feet, looking, reaching and a ragdoll.
//!
//! Each is a function of a pose, its inputs and plain memory. The animator runs them in order.

mod feet;
mod ground;
mod look;
mod plan;
mod ragdoll;

pub(crate) use feet::{Feet, Foot, Gait, Leg, MOST_LEGS, Stance};
pub use ground::GroundQuery;
pub(crate) use ground::Plane;
pub(crate) use look::{Gazer, MOST_LOOKERS};
pub(crate) use plan::{Blink, BodyPlan, Dial, FacePlan, Gate, Grasp, LEVELS, Look, Reacher};
pub use ragdoll::{JointMotion, RagdollJoint};
pub(crate) use ragdoll::{Ragdoll, fit};
