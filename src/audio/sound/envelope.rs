//! How loud a sound is along its length.

/// The RMS of each hundredth of a second, over all channels.
#[derive(Debug, Default)]
pub(super) struct Envelope {
    window: i64,
    rms: Vec<f32>,
    pub peak: f32,
}

impl Envelope {
    /// The RMS at a frame, sloping from the middle of one window to the next. Zero outside.
    pub fn at(&self, frame: i64) -> f32 {
        if frame < 0 || frame >= self.window * self.rms.len() as i64 {
            return 0.0;
        }
        let offset = (frame - self.window / 2).max(0);
        let index = (offset / self.window) as usize;
        let (from, to) = (self.rms[index], self.rms[(index + 1).min(self.rms.len() - 1)]);
        from + (to - from) * (offset % self.window) as f32 / self.window as f32
    }

    /// The middle frame and the RMS of the first of the loudest windows.
    pub fn loudest(&self) -> (i64, f32) {
        let windows = self.rms.iter().enumerate().rev();
        let loudest = windows.max_by(|a, b| a.1.total_cmp(b.1));
        loudest
            .map_or((0, 0.0), |(index, &rms)| (index as i64 * self.window + self.window / 2, rms))
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(&*self.rms)
    }
}

/// Measures an [`Envelope`] from frames that come in order.
#[derive(Debug)]
pub(super) struct Meter {
    envelope: Envelope,
    squares: f32,
    frames: usize,
}

impl Meter {
    pub fn new(rate_hz: u32) -> Self {
        // The floor keeps the envelope far smaller than the sound at absurdly low rates.
        let window = i64::from(rate_hz / 100).max(32);
        Self { envelope: Envelope { window, ..Envelope::default() }, squares: 0.0, frames: 0 }
    }

    pub fn add(&mut self, planes: &[Vec<f32>]) {
        let window = self.envelope.window as usize;
        let mut done = 0;
        while done < planes[0].len() {
            let len = (window - self.frames).min(planes[0].len() - done);
            for plane in planes {
                let (squares, peak) = measure(&plane[done..][..len]);
                self.squares += squares / planes.len() as f32;
                self.envelope.peak = self.envelope.peak.max(peak);
            }
            (done, self.frames) = (done + len, self.frames + len);
            if self.frames == window {
                self.close_window();
            }
        }
    }

    /// Goes on to a later frame, guessing that the frames between are like the last few.
    pub fn skip_to(&mut self, frame: i64) {
        let Envelope { rms, window, .. } = &mut self.envelope;
        let recent = &rms[rms.len().saturating_sub(8)..];
        let guess = recent.iter().sum::<f32>() / recent.len().max(1) as f32;
        rms.resize((frame / *window) as usize, guess);
        (self.squares, self.frames) = (0.0, 0);
    }

    pub fn finish(mut self) -> Envelope {
        if self.frames > 0 {
            self.close_window();
        }
        self.envelope.rms.shrink_to_fit();
        self.envelope
    }

    fn close_window(&mut self) {
        self.envelope.rms.push((self.squares / self.frames as f32).sqrt());
        (self.squares, self.frames) = (0.0, 0);
    }
}

/// The sum of squares and the largest magnitude, in lanes so that it vectorises.
pub(super) fn measure(samples: &[f32]) -> (f32, f32) {
    let (mut squares, mut peaks) = ([0.0f32; 8], [0.0f32; 8]);
    let mut add = |samples: &[f32]| {
        for ((sample, square), peak) in samples.iter().zip(&mut squares).zip(&mut peaks) {
            *square += sample * sample;
            *peak = if sample.abs() > *peak { sample.abs() } else { *peak };
        }
    };
    let (chunks, rest) = samples.as_chunks::<8>();
    chunks.iter().for_each(|chunk| add(chunk));
    add(rest);
    (squares.iter().sum(), peaks.into_iter().fold(0.0, f32::max))
}
