//! Seeded random rigs, controller files and inputs.

use fastrand::Rng;
use foley::Seconds;
use foley::animation::*;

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

impl Case {
    pub fn new(random: &mut Rng) -> Self {
        let joints = random.usize(2..20);
        let nodes = (0..joints).map(|index| {
            let node = Joint::new(&index.to_string(), local(random));
            if index == 0 { node } else { node.with_parent(joint(random.usize(..index))) }
        });
        let mut model = Model::new(&Skeleton::new(nodes, []).unwrap());
        let mut file = format!(
            "version = 1\n[parameters]\np = {{ type = 'float', damping = {} }}\n\
             q = {{ type = 'float', default = 0.4 }}\n\
             r = {{ type = 'float', default = 0.8, damping = 0.2 }}\n\
             go = {{ type = 'trigger' }}\nhit = {{ type = 'trigger', expires = 0.1 }}\n[clips]\n",
            any(&[0.0, 0.05], random),
        );
        for name in &CLIPS[..4] {
            model.add_clip(&clip(name, joints, random)).unwrap();
            file += &clip_settings(name, joints, random);
        }
        let still = linear(Target::Rotation(joint(1)), &[0.0], &local(random).rotation);
        model.add_clip(&CurveClip::new("still", [still])).unwrap();
        let count = random.usize(1..=3);
        file.extend((0..count).map(|index| layer(index, joints, random)));

        let controller = Controller::from_bytes(&file, &model).unwrap();
        let layers = (0..count).map(|at| controller.layer(&format!("l{at}")).unwrap()).collect();
        let paths = (0..count).flat_map(|at| ["u", "v", "group"].map(|it| format!("l{at}/{it}")));
        let states = paths.map(|path| controller.state(&path).unwrap()).collect();
        Self { model, file, controller, layers, states }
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

    fn input(&self, random: &mut Rng) -> Input {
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
