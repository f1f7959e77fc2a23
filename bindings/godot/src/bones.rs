//! Sets a skeleton's bones. The bindings check an object's life and class on every call, which
//! costs more than setting a bone does, so this checks once for the whole skeleton.
#![expect(unsafe_code, reason = "it calls Godot's methods through their pointers")]

use foley::Transform;
use foley::animation::{JointId, Pose};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use godot::sys;

thread_local! {
    /// For position, rotation and scale. The hashes are their signatures' in `extension_api.json`.
    static SETTERS: [sys::GDExtensionMethodBindPtr; 3] = [
        method("set_bone_pose_position", 1_530_502_735),
        method("set_bone_pose_rotation", 2_823_819_782),
        method("set_bone_pose_scale", 1_530_502_735),
    ];
}

fn method(name: &str, hash: i64) -> sys::GDExtensionMethodBindPtr {
    let (class, name) = (StringName::from("Skeleton3D"), StringName::from(name));
    // SAFETY: Godot is running, and both names outlive the call.
    let method = unsafe {
        sys::interface_fn!(classdb_get_method_bind)(class.string_sys(), name.string_sys(), hash)
    };
    assert!(!method.is_null(), "this Godot has no Skeleton3D.{name}");
    method
}

/// A Skeleton3D, with each bone's joint and what that bone was last given.
pub struct Bones {
    pub skeleton: Gd<Skeleton3D>,
    bones: Vec<(JointId, Transform)>,
}

impl Bones {
    pub fn new(skeleton: Gd<Skeleton3D>, joints: Vec<JointId>) -> Self {
        let (translation, rotation, scale) = ([f32::NAN; 3], [f32::NAN; 4], [f32::NAN; 3]);
        let unlike_any = Transform { translation, rotation, scale };
        Self { skeleton, bones: joints.into_iter().map(|joint| (joint, unlike_any)).collect() }
    }

    pub fn show(&mut self, pose: &Pose) {
        if !self.skeleton.is_instance_valid() {
            return;
        }
        let (object, [position, rotation, scale]) =
            (self.skeleton.obj_sys(), SETTERS.with(|it| *it));
        for (index, (joint, shown)) in (0_i64..).zip(&mut self.bones) {
            let Some(local) = pose.local(*joint) else { continue };
            let old = std::mem::replace(shown, local);
            let set = |setter, value: &[real]| {
                let arguments = [(&raw const index).cast(), value.as_ptr().cast()];
                // SAFETY: The skeleton is alive, and these methods run no script that could free it.
                // Each takes a 64-bit index, which it checks, and a vector or a quaternion, which
                // Godot lays out as these arrays. None returns anything.
                unsafe {
                    let call = sys::interface_fn!(object_method_bind_ptrcall);
                    call(setter, object, arguments.as_ptr(), std::ptr::null_mut());
                }
            };
            if old.translation != local.translation {
                set(position, &local.translation);
            }
            if old.rotation != local.rotation {
                set(rotation, &local.rotation);
            }
            if old.scale != local.scale {
                set(scale, &local.scale);
            }
        }
    }
}
