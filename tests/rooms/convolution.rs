//! The convolver, against direct convolution and measured halls.

use foley::ErrorKind;
use foley::audio::effect::{Convolver, Response};

use crate::support::*;
use foley_support::{heap_use, shared};

fn direct(input: &[f32], taps: &[f32], len: usize) -> Vec<f32> {
    let mut sums = vec![0.0_f64; len];
    for (at, &sample) in input.iter().enumerate().filter(|it| *it.1 != 0.0) {
        let pairs = sums[at..].iter_mut().zip(taps);
        pairs.for_each(|(sum, &tap)| *sum += f64::from(sample) * f64::from(tap));
    }
    sums.into_iter().map(|sum| sum as f32).collect()
}

fn response(channels: &[&[f32]]) -> Response {
    let frames = (0..channels[0].len()).flat_map(|at| channels.iter().map(move |it| it[at]));
    Response::new(&Sound::from_samples(RATE, channels.len(), &Vec::from_iter(frames)).unwrap())
        .unwrap()
}

/// Plays a sound through a convolver, in callbacks of these sizes in turn.
fn through(
    mut rig: Rig,
    convolver: Convolver,
    input: &Sound,
    len: usize,
    sizes: &[usize],
) -> Vec<f32> {
    let (master, channels) = (rig.master(), rig.format().channels());
    rig.add_effect(master, convolver).unwrap();
    rig.play(input);
    rig.update(0.0);
    let mut output = vec![f32::NAN; len * channels];
    let mut rest = &mut output[..];
    for size in sizes.iter().cycle() {
        let (block, after) = rest.split_at_mut((size * channels).min(rest.len()));
        assert_eq!(heap_use(|| rig.mixer.render(block)), Default::default());
        rest = after;
        if rest.is_empty() {
            break;
        }
    }
    output
}

#[track_caller]
fn assert_within_80_db(found: &[f32], expected: &[f32]) {
    let error = db(f64::from(largest_difference(found, expected)) / rms(expected));
    assert!(error < -80.0, "{error} dB over {} frames", found.len());
}

#[test]
fn any_response_in_any_callbacks_gives_direct_convolution_with_no_delay() {
    // A burst, and then clicks far enough apart to reach every block of every size.
    let mut input = noise(1, 30_000);
    input.iter_mut().enumerate().for_each(|(at, it)| *it *= f32::from(at < 300 || at % 97 == 0));
    for taps in [1, 2, 63, 64, 65, 129, 1_023, 1_024, 1_025, 1_537, 8_192, 8_193, 12_289, 21_000] {
        let (taps, len) = (noise(taps as u64, taps), input.len() + taps + 300);
        let render = |sizes| {
            through(Rig::mono(), Convolver::new(&response(&[&taps])), &sound(&input), len, sizes)
        };
        let whole = render(&[256]);
        assert_within_80_db(&whole, &direct(&input, &taps, len));
        for sizes in [&[1, 7, 64, 333][..], &[5_000]] {
            assert!(render(sizes) == whole, "{} taps, {sizes:?}", taps.len());
        }
    }
}

#[test]
fn mono_stereo_and_true_stereo_responses_join_the_channels_that_they_should() {
    let ([left, right], taps) =
        ([1, 2].map(|it| noise(it, 400)), [3, 4, 5, 6].map(|it| noise(it, 1_500)));
    let both = Vec::from_iter(left.iter().zip(&right).flat_map(|(a, b)| [*a, *b]));
    let (both, none) = (Sound::from_samples(RATE, 2, &both).unwrap(), vec![0.0; 1_500]);
    let [a, b, c, d] = taps.each_ref().map(Vec::as_slice);
    for (channels, paths) in [
        (&[a][..], [a, &none, &none, a]),
        (&[a, b], [a, &none, &none, b]),
        (&[a, b, c, d], [a, b, c, d]),
    ] {
        let output =
            through(Rig::stereo(), Convolver::new(&response(channels)), &both, 2_000, &[100]);
        for side in 0..2 {
            let from = |input: &[f32], taps| direct(input, taps, 2_000).into_iter();
            let sum =
                from(&left, paths[side]).zip(from(&right, paths[2 + side])).map(|(a, b)| a + b);
            assert_within_80_db(&channel(&output, side, 2), &Vec::from_iter(sum));
        }
    }
}

#[test]
fn a_first_order_response_sends_each_echo_to_its_own_side() {
    // In AmbiX: one from the left, and then one from behind.
    let field = [[1.0, 1.0, 0.0, 0.0], [1.0, 0.0, 0.0, -1.0]];
    let field =
        Sound::options().ambisonics(Ambisonics::AmbiX).from_samples(RATE, 4, field.as_flattened());
    let convolver = Convolver::new(&Response::new(&field.unwrap()).unwrap());
    let output = through(Rig::with(format(RATE, 4)), convolver, &sound(&[1.0, 0.0]), 2, &[2]);
    let on = Vec::from_iter(output.iter().map(|sample| (sample.abs() * 1e3).round()));
    assert_eq!(on, [1000.0, 0.0, 1000.0, 0.0, 0.0, 0.0, 1000.0, 1000.0]);
}

#[test]
fn a_response_keeps_its_gain_and_its_timing_at_any_rate() {
    for rate_hz in [8_000, 44_100, 96_000, 768_000] {
        let mut taps = vec![0.0; rate_hz as usize / 50];
        taps[rate_hz as usize / 100] = 0.5;
        let response = Response::new(&Sound::from_samples(rate_hz, 1, &taps).unwrap()).unwrap();
        let tone = sine_samples(730.0, RATE, 4_000);
        let output = through(Rig::mono(), Convolver::new(&response), &sound(&tone), 4_000, &[256]);
        let expected = Vec::from_iter(tone[1_520..3_520].iter().map(|it| it * 0.5));
        assert!(largest_difference(&output[2_000..], &expected) < 2e-4, "{rate_hz}");
    }
}

#[test]
fn responses_cross_fade_with_no_click_and_the_old_one_rings_out() {
    let (mut rig, mut late) = (Rig::mono(), vec![0.0; 9_000]);
    late[8_999] = 1.0;
    let (master, convolver) =
        (rig.master(), Convolver::new(&response(&[&late])).or(&response(&[&[-0.5]])));
    let effect = rig.add_effect(master, convolver).unwrap();
    rig.play(level(0.5).fade_in(0.05));
    for (first, second, end) in [(0.0, 1.0, -0.25), (1.0, 0.0, 0.5)] {
        let before = rig.run(24_000)[23_999];
        rig.fade_param(effect, Convolver::share(0), first, 0.1);
        rig.fade_param(effect, Convolver::share(1), second, 0.1);
        let output = rig.run(24_000);
        assert!(largest_step(&output) < 2e-4 && (output[0] - before).abs() < 1e-4);
        assert_near(output[7_000], if first == 0.0 { 0.25 } else { 0.0 }, 1e-4);
        assert_near(output[23_999], end, 1e-4);
    }
}

#[test]
fn a_bus_that_has_slept_starts_with_no_past() {
    let (mut rig, taps) = (Rig::mono(), noise(1, 20_000));
    let master = rig.master();
    rig.add_effect(master, Convolver::new(&response(&[&taps]))).unwrap();
    rig.play(&sound(&noise(2, 30_000)));
    rig.run(60_000);
    rig.play(click());
    assert_within_80_db(&rig.run(20_000), &taps);
}

#[test]
#[cfg(feature = "flac")]
fn measured_halls_decay_as_they_were_measured_to() {
    let Some(folder) = shared("pipeline/audio") else { return };
    for row in std::fs::read_to_string(folder.join("expected.tsv")).unwrap().lines().skip(1) {
        let cells = Vec::from_iter(row.split('\t'));
        let hall =
            Sound::options().ambisonics(Ambisonics::FuMa).load(folder.join(cells[0])).unwrap();
        let (convolver, len) =
            (Convolver::new(&Response::new(&hall).unwrap()), hall.frames() as usize / 2);
        let output = through(Rig::mono(), convolver, &sound(&[1.0, 0.0]), len, &[256]);
        for (span_db, cell) in [(20.0, cells[5]), (30.0, cells[6])] {
            let ratio = decay_seconds(&output, RATE, span_db) / cell.parse::<f64>().unwrap();
            println!("{} T{span_db}: {ratio:.3} of the measured", cells[0]);
            assert_near(ratio, 1.0, 0.05);
        }
    }
}

#[test]
fn a_response_that_cannot_be_played_is_refused_by_name() {
    for (channels, frames, kind) in
        [(3, 10, ErrorKind::Unsupported), (1, 20_001, ErrorKind::TooLarge)]
    {
        let sound = Sound::options().name("hall").from_samples(
            1_000,
            channels,
            &vec![0.0; channels * frames],
        );
        let error = Response::new(&sound.unwrap()).unwrap_err();
        assert_eq!((error.kind(), error.file()), (kind, Some("hall")));
    }
    let (mut rig, one) = (Rig::mono(), response(&[&[1.0]]));
    let (master, nine) = (rig.master(), (0..8).fold(Convolver::new(&one), |it, _| it.or(&one)));
    assert!(rig.add_effect(master, nine).unwrap_err().to_string().contains("responses"));
}
