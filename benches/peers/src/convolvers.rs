//! The convolver beside fft-convolver and zita-convolver.

use std::ffi::c_int;

use cpu_time::ProcessTime;
use fft_convolver::TwoStageFFTConvolver;
use libloading::Library;

use foley_support::workloads::convolving::{Convolving, INPUT_FRAMES, TAPS, check, input, response};
use foley_support::harness::{Rival, figure, race_all};

const BLOCK: usize = 256;
const BLOCKS: usize = 512;

type Render = Box<dyn FnMut(&mut [f32; 2 * BLOCK])>;

fn sides(samples: &[f32]) -> [Vec<f32>; 2] {
    [0, 1].map(|side| samples.iter().skip(side).step_by(2).copied().collect())
}

/// Feeds the looping input to a convolver that takes each side apart.
fn planar(mut process: impl FnMut([&[f32]; 2], &mut [[f32; BLOCK]; 2]) + 'static) -> Render {
    let (input, mut at, mut output) = (sides(&input()), 0, [[0.0; BLOCK]; 2]);
    Box::new(move |block| {
        process(input.each_ref().map(|side| &side[at..at + BLOCK]), &mut output);
        at = (at + BLOCK) % INPUT_FRAMES;
        for (frame, at) in block.as_chunks_mut().0.iter_mut().zip(0..BLOCK) {
            *frame = [output[0][at], output[1][at]];
        }
    })
}

fn fft_convolver(tail_block: usize) -> Render {
    let mut convolvers = sides(&response()).map(|taps| {
        let mut convolver = TwoStageFFTConvolver::default();
        convolver.init(BLOCK, tail_block, &taps).unwrap();
        convolver
    });
    planar(move |input, output| {
        (0..2).for_each(|side| convolvers[side].process(input[side], &mut output[side]).unwrap());
    })
}

/// The start of version 4's `Convproc`, whose accessors are inline, and room for the rest.
#[repr(C)]
struct Convproc {
    state: u32,
    inputs: [*mut f32; 64],
    outputs: [*mut f32; 64],
    input_offset: u32,
    output_offset: u32,
    rest: [u64; 256],
}

fn zita() -> Option<Render> {
    type This = *mut Convproc;
    // SAFETY: the names are the C++ library's own and spell these signatures. The object and the
    // library are never freed, and each buffer holds a block from its offset on.
    unsafe {
        let library: &Library = Box::leak(Box::new(Library::new("libzita-convolver.so.4").ok()?));
        macro_rules! method {
            ($name:literal ($($argument:ty),*) $(-> $result:ty)?) => {
                *library.get::<unsafe extern "C" fn(This $(, $argument)*) $(-> $result)?>(concat!("_ZN8Convproc", $name)).ok()?
            };
        }
        let this: This = Box::leak(Box::new(std::mem::zeroed()));
        method!("C1Ev"())(this);
        // Measured FFT plans, and its vector code.
        method!("11set_optionsEj"(u32))(this, 3);
        let configure = method!("9configureEjjjjjjf"(u32, u32, u32, u32, u32, u32, f32) -> c_int);
        assert_eq!(configure(this, 2, 2, TAPS as u32, BLOCK as u32, BLOCK as u32, 8_192, 0.5), 0);
        let create =
            method!("14impdata_createEjjiPfii"(u32, u32, i32, *mut f32, i32, i32) -> c_int);
        for (mut taps, side) in sides(&response()).into_iter().zip(0..) {
            assert_eq!(create(this, side, side, 1, taps.as_mut_ptr(), 0, TAPS as i32), 0);
        }
        assert_eq!(method!("13start_processEii"(c_int, c_int) -> c_int)(this, 0, 0), 0);
        // Its threads must be up before its first block.
        std::thread::sleep(std::time::Duration::from_millis(200));
        let process = method!("7processEb"(bool) -> c_int);
        Some(planar(move |input, output| {
            for (side, input) in input.into_iter().enumerate() {
                (*this).inputs[side]
                    .add((*this).input_offset as usize)
                    .copy_from(input.as_ptr(), BLOCK);
            }
            process(this, true);
            for (side, output) in output.iter_mut().enumerate() {
                (*this).outputs[side]
                    .add((*this).output_offset as usize)
                    .copy_to(output.as_mut_ptr(), BLOCK);
            }
        }))
    }
}

fn all_threads(work: Rival<'_>) -> f64 {
    let started = ProcessTime::now();
    work();
    started.elapsed().as_secs_f64()
}

pub fn figures() {
    let mut ours = Convolving::start();
    let mut field: Vec<(String, Render)> =
        vec![("foley".into(), Box::new(move |it| ours.render(it)))];
    field.extend(
        [2_048, 4_096, 8_192].map(|it| (format!("fft-convolver, {it}"), fft_convolver(it))),
    );
    match zita() {
        Some(zita) => field.push(("zita-convolver".into(), zita)),
        None => eprintln!("skipped: zita-convolver 4 is not installed"),
    }
    let mut runs = Vec::from_iter(field.iter_mut().map(|(_, render)| {
        let mut block = [0.0; 2 * BLOCK];
        (0..BLOCKS).for_each(|_| render(&mut block));
        check(BLOCKS * BLOCK, &block);
        move || (0..BLOCKS).for_each(|_| render(std::hint::black_box(&mut block)))
    }));
    let times =
        race_all(20, &mut Vec::from_iter(runs.iter_mut().map(|it| it as Rival)), all_threads);
    drop(runs);
    for ((name, _), time) in field.iter().zip(&times) {
        eprintln!("{name}: {:.1} µs a block", time * 1e6 / BLOCKS as f64);
    }
    figure("mix.convolve", times[1..].iter().copied().fold(f64::MAX, f64::min) / times[0]);
}
