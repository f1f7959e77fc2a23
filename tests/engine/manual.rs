//! The manual's TOML samples load. Its Rust samples are doctests.

use foley::ErrorKind;
use foley::animation::Controller;
use foley::audio::bank::Bank;
use foley_support::stage::humanoid;

/// A page's samples, each made a whole file.
fn samples(page: &str) -> Vec<String> {
    let page = std::fs::read_to_string(format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR")));
    let page = page.unwrap();
    let blocks = page.split("```toml").skip(1).filter_map(|rest| rest.split("```").next());
    let whole = |block: &str| match block.contains("version = 1") {
        true => block.to_owned(),
        false => format!("version = 1{block}"),
    };
    let samples = Vec::from_iter(blocks.map(whole));
    assert!(!samples.is_empty());
    samples
}

#[test]
fn the_banks_in_the_manual_load() {
    for sample in ["banks.md", "rooms.md"].into_iter().flat_map(samples) {
        let sample = sample.replacen("version = 1", "version = 1\nlanguage = 'en'", 1);
        if let Err(error) = Bank::options().from_bytes(&sample) {
            panic!("{error}\n{sample}");
        }
    }
}

#[test]
fn the_controllers_in_the_manual_lack_only_what_the_rest_of_their_file_would_name() {
    for sample in ["action.md", "body.md"].into_iter().flat_map(samples) {
        let base = "[[layers]]\nname = 'base'\n[[layers.states]]\nname = 'still'\n";
        let sample = sample.replacen("version = 1\n", &format!("version = 1\n{base}"), 1);
        if let Err(error) = Controller::from_bytes(&sample, &humanoid()) {
            assert_eq!(error.kind(), ErrorKind::NotFound, "{error}\n{sample}");
        }
    }
}
