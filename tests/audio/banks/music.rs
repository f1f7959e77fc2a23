//! Segments, transitions, stingers and beats. A beat is 6,000 frames here, and a bar 24,000.

use super::{bank, rig, steps, told};
use foley_support::rig::*;

fn piece(transition: &str) -> String {
    format!(
        r#"parameters.mood.labels = ["calm", "fight", "none"]
        [music.m]
        tempo = 480
        parameter = "mood"
        playlists = {{ calm = {{ intro = "intro", segments = "calm" }}, fight = "fight" }}
        transitions = [{{ fade_out = 0.006, {transition} }}]
        stingers.hit = {{ sound = "64x100", on = "bar" }}
        [music.m.segments]
        intro = {{ sound = "1x24000", bars = 1 }}
        calm = {{ sound = "2x96000", bars = 4, markers.m = 9 }}
        fight = {{ sound = "16x31000", bars = 1, pickup = 1 }}
        bridge = {{ sound = "4x12000", beats = 2 }}"#
    )
}

/// The first frame at which a level of at least so much is heard.
fn first(heard: &[f32], level: f32) -> usize {
    heard.iter().position(|&sample| sample >= level - 1e-3).unwrap()
}

#[test]
fn a_transition_lands_its_downbeat_on_the_next_beat_bar_marker_or_end() {
    for (on, downbeat) in
        [("now", 38_000), ("beat", 42_000), ("bar", 48_000), ("marker", 78_000), ("end", 120_000)]
    {
        let mut rig = rig(&piece(&format!("on = \"{on}\"")));
        rig.play(Cue::event("m"));
        let mut heard = rig.run(32_000);
        rig.set_parameter("mood", "fight");
        heard.extend(rig.run(140_000));
        assert_eq!(first(&heard, 16.0), downbeat - 6_000, "{on}");
        assert_eq!([heard[downbeat - 1], heard[downbeat + 300]], [18.0, 16.0], "{on}");
        // The next pick-up comes in over it, and its own tail rings under that.
        assert_eq!(
            steps(&heard[downbeat + 300..][..30_000]),
            [(0, 16.0), (17_700, 32.0), (24_700, 16.0)]
        );
    }
}

#[test]
fn a_bridge_plays_between_and_a_change_of_mind_leaves_no_trace() {
    let mut rig = rig(&piece(r#"on = "bar", bridge = "bridge""#));
    rig.play(Cue::event("m"));
    let mut heard = rig.run(26_400);
    rig.set_parameter("mood", "fight");
    heard.extend(rig.run(8_000));
    rig.set_parameter("mood", "calm");
    heard.extend(rig.run(96_000));
    assert_eq!(steps(&heard), [(0, 1.0), (24_000, 2.0)]);
    rig.set_parameter("mood", "fight");
    heard.extend(rig.run(32_000));
    assert_eq!([first(&heard, 4.0), first(&heard, 20.0)], [144_000, 150_000]);
    assert_eq!(heard[156_000], 16.0);
}

#[test]
fn a_stinger_waits_for_its_bar_and_a_label_with_no_playlist_is_silence() {
    let mut rig = rig(&piece(r#"on = "beat""#));
    let music = rig.play(Cue::event("m"));
    let mut heard = rig.run(26_400);
    rig.play_stinger(music, "hit");
    heard.extend(rig.run(24_000));
    assert_eq!(first(&heard, 64.0), 48_000);
    rig.set_parameter("mood", "none");
    assert_eq!(peak(&rig.run(200_000)[4_000..]), 0.0);
    rig.set_parameter("mood", "calm");
    assert_eq!(steps(&rig.run(25_600)), [(0, 1.0), (24_000, 2.0)]);
    rig.release(music);
    assert_eq!(steps(&rig.run(100_000)), [(0, 2.0), (94_400, 0.0)]);
    assert_eq!(rig.ends(), [(music, EndReason::Finished)]);
}

#[test]
fn beats_and_markers_are_told_once_they_are_heard_and_wait_with_a_pause() {
    let mut rig = rig(&piece(""));
    let (master, mut all) = (rig.master(), Vec::new());
    rig.play(Cue::event("m").muted());
    for frame in 0..120 {
        rig.set_bus_paused(master, (10..20).contains(&frame));
        rig.frame(800);
        for event in told(&mut rig) {
            let (name, time) = match event {
                AudioEvent::Beat { segment, bar, beat, time, .. } => {
                    (format!("{segment} {bar}.{beat}"), time)
                }
                AudioEvent::Marker { name, time, .. } => (name.to_string(), time),
                _ => continue,
            };
            assert!((0..=800).contains(&(rig.heard_time() - time).to_frames(RATE)));
            all.push((name, time.elapsed().to_frames(RATE)));
        }
    }
    let beat = |at: i64| {
        let name = if at < 4 {
            format!("intro 0.{at}")
        } else {
            format!("calm {}.{}", at / 4 - 1, at % 4)
        };
        (name, at * 6_000 + if at < 2 { 0 } else { 8_000 })
    };
    let mut expected: Vec<_> = (0..15).map(beat).collect();
    expected.insert(14, ("m".into(), 86_000));
    assert_eq!(all, expected);
}

#[test]
fn streamed_segments_join_on_their_samples_at_a_tempo_that_does_not_divide() {
    let folder = tempfile::tempdir().unwrap();
    let samples = noise(1, 5_000);
    std::fs::write(folder.path().join("a.wav"), wav_bytes(&samples)).unwrap();
    for mode in ["decoded", "stream"] {
        let text = format!(
            "version = 1\nmusic.m = {{ tempo = 613, load = '{mode}', segments.a = {{ sound = 'a.wav', beats = 1 }} }}"
        );
        std::fs::write(folder.path().join("bank.toml"), text).unwrap();
        let mut rig = Rig::mono();
        rig.add_bank(&bank::Bank::load(folder.path().join("bank.toml")).unwrap());
        rig.play(Cue::event("m"));
        let mut expected = vec![0.0; 500_000];
        for beat in 0..105 {
            let start = (f64::from(beat) * 60.0 / 613.0 * 48_000.0).round() as usize;
            expected[start..].iter_mut().zip(&samples).for_each(|(sum, sample)| *sum += sample);
        }
        assert!(largest_difference(&rig.run(480_000), &expected[..480_000]) < 1e-5, "{mode}");
    }
}

#[test]
fn music_that_is_edited_goes_on_from_where_it_was() {
    let mut rig = Rig::mono();
    let id = rig.add_bank(&bank(&piece("")));
    rig.play(Cue::event("m"));
    rig.run(48_000);
    rig.replace_bank(id, &bank(&piece("").replace("2x96000", "3x90000")));
    let heard = rig.run(80_000);
    assert!(largest_step(&heard[..60_000]) < 3e-3);
    assert_eq!(steps(&heard[2_400..]), [(0, 3.0), (63_600, 0.0), (69_600, 3.0)]);
}
