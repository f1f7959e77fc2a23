#nullable enable
using System;
using System.Numerics;
using static Foley.Native;

namespace Foley
{
    public sealed unsafe partial class Animation
    {
        /// <summary>Where each vertex of a mesh is before it is posed. It is empty if the mesh has none.</summary>
        public Vector3[] ReadPositions(Model model, uint mesh) => Read<Vector3>(model, mesh, MeshList.Positions);

        /// <summary>Each vertex's normal. It is empty if the mesh has none.</summary>
        public Vector3[] ReadNormals(Model model, uint mesh) => Read<Vector3>(model, mesh, MeshList.Normals);

        /// <summary>Each vertex's tangent, and the side that its bitangent is on. It is empty if the mesh has none.</summary>
        public Vector4[] ReadTangents(Model model, uint mesh) => Read<Vector4>(model, mesh, MeshList.Tangents);

        /// <summary>Each vertex's place in the texture. It is empty if the mesh has none.</summary>
        public Vector2[] ReadUvs(Model model, uint mesh) => Read<Vector2>(model, mesh, MeshList.Uvs);

        /// <summary>Each vertex's red, green, blue and opacity. It is empty if the mesh has none.</summary>
        public Vector4[] ReadColors(Model model, uint mesh) => Read<Vector4>(model, mesh, MeshList.Colors);

        /// <summary>Each vertex's joints, end to end. It is empty if the mesh has none.</summary>
        public ushort[] ReadJoints(Model model, uint mesh) => Read<ushort>(model, mesh, MeshList.Joints);

        /// <summary>A weight for each of those joints. It is empty if the mesh has none.</summary>
        public float[] ReadWeights(Model model, uint mesh) => Read<float>(model, mesh, MeshList.Weights);

        /// <summary>Three vertices for each triangle. It is empty if the mesh has none.</summary>
        public uint[] ReadIndices(Model model, uint mesh) => Read<uint>(model, mesh, MeshList.Indices);

        /// <summary>The image file of a mesh's base colour. It is empty if the mesh has none.</summary>
        public byte[] ReadTexture(Model model, uint mesh) => Read<byte>(model, mesh, MeshList.Texture);

        /// <summary>What a morph target adds to every vertex of its mesh at a weight of 1.</summary>
        public (Vector3[] Positions, Vector3[] Normals) ReadMorph(Model model, uint mesh, uint morph)
        {
            var count = model.MeshInfo(mesh).Vertices;
            var (positions, normals) = (new Vector3[count], new Vector3[count]);
            fixed (Vector3* position = positions, normal = normals)
            {
                Check(foley_animation_read_morph(this, model, mesh, morph, position, normal, count));
            }
            return (positions, normals);
        }

        /// <summary>Skins and morphs one of a character's meshes on the CPU, into model space.</summary>
        public bool Deform(CharacterId character, uint mesh, Span<Vector3> positions, Span<Vector3> normals = default)
        {
            var capacity = Count(positions.Length, normals.IsEmpty ? positions.Length : normals.Length);
            fixed (Vector3* position = positions, normal = normals)
            {
                return Live(foley_animation_deform(this, character, mesh, position, normal, 0, capacity));
            }
        }

        private T[] Read<T>(Model model, uint mesh, MeshList list) where T : unmanaged
        {
            var info = model.MeshInfo(mesh);
            if (((info.Lists >> (int)list) & 1) == 0)
            {
                return Array.Empty<T>();
            }
            var count = list switch
            {
                MeshList.Indices => info.Indices,
                MeshList.Texture => info.TextureBytes,
                _ => info.Vertices,
            };
            var items = new T[count * (list is MeshList.Joints or MeshList.Weights ? info.WeightsPerVertex : 1)];
            fixed (T* first = items)
            {
                Check(foley_animation_read_mesh(this, model, mesh, list, (IntPtr)first, 0, count));
            }
            return items;
        }
    }
}
