//! Seeded random rigs, controller files and inputs.

use fastrand::Rng;
use foley::animation::*;
use foley::{Seconds, Transform};

use crate::reference::{clip, local};
use crate::support::*;

const CLIPS: [&str; 5] = ["a", "bb", "ccc", "dddd", "still"];
const FLOATS: [&str; 3] = ["p", "q", "r"];
const TRIGGERS: [&str; 2] = ["go", "hit"];

pub struct Case {
    pub model: Model,
    pub file: String,
    pub controller: Controller,
    layers: Vec<LayerId>,
    states: Vec<StateId>,
    /// Whether it has every feature of an action game too.
    pub is_hero: bool,
}

/// One call that the game makes.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Set(ParamId<f32>, f32),
    Snap(ParamId<f32>, f32),
    Trigger(TriggerId),
    Play(Play),
    Weight(LayerId, f32),
    Speed(LayerId, f32),
    Seek(LayerId, f32),
    Scale(f32),
    Montage(Montage),
    Stop(LayerId),
    /// If a section is playing on the slot: queues one, or else jumps to it.
    Section(LayerId, SectionId, bool),
    UseSet(Option<SetId>, f32),
    Goal(GoalId, Option<Transform>),
    /// Hands two joints to physics, and perhaps gets up at once.
    Fall([RagdollJoint; 2], bool),
    Carry(Transform),
}

impl Input {
    pub fn apply(self, animator: &mut Animator) {
        match self {
            Self::Set(param, value) => animator.set_param(param, value),
            Self::Snap(param, value) => animator.snap_param(param, value),
            Self::Trigger(trigger) => animator.trigger(trigger),
            Self::Play(play) => animator.play(play),
            Self::Weight(layer, weight) => animator.set_layer_weight(layer, weight),
            Self::Speed(layer, speed) => animator.set_speed(layer, speed),
            Self::Seek(layer, time) => animator.seek(layer, time),
            Self::Scale(scale) => animator.set_time_scale(scale),
            Self::Montage(montage) => animator.play_montage(montage),
            Self::Stop(slot) => animator.stop_montage(slot),
            Self::Section(slot, ..) if animator.section(slot).is_none() => {}
            Self::Section(_, section, true) => animator.queue_section(section),
            Self::Section(_, section, false) => animator.jump_to_section(section),
            Self::UseSet(set, inertial) => animator.use_set(set, inertial),
            Self::Goal(goal, Some(place)) => animator.set_goal(goal, place),
            Self::Goal(goal, None) => animator.clear_goal(goal),
            Self::Fall(joints, gets_up) => {
                animator.set_ragdoll(&joints);
                gets_up.then(|| animator.get_up());
            }
            Self::Carry(by) => animator.carry(by),
        }
    }

    pub fn apply_in(self, crowd: &mut Animation, id: CharacterId) {
        match self {
            Self::Set(param, value) => crowd.set_param(id, param, value),
            Self::Snap(param, value) => crowd.snap_param(id, param, value),
            Self::Trigger(trigger) => crowd.trigger(id, trigger),
            Self::Play(play) => crowd.play(id, play),
            Self::Weight(layer, weight) => crowd.set_layer_weight(id, layer, weight),
            Self::Speed(layer, speed) => crowd.set_speed(id, layer, speed),
            Self::Seek(layer, time) => crowd.seek(id, layer, time),
            Self::Scale(scale) => crowd.set_time_scale(id, scale),
            Self::Montage(montage) => crowd.play_montage(id, montage),
            Self::Stop(slot) => crowd.stop_montage(id, slot),
            Self::Section(slot, ..) if crowd.animator(id).unwrap().section(slot).is_none() => {}
            Self::Section(_, section, true) => crowd.queue_section(id, section),
            Self::Section(_, section, false) => crowd.jump_to_section(id, section),
            Self::UseSet(set, inertial) => crowd.use_set(id, set, inertial),
            Self::Goal(goal, Some(place)) => crowd.set_goal(id, goal, place),
            Self::Goal(goal, None) => crowd.clear_goal(id, goal),
            Self::Fall(joints, gets_up) => {
                crowd.set_ragdoll(id, &joints);
                gets_up.then(|| crowd.get_up(id));
            }
            Self::Carry(by) => crowd.carry(id, by),
        }
    }
}

/// Some calls, and then a step.
#[derive(Debug)]
pub struct Tick {
    pub inputs: Vec<Input>,
    pub dt: Seconds,
}

fn list(count: usize, item: impl FnMut(usize) -> String) -> String {
    format!("[{}]", Vec::from_iter((0..count).map(item)).join(", "))
}

/// `text` one time in so many, and otherwise nothing.
fn sometimes(times: u8, text: String, random: &mut Rng) -> String {
    if random.u8(..times) == 0 { text } else { String::new() }
}

fn motion(depth: u8, random: &mut Rng) -> String {
    let kind = random.u8(..if depth == 0 { 1 } else { 6 }).saturating_sub(2);
    let children = |random: &mut Rng, places: [&str; 3]| {
        list(random.usize(2..=3), |at| {
            format!("{{ {}, {} }}", places[at], motion(depth - 1, random))
        })
    };
    let (axes, children) = match kind {
        0 => return format!("clip = '{}'", any(&CLIPS, random)),
        1 => ("x = 'p',", children(random, ["x = 0", "x = 0.6", "x = 1"])),
        2 => (
            "x = 'p', y = 'q',",
            children(random, ["x = 0, y = 0", "x = 1, y = 0", "x = 0, y = 1"]),
        ),
        _ => ("", children(random, ["weight = 'p'", "weight = 'q'", "weight = 'r'"])),
    };
    format!("blend = {{ {axes} sync = {}, children = {children} }}", random.u8(..4) > 0)
}

fn state(name: &str, random: &mut Rng) -> String {
    if random.u8(..8) == 0 {
        return format!("{{ name = '{name}' }}");
    }
    let (wrap, speed) =
        (any(&["loop", "loop", "once", "ping_pong"], random), any(&[1.0, 1.0, 2.5, -1.5], random));
    let by = sometimes(5, "speed_by = 'r',".into(), random);
    format!("{{ name = '{name}', wrap = '{wrap}', speed = {speed}, {by} {} }}", motion(2, random))
}

fn transition(names: &[&str], random: &mut Rng) -> String {
    let from = sometimes(2, format!("from = '{}',", any(names, random)), random);
    let when = match random.u8(..6) {
        0..3 => format!("when = '{}'", any(&TRIGGERS, random)),
        3 => format!("when = '{} {} 0.5'", any(&FLOATS, random), any(&["<", ">"], random)),
        _ => format!("exit_time = {}", any(&[0.2, 0.5, 1.0, 1.3], random)),
    };
    format!(
        "{{ {from} to = '{}', {when}, {} = {}, easing = '{}', interruptible = {}, sync = {}, restart = {} }}",
        any(names, random),
        any(&["fade", "inertial"], random),
        any(&[0.0, 0.1, 0.25, 0.9], random),
        any(&["linear", "in", "out", "in_out"], random),
        random.u8(..4) > 0,
        random.bool(),
        random.u8(..4) == 0,
    )
}

fn layer(index: usize, joints: usize, random: &mut Rng) -> String {
    let mask = format!("mask = {{ {} = {} }}", random.usize(..joints), any(&[1.0, 0.6], random));
    let reference = "'reference'\nreference = { clip = 'a', time = 0.3 }";
    let additive = format!("additive = {}", any(&["'first_frame'", "'rest'", reference], random));
    let [u, v, w, x] = ["u", "v", "w", "x"].map(|name| state(name, random));
    format!(
        "[[layers]]\nname = 'l{index}'\nweight = {}\n{}\n{}\n\
         states = [{u}, {v}, {{ name = 'group', states = [{w}, {x}] }}]\ntransitions = {}\n",
        any(&[1.0, 1.0, 1.0, 0.7, 0.0], random),
        sometimes(if index == 0 { 10 } else { 2 }, mask, random),
        sometimes(if index == 0 { 10 } else { 3 }, additive, random),
        list(random.usize(1..7), |_| transition(&["u", "v", "w", "x", "group"], random)),
    )
}

fn clip_settings(name: &str, joints: usize, random: &mut Rng) -> String {
    let markers = list(random.usize(..5), |at| {
        let joint = sometimes(2, format!("joint = '{}',", random.usize(..joints)), random);
        let (marker, time) = (["step", "step", "flash", "flash"][at], 1.2 * random.f32());
        format!("{{ name = '{marker}', {joint} time = {time}, sync = {} }}", at < 2)
    });
    let root = format!("{name}.root_motion = {{ joint = '0', yaw = {} }}", random.bool());
    format!("{name}.markers = {markers}\n{}\n", sometimes(2, root, random))
}

/// A hero's joints besides the random ones, each with its parent among them.
const LIMBS: [(&str, Option<usize>, [f32; 3]); 8] = [
    ("hip.L", None, [0.1, 0.0, 0.0]),
    ("knee.L", Some(0), [0.0, -0.4, 0.05]),
    ("foot.L", Some(1), [0.0, -0.4, -0.05]),
    ("hip.R", None, [-0.1, 0.0, 0.0]),
    ("knee.R", Some(3), [0.0, -0.4, 0.05]),
    ("foot.R", Some(4), [0.0, -0.4, -0.05]),
    ("tail", None, [0.0, 0.0, -0.2]),
    ("tip", Some(6), [0.0, 0.0, -0.2]),
];

/// Rewrites a file to use every feature of an action game, somewhere.
fn make_heroic(file: &str, random: &mut Rng) -> String {
    let mut out = String::new();
    for line in file.lines() {
        let mut line = line.to_string();
        if let Some(start) = line.find(".markers = [") {
            let ranges = ["hit", "lunge"].map(|name| {
                let from = any(&[0.0, 0.3, random.f32()], random);
                let until = any(&[1.25, from + 0.01 + 0.2 * random.f32()], random);
                let joint = sometimes(2, "joint = 'tip',".into(), random);
                format!(
                    "{{ name = '{name}', time = {from}, until = {until}, {joint} payload = {} }},",
                    random.u8(..2)
                )
            });
            let count = if line.starts_with("a.") { 2 } else { random.usize(..2) };
            line.insert_str(start + 12, &ranges[..count].concat());
        } else if line.starts_with("a.root_motion") {
            continue;
        } else if line == "[clips]" {
            line += "\na.root_motion = { joint = '0', yaw = true }\nflipped.mirror_of = 'a'\n\
                     bb.curves = { grip = [[0, 0], [1, 1]] }";
        } else if line.starts_with("states =") {
            let gait = any(
                &["match_speed = 'q'", "match_speed = 'r', stride = 0.5", "turn_by = 'p'"],
                random,
            );
            let walk = format!(
                "{{ name = 'walk', {gait}, offset_by = 'p', blend = {{ x = 'p', children = [{{ clip = 'a', x = 0 }}, {{ clip = 'bb', x = 1 }}] }} }},"
            );
            line.insert_str(10, &walk);
            if !out.rsplit("[[layers]]").next().unwrap().contains("first_frame") {
                line += &sometimes(2, "\nspace = 'model'".into(), random);
            }
        } else if line.starts_with("transitions =") {
            let when = any(
                &["in hit and (go or p > 0.7)", "not (in lunge or 0.2 < q < 0.8) and hit"],
                random,
            );
            let to = any(&["walk", "u"], random);
            line.insert_str(
                15,
                &format!(
                    "{{ to = '{to}', when = '{when}', fade = 0.1, offset = {} }},",
                    random.f32()
                ),
            );
        }
        out += &(line + "\n");
    }
    let mut weight = || {
        any(
            &["", "weight = 0.5", "weight_by = 'p'", "weight_by = 'q'", "weight_by = 'grip'"],
            random,
        )
    };
    let [feet, look, reach, springs, face] = [(); 5].map(|()| weight());
    out + &format!(
        "[[layers]]\nname = 'slot'\n{}\n[sets.other]\nbb = 'dddd'\na = 'flipped'\n\
         [goals]\ng = {{ damping = 0.1 }}\nh = {{ fade = 0 }}\n[warps]\nlunge = {{ goal = 'g', turn = {}, height = {} }}\n\
         [montages.m]\nsections = [{{ name = 's', clip = 'a', to = 0.5, next = 't' }}, \
         {{ name = 't', clip = 'a', from = 0.5, to = 0.9 }}, {{ name = 'r', clip = 'bb', from = 1.2, next = 'r' }}]\n\
         [feet]\nhips = '0'\nspine = ['tail']\nlegs = [['hip.L', 'knee.L', 'foot.L'], ['hip.R', 'knee.R', 'foot.R']]\n{feet}\n\
         [[looks]]\ngoal = 'g'\njoints = [{{ joint = '0' }}, {{ joint = '1' }}]\neyes = ['tip']\n{look}\n\
         [[reaches]]\ngoal = 'h'\njoints = ['0', 'hip.L', 'knee.L', 'foot.L']\n\
         [[reaches]]\ngrip = {{ joint = 'tip' }}\njoints = ['hip.R', 'knee.R', 'foot.R']\n{reach}\n\
         [ragdoll]\nget_up = ['l0/u', 'l0/v']\n\
         [springs]\nchains = [{{ joint = 'tail', gravity = 5, drag = 1 }}]\ncolliders = [{{ joint = '0', to = '1', radius = 0.2 }}]\n{springs}\n\
         [face]\nblink = {{ every = 0.5 }}\nexpressions = {{ blink = [{{ node = 'tip', index = 0 }}], r = [{{ node = 'tip', index = 1 }}] }}\n{face}\n",
        sometimes(3, "mask = { 'hip.L' = 1 }".into(), random),
        random.bool(),
        random.bool(),
    )
}

impl Case {
    pub fn new(random: &mut Rng) -> Self {
        let joints = random.usize(2..20);
        let nodes = (0..joints).map(|index| {
            let node = Joint::new(&index.to_string(), local(random));
            if index == 0 { node } else { node.with_parent(joint(random.usize(..index))) }
        });
        let (mut nodes, is_hero) = (Vec::from_iter(nodes), random.bool());
        for (name, parent, place) in LIMBS.into_iter().filter(|_| is_hero) {
            let node = Joint::new(name, Transform::at(place)).with_weights([0.0; 2]);
            nodes.push(node.with_parent(joint(parent.map_or(0, |parent| joints + parent))));
        }
        let mut model = Model::new(&Skeleton::new(nodes, []).unwrap());
        let mut file = format!(
            "version = 1\n[parameters]\np = {{ type = 'float', damping = {} }}\n\
             q = {{ type = 'float', default = 0.4 }}\n\
             r = {{ type = 'float', default = 0.8, damping = 0.2 }}\n\
             go = {{ type = 'trigger' }}\nhit = {{ type = 'trigger', expires = 0.1 }}\n[clips]\n",
            any(&[0.0, 0.05], random),
        );
        for name in &CLIPS[..4] {
            model.add_clip(&clip(name, model.skeleton().joints().len(), random)).unwrap();
            file += &clip_settings(name, joints, random);
        }
        let still = linear(Target::Rotation(joint(1)), &[0.0], &local(random).rotation);
        model.add_clip(&CurveClip::new("still", [still])).unwrap();
        let count = random.usize(1..=3);
        file.extend((0..count).map(|index| layer(index, joints, random)));
        if is_hero {
            file = make_heroic(&file, random);
        }

        let controller = Controller::from_bytes(&file, &model).unwrap();
        let layers = (0..count).map(|at| controller.layer(&format!("l{at}")).unwrap()).collect();
        let paths = (0..count).flat_map(|at| ["u", "v", "group"].map(|it| format!("l{at}/{it}")));
        let states = paths.map(|path| controller.state(&path).unwrap()).collect();
        Self { model, file, controller, layers, states, is_hero }
    }

    fn play(&self, random: &mut Rng) -> Play {
        let layer = any(&self.layers, random);
        let play = match random.u8(..8) {
            0 => Play::nothing().on(layer),
            1..4 => Play::new(self.model.clip(any(&CLIPS, random)).unwrap()).on(layer),
            _ => Play::new(any(&self.states, random)),
        };
        let (play, seconds) =
            (if random.bool() { play } else { play.skip(random.f32()) }, random.f32());
        any(
            &[play, play.fade(seconds), play.fade(2.0), play.inertial(seconds), play.inertial(0.2)],
            random,
        )
    }

    fn action(&self, random: &mut Rng) -> Input {
        let (rules, place) = (&self.controller, local(random).with_scale([1.0; 3]));
        let (slot, goal) =
            (rules.layer("slot").unwrap(), rules.goal(any(&["g", "h"], random)).unwrap());
        let section = rules.section(any(&["m/s", "m/t", "m/r"], random)).unwrap();
        let clip =
            Montage::new(self.model.clip(any(&CLIPS, random)).unwrap()).fade_out(random.f32());
        let limp =
            [0, 1].map(|at| RagdollJoint::new(joint(at), local(random)).weight(random.f32()));
        match random.u8(..16) {
            0..4 => {
                Input::Montage(any(&[clip, section.into()], random).speed(0.5 + 2.0 * random.f32()))
            }
            4 => Input::Stop(slot),
            5..7 => Input::Section(slot, section, random.bool()),
            7 => Input::UseSet(
                rules.set("other").ok().filter(|_| random.bool()),
                any(&[0.0, 0.2], random),
            ),
            8..12 => Input::Goal(goal, Some(place).filter(|_| random.u8(..5) > 0)),
            12 => Input::Fall(limp, random.bool()),
            13 => Input::Carry(place),
            _ => Input::Play(Play::new(rules.state("l0/walk").unwrap()).fade(random.f32())),
        }
    }

    fn input(&self, random: &mut Rng) -> Input {
        if self.is_hero && random.bool() {
            return self.action(random);
        }
        let float = self.controller.param(any(&FLOATS, random)).unwrap();
        let (layer, value) = (any(&self.layers, random), random.f32());
        match random.u8(..20) {
            0..5 => Input::Set(float, value),
            5 => Input::Snap(float, value),
            6..10 => Input::Trigger(self.controller.trigger(any(&TRIGGERS, random)).unwrap()),
            10 => Input::Weight(layer, any(&[0.0, 1.0, value], random)),
            11 => Input::Speed(layer, 4.0 * value - 1.0),
            12 => Input::Seek(layer, value),
            13 => Input::Scale(any(&[1.0, 1.0, 0.0, 0.5, 3.0 * value], random)),
            _ => Input::Play(self.play(random)),
        }
    }

    /// The game is calm in some runs, and in others mashes every button.
    pub fn ticks(&self, count: usize, random: &mut Rng) -> Vec<Tick> {
        let calm = any(&[1, 3, 8], random);
        let tick = |_| {
            let calls = if random.u8(..calm) == 0 { random.usize(1..4) } else { 0 };
            let dt = any(&[1.0 / 60.0, 1.0 / 30.0, 0.1 * random.f64(), 0.4 * random.f64()], random);
            Tick { inputs: (0..calls).map(|_| self.input(random)).collect(), dt: dt.into() }
        };
        (0..count).map(tick).collect()
    }
}
