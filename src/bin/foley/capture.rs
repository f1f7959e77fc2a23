//! What `foley inspect` says of a capture.

use std::net::Ipv4Addr;
use std::path::Path;

use foley::Result;
use foley::inspect::{Capture, InspectOptions};
use serde_json::{Value, json};

use crate::terminal::table;

/// The facts for a script and for a person.
pub fn describe(path: &Path) -> Result<(Value, String)> {
    let it = Capture::load(path)?.summary();
    let [seconds, sound, worst] = [it.duration, it.sound, it.worst_frame].map(|time| time.as_f64());
    let troubles = it.troubles.iter().map(|(what, count)| json!({ "what": what, "count": count }));
    let json = json!({
        "kind": "capture", "frames": it.frames, "seconds": seconds, "sound_seconds": sound,
        "worst_frame_seconds": worst, "sources": it.sources, "real_voices": it.real_voices,
        "underruns": it.underruns, "starts": it.starts, "troubles": Vec::from_iter(troubles),
    });
    let facts = [
        ("length", format!("{seconds:.1} s in {} frames, with {sound:.1} s of sound", it.frames)),
        ("slowest frame", format!("{:.2} ms", worst * 1e3)),
        ("at most", format!("{} sources, {} real voices", it.sources, it.real_voices)),
        ("starts", it.starts.to_string()),
        ("underruns", it.underruns.to_string()),
    ];
    let mut text = format!("a capture\n{}", table(facts.map(|(name, fact)| [name.into(), fact])));
    if !it.troubles.is_empty() {
        let troubles =
            it.troubles.iter().take(20).map(|(what, count)| [format!("{count} ×"), what.clone()]);
        text += &format!("\nTrouble\n{}", table(troubles));
    }
    Ok((json, text))
}

/// Shows it until the program is stopped.
pub fn serve(path: &Path, port: u16) -> Result<String> {
    let _inspector = Capture::load(path)?
        .serve(InspectOptions::default().address((Ipv4Addr::LOCALHOST, port)))?;
    loop {
        std::thread::park();
    }
}
