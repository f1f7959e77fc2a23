#nullable enable
using System;
using System.Numerics;
using static Foley.Native;

namespace Foley
{
    /// <summary>A sound. Sources that are playing it go on after it is disposed of.</summary>
    public sealed unsafe class Sound : Owner
    {
        internal Sound() { }

        /// <summary>Describes a sound, or gives the error that loading it in the background met.</summary>
        public SoundInfo Info
        {
            get
            {
                var info = new SoundInfo { size = Size<SoundInfo>() };
                Check(foley_sound_info(this, &info));
                return info;
            }
        }

        /// <summary>Loads a sound file, whose format is told by its content.</summary>
        public static Sound Load(string path, SoundOptions options = default, Files? files = null)
        {
            using var held = new Held(files);
            (options.size, options.files) = (Size<SoundOptions>(), held.Pointer);
            Check(foley_sound_load(path, &options, out var sound));
            return sound;
        }

        /// <summary>Loads a sound file that is in memory.</summary>
        public static Sound FromBytes(ReadOnlySpan<byte> bytes, SoundOptions options = default)
        {
            options.size = Size<SoundOptions>();
            fixed (byte* first = &First(bytes))
            {
                Check(foley_sound_from_bytes(first, Count(bytes.Length), &options, out var sound));
                return sound;
            }
        }

        /// <summary>Makes a sound from samples of 1 to 8 interleaved channels. Full scale is 1.</summary>
        public static Sound FromSamples(uint rateHz, uint channels, ReadOnlySpan<float> samples)
        {
            fixed (float* first = &First(samples))
            {
                Check(foley_sound_from_samples(rateHz, channels, first, Count(samples.Length), out var result));
                return result;
            }
        }

        /// <summary>
        /// Makes a feed: an endless sound whose samples are pushed as they come, as for voice chat or video.
        /// </summary>
        public static Sound CreateFeed(uint rateHz, uint channels)
        {
            Check(foley_sound_create_feed(rateHz, channels, out var result));
            return result;
        }

        /// <summary>Queues interleaved samples on a feed. It never waits for the mixer.</summary>
        public void Push(ReadOnlySpan<float> samples)
        {
            fixed (float* first = &First(samples))
            {
                Check(foley_sound_push(this, first, Count(samples.Length)));
            }
        }

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_sound_destroy(pointer);
    }

    /// <summary>A designer's events, music and mix. Where it has been added, it stays after it is disposed of.</summary>
    public sealed unsafe class Bank : Owner
    {
        internal Bank() { }

        /// <summary>Reads a bank's file, and loads its sounds.</summary>
        public static Bank Load(string path, BankOptions options = default, string? language = null, Files? files = null)
        {
            using var held = new Held(files);
            using var spoken = new Utf8(language);
            options.Complete(held, spoken);
            Check(foley_bank_load(path, &options, out var bank));
            return bank;
        }

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_bank_destroy(pointer);
    }

    public unsafe partial struct BankOptions
    {
        internal void Complete(Held held, Utf8 spoken)
        {
            (size, files) = (Size<BankOptions>(), held.Pointer);
            language = spoken.Pointer;
        }
    }

    /// <summary>The shapes of the mouth in a line of dialogue.</summary>
    public sealed class Speech : Owner
    {
        internal Speech() { }

        /// <summary>Finds the shapes of the mouth in a sound.</summary>
        public static Speech Analyse(Sound sound)
        {
            Check(foley_speech_analyse(sound, out var result));
            return result;
        }

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_speech_destroy(pointer);
    }

    /// <summary>Triangles that block and reflect sound, ready to be put in the world.</summary>
    public sealed unsafe class Geometry : Owner
    {
        internal Geometry() { }

        /// <summary>Prepares triangles. Without a material's index for each, all are of the first material.</summary>
        public static Geometry Create(
            ReadOnlySpan<Vector3> positions,
            ReadOnlySpan<uint> indices,
            ReadOnlySpan<Material> materials,
            ReadOnlySpan<uint> materialIndices = default)
        {
            if (!materialIndices.IsEmpty && materialIndices.Length != indices.Length / 3)
            {
                throw new ArgumentException("There must be one for each triangle.", nameof(materialIndices));
            }
            fixed (Vector3* position = &First(positions))
            fixed (uint* index = &First(indices), chosen = &First(materialIndices))
            fixed (Material* material = &First(materials))
            {
                var triangles = new Triangles
                {
                    size = Size<Triangles>(),
                    positions = position,
                    position_count = Count(positions.Length),
                    indices = index,
                    index_count = Count(indices.Length),
                    materials = material,
                    material_count = Count(materials.Length),
                    material_indices = materialIndices.IsEmpty ? null : chosen,
                };
                Check(foley_geometry_create(&triangles, out var geometry));
                return geometry;
            }
        }

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_geometry_destroy(pointer);
    }
}
