//! The sounds that come with the project.

use foley::audio::Sound;

use crate::{largest_at, samples};

fn asset(name: &str) -> Sound {
    Sound::load(format!("{}/assets/sounds/{name}.wav", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn loops_bend_no_more_at_the_seam_than_near_it() {
    for name in
        ["fountain", "birds", "crickets", "wind", "chimes", "murmur", "music_bass", "music_lead"]
    {
        let once = samples(&asset(name));
        let around = [&once[once.len() - 400..], &once[..400]].concat();
        let bends: Vec<_> = around.windows(3).map(|x| x[0] - 2.0 * x[1] + x[2]).collect();
        assert!(!(398..400).contains(&largest_at(&bends)), "{name}");
    }
}

#[test]
fn steps_start_at_once_and_music_fills_its_bars() {
    for index in 1..=4 {
        assert!(samples(&asset(&format!("step_{index}")))[0].abs() > 0.1);
    }
    let lengths =
        ["intro", "drums", "bass", "lead"].map(|stem| asset(&format!("music_{stem}")).duration());
    assert_eq!(lengths, [2.0, 4.0, 4.0, 4.0].map(foley::Seconds::from));
}
