#nullable enable
using System;
using System.Numerics;
using static Foley.Native;

namespace Foley
{
    /// <summary>
    /// Sources, buses and the audio clock: alone, or as half of an engine. Calls must come one at a time. One
    /// that changes something returns false if an id is stale, as when a sound has just ended.
    /// </summary>
    public sealed unsafe partial class Audio : Owner
    {
        internal Audio() { }

        /// <summary>The mixer for the game to render. It is null when sound goes to a device, and in an engine.</summary>
        public Mixer? Mixer { get; private set; }

        /// <summary>Describes the output and its clock.</summary>
        public AudioInfo Info
        {
            get
            {
                var info = new AudioInfo { size = Size<AudioInfo>() };
                Check(foley_audio_info(this, &info));
                return info;
            }
        }

        /// <summary>Reads the audio's statistics.</summary>
        public AudioStats Stats
        {
            get
            {
                var stats = new AudioStats { size = Size<AudioStats>() };
                Check(foley_audio_stats(this, &stats));
                return stats;
            }
        }

        /// <summary>Makes the audio half alone. <paramref name="device"/> is the id of the one to play on.</summary>
        public static Audio Create(Config config = default, string? device = null)
        {
            using var id = new Utf8(device);
            config.size = Size<Config>();
            config.device = id.Pointer;
            Check(foley_audio_create(FOLEY_VERSION, &config, out var audio, out var mixer));
            audio.Mixer = mixer.IsInvalid ? null : mixer;
            return audio;
        }

        /// <summary>
        /// Runs a frame of audio that was made alone: picks the voices, and sends the mixer what has changed.
        /// </summary>
        public void Update(double dt) => Check(foley_audio_update(this, dt));

        /// <summary>The first part of <c>Audio.Update</c>. After it is the best moment to schedule sounds.</summary>
        public void Step(double dt) => Check(foley_audio_step(this, dt));

        /// <summary>The second part of <c>Audio.Update</c>.</summary>
        public void Present() => Check(foley_audio_present(this));

        /// <summary>Takes events, oldest first, and gives how many. Call it until it does not fill the span.</summary>
        public int DrainEvents(Span<EngineEvent> events)
        {
            fixed (EngineEvent* first = events)
            {
                Check(foley_audio_drain_events(this, first, Size<EngineEvent>(), Count(events.Length), out var count));
                return EngineEvent.KeepTexts(events, count);
            }
        }

        /// <summary>The audio time that is heard when the game reaches a time.</summary>
        public double AudioTime(double gameTime)
        {
            Check(foley_audio_audio_time(this, gameTime, out var result));
            return result;
        }

        /// <summary>Moves to the device with this id, or with null follows the system's default.</summary>
        public void SetDevice(string? id) => Check(foley_audio_set_device(this, id));

        /// <summary>Fades out, lets go of the device and stops the audio clock; or takes all that up again.</summary>
        public void SetSuspended(bool suspended) => Check(foley_audio_set_suspended(this, suspended));

        /// <summary>Adds latency that the device does not report, -1 to 1 s.</summary>
        public void SetExtraLatency(double seconds) => Check(foley_audio_set_extra_latency(this, seconds));

        /// <summary>Changes how many voices are mixed, 0 to 16,384.</summary>
        public void SetRealVoices(uint count) => Check(foley_audio_set_real_voices(this, count));

        /// <summary>Changes how many sources in earshot are ranked.</summary>
        public void SetVirtualVoices(uint count) => Check(foley_audio_set_virtual_voices(this, count));

        /// <summary>Places listener 0, 1, 2 or 3, adding it if it is new. Unturned, it faces forward.</summary>
        public bool SetListener(uint listener, Transform transform) =>
            Live(foley_audio_set_listener(this, listener, &transform));

        /// <summary>Where a listener is. One that has not been placed counts as stale.</summary>
        public Transform? Listener(uint listener) =>
            Live(foley_audio_listener(this, listener, out var result)) ? result : null;

        /// <summary>Says that a listener's move in this frame is a jump, which must cause no Doppler shift.</summary>
        public bool TeleportListener(uint listener) => Live(foley_audio_teleport_listener(this, listener));

        /// <summary>Takes a listener away.</summary>
        public bool RemoveListener(uint listener) => Live(foley_audio_remove_listener(this, listener));

        /// <summary>Makes a point the new zero, for every source, listener and room. Nothing is heard to change.</summary>
        public void ShiftOrigin(Vector3 origin) => Check(foley_audio_shift_origin(this, &origin));

        /// <summary>Plays placed sources through a modelled head, for headphones, or pans them between speakers.</summary>
        public void SetBinaural(bool binaural) => Check(foley_audio_set_binaural(this, binaural));

        /// <summary>Plays placed sources through the measured head in the bytes of a SOFA file.</summary>
        public void SetHead(ReadOnlySpan<byte> bytes)
        {
            fixed (byte* first = &First(bytes))
            {
                Check(foley_audio_set_head(this, first, Count(bytes.Length)));
            }
        }

        /// <summary>
        /// Starts the inspector, and prints its address. By default it listens on a free port that only this
        /// machine can reach, with a random token. Without <paramref name="serve"/> it only records.
        /// </summary>
        public Inspector Inspect(bool serve = true, string? address = null, string? token = null)
        {
            using Utf8 where = new Utf8(address), secret = new Utf8(token);
            var options = Inspector.Options(serve, where, secret);
            Check(foley_audio_inspect(this, &options, out var inspector));
            return inspector;
        }

        /// <inheritdoc/>
        protected override void Dispose(bool disposing)
        {
            if (disposing)
            {
                Mixer?.Dispose();
            }
            base.Dispose(disposing);
        }

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_audio_destroy(pointer);
    }

    /// <summary>
    /// The half of audio that makes samples, for the game's own audio callback. Stop that before disposing of
    /// the owner.
    /// </summary>
    public sealed unsafe class Mixer : Owner
    {
        internal Mixer() { }

        /// <summary>
        /// Overwrites interleaved samples, a whole number of frames, with the next sound. It never
        /// allocates, locks or blocks, except that an offline mixer waits for decoders.
        /// </summary>
        public void Render(Span<float> samples)
        {
            fixed (float* first = samples)
            {
                Check(foley_mixer_render(this, first, Count(samples.Length)));
            }
        }

        /// <summary>
        /// Says how long the next rendered frame will take to be heard, so that sounds line up with pictures.
        /// </summary>
        public void SetOutputLatency(double seconds) => Check(foley_mixer_set_output_latency(this, seconds));

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_mixer_destroy(pointer);
    }
}
