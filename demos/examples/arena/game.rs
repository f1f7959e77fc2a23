//! The rules of the game, and a player who follows a script.

use foley::animation::{
    AnimationEvent, Bone, CharacterId, Controller, JointId, JointMotion, MarkerEvent, Pose,
    SectionId,
};
use foley::audio::{Cue, Sound};
use foley::{Engine, EngineEvent, Result, Speech, Transform};

use crate::ASSETS;
use crate::physics::{Plank, ground};

pub const DT: f32 = 1.0 / 60.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Stairs,
    Slope,
    Aim,
    Combo,
    Interrupted,
    Roll,
    Fall,
    GetUp,
    Line,
}

/// Each part, and how many frames it lasts.
pub const SCRIPT: [(Part, usize); 9] = [
    (Part::Stairs, 240),
    (Part::Slope, 180),
    (Part::Aim, 240),
    (Part::Combo, 170),
    (Part::Interrupted, 100),
    (Part::Roll, 120),
    (Part::Fall, 80),
    (Part::GetUp, 170),
    (Part::Line, 170),
];

#[derive(Debug, Default)]
pub struct Score {
    pub damage: f64,
    pub combos: usize,
    pub interruptions: usize,
    /// How far from its cover the roll ended, in metres.
    pub roll_miss: Option<f32>,
}

pub struct Game {
    pub engine: Engine,
    pub score: Score,
    pub enemy: [f32; 3],
    pub cover: Option<Transform>,
    /// The hand or the foot that can hurt just now.
    pub striking: Option<JointId>,
    rules: Controller,
    hero: CharacterId,
    place: Transform,
    combo: [SectionId; 3],
    line: (Sound, Speech),
    plank: Option<Plank>,
    events: Vec<EngineEvent>,
}

impl Game {
    pub fn new(mut engine: Engine, rules: Controller) -> Result<Self> {
        let sound = |name: &str| Sound::load(format!("{ASSETS}/sounds/{name}.wav"));
        let hero = engine.spawn(&rules, Transform::IDENTITY);
        let steps =
            (1..=4).map(|take| sound(&format!("step_{take}"))).collect::<Result<Vec<_>>>()?;
        engine.on_marker(hero, rules.marker("step")?, Cue::variants(&steps));
        engine.on_range(hero, rules.marker("strike")?, Cue::new(&sound("whoosh")?));
        if let Some(capsule) = engine.node_of(hero) {
            let ears = engine.transforms_mut().add(capsule, Transform::at([0.0, 1.7, 2.0]));
            engine.attach_listener(0, ears);
        }
        let [first, second, third] =
            ["first", "second", "third"].map(|it| rules.section(&format!("combo/{it}")));
        let line = sound("speech")?;
        Ok(Self {
            score: Score::default(),
            enemy: [0.0, 1.4, 13.0],
            cover: None,
            striking: None,
            place: Transform::IDENTITY,
            combo: [first?, second?, third?],
            line: (line.clone(), Speech::analyse(&line)?),
            plank: None,
            events: Vec::new(),
            engine,
            rules,
            hero,
        })
    }

    pub fn pose(&self) -> &Pose {
        self.engine.animation().pose(self.hero).expect("the hero never leaves")
    }

    /// One step of the game, at a frame of a part.
    pub fn step(&mut self, part: Part, frame: usize) -> Result<()> {
        self.steer(part, frame)?;
        if frame == 0 {
            self.begin(part)?;
        }
        // The second punch of the second combo is answered.
        if (part, frame) == (Part::Interrupted, 55) {
            self.engine.animation_mut().play_montage(self.hero, self.rules.montage("stagger")?);
        }
        if let Some(plank) = &mut self.plank {
            self.engine.animation_mut().set_ragdoll(self.hero, &plank.step(DT));
        }
        self.engine.step(DT);

        let moved = self.engine.animation_mut().take_root_motion(self.hero).unwrap_or_default();
        self.stand_at(self.place * moved);
        self.engine.find_ground(|rays| {
            for ray in rays {
                let (height, normal) = ground(ray.origin()[2]);
                ray.hit(height, normal);
            }
        });
        self.engine.drain_events(&mut self.events);
        while !self.events.is_empty() {
            if let EngineEvent::Animation(event) = self.events.remove(0) {
                self.react(event)?;
            }
        }
        Ok(())
    }

    fn stand_at(&mut self, place: Transform) {
        let [x, _, z] = place.translation;
        self.place = Transform { translation: [x, ground(z).0, z], ..place };
        if let Some(capsule) = self.engine.node_of(self.hero) {
            self.engine.transforms_mut().set_local(capsule, self.place);
        }
    }

    /// The sticks and the aim button.
    fn steer(&mut self, part: Part, frame: usize) -> Result<()> {
        let (speed, heading, aiming) = match (part, frame) {
            (Part::Stairs | Part::Slope, _) => (1.15, 0.0, 0.0),
            (Part::Aim, ..100) => (1.6, 1.1, 1.0),
            (Part::Aim, ..205) => (2.6, -1.1, 1.0),
            _ => (0.0, 0.0, 0.0),
        };
        let grounded = f32::from(!matches!(part, Part::Fall | Part::GetUp));
        let animation = self.engine.animation_mut();
        for (name, value) in
            [("speed", speed), ("heading", heading), ("aiming", aiming), ("grounded", grounded)]
        {
            animation.set_param(self.hero, self.rules.param(name)?, value);
        }
        animation.set_goal(self.hero, self.rules.goal("enemy")?, Transform::at(self.enemy));
        Ok(())
    }

    fn begin(&mut self, part: Part) -> Result<()> {
        let (hero, rules, animation) = (self.hero, &self.rules, self.engine.animation_mut());
        match part {
            Part::Combo | Part::Interrupted => {
                animation.play_montage(hero, rules.montage("combo")?)
            }
            Part::Roll => {
                let cover = self.place * Transform::at([1.6, 0.0, 3.0]).with_yaw(0.5);
                animation.set_goal(hero, rules.goal("cover")?, cover);
                animation.trigger(hero, rules.trigger("roll")?);
                self.cover = Some(cover);
            }
            Part::Fall => {
                let mut motions =
                    vec![JointMotion::default(); rules.model().skeleton().joints().len()];
                animation.write_motions(hero, &mut motions);
                // The root stays upright, and carries the floor that the cape lies on.
                let person = rules.model().humanoid().with(Bone::Root, None);
                let bones = Vec::from_iter(person.bones().map(|(_, joint)| joint));
                (self.plank, self.cover) = (Some(Plank::new(&bones, &motions, self.place)), None);
            }
            Part::GetUp => {
                self.plank = None;
                if let Some(place) = animation.get_up(hero) {
                    self.stand_at(place);
                }
            }
            Part::Line => {
                animation.set_goal(
                    hero,
                    rules.goal("friend")?,
                    self.place * Transform::at([-2.0, 1.9, 2.0]),
                );
                let voice =
                    self.engine.audio_mut().play(Cue::new(&self.line.0).at(self.place.translation));
                self.engine.speak(hero, voice, &self.line.1);
            }
            Part::Stairs | Part::Slope | Part::Aim => {}
        }
        Ok(())
    }

    fn react(&mut self, event: AnimationEvent) -> Result<()> {
        let is =
            |range: &MarkerEvent, name| self.rules.marker(name).is_ok_and(|id| id == range.marker);
        match event {
            AnimationEvent::RangeBegan(range) if is(&range, "strike") => {
                self.striking = range.joint;
                self.score.damage += range.payload;
            }
            AnimationEvent::RangeEnded(range) if is(&range, "strike") => self.striking = None,
            // The player presses attack again in each window that allows it.
            AnimationEvent::RangeBegan(range) if is(&range, "chain") => {
                let animation = self.engine.animation_mut();
                let now = animation.animator(self.hero).and_then(|hero| hero.section(range.layer));
                if let Some(pair) = self.combo.windows(2).find(|pair| Some(pair[0]) == now) {
                    animation.queue_section(self.hero, pair[1]);
                }
            }
            AnimationEvent::RangeEnded(range) if is(&range, "tumble") => {
                let [here, there] =
                    [Some(self.place), self.cover].map(|it| it.unwrap_or_default().translation);
                self.score.roll_miss = Some((here[0] - there[0]).hypot(here[2] - there[2]));
            }
            AnimationEvent::MontageEnded(end)
                if end.montage == Some(self.rules.montage("combo")?) =>
            {
                self.score.interruptions += usize::from(end.interrupted);
                self.score.combos += usize::from(!end.interrupted);
            }
            _ => {}
        }
        Ok(())
    }
}
