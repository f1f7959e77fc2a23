#nullable enable
using static Foley.Native;

namespace Foley
{
    public sealed unsafe partial class Audio
    {
        /// <summary>Makes a bank's buses and presets, and lets its events be played.</summary>
        public BankId AddBank(Bank bank)
        {
            Check(foley_audio_add_bank(this, bank, out var result));
            return result;
        }

        /// <summary>Loads a bank in the background, and adds it in a later update. An event says how it went.</summary>
        public BankId LoadBank(string path, BankOptions options = default, string? language = null, Files? files = null)
        {
            using var held = new Held(files);
            using var spoken = new Utf8(language);
            options.Complete(held, spoken);
            Check(foley_audio_load_bank(this, path, &options, out var bank));
            return bank;
        }

        /// <summary>Puts another bank in the place of one, as for another language.</summary>
        public bool ReplaceBank(BankId id, Bank bank) => Live(foley_audio_replace_bank(this, id, bank));

        /// <summary>Stops a bank's events, and removes the buses and presets that no other bank names.</summary>
        public bool RemoveBank(BankId id) => Live(foley_audio_remove_bank(this, id));

        /// <summary>A bank's bus.</summary>
        public BusId BusNamed(string name)
        {
            Check(foley_audio_bus_named(this, name, out var result));
            return result;
        }

        /// <summary>An effect on a bank's bus, by its <c>name</c> or else its <c>type</c>.</summary>
        public EffectId EffectNamed(string bus, string name)
        {
            Check(foley_audio_effect_named(this, bus, name, out var result));
            return result;
        }

        /// <summary>A bank's preset.</summary>
        public PresetId PresetNamed(string name)
        {
            Check(foley_audio_preset_named(this, name, out var result));
            return result;
        }

        /// <summary>A bank's room.</summary>
        public RoomId RoomNamed(string name)
        {
            Check(foley_audio_room_named(this, name, out var result));
            return result;
        }

        /// <summary>A bank's portal.</summary>
        public PortalId PortalNamed(string name)
        {
            Check(foley_audio_portal_named(this, name, out var result));
            return result;
        }

        /// <summary>Fades a preset to a weight from 0, where it does nothing, to 1.</summary>
        public bool FadePreset(PresetId preset, float weight, double seconds, Easing easing = Easing.Linear) =>
            Live(foley_audio_fade_preset(this, preset, weight, seconds, easing));

        /// <summary>Sets a bank's parameter for the whole world.</summary>
        public void SetParameter(string name, ParameterValue value) =>
            Check(foley_audio_set_parameter(this, name, value.Number, value.Label));

        /// <summary>Sets a parameter for the events of one emitter, now and to come.</summary>
        public void SetEmitterParameter(ulong emitter, string name, ParameterValue value) =>
            Check(foley_audio_set_emitter_parameter(this, emitter, name, value.Number, value.Label));

        /// <summary>Sets a parameter for one event that is playing.</summary>
        public bool SetEventParameter(SourceId source, string name, ParameterValue value) =>
            Live(foley_audio_set_event_parameter(this, source, name, value.Number, value.Label));

        /// <summary>Drops an emitter's parameters.</summary>
        public void ForgetEmitter(ulong emitter) => Check(foley_audio_forget_emitter(this, emitter));

        /// <summary>What a parameter that takes numbers was last set to for the world, or its default.</summary>
        public float Parameter(string name)
        {
            Check(foley_audio_parameter(this, name, out var result));
            return result;
        }

        /// <summary>What a parameter that takes labels was last set to for the world, or its default.</summary>
        public string ParameterLabel(string name) => ReadText((byte* buffer, nuint capacity, out nuint length) =>
            foley_audio_parameter_label(this, name, buffer, capacity, out length));

        /// <summary>Plays one of a piece of music's stingers over it, on the next beat or as the bank says.</summary>
        public bool PlayStinger(SourceId music, string name) => Live(foley_audio_play_stinger(this, music, name));
    }
}
