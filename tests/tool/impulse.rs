//! `foley play --impulse`

use foley::audio::{Format, Sound, WavWriter};

use crate::{run, text};

#[test]
fn a_sound_plays_through_a_response_to_the_end_of_its_tail() {
    let folder = tempfile::tempdir().unwrap();
    let [dry, hall, odd, out] = ["dry", "hall", "odd", "out"].map(|name| folder.path().join(name));
    let mut taps = vec![0.0; 2 * 3_000];
    (taps[0], taps[5_999]) = (2.0, 0.5);
    for (path, channels, samples) in
        [(&dry, 1, &[1.0, -0.5][..]), (&hall, 2, &taps), (&odd, 3, &taps)]
    {
        let mut wav = WavWriter::create(path, Format::new(44_100, channels).unwrap()).unwrap();
        wav.write(samples).and_then(|()| wav.finish()).unwrap();
    }
    let play =
        |impulse, out| run(&["play", text(&dry), "--impulse", text(impulse), "--out", text(out)]);
    assert_eq!(play(&hall, &out).0, 0);
    let mut expected = vec![0.0; 2 * 3_001];
    (expected[0], expected[2], expected[5_999], expected[6_001]) = (2.0, -1.0, 0.5, -0.25);
    let found = Sound::load(&out).unwrap().to_samples(0..u64::MAX).unwrap();
    assert!(
        found.len() == expected.len()
            && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5)
    );

    assert_eq!(play(&hall, &hall).0, 2);
    let (status, _, errors) = play(&odd, &out);
    assert!(status == 1 && errors.contains("odd") && errors.contains("1, 2 or 4"), "{errors}");
}
