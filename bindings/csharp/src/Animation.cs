#nullable enable
using System;
using static Foley.Native;

namespace Foley
{
    /// <summary>
    /// Every character of a game: alone, or as half of an engine. Calls must come one at a time. One that
    /// changes something returns false if an id is stale.
    /// </summary>
    public sealed unsafe partial class Animation : Owner
    {
        internal Animation() { }

        /// <summary>Reads the animation's statistics.</summary>
        public AnimationStats Stats
        {
            get
            {
                var stats = new AnimationStats { size = Size<AnimationStats>() };
                Check(foley_animation_stats(this, &stats));
                return stats;
            }
        }

        /// <summary>Makes the animation half alone. <paramref name="workers"/> share its frames.</summary>
        public static Animation Create(Config config = default, Workers? workers = null)
        {
            using var held = new Held(workers);
            config.size = Size<Config>();
            config.workers = held.Pointer;
            Check(foley_animation_create(FOLEY_VERSION, &config, out var animation));
            return animation;
        }

        /// <summary>Runs a frame of animation that was made alone: a step, then a present.</summary>
        public void Update(double dt) => Check(foley_animation_update(this, dt));

        /// <summary>Moves states, events and root motion on, but no poses.</summary>
        public void Step(double dt) => Check(foley_animation_step(this, dt));

        /// <summary>Poses the characters as they will be <c>ahead</c> of the last step.</summary>
        public void Present(double ahead) => Check(foley_animation_present(this, ahead));

        /// <summary>
        /// Limits how long posing may take in a frame. Those left over go first in the next. 0 is no limit.
        /// </summary>
        public void SetBudget(double seconds) => Check(foley_animation_set_budget(this, seconds));

        /// <summary>Takes events, oldest first, and gives how many. Call it until it does not fill the span.</summary>
        public int DrainEvents(Span<EngineEvent> events)
        {
            fixed (EngineEvent* first = events)
            {
                Check(foley_animation_drain_events(this, first, Size<EngineEvent>(), Count(events.Length), out var count));
                return EngineEvent.KeepTexts(events, count);
            }
        }

        /// <summary>Adds a character. In an engine, <c>Engine.Spawn</c> also gives it a node.</summary>
        public CharacterId Spawn(Controller controller)
        {
            Check(foley_animation_spawn(this, controller, out var result));
            return result;
        }

        /// <summary>Removes a character, and keeps its memory for the next.</summary>
        public bool Despawn(CharacterId character) => Live(foley_animation_despawn(this, character));

        /// <summary>Describes a character.</summary>
        public CharacterInfo? CharacterInfo(CharacterId character)
        {
            var info = new CharacterInfo { size = Size<CharacterInfo>() };
            return Live(foley_animation_character_info(this, character, &info)) ? info : null;
        }

        /// <summary>Changes a character's controller, and keeps all that the new one has a name for.</summary>
        public bool SetController(CharacterId character, Controller controller) =>
            Live(foley_animation_set_controller(this, character, controller));

        /// <summary>Changes the controller of all who follow <c>old</c>, as when its file has been edited.</summary>
        public void ReplaceController(Controller old, Controller replacement) =>
            Check(foley_animation_replace_controller(this, old, replacement));

        /// <summary>Stops or resumes a character. A disabled one keeps its state and its pose.</summary>
        public bool SetEnabled(CharacterId character, bool enabled) =>
            Live(foley_animation_set_enabled(this, character, enabled));

        /// <summary>Sets the game's own number, which events carry.</summary>
        public bool SetTag(CharacterId character, ulong tag) => Live(foley_animation_set_tag(this, character, tag));

        /// <summary>Sets how fast a character's time runs, from 0, which pauses it, to 1,024.</summary>
        public bool SetTimeScale(CharacterId character, float scale) =>
            Live(foley_animation_set_time_scale(this, character, scale));

        /// <summary>Sets the level of detail of many characters. In an engine, use <c>Engine.SetSeen</c>.</summary>
        public bool SetDetails(ReadOnlySpan<CharacterId> characters, ReadOnlySpan<Detail> details)
        {
            fixed (CharacterId* firstCharacterId = &First(characters))
            fixed (Detail* firstDetail = &First(details))
            {
                return Live(foley_animation_set_details(this, firstCharacterId, 0, firstDetail, 0, Count(characters.Length, details.Length)));
            }
        }

        /// <summary>Sets a float parameter.</summary>
        public bool SetFloat(CharacterId character, ParamId param, float value) =>
            Live(foley_animation_set_float(this, character, param, value));

        /// <summary>Sets one float parameter of many characters.</summary>
        public bool SetFloats(ParamId param, ReadOnlySpan<CharacterId> characters, ReadOnlySpan<float> values)
        {
            fixed (CharacterId* firstCharacterId = &First(characters))
            fixed (float* first = &First(values))
            {
                return Live(foley_animation_set_floats(this, param, firstCharacterId, 0, first, 0, Count(characters.Length, values.Length)));
            }
        }

        /// <summary>Sets a float with no damping, as when spawning or teleporting.</summary>
        public bool SnapFloat(CharacterId character, ParamId param, float value) =>
            Live(foley_animation_snap_float(this, character, param, value));

        /// <summary>Sets an int parameter.</summary>
        public bool SetInt(CharacterId character, ParamId param, int value) =>
            Live(foley_animation_set_int(this, character, param, value));

        /// <summary>Sets a bool parameter.</summary>
        public bool SetBool(CharacterId character, ParamId param, bool value) =>
            Live(foley_animation_set_bool(this, character, param, value));

        /// <summary>A parameter's value now, of whichever type. A damped float may not yet be at what was set.</summary>
        public double? Param(CharacterId character, ParamId param) =>
            Live(foley_animation_param(this, character, param, out var result)) ? result : null;

        /// <summary>Sets a trigger, until a transition uses it or it expires.</summary>
        public bool Trigger(CharacterId character, TriggerId trigger) =>
            Live(foley_animation_trigger(this, character, trigger));

        /// <summary>Takes back a trigger that no transition has used.</summary>
        public bool ClearTrigger(CharacterId character, TriggerId trigger) =>
            Live(foley_animation_clear_trigger(this, character, trigger));

        /// <summary>Sets a layer's weight, 0 to 1. The default id is the lowest layer.</summary>
        public bool SetLayerWeight(CharacterId character, LayerId layer, float weight) =>
            Live(foley_animation_set_layer_weight(this, character, layer, weight));

        /// <summary>Sets the rate of what a layer is playing, until it plays something else.</summary>
        public bool SetSpeed(CharacterId character, LayerId layer, float speed) =>
            Live(foley_animation_set_speed(this, character, layer, speed));

        /// <summary>Moves what a layer is playing to a time of its clip. It raises no marker.</summary>
        public bool Seek(CharacterId character, LayerId layer, double seconds) =>
            Live(foley_animation_seek(this, character, layer, seconds));

        /// <summary>Describes a layer.</summary>
        public LayerInfo? LayerInfo(CharacterId character, LayerId layer)
        {
            var info = new LayerInfo { size = Size<LayerInfo>() };
            return Live(foley_animation_layer_info(this, character, layer, &info)) ? info : null;
        }

        /// <summary>Whether a character is in, or fading to, a state or any state of a group.</summary>
        public bool? IsIn(CharacterId character, StateId state) =>
            Live(foley_animation_is_in(this, character, state, out var result)) ? result : null;

        /// <summary>Plays a clip or a state in place of what its layer is playing.</summary>
        public bool Play(CharacterId character, Play play)
        {
            play.size = Size<Play>();
            return Live(foley_animation_play(this, character, &play));
        }

        /// <summary>Plays a montage, and interrupts any other on its slot. One event says how it ended.</summary>
        public bool PlayMontage(CharacterId character, Montage montage)
        {
            montage.size = Size<Montage>();
            return Live(foley_animation_play_montage(this, character, &montage));
        }

        /// <summary>Interrupts the montage on a slot, if there is one.</summary>
        public bool StopMontage(CharacterId character, LayerId slot) =>
            Live(foley_animation_stop_montage(this, character, slot));

        /// <summary>Makes a section follow the one that is playing. This is how a combo goes on.</summary>
        public bool QueueSection(CharacterId character, SectionId section) =>
            Live(foley_animation_queue_section(this, character, section));

        /// <summary>Fades to a section of the montage that is playing.</summary>
        public bool JumpToSection(CharacterId character, SectionId section) =>
            Live(foley_animation_jump_to_section(this, character, section));

        /// <summary>Plays a set's clips in place of the usual ones, or with the default id the usual ones again.</summary>
        public bool UseSet(CharacterId character, SetId set, double inertial) =>
            Live(foley_animation_use_set(this, character, set, inertial));

        /// <summary>Puts a goal at a place in the world, to warp to, look at or reach for.</summary>
        public bool SetGoal(CharacterId character, GoalId goal, Transform transform) =>
            Live(foley_animation_set_goal(this, character, goal, &transform));

        /// <summary>Puts one goal of many characters.</summary>
        public bool SetGoals(GoalId goal, ReadOnlySpan<CharacterId> characters, ReadOnlySpan<Transform> transforms)
        {
            fixed (CharacterId* firstCharacterId = &First(characters))
            fixed (Transform* firstTransform = &First(transforms))
            {
                return Live(foley_animation_set_goals(this, goal, firstCharacterId, 0, firstTransform, 0, Count(characters.Length, transforms.Length)));
            }
        }

        /// <summary>Takes a goal away.</summary>
        public bool ClearGoal(CharacterId character, GoalId goal) =>
            Live(foley_animation_clear_goal(this, character, goal));

        /// <summary>Changes a character's rate so that it next crosses a marker <c>after</c> seconds from now.</summary>
        public bool Land(CharacterId character, MarkerId marker, double after) =>
            Live(foley_animation_land(this, character, marker, after));

        /// <summary>How long until a character next crosses a marker, or infinity if that is past <c>horizon</c>.</summary>
        public double? TimeUntil(CharacterId character, MarkerId marker, double horizon) =>
            Live(foley_animation_time_until(this, character, marker, horizon, out var result)) ? result : null;

        /// <summary>
        /// Takes the travel of each character's root since this was last called. To apply it, make the character's
        /// transform <c>transform * travel</c>.
        /// </summary>
        public bool TakeRootMotions(ReadOnlySpan<CharacterId> characters, Span<Transform> travels)
        {
            fixed (CharacterId* firstCharacterId = &First(characters))
            fixed (Transform* firstTransform = travels)
            {
                return Live(foley_animation_take_root_motions(this, firstCharacterId, 0, firstTransform, 0, Count(characters.Length, travels.Length)));
            }
        }

        /// <summary>As <c>Engine.Save</c>, for animation that was made alone.</summary>
        public void Save(Snapshot snapshot) => Check(foley_animation_save(this, snapshot));

        /// <summary>As <c>Engine.Restore</c>, for animation that was made alone.</summary>
        public void Restore(Snapshot snapshot) => Check(foley_animation_restore(this, snapshot));

        /// <summary>A character's state as bytes that every later version reads, for a saved game.</summary>
        public byte[] SaveCharacter(CharacterId character)
        {
            Check(foley_animation_save_character(this, character, null, 0, out var count));
            var bytes = new byte[count];
            fixed (byte* first = bytes)
            {
                Check(foley_animation_save_character(this, character, first, count, out _));
            }
            return bytes;
        }

        /// <summary>Takes a character back to such bytes.</summary>
        public bool RestoreCharacter(CharacterId character, ReadOnlySpan<byte> bytes)
        {
            fixed (byte* first = &First(bytes))
            {
                return Live(foley_animation_restore_character(this, character, first, Count(bytes.Length)));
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
            Check(foley_animation_inspect(this, &options, out var inspector));
            return inspector;
        }

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_animation_destroy(pointer);
    }
}
