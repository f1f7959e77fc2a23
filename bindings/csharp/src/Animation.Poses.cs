#nullable enable
using System;
using System.Numerics;
using static Foley.Native;

namespace Foley
{
    public sealed unsafe partial class Animation
    {
        /// <summary>How many places the buffer of <c>Animation.WriteSkins</c> needs.</summary>
        public int SkinPlaces
        {
            get
            {
                Check(foley_animation_skin_places(this, out var result));
                return (int)result;
            }
        }

        /// <summary>Writes a skin's matrices, in the skin's own joint order. They take a vertex to model space.</summary>
        public bool WriteSkin(CharacterId character, uint skin, Span<Matrix4x4> matrices)
        {
            fixed (Matrix4x4* firstMatrix4x4 = matrices)
            {
                return Live(foley_animation_write_skin(this, character, skin, firstMatrix4x4, Count(matrices.Length)));
            }
        }

        /// <summary>
        /// Writes the skin matrices of every character that is enabled and seen. Each character's start at its
        /// <see cref="CharacterInfo.SkinPlace"/> times <paramref name="matricesPerPlace"/>.
        /// </summary>
        public void WriteSkins(int matricesPerPlace, Span<Matrix4x4> matrices)
        {
            fixed (Matrix4x4* first = matrices)
            {
                var floats = 16 * Count(matrices.Length);
                Check(foley_animation_write_skins(this, SkinLayout.Columns, Count(matricesPerPlace), (float*)first, floats));
            }
        }

        /// <summary>Writes every skin as three rows for each matrix, each to dot with the vertex.</summary>
        public void WriteSkins(int matricesPerPlace, Span<Vector4> rows)
        {
            fixed (Vector4* first = rows)
            {
                var floats = 4 * Count(rows.Length);
                Check(foley_animation_write_skins(this, SkinLayout.Rows, Count(matricesPerPlace), (float*)first, floats));
            }
        }

        /// <summary>Writes each joint's matrix in model space, by joint index.</summary>
        public bool WriteMatrices(CharacterId character, Span<Matrix4x4> matrices)
        {
            fixed (Matrix4x4* firstMatrix4x4 = matrices)
            {
                return Live(foley_animation_write_matrices(this, character, firstMatrix4x4, Count(matrices.Length)));
            }
        }

        /// <summary>Writes each joint's transform from its parent, by joint index.</summary>
        public bool WriteLocals(CharacterId character, Span<Transform> locals)
        {
            fixed (Transform* firstTransform = locals)
            {
                return Live(foley_animation_write_locals(this, character, firstTransform, 0, Count(locals.Length)));
            }
        }

        /// <summary>Makes a character's local transforms quicker to read, for a host that reads them each frame.</summary>
        public bool KeepLocals(CharacterId character, bool keep) =>
            Live(foley_animation_keep_locals(this, character, keep));

        /// <summary>Writes where one joint of each of many characters is in the world.</summary>
        public bool WorldPositions(uint joint, ReadOnlySpan<CharacterId> characters, Span<Vector3> positions)
        {
            fixed (CharacterId* firstCharacterId = &First(characters))
            fixed (Vector3* firstVector3 = positions)
            {
                return Live(foley_animation_world_positions(this, joint, firstCharacterId, 0, firstVector3, 0, Count(characters.Length, positions.Length)));
            }
        }

        /// <summary>Writes a joint's morph weights, and gives how many it has.</summary>
        public int? WriteWeights(CharacterId character, uint joint, Span<float> weights)
        {
            fixed (float* first = weights)
            {
                var result = foley_animation_write_weights(this, character, joint, first, Count(weights.Length), out var count);
                return Live(result) ? (int)count : null;
            }
        }

        /// <summary>The value of a custom float that the model's clips animate.</summary>
        public float? CustomFloat(CharacterId character, string name) =>
            Live(foley_animation_custom_float(this, character, name, out var result)) ? result : null;

        /// <summary>Says where many characters stand in the world. In an engine their nodes do this.</summary>
        public bool SetPlacements(ReadOnlySpan<CharacterId> characters, ReadOnlySpan<Transform> placements)
        {
            fixed (CharacterId* firstCharacterId = &First(characters))
            fixed (Transform* firstTransform = &First(placements))
            {
                return Live(foley_animation_set_placements(this, firstCharacterId, 0, firstTransform, 0, Count(characters.Length, placements.Length)));
            }
        }

        /// <summary>Bends limbs so that their ends reach points. Call it after a present. It lasts until the next.</summary>
        public bool Reach(Span<Reach> reaches)
        {
            foreach (ref var it in reaches)
            {
                it.size = Size<Reach>();
            }
            fixed (Reach* first = reaches)
            {
                return Live(foley_animation_reach(this, first, Count(reaches.Length)));
            }
        }

        /// <summary>Turns joints toward points, in order. Call it after a present. It lasts until the next.</summary>
        public bool LookAt(Span<LookAt> looks)
        {
            foreach (ref var it in looks)
            {
                it.size = Size<LookAt>();
            }
            fixed (LookAt* first = looks)
            {
                return Live(foley_animation_look_at(this, first, Count(looks.Length)));
            }
        }

        /// <summary>Overrides a joint's transform from its parent, until the next present.</summary>
        public bool SetLocal(CharacterId character, uint joint, Transform local) =>
            Live(foley_animation_set_local(this, character, joint, &local));

        /// <summary>Has the game cast the rays that feet want. Call it after each step, once characters have moved.</summary>
        public void FindGround(GroundCaster cast)
        {
            using var callback = new Callback(cast);
            Check(foley_animation_find_ground(this, Callback.Ground, IntPtr.Zero));
        }

        /// <summary>Moves planted feet and springs along with a lift or a ship.</summary>
        public bool Carry(CharacterId character, Transform by) => Live(foley_animation_carry(this, character, &by));

        /// <summary>Writes where each joint is and how fast it moves, by joint index, to start a ragdoll from.</summary>
        public bool WriteMotions(CharacterId character, Span<JointMotion> motions)
        {
            fixed (JointMotion* firstJointMotion = motions)
            {
                return Live(foley_animation_write_motions(this, character, firstJointMotion, 0, Count(motions.Length)));
            }
        }

        /// <summary>
        /// Shows joints where the game's physics has them, until this is called again. With none, the ragdoll ends.
        /// The controller must have a <c>[ragdoll]</c>.
        /// </summary>
        public bool SetRagdoll(CharacterId character, ReadOnlySpan<RagdollJoint> joints)
        {
            fixed (RagdollJoint* firstRagdollJoint = &First(joints))
            {
                return Live(foley_animation_set_ragdoll(this, character, firstRagdollJoint, 0, Count(joints.Length)));
            }
        }

        /// <summary>
        /// Ends a ragdoll by getting up, and gives where in the world the game must now put the character.
        /// </summary>
        public Transform? GetUp(CharacterId character) =>
            Live(foley_animation_get_up(this, character, out var result)) ? result : null;
    }
}
