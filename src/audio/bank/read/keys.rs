//! The keys that each kind of table takes. `schemas/bank.schema.json` describes them.

macro_rules! keys {
    ($($name:ident: $($key:literal)*,)*) => {
        $(pub(super) const $name: &[&str] = &[$($key),*];)*

        #[cfg(test)]
        const ALL: &[(&str, &[&str])] = &[$((stringify!($name), $name)),*];
    };
}

keys! {
    BANK: "$schema" "version" "include" "sounds" "language" "parameters" "buses" "presets" "limits"
        "defaults" "events" "music" "materials" "reverbs" "rooms" "portals",
    PARAMETER: "labels" "range" "default" "glide",
    BUS: "parent" "volume" "volume_db" "voice_limit" "sends" "effects",
    EFFECT: "type" "name" "side_chain",
    PRESET: "parameter" "label" "fade" "volumes" "sends" "effects",
    LIMIT: "sources" "steal" "per_emitter" "cooldown",
    RULES: "bus" "falloff" "priority" "limit" "cooldown" "cone" "doppler" "air_absorption"
        "when_inaudible" "queue" "interrupt" "max_wait" "radius",
    FALLOFF: "shape" "near" "far" "rolloff" "curve",
    CONE: "inner_degrees" "outer_degrees" "outer_gain",
    CONTENT: "sound" "event" "layers" "random" "shuffle" "sequence" "chain" "switch" "blend" "repeat"
        "scatter" "loop",
    DETAILS: "looping" "skip" "avoid" "cases" "otherwise" "fade" "children" "times" "every" "distance"
        "start" "tail",
    SETTINGS: "defaults" "volume" "volume_db" "pitch" "semitones" "low_pass" "high_pass" "spread"
        "sends" "delay" "length" "attack" "release" "chance" "weight" "at" "load" "loudness"
        "markers" "captions" "speaker",
    CURVE: "parameter" "curve",
    LFO: "lfo" "range" "wave",
    CAPTION: "text" "time" "duration" "speaker",
    MUSIC: "parameter" "segments" "playlists" "transitions" "stingers",
    METRE: "tempo" "beats_per_bar",
    SEGMENT: "bars" "beats" "pickup",
    PLAYLIST: "intro" "segments" "order" "looping",
    TRANSITION: "from" "to" "on" "bridge" "fade_out" "fade_in",
    STINGER: "on" "pickup",
    MATERIAL: "like" "absorption" "scattering" "transmission",
    REVERB: "decay" "damping" "level" "response" "ambisonics",
    ROOM: "corners" "walls" "reverb" "tone",
    PORTAL: "rooms" "at" "size" "door" "open",
}

#[test]
fn the_schema_describes_every_key_and_no_other() {
    let schema = include_str!("../../../../schemas/bank.schema.json");
    let schema: serde_json::Value = serde_json::from_str(schema).unwrap();
    for (name, keys) in ALL {
        let described = &schema["definitions"][name.to_lowercase()]["properties"];
        let mut keys = keys.to_vec();
        keys.sort_unstable();
        assert_eq!(described.as_object().unwrap().keys().collect::<Vec<_>>(), keys, "{name}");
    }
}
