//! Bad input gets a clear error, and changes nothing.

use foley::{ErrorKind, Result};

use crate::support::*;

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error}");
}

#[test]
fn bad_rooms_portals_and_settings_are_refused_and_change_nothing() {
    use ErrorKind::*;
    let (mut rig, nan) = (Rig::mono(), f32::NAN);
    let [a, b, far, gone] = [0.0, 6.0, 20.0, 40.0]
        .map(|x| rig.add_room(&dead_room([x, 0.0], [x + 6.0, 6.0], 0.1)).unwrap());
    rig.remove_room(gone);
    rig.stand(3.0, 3.0);
    let source = rig.play(unfading(level(0.5)).at([9.0, EAR, 3.0]));
    let cube = || Room::cuboid([1.0; 3], [5.0; 3]);
    for (room, kind, cause) in [
        (Room::cuboid([0.0; 3], [1.0, nan, 1.0]), InvalidArgument, "no place"),
        (Room::cuboid([0.0; 3], [1.0, 0.0, 1.0]), InvalidArgument, "flat"),
        (Room::convex([[0.0_f32; 3]; 0]), InvalidArgument, "flat"),
        (Room::convex(std::iter::repeat([0.0_f32; 3])), TooLarge, "64 corners"),
        (Room::cuboid([0.0; 3], [1e9; 3]), TooLarge, "1,000 km"),
        (cube().walls(wall(nan)), InvalidArgument, "material"),
        (cube().reverb(RoomReverb::new(99.0, 0.0)), InvalidArgument, "decay"),
    ] {
        assert_refused(rig.add_room(&room), kind, cause);
    }
    for (portal, kind, cause) in [
        (doorway([a, a], [6.0, 3.0]), InvalidArgument, "joins nothing"),
        (doorway([a, gone], [6.0, 3.0]), NotFound, "joins nothing"),
        (doorway([a, far], [6.0, 3.0]), InvalidArgument, "joins nothing"),
        (doorway([a, b], [nan, 3.0]), InvalidArgument, "no place"),
        (doorway([a, b], [6.0, 3.0]).open(2.0), InvalidArgument, "open"),
        (doorway([a, b], [6.0, 3.0]).rotation([0.0; 4]), InvalidArgument, "rotation"),
        (Portal::new([a, b], [6.0, 1.0, 3.0], [0.0, 2.0]), InvalidArgument, "measure"),
    ] {
        assert_refused(rig.add_portal(&portal), kind, cause);
    }
    assert_refused(rig.set_acoustics(Acoustics::default().reverbs(9)), InvalidArgument, "reverbs");
    let block = Geometry::cuboid([0.0; 3], [1.0; 3], wall(0.0)).unwrap();
    for transform in [Transform::at([nan; 3]), Transform::IDENTITY.with_scale([0.0; 3])] {
        assert_refused(rig.add_geometry(&block, transform), InvalidArgument, "transform");
    }
    let (block, outdoors) =
        (rig.add_geometry(&block, Transform::IDENTITY).unwrap(), rig.outdoors());
    rig.set_geometry_transform(block, Transform::at([nan; 3]));
    rig.remove_room(outdoors);
    rig.set_radius(source, nan);
    rig.set_room_reverb(a, &RoomReverb::default().level(nan));
    rig.remove_room(gone);
    rig.set_portal_open(PortalId::default(), 1.0);
    rig.remove_geometry(GeometryId::default());
    rig.play_room_tone(gone, level(0.5));
    let counts =
        [RejectReason::BadValue, RejectReason::StaleId].map(|it| rig.rejections().count(it));
    assert_eq!(counts, [4, 4]);
    assert_near(rig.at_rest()[0], 0.05, 1e-6);
}

#[test]
fn a_bad_mesh_is_refused_and_triangles_with_no_area_are_skipped_with_a_warning() {
    use ErrorKind::*;
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [2.0, 0.0, 0.0], [f32::NAN; 3]];
    let new = |indices: &[u32]| Geometry::new(&corners, indices, Material::BRICK);
    assert_refused(new(&[0, 1]), InvalidArgument, "whole triangles");
    assert_refused(new(&[0, 1, 9]), InvalidArgument, "no position 9");
    assert_refused(new(&[0, 1, 4]), InvalidArgument, "position 4");
    assert_refused(new(&vec![0; 3 * ((1 << 22) + 1)]), TooLarge, "limit");
    assert_refused(
        Geometry::with_materials(&corners, &[0, 1, 2], &[], &[0]),
        InvalidArgument,
        "no material",
    );
    let mesh = new(&[0, 1, 2, 0, 1, 3, 1, 1, 1]).unwrap();
    assert!(mesh.triangles() == 1 && mesh.warnings()[0].starts_with("2 triangles"));

    // Neither no triangles nor one many times over is any trouble.
    let mut rig = Rig::mono();
    for mesh in [new(&[]), new(&[0, 1, 2].repeat(5_000))] {
        rig.add_geometry(&mesh.unwrap(), Transform::at([-0.2, -0.2, -1.0])).unwrap();
    }
    rig.play(level(0.5).at([0.0, 0.0, -2.0]));
    assert!(peak(&rig.run(4_800)) < 0.01);
    assert!(Material::common().all(|(_, it)| Geometry::cuboid([0.0; 3], [1.0; 3], it).is_ok()));
}
