//! Runs what a controller does to the pose after its layers.
//!
//! Feet and springs have memory. It moves on only as a step begins, from the pose and the placement
//! that the last step left. Posing runs the same code on a copy, so it changes nothing, and the same
//! steps give the same pose however seldom the character was posed.

use glam::{Affine3A, Quat, Vec3};

use super::Animator;
use super::acts::Ramp;
use super::detail::{Detail, Reach};
use super::evaluate::Scratch;
use super::event::CharacterId;
use super::memory::Memory;
use super::state::{Params, State};
use crate::animation::body::{BodyPlan, Dial, Gait, Gate, Grasp, GroundQuery, LEVELS, Reacher};
use crate::animation::controller::Controller;
use crate::animation::model::geometry::rotation;
use crate::animation::pose::Pose;
use crate::{Seconds, Transform};

/// How long a feature takes to fade at a change of detail.
const LEVEL_FADE: i64 = Seconds::from_millis(250).ticks();
/// How long the game's word on the ground holds.
const GROUND_LASTS: i64 = Seconds::from_millis(250).ticks();
/// A move is a teleport if it is further than the model's size, and so many sizes a second more.
const TELEPORT: f32 = 30.0;

#[derive(Clone, Debug)]
pub(super) struct Body {
    pub memory: Memory,
    /// How much shows of the features of each level of detail.
    levels: [Ramp; LEVELS],
    mouth: [f32; 5],
    pub queries: Vec<GroundQuery>,
    /// Working memory: the copy that posing moves on, expressions' values, and a pose nobody sees.
    trial: Memory,
    values: Vec<f32>,
    scratch: Scratch,
    pub pose: Pose,
}

impl Body {
    pub fn reset(&mut self, seed: u64) {
        self.restore(None, Detail::FULL);
        (self.memory.seed, self.mouth) = (seed, [0.0; 5]);
    }

    pub fn restore(&mut self, memory: Option<&Memory>, detail: Detail) {
        self.memory
            .copy_from(memory.unwrap_or(&Memory { seed: self.memory.seed, ..Memory::default() }));
        self.fade_levels(detail, None);
    }

    /// Goes to a level of detail, fading from a tick or else at once.
    pub fn fade_levels(&mut self, detail: Detail, from: Option<i64>) {
        for (level, ramp) in (0..).zip(&mut self.levels) {
            let on = detail.reach == Reach::Seen && detail.level <= level;
            match from.filter(|_| detail.reach == Reach::Seen) {
                Some(clock) => ramp.turn(on, clock, LEVEL_FADE),
                None => *ramp = Ramp::held(on),
            }
        }
    }

    /// Makes its own pose that of a state's layers.
    pub fn pose_layers(&mut self, state: &State, controller: &Controller, like: &Pose) {
        self.scratch.blend(state, controller, usize::MAX, state.clock);
        self.pose.fill(&mut self.scratch.blender, usize::MAX, self.pose.upcoming(0));
        self.pose.set_placement_affine(like.placement_matrix());
    }
}

/// One running of a plan.
struct Pass<'a> {
    plan: &'a BodyPlan,
    state: &'a State,
    controller: &'a Controller,
    clock: i64,
    levels: [Ramp; LEVELS],
}

impl Pass<'_> {
    fn param(&self, index: usize) -> f32 {
        Params { clock: self.clock, ..self.state.params(&self.controller.graph) }.get(index) as f32
    }

    fn detail(&self, gate: Gate) -> f32 {
        self.levels[gate.level].at(self.clock, LEVEL_FADE)
    }

    fn weight(&self, gate: Gate, pose: &Pose) -> f32 {
        let by = match gate.by {
            None => 1.0,
            Some(Dial::Param(param)) => self.param(param),
            Some(Dial::Float(float)) => pose.float(float).unwrap_or(0.0),
        };
        if by > 0.0 { gate.weight * by.min(1.0) * self.detail(gate) } else { 0.0 }
    }

    /// Whether nothing of a feature shows, nor will until the game makes a call.
    fn is_shut(&self, gate: Gate) -> bool {
        let is_zero = |param| self.param(param) <= 0.0 && self.state.params[param].target <= 0.0;
        gate.weight == 0.0
            || self.levels[gate.level].is_off(self.clock, LEVEL_FADE)
            || matches!(gate.by, Some(Dial::Param(param)) if is_zero(param))
    }

    /// A goal in model space, and how far it has faded in.
    fn goal(&self, index: usize, pose: &Pose) -> (Affine3A, f32) {
        let (goal, plan) = (&self.state.acts().goals[index], &self.controller.graph.goals[index]);
        let place = Affine3A::from_rotation_translation(
            goal.rotation,
            goal.place_at(self.clock, plan.damping),
        );
        (pose.placement_matrix().inverse() * place, goal.shown.at(self.clock, plan.fade))
    }

    fn is_gone(&self, goal: usize) -> bool {
        self.state.acts().goals[goal]
            .shown
            .is_off(self.clock, self.controller.graph.goals[goal].fade)
    }

    fn warps_legs(&self) -> bool {
        let entries = self.state.layers.iter().flat_map(|layer| layer.entries());
        entries.filter_map(|it| it.state()).any(|at| self.controller.graph.states[at].warps_legs())
    }

    fn has_memory(&self) -> bool {
        let gates = [self.plan.feet.as_ref().map(|feet| feet.1), self.plan.springs];
        gates.into_iter().flatten().any(|gate| !self.is_shut(gate))
    }

    fn is_idle(&self, memory: &Memory) -> bool {
        let (plan, is_off) =
            (self.plan, |level: usize| self.levels[level].is_off(self.clock, LEVEL_FADE));
        let rests = |it: &Reacher| matches!(it.grasp, Grasp::Goal(goal) if self.is_gone(goal));
        !self.has_memory()
            && plan.feet.as_ref().is_none_or(|(_, gate)| is_off(gate.level) || !self.warps_legs())
            && plan.looks.iter().all(|look| self.is_shut(look.gate) || self.is_gone(look.goal))
            && plan.reaches.iter().all(|reach| self.is_shut(reach.gate) || rests(reach))
            && plan
                .ragdoll
                .is_none_or(|gate| memory.ragdoll.joints.is_empty() || self.is_shut(gate))
            && plan.face.as_ref().is_none_or(|face| self.is_shut(face.gate))
            && (plan.avatar.constraints.is_empty() || is_off(LEVELS - 1))
    }

    /// Brings memory's clock and placement up to a pose's. Gives the seconds, and the distance over
    /// the ground.
    fn catch_up(&self, memory: &mut Memory, pose: &Pose) -> (f32, f32) {
        let placement = pose.placement_matrix();
        let seconds = Seconds::from_ticks(self.clock.saturating_sub(memory.clock).max(0)).as_f32();
        let size = pose.skeleton().size() * placement.y_axis.length();
        let mut moved = placement.translation - memory.placement.translation;
        let has_jumped = seconds == 0.0 || moved.length() > size * (1.0 + TELEPORT * seconds);
        if has_jumped && placement != memory.placement {
            memory.carry(self.plan, &(placement * memory.placement.inverse()));
            moved *= 0.0;
        }
        (memory.clock, memory.placement) = (self.clock, placement);
        (seconds, moved.with_y(0.0).length())
    }

    fn gait(&self) -> Option<Gait> {
        let (feet, gate) = self.plan.feet.as_ref()?;
        let shown = Some(self.detail(*gate)).filter(|shown| *shown > 0.0)?;
        let gait = self.state.gait(self.controller, feet, self.clock);
        Some(Gait { stretch: gait.stretch * shown, turn: gait.turn * shown, ..gait })
    }

    /// Does all but the face, and moves memory on. Gives how many goals were missed.
    fn run(&self, memory: &mut Memory, pose: &mut Pose) -> u64 {
        let (plan, (seconds, distance), mut misses) = (self.plan, self.catch_up(memory, pose), 0);
        let was = memory.stance.take();
        if let Some(((feet, gate), gait)) = plan.feet.as_ref().zip(self.gait()) {
            let weight = self.weight(*gate, pose);
            if weight > 0.0 || gait.stretch != 0.0 || gait.turn != 0.0 {
                let is_fresh = self.clock.saturating_sub(memory.ground_at) <= GROUND_LASTS;
                let known = (
                    was.as_ref().filter(|_| weight > 0.0),
                    if is_fresh { &memory.ground[..] } else { &[] },
                );
                memory.stance = feet
                    .place(pose, &gait, known, (seconds, distance), weight)
                    .filter(|_| weight > 0.0);
            }
        }
        for look in plan.looks.iter().filter(|look| !self.is_gone(look.goal)) {
            let (goal, shown) = self.goal(look.goal, pose);
            let weight = shown * self.weight(look.gate, pose);
            if weight > 0.0 {
                misses += u64::from(
                    !look.gazer.look(pose, goal.translation.into(), weight) && weight == 1.0,
                );
            }
        }
        misses += plan.reaches.iter().filter(|reach| self.falls_short(reach, pose)).count() as u64;
        if let Some(gate) = plan.ragdoll {
            let fade = |since| Ramp { on: false, from: 1.0, since };
            let ramp = memory.ragdoll.fades_since.map_or(Ramp::held(true), fade);
            let weight = self.weight(gate, pose) * ramp.at(self.clock, plan.get_up_ticks);
            if weight > 0.0 {
                memory.ragdoll.apply(pose, weight);
            }
        }
        if !self.levels[LEVELS - 1].is_off(self.clock, LEVEL_FADE) {
            plan.avatar.constrain(pose);
        }
        match plan.springs.map_or(0.0, |gate| self.weight(gate, pose)) {
            0.0 => memory.tails.fill(None),
            weight => plan.avatar.swing(&mut memory.tails, pose, seconds, weight),
        }
        misses
    }

    /// Reaches, and gives whether that failed at full weight.
    fn falls_short(
        &self,
        Reacher { chain, grasp, turns, gate }: &Reacher,
        pose: &mut Pose,
    ) -> bool {
        let (target, shown) = match *grasp {
            Grasp::Goal(goal) => self.goal(goal, pose),
            Grasp::Grip(holder, place) => (pose.affine(holder).unwrap_or_default() * place, 1.0),
        };
        let (weight, end) = (shown * self.weight(*gate, pose), chain.end());
        if weight == 0.0 || !target.is_finite() {
            return false;
        }
        let point = pose.origin(end).lerp(target.translation.into(), weight);
        chain.reach(pose, point);
        if *turns {
            let turn = (rotation(&target) * pose.rotation(end).conjugate()).normalize();
            pose.turn(end, Quat::IDENTITY.slerp(turn, weight));
        }
        weight == 1.0 && pose.origin(end).distance(point) > 0.005 * pose.skeleton().size()
    }

    fn express(&self, values: &mut Vec<f32>, mouth: [f32; 5], seed: u64, pose: &mut Pose) {
        let Some(face) = &self.plan.face else { return };
        let weight = self.weight(face.gate, pose);
        if weight == 0.0 {
            return;
        }
        values.clear();
        values.extend(face.params.iter().map(|param| param.map_or(0.0, |at| self.param(at))));
        let blink = face.blink.map(|blink| (Some(blink.expression), blink.at(self.clock, seed)));
        for (expression, value) in face.vowels.into_iter().zip(mouth).chain(blink) {
            expression.into_iter().for_each(|at| values[at] += value);
        }
        let target = face.gaze.filter(|goal| !self.is_gone(*goal)).map(|goal| {
            let (goal, shown) = self.goal(goal, pose);
            (Vec3::from((pose.placement_matrix() * goal).translation), shown * weight)
        });
        self.plan.avatar.express(&face.floats, values, target, pose, |pose, joint, index, more| {
            pose.weights_mut(joint).get_mut(index).into_iter().for_each(|it| *it += more * weight);
        });
    }
}

impl Animator {
    /// Gives it a body that fits its controller, if that asks for one.
    pub(super) fn conform_body(&mut self) {
        let (plan, skeleton) = (&self.controller.graph.body, self.controller.model.skeleton());
        self.state.stirred = plan.is_some();
        let Some(plan) = plan else {
            return self.body.iter_mut().for_each(|body| body.restore(None, self.detail));
        };
        let body = self.body.get_or_insert_with(|| {
            let memory = Memory { seed: self.character.to_bits(), ..Memory::default() };
            let (levels, mouth, queries, trial, values) = Default::default();
            let (scratch, pose) = (Scratch::brief(), Pose::new(skeleton));
            let mut body = Body { memory, levels, mouth, queries, trial, values, scratch, pose };
            body.fade_levels(self.detail, None);
            Box::new(body)
        });
        if !body.pose.skeleton().is(skeleton) {
            body.pose.rebind(skeleton);
        }
        let (memory, legs) =
            (&mut body.memory, plan.feet.as_ref().map_or(0, |feet| feet.0.legs.len()));
        memory.stance.take_if(|stance| stance.legs != legs);
        if memory.tails.len() != plan.avatar.springs.len() {
            memory.tails.clear();
            memory.tails.resize(plan.avatar.springs.len(), None);
        }
        memory.ragdoll.conform(skeleton);
    }

    /// Moves memory on to the present, as a step begins.
    #[inline(never)]
    pub(super) fn remember(&mut self) {
        let Self { state, controller, pose, .. } = self;
        let Some((plan, body)) = controller.graph.body.as_deref().zip(self.body.as_mut()) else {
            return;
        };
        let pass = Pass { plan, state, controller, clock: state.clock, levels: body.levels };
        let ragdoll = &mut body.memory.ragdoll;
        if ragdoll
            .fades_since
            .take_if(|it| state.clock.saturating_sub(*it) >= plan.get_up_ticks)
            .is_some()
        {
            ragdoll.joints.clear();
        }
        if pass.has_memory() {
            body.pose_layers(state, controller, pose);
            pass.run(&mut body.memory, &mut body.pose);
        } else {
            body.memory.forget();
            state.stirred = !pass.is_idle(&body.memory);
        }
    }

    /// Finishes the pose that has just been made of its own state or of one to come, at a tick.
    #[inline(never)]
    pub(super) fn move_body(&mut self, future: Option<&State>, clock: i64) {
        let Self { state, controller, pose, .. } = self;
        let body = self.body.as_mut().filter(|_| self.detail.reach == Reach::Seen);
        if let Some((plan, body)) = controller.graph.body.as_deref().zip(body) {
            let pass = Pass {
                plan,
                state: future.unwrap_or(state),
                controller,
                clock,
                levels: body.levels,
            };
            body.trial.copy_from(&body.memory);
            self.misses += pass.run(&mut body.trial, pose);
            pass.express(&mut body.values, body.mouth, body.memory.seed, pose);
            pose.accept_edits();
        }
    }

    /// Works out the rays that its feet want cast, if any do.
    pub(crate) fn ask_ground(&mut self) {
        let Self { state, controller, pose, .. } = self;
        let Some(body) = &mut self.body else { return };
        body.queries.clear();
        let Some(plan) = controller.graph.body.as_deref().filter(|_| state.stirred) else { return };
        let pass = Pass { plan, state, controller, clock: state.clock, levels: body.levels };
        let feet = plan.feet.as_ref().filter(|(_, gate)| !pass.is_shut(*gate));
        if let Some((feet, _)) = feet {
            body.pose_layers(state, controller, pose);
            body.trial.copy_from(&body.memory);
            let (seconds, _) = pass.catch_up(&mut body.trial, &body.pose);
            let (gait, stance) = (pass.gait().unwrap_or_default(), body.trial.stance.as_ref());
            feet.ask(&mut body.pose, &gait, stance, seconds, &mut body.queries);
            body.queries.iter_mut().for_each(|query| query.character = self.character.0);
        }
    }

    pub(crate) fn ground_queries(&self) -> &[GroundQuery] {
        self.body.as_ref().map_or(&[], |body| &body.queries)
    }

    /// Takes the answers to all that it last asked.
    pub(crate) fn learn_ground(&mut self, answers: &[GroundQuery]) {
        if let Some(body) = self.body.as_mut().filter(|_| !answers.is_empty()) {
            (body.memory.ground, body.memory.ground_at) = (Default::default(), self.state.clock);
            for answer in answers {
                body.memory.ground[usize::from(answer.leg)][usize::from(answer.probe)] = answer.hit;
            }
        }
    }

    /// Whether its steps may read its placement, and take as long as a pose does.
    pub(crate) fn feels_the_world(&self) -> bool {
        self.controller.graph.body.is_some() || !self.controller.graph.warps.is_empty()
    }
}

impl GroundQuery {
    /// Whose foot asks, so that the ray can pass through that character's own capsule.
    pub fn character(&self) -> CharacterId {
        CharacterId(self.character)
    }
}

/// # Feet, springs and the face
impl Animator {
    /// Has the game cast the rays that the controller's `[feet]` want. Call it after each step, once
    /// the pose's [placement](Pose::set_placement) is right. Without it, the ground is level.
    pub fn find_ground(&mut self, cast: impl FnOnce(&mut [GroundQuery])) {
        self.ask_ground();
        let mut queries =
            self.body.as_mut().map(|it| std::mem::take(&mut it.queries)).unwrap_or_default();
        cast(&mut queries);
        self.learn_ground(&queries);
        if let Some(body) = &mut self.body {
            body.queries = queries;
        }
    }

    /// Says that the character's surroundings have moved by a transform of the world, as a lift or a
    /// ship does, so that planted feet and springs go along. A teleport needs no call.
    pub fn carry(&mut self, by: Transform) {
        let by = by.checked().map(|by| by.with_scale([1.0; 3]).to_affine());
        if self.rejections.valid("carry", by.is_some())
            && let (Some(plan), Some(body), Some(by)) =
                (&self.controller.graph.body, &mut self.body, by)
        {
            body.memory.carry(plan, &by);
        }
    }

    /// What [`set_mouth`](Self::set_mouth) is adding to the face.
    pub fn mouth(&self) -> [f32; 5] {
        self.body.as_ref().map_or([0.0; 5], |body| body.mouth)
    }

    /// Adds to the face's `aa`, `ih`, `ou`, `ee` and `oh`, each from 0 to 1, until it is set again.
    /// It follows a sound, so it is no part of a snapshot.
    pub fn set_mouth(&mut self, shapes: [f32; 5]) {
        if self.rejections.valid("set_mouth", shapes.iter().all(|it| (0.0..=1.0).contains(it)))
            && let Some(body) = &mut self.body
        {
            body.mouth = shapes;
        }
    }
}
