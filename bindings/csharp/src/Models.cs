#nullable enable
using System;
using static Foley.Native;

namespace Foley
{
    /// <summary>A skeleton with its clips. Do not change it while another thread is using it.</summary>
    public sealed unsafe class Model : Owner
    {
        internal Model() { }

        /// <summary>Counts what a model has.</summary>
        public ModelInfo Info
        {
            get
            {
                var info = new ModelInfo { size = Size<ModelInfo>() };
                Check(foley_model_info(this, &info));
                return info;
            }
        }

        /// <summary>Loads a glTF, VRM, FBX, BVH or baked file.</summary>
        public static Model Load(string path, ModelOptions options = default, Files? files = null)
        {
            using var held = new Held(files);
            (options.size, options.files) = (Size<ModelOptions>(), held.Pointer);
            Check(foley_model_load(path, &options, out var model));
            return model;
        }

        /// <summary>Loads a model's file that is in memory.</summary>
        public static Model FromBytes(ReadOnlySpan<byte> bytes, ModelOptions options = default)
        {
            options.size = Size<ModelOptions>();
            fixed (byte* first = &First(bytes))
            {
                Check(foley_model_from_bytes(first, Count(bytes.Length), &options, out var model));
                return model;
            }
        }

        /// <summary>Makes a model with one humanoid's skeleton and all of another's clips.</summary>
        public Model RetargetAll(Model source)
        {
            Check(foley_model_retarget_all(this, source, out var result));
            return result;
        }

        /// <summary>Finds a joint's index by its name.</summary>
        public uint Joint(string name)
        {
            Check(foley_model_joint(this, name, out var result));
            return result;
        }

        /// <summary>A joint's name.</summary>
        public string JointName(uint joint) => ReadText((byte* buffer, nuint capacity, out nuint length) =>
            foley_model_joint_name(this, joint, buffer, capacity, out length));

        /// <summary>A joint's parent, or <c>uint.MaxValue</c>.</summary>
        public uint JointParent(uint joint)
        {
            Check(foley_model_joint_parent(this, joint, out var result));
            return result;
        }

        /// <summary>How many joints a skin has, and so how many matrices.</summary>
        public uint SkinJoints(uint skin)
        {
            Check(foley_model_skin_joints(this, skin, out var result));
            return result;
        }

        /// <summary>Finds a clip by its name.</summary>
        public ClipId Clip(string name)
        {
            Check(foley_model_clip(this, name, out var result));
            return result;
        }

        /// <summary>The name of the clip at an index.</summary>
        public string ClipName(uint index) => ReadText((byte* buffer, nuint capacity, out nuint length) =>
            foley_model_clip_name(this, index, buffer, capacity, out length));

        /// <summary>Describes the clip at an index.</summary>
        public ClipInfo ClipInfo(uint index)
        {
            var info = new ClipInfo { size = Size<ClipInfo>() };
            Check(foley_model_clip_info(this, index, &info));
            return info;
        }

        /// <summary>Describes a mesh. A model has meshes only if it was loaded with them.</summary>
        public MeshInfo MeshInfo(uint mesh)
        {
            var info = new MeshInfo { size = Size<MeshInfo>() };
            Check(foley_model_mesh_info(this, mesh, &info));
            return info;
        }

        /// <summary>The path of a mesh's texture from the model's folder. It is empty if there is no such file.</summary>
        public string TexturePath(uint mesh) => ReadText((byte* buffer, nuint capacity, out nuint length) =>
            foley_model_texture_path(this, mesh, buffer, capacity, out length));

        /// <summary>Puts a marker or a range on a clip.</summary>
        public MarkerId AddMarker(ClipId clip, string name, Marker marker)
        {
            using var text = new Utf8(name);
            marker.size = Size<Marker>();
            marker.name = text.Pointer;
            Check(foley_model_add_marker(this, clip, &marker, out var id));
            return id;
        }

        /// <summary>Puts a marker of this name wherever one of these feet lands in a clip.</summary>
        public MarkerId FindFootfalls(ClipId clip, string name, ReadOnlySpan<uint> feet)
        {
            fixed (uint* first = &First(feet))
            {
                Check(foley_model_find_footfalls(this, clip, name, first, Count(feet.Length), out var result));
                return result;
            }
        }

        /// <summary>
        /// Takes a joint's travel over the ground out of a clip, and its turning too if <c>yaw</c> is set.
        /// </summary>
        public void ExtractRootMotion(ClipId clip, uint joint, bool yaw) =>
            Check(foley_model_extract_root_motion(this, clip, joint, yaw));

        /// <summary>Adds a clip of another model whose joints have the same names, under a name of its own.</summary>
        public ClipId BindClip(string name, Model source, ClipId clip)
        {
            Check(foley_model_bind_clip(this, name, source, clip, out var result));
            return result;
        }

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_model_destroy(pointer);
    }

    /// <summary>The rules that choose and blend a model's clips. Any number of characters can share one.</summary>
    public sealed unsafe class Controller : Owner
    {
        internal Controller() { }

        /// <summary>Reads a controller's file for a model.</summary>
        public static Controller Load(string path, Model model, Files? files = null)
        {
            Check(foley_controller_load(path, files ?? Files.Disk, model, out var controller));
            return controller;
        }

        /// <summary>Reads the text of a controller's file.</summary>
        public static Controller FromBytes(ReadOnlySpan<byte> bytes, Model model)
        {
            fixed (byte* first = &First(bytes))
            {
                Check(foley_controller_from_bytes(first, Count(bytes.Length), model, out var result));
                return result;
            }
        }

        /// <summary>Makes a controller with one layer and no states, for playing clips directly.</summary>
        public static Controller FromModel(Model model)
        {
            Check(foley_controller_from_model(model, out var result));
            return result;
        }

        /// <summary>The name of a marker or a range that one of the model's clips has.</summary>
        public string MarkerName(MarkerId marker) => ReadText((byte* buffer, nuint capacity, out nuint length) =>
            foley_controller_marker_name(this, marker, buffer, capacity, out length));

        /// <summary>A montage's name.</summary>
        public string MontageName(MontageId montage) => ReadText((byte* buffer, nuint capacity, out nuint length) =>
            foley_controller_montage_name(this, montage, buffer, capacity, out length));

        /// <summary>Finds a float, an int or a bool by its name.</summary>
        public ParamId Param(string name)
        {
            Check(foley_controller_param(this, name, out var result));
            return result;
        }

        /// <summary>Finds a trigger by its name.</summary>
        public TriggerId Trigger(string name)
        {
            Check(foley_controller_trigger(this, name, out var result));
            return result;
        }

        /// <summary>Finds a marker or a range, among the model's own and those that the controller's file added.</summary>
        public MarkerId Marker(string name)
        {
            Check(foley_controller_marker(this, name, out var result));
            return result;
        }

        /// <summary>Finds a layer by its name.</summary>
        public LayerId Layer(string name)
        {
            Check(foley_controller_layer(this, name, out var result));
            return result;
        }

        /// <summary>Finds a state by its name, or by as much of its path as sets it apart, such as "air/fall".</summary>
        public StateId State(string name)
        {
            Check(foley_controller_state(this, name, out var result));
            return result;
        }

        /// <summary>Finds a montage by its name.</summary>
        public MontageId Montage(string name)
        {
            Check(foley_controller_montage(this, name, out var result));
            return result;
        }

        /// <summary>Finds a section of a montage by its path, such as "combo/second".</summary>
        public SectionId Section(string name)
        {
            Check(foley_controller_section(this, name, out var result));
            return result;
        }

        /// <summary>Finds a goal by its name.</summary>
        public GoalId Goal(string name)
        {
            Check(foley_controller_goal(this, name, out var result));
            return result;
        }

        /// <summary>Finds a set of clips by its name.</summary>
        public SetId Set(string name)
        {
            Check(foley_controller_set(this, name, out var result));
            return result;
        }

        /// <summary>Finds a clip, among the model's own and those that the controller's file added.</summary>
        public ClipId Clip(string name)
        {
            Check(foley_controller_clip(this, name, out var result));
            return result;
        }

        /// <summary>A state's whole path, starting with its layer.</summary>
        public string StateName(StateId state) => ReadText((byte* buffer, nuint capacity, out nuint length) =>
            foley_controller_state_name(this, state, buffer, capacity, out length));

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_controller_destroy(pointer);
    }

    /// <summary>What a step changes, for rollback. Keep a ring of them: saving again reuses the memory.</summary>
    public sealed class Snapshot : Owner
    {
        internal Snapshot() { }

        /// <summary>Makes an empty snapshot.</summary>
        public static Snapshot Create()
        {
            Check(foley_snapshot_create(out var result));
            return result;
        }

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_snapshot_destroy(pointer);
    }
}
