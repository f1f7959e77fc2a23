//! Ranges, montages, conditions, offsets and sets, on clips whose times are plain.

use foley::animation::*;
use foley::{ErrorKind, RejectReason};

use crate::support::*;

const RULES: &str = r#"
version = 1
[parameters]
go = { type = "trigger" }
other = { type = "trigger" }
x = { type = "float" }
flag = { type = "bool" }
"a or (b)" = { type = "bool" }
[clips]
one.markers = [{ name = "hit", time = 0.25, until = 0.5, payload = 7 }, { name = "tick", time = 0.75, payload = -2.5 }]
one.curves = { grip = [[0, 0], [0.5, 1]] }
two.markers = [{ name = "glow", time = 0, until = 2 }]
[sets.heavy]
one = "two"
[[layers]]
name = "base"
states = [{ name = "a", clip = "one" }, { name = "b", clip = "four" }, { name = "c", clip = "two", offset = 0.25, offset_by = "x" }]
transitions = [{ from = "a", to = "b", when = "go" }]
[[layers]]
name = "slot"
[montages.combo]
fade_in = 0.1
fade_out = 0.2
sections = [
    { name = "wind", clip = "four", to = 0.5, next = "cut" },
    { name = "cut", clip = "four", from = 0.5, to = 1 },
    { name = "stab", clip = "one", from = 0.2, to = 0.6 },
    { name = "spin", clip = "four", from = 3, next = "spin" },
]
"#;

fn load(text: &str) -> foley::Result<Controller> {
    Controller::from_bytes(
        text,
        &stick(&[slide("one", 1.0), slide("two", 2.0), slide("four", 4.0)]),
    )
}

fn start(text: &str) -> (Controller, Animator) {
    let rules = load(text).unwrap();
    (rules.clone(), Animator::new(rules))
}

/// The ranges and the montages' ends, in words.
fn told(events: &[AnimationEvent]) -> Vec<String> {
    let name = |id| ["hit", "glow"].into_iter().find(|name| MarkerId::named(name) == id).unwrap();
    let words = |event: &AnimationEvent| match event {
        AnimationEvent::RangeBegan(it) => Some((format!("+{}", name(it.marker)), it.time)),
        AnimationEvent::RangeEnded(it) => Some((format!("-{}", name(it.marker)), it.time)),
        AnimationEvent::MontageEnded(it) => {
            Some((["finished", "interrupted"][usize::from(it.interrupted)].into(), it.time))
        }
        _ => None,
    };
    events
        .iter()
        .filter_map(words)
        .map(|(what, time)| format!("{what} {:.3}", time.elapsed().as_f64()))
        .collect()
}

fn run(animator: &mut Animator, seconds: f64) -> Vec<String> {
    let mut events = Vec::new();
    animator.advance(seconds);
    animator.drain_events(&mut events);
    told(&events)
}

fn x(animator: &mut Animator) -> f32 {
    (posed(animator)[0].w_axis.x * 1e3).round() / 1e3
}

#[test]
fn a_range_begins_and_ends_on_time_on_each_lap_in_either_direction_with_its_payload() {
    let (rules, mut animator) = start(RULES);
    assert_eq!(run(&mut animator, 1.3), ["+hit 0.250", "-hit 0.500", "+hit 1.250"]);
    assert_eq!(Vec::from_iter(animator.open_ranges().map(|it| it.payload)), [7.0]);
    animator.set_speed(animator.base_layer(), -2.0);
    assert_eq!(run(&mut animator, 0.6), ["-hit 1.325", "+hit 1.700", "-hit 1.825"]);
    animator.advance(0.2);
    assert_eq!(markers(&mut animator)[0].payload, -2.5);

    // One that covers its loop stays open over the seam, and ends with a clip that plays once.
    let two = Play::new(rules.model().clip("two").unwrap());
    for (play, events) in
        [(two, &["+glow 0.000"][..]), (two.wrap(Wrap::Once), &["+glow 0.000", "-glow 2.000"])]
    {
        let mut animator = Animator::new(&rules);
        animator.play(play);
        assert_eq!(run(&mut animator, 7.0), events);
    }
}

#[test]
fn a_range_ends_once_whatever_cuts_it_short() {
    type Cut = fn(&mut Animation, CharacterId, &Controller);
    let cuts: [Cut; 9] = [
        |crowd, id, rules| crowd.trigger(id, rules.trigger("go").unwrap()),
        |crowd, id, rules| crowd.play(id, Play::new(rules.state("b").unwrap()).fade(1.0)),
        |crowd, id, rules| crowd.seek(id, rules.layer("base").unwrap(), 0.6),
        |crowd, id, rules| crowd.set_layer_weight(id, rules.layer("base").unwrap(), 0.0),
        |crowd, id, rules| crowd.play_montage(id, rules.montage("combo").unwrap()),
        |crowd, id, _| crowd.despawn(id),
        |crowd, _, rules| {
            crowd.replace_controller(rules, &load(&RULES.replace("until = 0.5, ", "")).unwrap())
        },
        |crowd, _, rules| {
            crowd.replace_controller(rules, &load(&RULES.replace("\"base\"", "\"new\"")).unwrap())
        },
        |crowd, id, rules| {
            crowd.set_controller(id, &stick(&[slide(rules.model().clips()[0].name(), 1.0)]))
        },
    ];
    for (index, cut) in cuts.into_iter().enumerate() {
        let (rules, mut crowd, mut events) = (load(RULES).unwrap(), Animation::new(), Vec::new());
        let id = crowd.spawn(&rules);
        crowd.step(0.3);
        cut(&mut crowd, id, &rules);
        crowd.step(0.2);
        crowd.drain_events(&mut events);
        assert_eq!(told(&events), ["+hit 0.250", "-hit 0.300"], "cut {index}");
    }
}

#[test]
fn ranges_and_payloads_outlive_baking_binding_and_cutting_and_a_curve_blends_with_the_pose() {
    let (rules, mut animator) = start(RULES);
    let (mut model, clip) = (rules.model().clone(), rules.model().clip("one").unwrap());
    let baked = Model::from_bytes(model.to_bytes()).unwrap();
    let bound = model.bind_clip("again", &baked, clip).unwrap().clip();
    let [own, bound] = [clip, bound].map(|it| model.get(it).unwrap().clone());
    assert_eq!((own.markers(), own.ranges()), (bound.markers(), bound.ranges()));
    assert_eq!((bound.ranges()[0].end(), bound.markers()[0].payload()), (Some(0.5.into()), -2.5));
    let part = model.cut_clip("part", clip, 0.375..1.0).unwrap();
    assert_eq!(
        model.get(part).unwrap().ranges(),
        [Marker::new("hit", 0.0).until(0.125).with_payload(7.0)]
    );
    for end in [0.5, 0.2, 1.1, f64::NAN] {
        assert!(model.add_marker(clip, Marker::new("bad", 0.5).until(end)).is_err());
    }

    animator.play(Play::new(rules.state("b").unwrap()).fade(1.0));
    animator.advance(0.25);
    posed(&mut animator);
    let grip = animator.pose().float(rules.model().skeleton().float("grip").unwrap()).unwrap();
    assert!((grip - 0.5 * 0.75).abs() < 1e-3, "{grip}");
}

#[test]
fn a_montage_blends_in_goes_through_its_sections_and_blends_out_with_one_event() {
    let (rules, mut animator) =
        start(&RULES.replace("{ name = \"a\", clip = \"one\" }", "{ name = \"a\" }"));
    let (slot, section) = (rules.layer("slot").unwrap(), |name| rules.section(name).unwrap());
    animator.play_montage(rules.montage("combo").unwrap());
    assert!(run(&mut animator, 0.05).is_empty());
    assert_eq!((x(&mut animator), animator.section(slot)), (0.006, Some(section("combo/wind"))));
    run(&mut animator, 0.47);
    assert_eq!((x(&mut animator), animator.section(slot)), (0.13, Some(section("combo/cut"))));
    assert_eq!(run(&mut animator, 0.58), ["finished 1.000"]);
    assert_eq!((x(&mut animator), animator.has_montage(slot)), (0.125, false));
    assert!(run(&mut animator, 0.9).is_empty() && x(&mut animator) == 0.0);

    // At twice the speed: queued, looped, jumped from and finished.
    animator.play_montage(Montage::new(section("combo/cut")).speed(2.0));
    animator.queue_section(section("combo/spin"));
    assert!(run(&mut animator, 1.5).is_empty());
    assert_eq!((x(&mut animator), animator.section(slot)), (0.875, Some(section("combo/spin"))));
    animator.jump_to_section(section("combo/stab"));
    assert_eq!(run(&mut animator, 5.0), ["+hit 3.525", "-hit 3.650", "finished 3.700"]);
    assert_eq!(animator.rejections().last(), None);

    animator.queue_section(section("combo/spin"));
    animator.play_montage(Montage::new(section("combo/cut")).on(animator.base_layer()));
    animator.play_montage(Montage::new(section("combo/cut")).speed(0.0));
    animator.play_montage(Montage::new(section("combo/cut")).fade_in(f32::NAN));
    assert_eq!(animator.rejections().count(RejectReason::BadValue), 4);
}

#[test]
fn a_montage_is_interrupted_once_whatever_cuts_it_short() {
    type Cut = fn(&mut Animation, CharacterId, &Controller);
    let cuts: [Cut; 5] = [
        |crowd, id, rules| crowd.stop_montage(id, rules.layer("slot").unwrap()),
        |crowd, id, rules| crowd.play_montage(id, rules.section("combo/spin").unwrap()),
        |crowd, id, rules| crowd.play(id, Play::nothing().on(rules.layer("slot").unwrap())),
        |crowd, id, _| crowd.despawn(id),
        |crowd, _, rules| {
            crowd.replace_controller(rules, &load(&RULES.replace("\"slot\"", "\"new\"")).unwrap())
        },
    ];
    for (index, cut) in cuts.into_iter().enumerate() {
        let (rules, mut crowd, mut events) = (load(RULES).unwrap(), Animation::new(), Vec::new());
        let id = crowd.spawn(&rules);
        crowd.play(id, rules.state("b").unwrap());
        crowd.play_montage(id, rules.model().clip("one").unwrap());
        crowd.step(0.3);
        cut(&mut crowd, id, &rules);
        crowd.step(9.0);
        crowd.drain_events(&mut events);
        let mut told = told(&events);
        told.sort();
        assert_eq!(told, ["+hit 0.250", "-hit 0.300", "interrupted 0.300"], "cut {index}");
    }
}

#[test]
fn conditions_agree_with_the_same_words_in_rust() {
    type Truth = fn(f32, bool, bool) -> bool;
    let cases: [(&str, Truth); 8] = [
        ("x > 1 or flag and go", |x, flag, go| x > 1.0 || flag && go),
        ("(x > 1 or flag) and go", |x, flag, go| (x > 1.0 || flag) && go),
        ("not (x >= 1 || !flag) || (go&&x!=2)", |x, flag, go| x < 1.0 && flag || go && x != 2.0),
        ("not x < 1 and not (flag and go)", |x, flag, go| x >= 1.0 && !(flag && go)),
        ("0 < x <= 2", |x, _, _| 0.0 < x && x <= 2.0),
        ("not (1 <= x < 2) and flag", |x, flag, _| !(1.0..2.0).contains(&x) && flag),
        ("((flag))", |_, flag, _| flag),
        ("not a or (b) and go", |_, _, go| go),
    ];
    for (words, truth) in cases {
        let rules = load(&RULES.replace("when = \"go\"", &format!("when = '{words}'"))).unwrap();
        for bits in 0..16 {
            let (x, flag, go) = ((bits / 4) as f32, bits & 1 == 1, bits & 2 == 2);
            let mut animator = Animator::new(&rules);
            animator.set_param(rules.param("x").unwrap(), x);
            animator.set_param(rules.param("flag").unwrap(), flag);
            go.then(|| animator.trigger(rules.trigger("go").unwrap()));
            animator.advance(0.0);
            assert_eq!(
                animator.is_in(rules.state("b").unwrap()),
                truth(x, flag, go),
                "{words}, {bits}"
            );
        }
    }
    let wide = ["(flag or go)"; 7].join(" and ");
    for words in
        ["(flag", "flag)", "flag or", "()", "in nothing", "0 < flag < 1", &"(".repeat(99), &wide]
    {
        let error =
            load(&RULES.replace("when = \"go\"", &format!("when = '{words}'"))).unwrap_err();
        assert!(error.to_string().starts_with("line 18:"), "{words}: {error}");
    }
}

#[test]
fn a_transition_waits_for_a_range_and_uses_only_the_trigger_that_let_it_go() {
    let (rules, mut animator) =
        start(&RULES.replace("when = \"go\"", "when = 'in hit and (go or other)', offset = 0.5"));
    let triggers = ["go", "other"].map(|name| rules.trigger(name).unwrap());
    triggers.into_iter().for_each(|trigger| animator.trigger(trigger));
    assert_eq!(run(&mut animator, 0.65), ["+hit 0.250", "-hit 0.250"]);
    assert_eq!(
        (x(&mut animator), triggers.map(|it| animator.is_triggered(it))),
        (0.6, [false, true])
    );

    animator.set_param(rules.param("x").unwrap(), 0.125_f32);
    animator.play(rules.state("c").unwrap());
    assert_eq!(x(&mut animator), 0.375);
}

#[test]
fn a_set_swaps_clips_smoothly_keeps_phase_and_is_saved_and_reloaded() {
    let (rules, mut animator) = start(RULES);
    let (heavy, mut before) = (rules.set("heavy").unwrap(), CharacterSnapshot::default());
    run(&mut animator, 0.3);
    animator.save(&mut before);
    animator.use_set(Some(heavy), 0.1);
    assert_eq!(run(&mut animator, 0.001), ["-hit 0.300", "+glow 0.300"]);
    assert_eq!(x(&mut animator), 0.301, "it keeps its speed at first");
    animator.set_controller(load(RULES).unwrap());
    run(&mut animator, 0.399);
    assert_eq!((x(&mut animator), animator.set()), (0.5, Some(heavy)));

    let mut saved = CharacterSnapshot::default();
    animator.save(&mut saved);
    animator.restore(&before);
    assert_eq!((run(&mut animator, 0.3), animator.set()), (vec!["-hit 0.500".into()], None));
    animator.restore(&CharacterSnapshot::from_bytes(saved.to_bytes()).unwrap());
    run(&mut animator, 0.2);
    assert_eq!(x(&mut animator), 0.6);
    animator.use_set(None, 0.0);
    run(&mut animator, 0.1);
    assert_eq!(x(&mut animator), 0.7);
}

#[test]
fn mistakes_in_gameplay_keys_are_named_with_their_lines() {
    for (right, wrong, word) in [
        ("next = \"cut\"", "next = 'cutt'", "cutt"),
        ("to = 0.6", "to = 0.1", "before its `to`"),
        ("until = 0.5", "until = 5", "within a clip"),
        ("one = \"two\"", "one = 'tow'", "tow"),
        ("[[0, 0], [0.5, 1]]", "[[0, 0], [3, 1]]", "keys from 0"),
        ("offset = 0.25", "offset = nan", "offset"),
        ("offset_by", "match_speed", "root_motion"),
        ("fade_in = 0.1", "slot = 'arms'", "arms"),
    ] {
        let line = 1 + RULES.lines().position(|line| line.contains(right)).unwrap();
        let error = load(&RULES.replace(right, wrong)).unwrap_err();
        assert!(error.to_string().starts_with(&format!("line {line}:")), "{error}");
        assert!(
            error.to_string().contains(word) && error.kind() != ErrorKind::Unsupported,
            "{error}"
        );
    }
}
