//! Closures that coroutines hand to the engine.
#![cfg(all(feature = "audio", feature = "animation"))]

use foley::{Engine, EngineConfig, EngineEvent, ErrorKind};

#[test]
fn a_panic_in_a_coroutines_closure_ends_that_coroutine_alone() {
    let (mut engine, _mixer) = Engine::offline(EngineConfig::default()).unwrap();
    let [first, second, third] = [(); 3].map(|()| engine.commands());
    let scripts = [
        engine.spawn_coroutine(None, async move {
            _ = first.call::<(), _>(|_| panic!("in call")).await
        }),
        engine.spawn_coroutine(None, async move { _ = second.until(|_| panic!("in until")).await }),
        engine.spawn_coroutine(None, async move { assert_eq!(third.call(|_| 7).await, Some(7)) }),
    ];
    let mut events = Vec::new();
    for _ in 0..3 {
        engine.update(0.01);
        engine.drain_events(&mut events);
    }
    let errors = scripts.map(|script| {
        let end = events.iter().find_map(|event| match event {
            EngineEvent::Coroutine(end) if end.coroutine == script => Some(end),
            _ => None,
        });
        end.unwrap().error.as_ref().map(|error| (error.kind(), error.to_string()))
    });
    let panicked = |place| Some((ErrorKind::Panicked, format!("a coroutine panicked: in {place}")));
    assert_eq!(errors, [panicked("call"), panicked("until"), None]);
}
