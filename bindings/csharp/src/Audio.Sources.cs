#nullable enable
using System;
using System.Numerics;
using static Foley.Native;

namespace Foley
{
    public sealed unsafe partial class Audio
    {
        /// <summary>Starts to load a sound in the background. It can be played at once.</summary>
        public Sound LoadSound(string path, SoundOptions options = default, Files? files = null)
        {
            using var held = new Held(files);
            (options.size, options.files) = (Size<SoundOptions>(), held.Pointer);
            Check(foley_audio_load_sound(this, path, &options, out var sound));
            return sound;
        }

        /// <summary>Plays a cue from the next update on.</summary>
        public SourceId Play(Playable what, Cue cue = default)
        {
            var variants = stackalloc IntPtr[what.Variants];
            using var aimed = new Aimed(ref cue, what, variants);
            Check(foley_audio_play(this, &cue, out var source));
            return source;
        }

        /// <summary>Describes a source. Once it has ended, its id is stale.</summary>
        public SourceInfo? SourceInfo(SourceId source)
        {
            var info = new SourceInfo { size = Size<SourceInfo>() };
            return Live(foley_audio_source_info(this, source, &info)) ? info : null;
        }

        /// <summary>Ends a source now, with a fade of 6 ms.</summary>
        public bool Stop(SourceId source) => Live(foley_audio_stop(this, source));

        /// <summary>Lets a source come to its own end. An event leaves its loops and plays its tail.</summary>
        public bool Release(SourceId source) => Live(foley_audio_release(this, source));

        /// <summary>Fades a source to silence, then ends it.</summary>
        public bool FadeOut(SourceId source, double seconds, Easing easing = Easing.Linear) =>
            Live(foley_audio_fade_out(this, source, seconds, easing));

        /// <summary>Ends a source at an audio time.</summary>
        public bool StopAt(SourceId source, double time) => Live(foley_audio_stop_at(this, source, time));

        /// <summary>Moves the start of a scheduled source to another audio time, unless it has begun.</summary>
        public bool Reschedule(SourceId source, double time) => Live(foley_audio_reschedule(this, source, time));

        /// <summary>Moves to a time from the start of the sound. An event cannot be sought.</summary>
        public bool Seek(SourceId source, double seconds) => Live(foley_audio_seek(this, source, seconds));

        /// <summary>Holds a source where it is, or lets it go on.</summary>
        public bool SetPaused(SourceId source, bool paused) => Live(foley_audio_set_paused(this, source, paused));

        /// <summary>Silences a source, which keeps time.</summary>
        public bool SetMuted(SourceId source, bool muted) => Live(foley_audio_set_muted(this, source, muted));

        /// <summary>Makes a source loop until stopped, or finish this pass and play on to the end.</summary>
        public bool SetLooping(SourceId source, bool looping) => Live(foley_audio_set_looping(this, source, looping));

        /// <summary>Turns a source round where it stands.</summary>
        public bool SetReversed(SourceId source, bool reversed) =>
            Live(foley_audio_set_reversed(this, source, reversed));

        /// <summary>Sets the frames of its sound that a source loops, from <c>start</c> up to <c>end</c>.</summary>
        public bool SetLoopRegion(SourceId source, ulong start, ulong end) =>
            Live(foley_audio_set_loop_region(this, source, start, end));

        /// <summary>Sets a source's gain, 0 to 1,000, without a click.</summary>
        public bool SetVolume(SourceId source, float gain) => Live(foley_audio_set_volume(this, source, gain));

        /// <summary>Sets the gains of many sources.</summary>
        public bool SetVolumes(ReadOnlySpan<SourceId> sources, ReadOnlySpan<float> gains)
        {
            fixed (SourceId* firstSourceId = &First(sources))
            fixed (float* first = &First(gains))
            {
                return Live(foley_audio_set_volumes(this, firstSourceId, 0, first, 0, Count(sources.Length, gains.Length)));
            }
        }

        /// <summary>Fades a source's gain.</summary>
        public bool FadeVolume(SourceId source, float gain, double seconds, Easing easing = Easing.Linear) =>
            Live(foley_audio_fade_volume(this, source, gain, seconds, easing));

        /// <summary>Sets a source's playback speed, 1/1,024 to 1,024.</summary>
        public bool SetPitch(SourceId source, float ratio) => Live(foley_audio_set_pitch(this, source, ratio));

        /// <summary>Glides a source's playback speed.</summary>
        public bool FadePitch(SourceId source, float ratio, double seconds, Easing easing = Easing.Linear) =>
            Live(foley_audio_fade_pitch(this, source, ratio, seconds, easing));

        /// <summary>Sets a source's priority, 0 to 255.</summary>
        public bool SetPriority(SourceId source, uint priority) =>
            Live(foley_audio_set_priority(this, source, priority));

        /// <summary>Sets the gain of one of a source's own sends, adding it if it is new. It can have four.</summary>
        public bool SetSourceSend(SourceId source, BusId bus, float gain) =>
            Live(foley_audio_set_source_send(this, source, bus, gain));

        /// <summary>Sets the balance of a source with no position, -1 to 1.</summary>
        public bool SetPan(SourceId source, float pan) => Live(foley_audio_set_pan(this, source, pan));

        /// <summary>Sets how wide a placed source is, 0 to 1.</summary>
        public bool SetSpread(SourceId source, float spread) => Live(foley_audio_set_spread(this, source, spread));

        /// <summary>Sets how large a placed source is, in metres.</summary>
        public bool SetRadius(SourceId source, float metres) => Live(foley_audio_set_radius(this, source, metres));

        /// <summary>Sets how much stands in a source's way, 0 to 1.</summary>
        public bool SetOcclusion(SourceId source, float amount) =>
            Live(foley_audio_set_occlusion(this, source, amount));

        /// <summary>Sets the occlusion of many sources.</summary>
        public bool SetOcclusions(ReadOnlySpan<SourceId> sources, ReadOnlySpan<float> amounts)
        {
            fixed (SourceId* firstSourceId = &First(sources))
            fixed (float* first = &First(amounts))
            {
                return Live(foley_audio_set_occlusions(this, firstSourceId, 0, first, 0, Count(sources.Length, amounts.Length)));
            }
        }

        /// <summary>Sets a source's low-pass filter. At 20,000 it is off.</summary>
        public bool SetLowPass(SourceId source, float frequencyHz) =>
            Live(foley_audio_set_low_pass(this, source, frequencyHz));

        /// <summary>Sets a source's high-pass filter. At 0 it is off.</summary>
        public bool SetHighPass(SourceId source, float frequencyHz) =>
            Live(foley_audio_set_high_pass(this, source, frequencyHz));

        /// <summary>Moves a source, and makes it a placed one if it was not.</summary>
        public bool SetPosition(SourceId source, Vector3 position) =>
            Live(foley_audio_set_position(this, source, &position));

        /// <summary>Moves many sources.</summary>
        public bool SetPositions(ReadOnlySpan<SourceId> sources, ReadOnlySpan<Vector3> positions)
        {
            fixed (SourceId* firstSourceId = &First(sources))
            fixed (Vector3* firstVector3 = &First(positions))
            {
                return Live(foley_audio_set_positions(this, firstSourceId, 0, firstVector3, 0, Count(sources.Length, positions.Length)));
            }
        }

        /// <summary>Says that a source's move in this frame is a jump, which must cause no Doppler shift.</summary>
        public bool Teleport(SourceId source) => Live(foley_audio_teleport(this, source));

        /// <summary>Sets a source's velocity, in place of the one that would be found from its positions.</summary>
        public bool SetVelocity(SourceId source, Vector3 velocity) =>
            Live(foley_audio_set_velocity(this, source, &velocity));

        /// <summary>Sets the way that a source's cone points.</summary>
        public bool SetFacing(SourceId source, Vector3 direction) =>
            Live(foley_audio_set_facing(this, source, &direction));

        /// <summary>Sets a source's cone. The default takes it away.</summary>
        public bool SetCone(SourceId source, Cone cone) => Live(foley_audio_set_cone(this, source, &cone));

        /// <summary>Sets how a source fades with distance.</summary>
        public bool SetFalloff(SourceId source, Falloff falloff) =>
            Live(foley_audio_set_falloff(this, source, &falloff));
    }
}
