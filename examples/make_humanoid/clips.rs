//! The clips, as functions of the share of their length that has passed.
//!
//! The walk (1 s, 1.2 m/s) and the run (2/3 s, 3.3 m/s) are on the spot. In both, the left foot
//! lands a tenth of the way through and the right six tenths, and neither slips while it is down.

use std::f32::consts::{PI, TAU};

use glam::vec3;

use crate::rig::{ARMS, CHEST, HEAD, HIPS, LEGS, OUT, Pose, ROOT, SPINE};

pub const FRAMES_PER_SECOND: f32 = 30.0;

/// A name, a length in frames, and the pose at a share of that length.
pub type Clip = (&'static str, usize, fn(&mut Pose, f32));

pub const ALL: [Clip; 8] = [
    ("idle", 75, idle),
    ("walk", 30, |pose, t| stride(pose, t, 0.0)),
    ("run", 20, |pose, t| stride(pose, t, 1.0)),
    ("wave", 45, wave),
    ("jump", 33, jump),
    ("reload", 42, reload),
    ("hit", 12, hit),
    ("roll", 36, roll),
];

/// What a hero has besides.
pub const FIGHTING: [Clip; 4] =
    [("aim", 1, aim), ("swing", 21, swing), ("kick", 27, kick), ("fall", 45, fall)];

/// Rises smoothly from 0 at `from` to 1 at `to`.
fn ramp(t: f32, from: f32, to: f32) -> f32 {
    let t = ((t - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Rises from `from` to `peak`, and falls again by `to`.
fn bump(t: f32, from: f32, peak: f32, to: f32) -> f32 {
    ramp(t, from, peak) - ramp(t, peak, to)
}

fn idle(pose: &mut Pose, t: f32) {
    let breath = (t * TAU).sin();
    pose.offsets[HIPS] += vec3(0.012 * breath, -0.015, 0.0);
    pose.turn(CHEST, 0.02 * breath, 0.0, 0.015 * breath);
    pose.turn(HEAD, -0.02 * breath, 0.1 * breath, 0.0);
    (0..2).for_each(|side| pose.arm(side, 0.03 * breath, 0.07, 0.18));
    pose.stand();
}

/// A walk at `pace` 0 and a run at 1.
fn stride(pose: &mut Pose, t: f32, pace: f32) {
    let mix = |walk: f32, run: f32| walk + (run - walk) * pace;
    let (phase, down, length) = (t - 0.1, mix(0.6, 0.35), mix(1.2, 2.2));
    let swing = (phase * TAU).cos();
    let bob = (2.0 * TAU * (phase - mix(0.28, 0.42))).cos();
    pose.offsets[HIPS] +=
        vec3(0.015 * (phase * TAU).sin(), mix(-0.04, -0.06) + mix(0.025, 0.04) * bob, 0.0);
    pose.turn(HIPS, mix(0.02, 0.12), -0.09 * swing, 0.0);
    pose.turn(SPINE, mix(0.02, 0.08), 0.08 * swing, 0.0);
    pose.turn(CHEST, 0.02, mix(0.09, 0.2) * swing, 0.0);
    pose.turn(HEAD, mix(-0.04, -0.16), mix(-0.08, -0.19) * swing, 0.0);
    for (side, out) in OUT.into_iter().enumerate() {
        let ahead = -swing * out;
        pose.arm(side, mix(0.38, 0.7) * ahead - 0.15 * pace, 0.1, mix(0.35, 1.45) + 0.2 * ahead);
        let own = (phase + 0.5 * side as f32).rem_euclid(1.0);
        let (front, push) = (length * down * mix(0.42, 0.36), mix(0.6, 0.8));
        // How far through its swing the foot is. Seen from the ground it eases one stride on.
        let air = ((own - down) / (1.0 - down)).max(0.0);
        let forward = front + length * (ramp(air, 0.0, 1.0) - own);
        let up = mix(0.07, 0.27) * (PI * air.powf(0.75)).sin().max(0.0);
        pose.foot(side, forward, up, push * (ramp(own, 0.5 * down, down) - ramp(air, 0.2, 0.85)));
    }
}

fn wave(pose: &mut Pose, t: f32) {
    idle(pose, 0.0);
    let flap = (2.0 * t * TAU).sin();
    pose.turn(CHEST, 0.0, 0.0, -0.05);
    pose.turn(HEAD, -0.05, -0.15, 0.06);
    pose.arm(1, 0.2, 1.85 + 0.08 * flap, 0.0);
    pose.turn(ARMS[1] + 1, 0.0, 0.0, -1.05 - 0.4 * flap);
    pose.turn(ARMS[1] + 2, 0.0, 0.0, -0.25 * flap);
}

/// Leaves the ground at 0.3 and lands at 0.7.
fn jump(pose: &mut Pose, t: f32) {
    let crouch = bump(t, 0.0, 0.17, 0.31) + bump(t, 0.67, 0.8, 1.0);
    let air = ((t - 0.3) / 0.4).clamp(0.0, 1.0);
    let (height, reach) = (1.6 * air * (1.0 - air), bump(t, 0.17, 0.42, 0.85));
    pose.offsets[HIPS] += vec3(0.0, height - 0.015 - 0.24 * crouch, -0.1 * crouch);
    pose.turn(HIPS, 0.4 * crouch, 0.0, 0.0);
    pose.turn(SPINE, 0.2 * crouch - 0.1 * reach, 0.0, 0.0);
    for (side, out) in OUT.into_iter().enumerate() {
        pose.arm(
            side,
            2.3 * reach - 0.8 * bump(t, 0.0, 0.15, 0.3),
            0.07 + 0.3 * reach,
            0.18 + 0.4 * reach,
        );
        pose.foot(side, 0.03 * out, 1.35 * height, 0.6 * bump(t, 0.22, 0.4, 0.7));
    }
}

fn reload(pose: &mut Pose, t: f32) {
    idle(pose, 0.0);
    let (held, fetch) = (ramp(t, 0.0, 0.15) - ramp(t, 0.85, 1.0), bump(t, 0.18, 0.38, 0.6));
    let slap = bump(t, 0.62, 0.68, 0.78);
    pose.turn(CHEST, 0.06 * held, 0.2 * fetch, 0.0);
    pose.turn(HEAD, 0.35 * held, 0.0, 0.0);
    for (side, raised) in [held * (1.0 - fetch), held].into_iter().enumerate() {
        pose.turn(
            ARMS[side],
            -0.55 * raised - 0.15 * slap,
            -0.6 * raised * OUT[side],
            0.07 * OUT[side],
        );
        pose.turn(ARMS[side] + 1, -0.18 - 0.5 * held - 0.8 * raised, 0.0, 0.0);
    }
}

fn hit(pose: &mut Pose, t: f32) {
    idle(pose, 0.0);
    let blow = bump(t, 0.0, 0.22, 1.0);
    pose.turn(SPINE, -0.25 * blow, 0.1 * blow, 0.0);
    pose.turn(CHEST, -0.2 * blow, 0.15 * blow, 0.0);
    pose.turn(HEAD, 0.45 * bump(t, 0.0, 0.35, 1.0), 0.0, 0.0);
    (0..2).for_each(|side| pose.arm(side, 0.35 * blow, 0.07 + 0.3 * blow, 0.18 + 0.5 * blow));
}

/// A forward roll, in which the root travels 2.4 m.
fn roll(pose: &mut Pose, t: f32) {
    idle(pose, 0.0);
    let (tuck, spin) = (ramp(t, 0.0, 0.3) - ramp(t, 0.72, 1.0), ramp(t, 0.08, 0.85) * TAU);
    pose.offsets[ROOT].z = 2.4 * ramp(t, 0.0, 0.95);
    // The curled body turns about its middle, which is ahead of the hips and above them.
    let middle = glam::Quat::from_rotation_x(spin) * vec3(0.0, 0.12, 0.2);
    pose.offsets[HIPS] = pose.offsets[HIPS].lerp(vec3(0.0, 0.46, 0.0) - middle, tuck);
    pose.turn(HIPS, spin, 0.0, 0.0);
    [SPINE, CHEST, HEAD].into_iter().for_each(|joint| pose.turn(joint, 0.65 * tuck, 0.0, 0.0));
    for (side, thigh) in LEGS.into_iter().enumerate() {
        pose.arm(side, 0.5 * tuck, 0.07 + 0.15 * tuck, 0.18 + 1.6 * tuck);
        for (joint, angle) in [(thigh, -1.75), (thigh + 1, 2.4), (thigh + 2, -0.3)] {
            pose.turns[joint] =
                pose.turns[joint].slerp(glam::Quat::from_rotation_x(angle), tuck.sqrt());
        }
    }
}

/// Both hands hold a pistol out in front.
fn aim(pose: &mut Pose, _: f32) {
    idle(pose, 0.0);
    for (arm, out) in ARMS.into_iter().zip(OUT) {
        pose.turn(arm, -1.2, -0.47 * out, 0.0);
        pose.turn(arm + 1, -0.45, 0.0, 0.0);
    }
}

/// A hook with the right arm, which is fastest from 0.35 to 0.6.
fn swing(pose: &mut Pose, t: f32) {
    idle(pose, 0.0);
    let (held, back, blow) =
        (ramp(t, 0.0, 0.25) - ramp(t, 0.7, 1.0), bump(t, 0.0, 0.3, 0.55), bump(t, 0.32, 0.58, 1.0));
    let twist = 0.5 * blow - 0.45 * back;
    pose.offsets[HIPS] += vec3(0.0, -0.09 * held, 0.1 * blow - 0.04 * back);
    [HIPS, SPINE, CHEST]
        .into_iter()
        .for_each(|joint| pose.turn(joint, 0.08 * blow, 0.6 * twist, 0.0));
    pose.turn(HEAD, 0.0, -1.3 * twist, 0.0);
    pose.turn(ARMS[1], -1.45 * held, -0.5 * held - 0.7 * back + 0.2 * blow, -0.07);
    pose.turn(ARMS[1] + 1, -0.18 - 1.1 * back - 0.2 * blow, 0.0, 0.0);
    pose.arm(0, 0.4 * held, 0.07 + 0.2 * held, 0.18 + 1.7 * held);
    pose.stand();
}

/// A front kick with the right leg, which lands half way through.
fn kick(pose: &mut Pose, t: f32) {
    idle(pose, 0.0);
    let (raised, out) = (ramp(t, 0.05, 0.35) - ramp(t, 0.62, 0.92), bump(t, 0.3, 0.5, 0.75));
    pose.offsets[HIPS] += vec3(0.05, -0.03, 0.0) * raised;
    pose.turn(HIPS, -0.3 * raised, 0.0, 0.0);
    pose.turn(HEAD, 0.25 * raised, 0.0, 0.0);
    (0..2).for_each(|side| {
        pose.arm(side, 0.5 * raised * OUT[side], 0.07 + 0.4 * raised, 0.18 + 1.3 * raised)
    });
    pose.stand();
    pose.foot(1, 0.3 * raised + 0.45 * out - 0.03, 0.5 * raised + 0.35 * out, -0.8 * out);
}

/// Sits down and lies back. Played backwards, it gets up.
fn fall(pose: &mut Pose, t: f32) {
    idle(pose, 0.0);
    let (sat, lain, curled) = (ramp(t, 0.0, 0.6), ramp(t, 0.5, 1.0), bump(t, 0.0, 0.45, 0.95));
    pose.offsets[HIPS] += vec3(0.0, -0.82 * sat, -0.45 * ramp(t, 0.15, 0.65) - 0.33 * lain);
    pose.turn(HIPS, 0.5 * bump(t, 0.0, 0.3, 0.65) - 0.5 * PI * lain, 0.0, 0.0);
    [SPINE, CHEST].into_iter().for_each(|joint| pose.turn(joint, 0.35 * curled, 0.0, 0.0));
    (0..2).for_each(|side| pose.arm(side, 1.1 * curled, 0.07 + 0.25 * lain, 0.18 + 0.3 * curled));
    (0..2).for_each(|side| pose.foot(side, 0.03 * OUT[side], 0.1 * lain, -lain));
}
