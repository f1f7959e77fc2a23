//! Rooms, portals, materials and reverbs in a bank.

use foley::audio::rooms::*;

use super::{bank, try_bank};
use foley_support::rig::*;

const FLAT: &str = r#"
materials.felt = { absorption = 1, transmission = [0.1, 0.1, 0.1] }
materials.panel = { like = "wood", scattering = 0.5 }
reverbs.dry = { level = 0 }
events.hum = { sound = "0.25x4800", looping = true }

[rooms]
hall = { corners = [[0, 0, 0], [6, 3, 6]], walls = "felt", reverb = "dry" }
store = { corners = [[6, 0, 0], [12, 3, 6]], walls = "felt", reverb = "dry", tone = "hum" }

[portals]
door = { rooms = ["hall", "store"], at = [6, 1, 3], size = [1, 2], door = "felt", open = 0 }
"#;

#[test]
fn a_bank_sounds_as_the_same_rooms_made_in_code_in_any_units_and_after_a_shift() {
    let text = r#"
        reverbs.stone = { decay = 2, damping = 0.3, level = 0.5 }
        rooms.crypt = { corners = [[0, 0, 0], [6, 3, 6]], walls = "brick", reverb = "stone" }
        rooms.outdoors.reverb = { response = "0.01x300" }
        portals.arch = { rooms = ["outdoors", "crypt"], at = [0, 1, 1], size = [1, 2], open = 0.5 }
    "#;
    let play = |rig: &mut Rig, place: Transform| {
        rig.set_listener(0, Transform::at(place.transform_point([-2.0, 1.5, 4.0])));
        rig.play(Cue::new(&sound(&noise(1, 500))).at(place.transform_point([4.0, 1.0, 4.0])));
        rig.run(9_600)
    };
    let mut coded = Rig::stereo();
    let room = Room::cuboid([0.0; 3], [6.0, 3.0, 6.0]).walls(Material::BRICK);
    let rooms = [
        coded.outdoors(),
        coded.add_room(&room.reverb(RoomReverb::new(2.0, 0.3).level(0.5))).unwrap(),
    ];
    coded.add_portal(&Portal::new(rooms, [0.0, 1.0, 1.0], [1.0, 2.0]).open(0.5)).unwrap();
    let response = effect::Response::new(&sound(&[0.01; 300])).unwrap();
    coded.set_room_reverb(rooms[0], &RoomReverb::measured(&response));
    let expected = play(&mut coded, Transform::IDENTITY);

    let mut banked = Rig::with(config().units_per_metre(100.0));
    banked.shift_origin([300.0, 0.0, 0.0]);
    banked.add_bank(&bank(text));
    let found = play(&mut banked, Transform::at([-300.0, 0.0, 0.0]).with_scale([100.0; 3]));
    assert!(rms(&expected[9_600..]) > 1e-4 && largest_difference(&found, &expected) < 1e-5);
}

#[test]
fn an_edit_keeps_what_has_not_changed_and_removing_the_bank_takes_its_rooms() {
    let (mut rig, flat) = (Rig::mono(), bank(FLAT));
    assert_eq!(flat.material("panel").map(|it| it.transmission), Some(Material::WOOD.transmission));
    let id = rig.add_bank(&flat);
    let (store, door) = (rig.room_named("store").unwrap(), rig.portal_named("door").unwrap());
    rig.set_listener(0, Transform::at([9.0, 1.5, 3.0]));
    assert_near(rig.settled()[0], 0.25, 1e-4);

    rig.set_portal_open(door, 0.7);
    rig.replace_bank(id, &bank(&FLAT.replace("0.25x", "0.5x")));
    assert_eq!((rig.room_named("store"), rig.portal_open(door)), (Some(store), Some(0.7)));
    assert_near(rig.run(48_000)[47_999], 0.5, 1e-4);

    rig.replace_bank(id, &bank(&FLAT.replace("[12, 3, 6]", "[8, 3, 6]")));
    assert_eq!(rig.room_at([9.0, 1.5, 3.0]), rig.outdoors());
    assert_eq!(rig.portal_open(rig.portal_named("door").unwrap()), Some(0.0));
    rig.remove_bank(id);
    rig.run(9_600);
    assert_eq!((rig.room_at([1.0; 3]), rig.stats().sources), (rig.outdoors(), 0));
}

#[test]
fn a_portal_into_another_banks_room_comes_and_goes_with_it() {
    let mut rig = Rig::mono();
    rig.add_bank(&bank(
        "rooms.hall = {}\nrooms.porch.corners = [[-2, 0, 0], [0, 3, 6]]\n\
         portals.front = { rooms = ['porch', 'hall'], at = [0, 1, 3], size = [1, 2] }",
    ));
    assert_eq!(rig.portal_named("front"), None);
    let flat = rig.add_bank(&bank(FLAT));
    assert!(rig.portal_named("front").is_some());
    rig.remove_bank(flat);
    assert_eq!(rig.portal_named("front"), None);
}

#[test]
fn mistakes_in_rooms_are_named() {
    for (from, to, cause) in [
        ("walls = \"felt\"", "walls = \"flet\"", "felt"),
        ("[\"hall\", \"store\"]", "[\"hall\", \"stor\"]", "store"),
        ("at = [6, 1, 3]", "at = [2, 1, 3]", "joins nothing"),
        ("at = [6, 1, 3]", "at = [6, 1]", "3 numbers"),
        ("[6, 3, 6]", "[6, 0, 6]", "flat"),
        ("[[0, 0, 0], [6, 3, 6]]", "[]", "two opposite corners"),
        ("tone = \"hum\"", "tone = \"humm\"", "event"),
        ("level = 0", "damping = 0.5", "needs a `decay`"),
        ("absorption = 1", "absorption = nan", ""),
    ] {
        let error = try_bank(&FLAT.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("line"), "{error}");
    }
}
