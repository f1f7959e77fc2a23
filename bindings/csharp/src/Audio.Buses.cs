#nullable enable
using System;
using static Foley.Native;

namespace Foley
{
    public sealed unsafe partial class Audio
    {
        /// <summary>The bus that all others end in.</summary>
        public BusId Master
        {
            get
            {
                Check(foley_audio_master(this, out var result));
                return result;
            }
        }

        /// <summary>Adds a bus under another. There can be 1,024.</summary>
        public BusId AddBus(BusId parent)
        {
            Check(foley_audio_add_bus(this, parent, out var result));
            return result;
        }

        /// <summary>Fades out and removes a bus, the buses under it, and their effects and sources.</summary>
        public bool RemoveBus(BusId bus) => Live(foley_audio_remove_bus(this, bus));

        /// <summary>Describes a bus.</summary>
        public BusInfo? BusInfo(BusId bus)
        {
            var info = new BusInfo { size = Size<BusInfo>() };
            return Live(foley_audio_bus_info(this, bus, &info)) ? info : null;
        }

        /// <summary>Moves a bus, with all that is on it, under another.</summary>
        public bool SetBusParent(BusId bus, BusId parent) => Live(foley_audio_set_bus_parent(this, bus, parent));

        /// <summary>Sets a bus's gain, 0 to 1,000.</summary>
        public bool SetBusVolume(BusId bus, float gain) => Live(foley_audio_set_bus_volume(this, bus, gain));

        /// <summary>Fades a bus's gain.</summary>
        public bool FadeBusVolume(BusId bus, float gain, double seconds, Easing easing = Easing.Linear) =>
            Live(foley_audio_fade_bus_volume(this, bus, gain, seconds, easing));

        /// <summary>Sets a player's slider for the sources on or under a bus. It also scales what they send.</summary>
        public bool SetBusSlider(BusId bus, float gain) => Live(foley_audio_set_bus_slider(this, bus, gain));

        /// <summary>Silences a bus. Its sources keep time and give up their voices.</summary>
        public bool SetBusMuted(BusId bus, bool muted) => Live(foley_audio_set_bus_muted(this, bus, muted));

        /// <summary>While any bus is soloed, only sources on or under a soloed bus are heard.</summary>
        public bool SetBusSoloed(BusId bus, bool soloed) => Live(foley_audio_set_bus_soloed(this, bus, soloed));

        /// <summary>Stops or restarts the clock of a bus and of those under it.</summary>
        public bool SetBusPaused(BusId bus, bool paused) => Live(foley_audio_set_bus_paused(this, bus, paused));

        /// <summary>Sets how fast the clock of a bus and of those under it runs, 1/1,024 to 1,024.</summary>
        public bool SetBusSpeed(BusId bus, float speed) => Live(foley_audio_set_bus_speed(this, bus, speed));

        /// <summary>Starts or stops measuring a bus's loudness.</summary>
        public bool SetBusMeasured(BusId bus, bool measured) => Live(foley_audio_set_bus_measured(this, bus, measured));

        /// <summary>Limits the real voices on or under a bus. A limit below 0 is none.</summary>
        public bool SetBusVoiceLimit(BusId bus, int limit) => Live(foley_audio_set_bus_voice_limit(this, bus, limit));

        /// <summary>Also passes a bus's output, times a gain, to another bus. It can have eight sends.</summary>
        public bool AddSend(BusId from, BusId to, float gain) => Live(foley_audio_add_send(this, from, to, gain));

        /// <summary>Sets the gain of a send that has been added.</summary>
        public bool SetSend(BusId from, BusId to, float gain) => Live(foley_audio_set_send(this, from, to, gain));

        /// <summary>Fades the gain of a send.</summary>
        public bool FadeSend(BusId from, BusId to, float gain, double seconds, Easing easing = Easing.Linear) =>
            Live(foley_audio_fade_send(this, from, to, gain, seconds, easing));

        /// <summary>The gain of a send. One that has not been added counts as stale.</summary>
        public float? Send(BusId from, BusId to) =>
            Live(foley_audio_send(this, from, to, out var result)) ? result : null;

        /// <summary>Narrows the range between loud and quiet, for playing at night.</summary>
        public void SetNightMode(bool isOn) => Check(foley_audio_set_night_mode(this, isOn));

        /// <summary>Adds a built-in effect after a bus's others. A bus can have 16.</summary>
        public EffectId AddEffect(BusId bus, EffectKind kind, params (string Name, float Value)[] settings)
        {
            var all = new Setting[settings.Length];
            try
            {
                for (var at = 0; at < all.Length; at++)
                {
                    all[at] = new Setting { name = new Utf8(settings[at].Name).Pointer, value = settings[at].Value };
                }
                fixed (Setting* first = all)
                {
                    Check(foley_audio_add_effect(this, bus, kind, first, Count(all.Length), out var effect));
                    return effect;
                }
            }
            finally
            {
                Array.ForEach(all, it => Utf8.Free(it.name));
            }
        }

        /// <summary>
        /// Adds an effect that convolves with a measured response. Its parameters are <c>wet</c> and <c>dry</c>.
        /// </summary>
        public EffectId AddConvolver(BusId bus, Sound response, float wet, float dry)
        {
            Check(foley_audio_add_convolver(this, bus, response, wet, dry, out var result));
            return result;
        }

        /// <summary>Fades an effect out and removes it.</summary>
        public bool RemoveEffect(EffectId effect) => Live(foley_audio_remove_effect(this, effect));

        /// <summary>Lets a built-in effect listen to another bus, as a ducker listens to speech.</summary>
        public bool SetSideChain(EffectId effect, BusId bus) => Live(foley_audio_set_side_chain(this, effect, bus));

        /// <summary>Sets an effect's parameter, without a click.</summary>
        public bool SetParam(EffectId effect, string name, float value) =>
            Live(foley_audio_set_param(this, effect, name, value));

        /// <summary>Glides an effect's parameter.</summary>
        public bool FadeParam(EffectId effect, string name, float value, double seconds, Easing easing = Easing.Linear) =>
            Live(foley_audio_fade_param(this, effect, name, value, seconds, easing));

        /// <summary>What an effect's parameter was last set or sent gliding to.</summary>
        public float? Param(EffectId effect, string name) =>
            Live(foley_audio_param(this, effect, name, out var result)) ? result : null;
    }
}
