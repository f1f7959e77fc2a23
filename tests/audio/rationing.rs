//! Limits and caps count what sounds, when it sounds.

use foley_support::rig::*;

fn note(frames: usize) -> Cue {
    Cue::new(&sound(&vec![0.125; frames])).falloff(Falloff::linear(2.0, 100.0))
}

fn reals(rig: &Rig, sources: &[SourceId]) -> usize {
    sources.iter().filter(|&&source| rig.is_real(source)).count()
}

#[test]
fn scheduled_notes_that_never_overlap_all_play_under_a_limit() {
    for steal in [Steal::Oldest, Steal::Quietest, Steal::Refuse] {
        let (mut rig, cue) = (Rig::mono(), note(1_000).limit(4, steal));
        (0..16).for_each(|beat| _ = rig.play(cue.clone().start_at(at_frame(beat * 2_000))));
        assert_eq!(rig.run(32_000), [[0.125; 1_000], [0.0; 1_000]].concat().repeat(16));
    }
}

#[test]
fn a_steal_falls_on_the_sample_where_the_new_sound_starts_with_no_update_there() {
    let (mut rig, cue) = (Rig::mono(), note(40_000).limit(1, Steal::Oldest));
    let first = rig.play(&cue);
    rig.play(cue.volume(2.0).start_at(at_frame(5_001)));
    let played = rig.frame(8_000);
    assert_eq!([played[5_000], played[5_001], played[5_001 + 288]], [0.125, 0.375, 0.25]);
    assert_eq!(rig.ends(), [(first, EndReason::Stolen)]);
}

#[test]
fn a_steal_is_called_off_with_the_sound_that_was_to_make_it() {
    let (mut rig, cue) = (Rig::mono(), note(40_000).limit(1, Steal::Oldest));
    rig.play(&cue);
    let second = rig.play(cue.start_at(at_frame(5_000)));
    rig.run(5_000);
    rig.stop(second);
    assert_eq!(rig.run(1_000), [0.125; 1_000]);
}

#[test]
fn a_shot_out_of_earshot_takes_nothing_from_a_near_one() {
    let shot = note(4_000);
    let limited = [Steal::Oldest, Steal::Refuse].map(|steal| shot.clone().limit(1, steal));
    for cue in limited.into_iter().chain([shot.cooldown(1.0)]) {
        for metres in [[500.0, 1.0], [1.0, 500.0]] {
            let mut rig = Rig::mono();
            for x in metres {
                rig.play(cue.clone().at([x, 0.0, 0.0]));
                rig.frame(800);
            }
            assert_eq!(rig.frame(800), [0.125; 800]);
        }
    }
}

#[test]
fn a_start_that_was_called_off_leaves_no_cooldown() {
    let (mut rig, cue) = (Rig::mono(), note(100).cooldown(0.1));
    let withdrawn = rig.play(cue.clone().start_at(AudioTime::at(30.0)));
    rig.run(800);
    rig.stop(withdrawn);
    rig.run(47_200);
    rig.play(cue);
    assert_eq!(rig.frame(1), [0.125]);
}

#[test]
fn a_steal_respects_priority() {
    for steal in [Steal::Oldest, Steal::Quietest, Steal::Refuse] {
        for (priorities, loser, reason) in
            [([255, 0], 1, EndReason::Refused), ([0, 255], 0, EndReason::Stolen)]
        {
            let (mut rig, cue) = (Rig::mono(), level(0.5).limit(1, steal));
            let sources = priorities.map(|priority| {
                rig.frame(800);
                rig.play(cue.clone().priority(priority))
            });
            assert_eq!(rig.ends(), [(sources[loser], reason)]);
        }
    }
}

#[test]
fn cues_share_a_limit_for_the_world_and_another_for_each_emitter() {
    let mut rig = Rig::mono();
    let (crowd, mouth) = (Limit::new(3, Steal::Refuse), Limit::new(1, Steal::Oldest).per_emitter());
    let [shout, grunt] = [0.1, 0.2].map(|value| level(value).limited_by(crowd).limited_by(mouth));
    let first = rig.play(shout.clone().emitter(1));
    rig.play(shout.clone().emitter(2));
    rig.play(grunt.clone().emitter(1));
    assert_eq!(rig.ends(), [(first, EndReason::Stolen)]);
    rig.play(grunt.emitter(3));
    let fourth = rig.play(shout.emitter(4));
    rig.play(level(0.1).limited_by(Limit::new(3, Steal::Refuse)));
    assert_eq!(rig.ends(), [(fourth, EndReason::Refused)]);
}

#[test]
fn limited_loops_that_come_into_earshot_together_keep_to_the_limit() {
    let (mut rig, torch) = (Rig::mono(), level(0.01).limit(3, Steal::Oldest));
    let torches: Vec<_> =
        (0..20).map(|x| rig.play(torch.clone().at([500.0 + x as f32, 0.0, 0.0]))).collect();
    rig.run(800);
    rig.set_listener(0, Transform::at([498.0, 0.0, 0.0]));
    rig.run(800);
    assert_eq!((reals(&rig, &torches[..3]), reals(&rig, &torches)), (3, 3));
    assert_eq!(rig.state(torches[3]), Some(SourceState::OverLimit));
}

#[test]
fn a_crowd_on_a_limited_bus_leaves_voices_for_quieter_music() {
    let mut rig = Rig::mono();
    let (bus, hum) = (rig.bus(), level(0.01));
    rig.set_bus_voice_limit(bus, Some(8));
    let crowd: Vec<_> = (0..3_000).map(|_| rig.play(hum.clone().bus(bus))).collect();
    let music = rig.play(Cue::new(&sound(&[0.005; 48_000])));
    assert_near(rig.settled()[0], 0.085, 1e-6);
    assert_eq!((reals(&rig, &crowd), rig.is_real(music)), (8, true));
    assert_eq!(rig.stats().virtual_voices, 1_024);
}

#[test]
fn equally_loud_groups_fill_the_cap_with_whole_groups() {
    let (mut rig, stem) = (Rig::mono(), level(0.01));
    let stems: Vec<_> = (0..240).map(|index| rig.play(stem.clone().group(index % 80))).collect();
    rig.run(1_600);
    assert_eq!(reals(&rig, &stems), 63);
    assert!((0..160).all(|index| rig.is_real(stems[index]) == rig.is_real(stems[index + 80])));
}

#[test]
fn a_group_that_cannot_fit_leaves_the_voices_to_others() {
    let mut rig = Rig::mono();
    (0..65).for_each(|_| _ = rig.play(level(0.5).group(1)));
    rig.play(level(0.125));
    assert_eq!(rig.settled(), [0.125]);
}
