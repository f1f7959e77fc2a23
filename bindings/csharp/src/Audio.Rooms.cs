#nullable enable
using System;
using System.Numerics;
using static Foley.Native;

namespace Foley
{
    public sealed unsafe partial class Audio
    {
        /// <summary>The room of all that is in no other.</summary>
        public RoomId Outdoors
        {
            get
            {
                Check(foley_audio_outdoors(this, out var result));
                return result;
            }
        }

        /// <summary>Changes the settings of all rooms.</summary>
        public void SetAcoustics(Acoustics acoustics)
        {
            acoustics.size = Size<Acoustics>();
            Check(foley_audio_set_acoustics(this, &acoustics));
        }

        /// <summary>Adds a room: a box between two opposite corners, or the convex shape that holds 4 to 64 points.</summary>
        public RoomId AddRoom(ReadOnlySpan<Vector3> corners, Material? walls = null, RoomReverb reverb = default)
        {
            var material = walls.GetValueOrDefault();
            fixed (Vector3* first = &First(corners))
            {
                var room = new Room
                {
                    size = Size<Room>(),
                    corners = first,
                    corner_count = Count(corners.Length),
                    walls = walls.HasValue ? &material : null,
                    reverb = reverb,
                };
                Check(foley_audio_add_room(this, &room, out var id));
                return id;
            }
        }

        /// <summary>Changes how a room rings.</summary>
        public bool SetRoomReverb(RoomId room, RoomReverb reverb) =>
            Live(foley_audio_set_room_reverb(this, room, &reverb));

        /// <summary>Removes a room, with its portals and its tones.</summary>
        public bool RemoveRoom(RoomId room) => Live(foley_audio_remove_room(this, room));

        /// <summary>The room that a point is in.</summary>
        public RoomId RoomAt(Vector3 point)
        {
            Check(foley_audio_room_at(this, &point, out var result));
            return result;
        }

        /// <summary>Loops a cue all around inside a room, and from its doorways outside.</summary>
        public SourceId PlayRoomTone(RoomId room, Playable what, Cue cue = default)
        {
            var variants = stackalloc IntPtr[what.Variants];
            using var aimed = new Aimed(ref cue, what, variants);
            Check(foley_audio_play_room_tone(this, room, &cue, out var source));
            return source;
        }

        /// <summary>Adds a doorway, a window or a hatch. Its door is of wood unless it is given another.</summary>
        public PortalId AddPortal(Portal portal, Material? door = null)
        {
            var material = door.GetValueOrDefault();
            portal.size = Size<Portal>();
            portal.door = door.HasValue ? &material : null;
            Check(foley_audio_add_portal(this, &portal, out var id));
            return id;
        }

        /// <summary>Sets how much of a portal is open, 0 to 1.</summary>
        public bool SetPortalOpen(PortalId portal, float open) => Live(foley_audio_set_portal_open(this, portal, open));

        /// <summary>How much of a portal is open.</summary>
        public float? PortalOpen(PortalId portal) =>
            Live(foley_audio_portal_open(this, portal, out var result)) ? result : null;

        /// <summary>Removes a portal, which leaves a wall.</summary>
        public bool RemovePortal(PortalId portal) => Live(foley_audio_remove_portal(this, portal));

        /// <summary>Puts geometry in the world. This is quick, however many triangles it has.</summary>
        public GeometryId AddGeometry(Geometry geometry, Transform transform)
        {
            Check(foley_audio_add_geometry(this, geometry, &transform, out var result));
            return result;
        }

        /// <summary>Moves geometry.</summary>
        public bool SetGeometryTransform(GeometryId id, Transform transform) =>
            Live(foley_audio_set_geometry_transform(this, id, &transform));

        /// <summary>Takes geometry out of the world.</summary>
        public bool RemoveGeometry(GeometryId id) => Live(foley_audio_remove_geometry(this, id));

        /// <summary>Lets the game's physics say what blocks sound, once <see cref="Acoustics.GameRays"/> is on.</summary>
        public void AnswerRays(RayCaster cast)
        {
            using var callback = new Callback(cast);
            Check(foley_audio_answer_rays(this, Callback.Rays, IntPtr.Zero));
        }
    }
}
