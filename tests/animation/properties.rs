//! Whatever a game does around a run of random inputs, the pose, events and root motion stay.

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;
use foley::animation::*;
use foley::{Seconds, Transform};
use glam::Mat4;

use crate::generated::{Case, Input, Tick};
use crate::support::*;

const TICKS: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Habit {
    Plain,
    RollsBack,
    SavesAndRestores,
    PosesSeldom,
    CutsOtherSteps,
    PresentsAhead,
    Reloads,
}

/// A character at the end of a tick.
struct Seen {
    /// The matrices, the custom float and the last node's morph weights.
    pose: (Vec<Mat4>, Option<f32>, Vec<f32>),
    playing: Vec<Playing>,
    /// All so far.
    events: usize,
    place: Mat4,
}

struct Game<'a> {
    case: &'a Case,
    animator: Animator,
    scratch: Scratch,
    random: Rng,
    events: Vec<AnimationEvent>,
    place: Mat4,
}

impl Game<'_> {
    fn step(&mut self, dt: Seconds) {
        self.animator.advance(dt);
        self.animator.drain_events(&mut self.events);
        self.place *= travel(&mut self.animator);
        self.stand();
        self.animator.find_ground(|rays| {
            rays.iter_mut().for_each(|ray| {
                ray.hit(0.2 * (5.0 * ray.origin()[0]).sin().round(), [0.1, 1.0, 0.0])
            });
        });
    }

    fn stand(&mut self) {
        let (_, turn, place) = self.place.to_scale_rotation_translation();
        self.animator.pose_mut().set_placement(Transform::at(place).with_rotation(turn));
    }

    fn look(&mut self) -> Seen {
        self.animator.evaluate(&mut self.scratch);
        let (pose, mut playing) = (self.animator.pose(), Vec::new());
        self.animator.playing(&mut playing);
        let weights = pose.weights(joint(pose.skeleton().joints().len() - 1)).to_vec();
        let pose = (matrices(pose), pose.float(pose.skeleton().float("glow").unwrap()), weights);
        Seen { pose, playing, events: self.events.len(), place: self.place }
    }

    fn save(&mut self) -> CharacterSnapshot {
        let mut snapshot = CharacterSnapshot::default();
        self.animator.drain_events(&mut self.events);
        self.animator.save(&mut snapshot);
        snapshot
    }

    /// What the habit does between any two calls.
    fn meddle(&mut self, habit: Habit) {
        match habit {
            _ if self.random.u8(..4) > 0 => {}
            Habit::RollsBack => {
                let snapshot = self.save();
                for tick in self.case.ticks(3, &mut self.random) {
                    tick.inputs.iter().for_each(|input| input.apply(&mut self.animator));
                    self.animator.advance(tick.dt);
                    self.animator.evaluate(&mut self.scratch);
                }
                self.animator.restore(&snapshot);
                self.animator.drain_events(&mut Vec::new());
            }
            Habit::SavesAndRestores => {
                let bytes = self.save().to_bytes();
                (self.animator, self.scratch) =
                    (Animator::new(&self.case.controller), Scratch::new());
                self.animator.drain_events(&mut Vec::new());
                self.animator.restore(&CharacterSnapshot::from_bytes(&bytes).unwrap());
                self.stand();
                assert!(self.save().to_bytes() == bytes);
            }
            Habit::Reloads if self.random.u8(..4) == 0 => {
                let again = Controller::from_bytes(&self.case.file, &self.case.model);
                self.animator.set_controller(again.unwrap());
            }
            _ => {}
        }
    }

    /// Poses at a low detail, which must not change the joints that it keeps true.
    fn glance(&mut self, truth: &Seen) {
        let emitter = self.random.usize(..truth.pose.0.len());
        self.animator.set_emitters(&[joint(emitter)]);
        for (detail, true_joint) in [(Detail::HEARD, emitter), (Detail::FULL.joints(8), 0)] {
            self.animator.set_detail(detail);
            // A hero's feet, looks and springs move joints only while it is seen in full.
            assert!(
                self.look().pose.0[true_joint] == truth.pose.0[true_joint] || self.case.is_hero
            );
        }
        self.animator.set_detail(Detail::FULL);
    }

    /// Runs every tick, and checks those that it looks at against `truth` if there is one.
    fn run(
        mut self,
        ticks: &[Tick],
        habit: Habit,
        truth: &[Seen],
    ) -> (Vec<Seen>, Vec<AnimationEvent>) {
        let (mut all, mut owed) = (Vec::new(), Seconds::ZERO);
        self.step(Seconds::ZERO);
        for (index, tick) in ticks.iter().enumerate() {
            for input in &tick.inputs {
                input.apply(&mut self.animator);
                self.meddle(habit);
            }
            owed += tick.dt;
            let next = ticks.get(index + 1);
            match habit {
                Habit::CutsOtherSteps => {
                    while self.random.bool() {
                        let part = Seconds::from(0.9 * owed.as_f64() * self.random.f64());
                        self.step(part);
                        owed -= part;
                    }
                    if next.is_some_and(|next| next.inputs.is_empty()) && self.random.bool() {
                        continue;
                    }
                }
                Habit::PresentsAhead => {
                    self.animator.evaluate_ahead(owed, &mut self.scratch);
                    let (shown, truth) = (matrices(self.animator.pose()), &truth[index]);
                    for (shown, later) in shown.iter().zip(&truth.pose.0) {
                        assert_close(self.place * *shown, truth.place * *later, index);
                    }
                }
                _ => {}
            }
            self.step(std::mem::take(&mut owed));
            self.meddle(habit);
            if habit == Habit::PosesSeldom && next.is_some() {
                match self.random.u8(..16) {
                    0 => {}
                    1 => self.glance(&truth[index]),
                    _ => continue,
                }
            }
            let seen = self.look();
            assert!(seen.pose.0.iter().all(Mat4::is_finite));
            if let Some(truth) = truth.get(index) {
                assert_eq!(
                    (seen.events, &seen.playing),
                    (truth.events, &truth.playing),
                    "tick {index}"
                );
                assert_eq!(seen.pose, truth.pose, "tick {index}");
                assert_close(seen.place, truth.place, index);
            }
            all.push(seen);
        }
        assert_eq!(self.animator.rejections().last(), None);
        assert_eq!(self.animator.pose().rejections().last(), None);
        (all, self.events)
    }
}

/// Root motion is handed over in single precision, so sums of other parts round differently.
#[track_caller]
fn assert_close(got: Mat4, truth: Mat4, tick: usize) {
    let size = truth.to_cols_array().iter().fold(1.0, |most, x| x.abs().max(most));
    assert!(got.abs_diff_eq(truth, 1e-4 * size), "tick {tick}: {got} is not {truth}");
}

/// Checks that each range that begins and each montage ends exactly once, through reloads that take
/// them away and a despawn. Gives how many did.
fn count_ends(case: &Case, ticks: &[Tick], random: &mut Rng, seed: u64) -> usize {
    let edits = [
        ("until = 1.25", "until = 1.01"),
        ("name = 'walk',", "name = 'walk', wrap = 'once',"),
        ("'slot'", "'other'"),
        ("payload = 1", "payload = 2"),
    ];
    let (mut crowd, mut events, mut montages) = (Animation::new(), Vec::new(), 0);
    let id = crowd.spawn(&case.controller);
    for tick in ticks {
        for input in &tick.inputs {
            input.apply_in(&mut crowd, id);
            montages += usize::from(matches!(input, Input::Montage(_)));
        }
        if random.u8(..24) == 0 {
            let (old, new) = any(&edits, random);
            let edited = Controller::from_bytes(case.file.replace(old, new), &case.model).unwrap();
            crowd.set_controller(id, any(&[&edited, &edited, &(&case.model).into()], random));
            crowd.step(tick.dt);
            crowd.set_controller(id, &case.controller);
        }
        crowd.step(tick.dt);
    }
    crowd.despawn(id);
    crowd.drain_events(&mut events);
    let (mut open, mut ranges, mut ends) = (HashSet::new(), 0, 0);
    for event in events {
        match event {
            AnimationEvent::RangeBegan(it) => assert!(open.insert(it.occurrence), "seed {seed}"),
            AnimationEvent::RangeEnded(it) => assert!(open.remove(&it.occurrence), "seed {seed}"),
            AnimationEvent::MontageEnded(_) => ends += 1,
            _ => {}
        }
        ranges += usize::from(matches!(event, AnimationEvent::RangeEnded(_)));
    }
    assert!(open.is_empty() && ends == montages, "seed {seed}: {ends} of {montages}, {open:?}");
    ranges + ends
}

fn check(seeds: Range<u64>) {
    use Habit::*;
    let (count, mut markers, mut travellers, mut inertial) = (seeds.clone().count(), 0, 0, 0);
    let mut ended = 0;
    for seed in seeds {
        let random = &mut Rng::with_seed(seed);
        let case = Case::new(random);
        let ticks = case.ticks(TICKS, random);
        let mut run = |habit, detail, truth: &[Seen]| {
            let (mut animator, scratch) = (Animator::new(&case.controller), Scratch::new());
            animator.set_detail(detail);
            // A restore takes the detail up with no fade.
            let mut start = CharacterSnapshot::default();
            animator.save(&mut start);
            animator.restore(&start);
            let (random, events, place) = (random.fork(), Vec::new(), Mat4::IDENTITY);
            let game = Game { case: &case, animator, scratch, random, events, place };
            let run = std::panic::AssertUnwindSafe(|| game.run(&ticks, habit, truth));
            std::panic::catch_unwind(run).unwrap_or_else(|_| panic!("seed {seed}, {habit:?}"))
        };
        let (truth, events) = run(Plain, Detail::FULL, &[]);
        for habit in [RollsBack, SavesAndRestores, PosesSeldom, Reloads] {
            assert_eq!(run(habit, Detail::FULL, &truth).1, events, "seed {seed}, {habit:?}");
        }
        // Feet and springs go by the steps taken, so with other steps they are faded out.
        let bare = Detail::FULL.lod(4);
        let other = case.is_hero.then(|| run(Plain, bare, &[]).0);
        for habit in [CutsOtherSteps, PresentsAhead] {
            assert_eq!(
                run(habit, bare, other.as_ref().unwrap_or(&truth)).1,
                events,
                "seed {seed}, {habit:?}"
            );
        }
        if case.is_hero {
            ended += count_ends(&case, &ticks, random, seed);
        }
        markers += events.iter().filter(|it| matches!(it, AnimationEvent::Marker(_))).count();
        travellers += usize::from(truth[TICKS - 1].place.w_axis.truncate().length() > 0.1);
        inertial += usize::from(case.file.contains("inertial = 0.2"));
    }
    assert!(ended > 4 * count, "{ended}");
    assert!(
        markers > 5 * count && travellers > count / 3 && inertial > count / 3,
        "{markers} {travellers} {inertial}"
    );
}

#[test]
fn pose_events_and_root_motion_depend_on_the_inputs_alone() {
    check(0..200);
}

#[test]
#[ignore = "slow: scripts/test-poses runs it"]
fn five_thousand_controllers_depend_on_their_inputs_alone() {
    check(0..5_000);
}
