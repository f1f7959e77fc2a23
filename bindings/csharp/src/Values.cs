#nullable enable
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Text;
using static Foley.Native;

namespace Foley
{
    public partial struct Transform
    {
        /// <summary>The transform that changes nothing.</summary>
        public static Transform Identity => At(Vector3.Zero);

        /// <summary>A transform that moves, and turns if it is given a rotation.</summary>
        public static Transform At(Vector3 translation, Quaternion? rotation = null) =>
            new Transform { Translation = translation, Rotation = rotation ?? Quaternion.Identity, Scale = Vector3.One };
    }

    public partial struct Material
    {
        /// <summary>A common material, by the name that banks use, such as "brick", "wood" or "glass".</summary>
        public static Material Named(string name)
        {
            Check(foley_material_named(name, out var material));
            return material;
        }
    }

    /// <summary>What a bank's parameter is set to. A number or a label converts to one.</summary>
    public readonly struct ParameterValue
    {
        internal readonly float Number;
        internal readonly string? Label;

        private ParameterValue(float number, string? label) => (Number, Label) = (number, label);

        /// <summary>A number.</summary>
        public static implicit operator ParameterValue(float number) => new ParameterValue(number, null);

        /// <summary>A label.</summary>
        public static implicit operator ParameterValue(string label) =>
            new ParameterValue(0, label ?? throw new ArgumentNullException(nameof(label)));
    }

    /// <summary>What a cue plays. A sound, an array of sounds to choose among, or an event's name converts to one.</summary>
    public readonly struct Playable
    {
        internal const int MostVariants = 256;
        internal readonly object? What;

        private Playable(object what) => What = what;

        /// <summary>A sound.</summary>
        public static implicit operator Playable(Sound sound) => new Playable(sound);

        /// <summary>One of up to 256 sounds, at random but never the same twice in a row.</summary>
        public static implicit operator Playable(Sound[] variants) => new Playable(variants);

        /// <summary>An event or a piece of music in a bank.</summary>
        public static implicit operator Playable(string name) => new Playable(name);

        internal int Variants => What is Sound[] all ? Math.Min(all.Length, MostVariants) : 0;
    }

    /// <summary>Points a cue at what it plays, for the length of a call.</summary>
    internal readonly unsafe ref struct Aimed
    {
        private readonly Held sound;
        private readonly Utf8 name;
        private readonly Sound[] variants;

        /// <summary><paramref name="room"/> has a place for each variant.</summary>
        internal Aimed(ref Cue cue, Playable playable, IntPtr* room)
        {
            variants = playable.What as Sound[] ?? Array.Empty<Sound>();
            if (variants.Length > Playable.MostVariants)
            {
                throw new ArgumentException($"A cue has at most {Playable.MostVariants} variants.");
            }
            var count = 0;
            try
            {
                for (; count < variants.Length; count++)
                {
                    room[count] = new Held(variants[count]).Pointer;
                }
            }
            catch (ObjectDisposedException)
            {
                Release(variants.AsSpan(0, count));
                throw;
            }
            sound = new Held(playable.What as Sound);
            name = new Utf8(playable.What as string);
            cue.size = Size<Cue>();
            cue.sound = sound.Pointer;
            cue.@event = name.Pointer;
            cue.variants = room;
            cue.variant_count = Count(count);
        }

        public void Dispose()
        {
            sound.Dispose();
            name.Dispose();
            Release(variants);
        }

        private static void Release(Span<Sound> sounds)
        {
            foreach (var it in sounds)
            {
                it?.DangerousRelease();
            }
        }
    }

    public unsafe partial struct EngineEvent
    {
        // The library's text lasts only until the next drain. So each text becomes a string once, for
        // good, and an event holds its number. A beat or a caption that comes again makes no garbage.
        private static readonly List<(byte[] Bytes, string Text)> Texts = new List<(byte[], string)> { (Array.Empty<byte>(), "") };
        private static readonly Dictionary<int, int> NumbersByHash = new Dictionary<int, int>();

        /// <summary>The name of a segment, a marker, a speaker or a device.</summary>
        public readonly string Name => TextOf(name);

        /// <summary>A caption's words, or an error's message.</summary>
        public readonly string Text => TextOf(text);

        internal static int KeepTexts(Span<EngineEvent> events, nuint count)
        {
            foreach (ref var it in events.Slice(0, (int)count))
            {
                it.name = (byte*)NumberOf(it.name);
                it.text = (byte*)NumberOf(it.text);
            }
            return (int)count;
        }

        private static string TextOf(byte* number)
        {
            lock (Texts)
            {
                return Texts[(int)number].Text;
            }
        }

        private static int NumberOf(byte* text)
        {
            var (length, hash) = (0, 0);
            for (; text[length] != 0; length++)
            {
                hash = unchecked((hash * 31) + text[length]);
            }
            if (length == 0)
            {
                return 0;
            }
            var bytes = new ReadOnlySpan<byte>(text, length);
            lock (Texts)
            {
                for (; NumbersByHash.TryGetValue(hash, out var number); hash = unchecked(hash + 1))
                {
                    if (bytes.SequenceEqual(Texts[number].Bytes))
                    {
                        return number;
                    }
                }
                NumbersByHash.Add(hash, Texts.Count);
                Texts.Add((bytes.ToArray(), Encoding.UTF8.GetString(bytes)));
                return Texts.Count - 1;
            }
        }
    }
}
