//! The inspector's capture.
#![cfg(feature = "inspect")]

use foley::Seconds;
use foley::inspect::Capture;

const CAPTURE: &[u8] = include_bytes!("files/capture-1.capture");

#[test]
fn a_capture_of_version_1_opens_whole() {
    let summary = Capture::from_bytes(CAPTURE).unwrap().summary();
    assert_eq!(
        (summary.frames, summary.starts, summary.sound),
        (20, 3, Seconds::from_frames(2_000, 6_000))
    );
    assert_eq!(summary.troubles, [("reload: Refused".into(), 1)]);
    assert_eq!(
        Capture::from_bytes(Capture::from_bytes(CAPTURE).unwrap().to_bytes()).unwrap().summary(),
        summary
    );
}
