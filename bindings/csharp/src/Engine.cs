#nullable enable
using System;
using System.Numerics;
using static Foley.Native;

namespace Foley
{
    /// <summary>
    /// Sound, motion and one hierarchy, on one clock. Calls on it and its halves must come one at a time. One
    /// that changes something returns false if an id is stale.
    /// </summary>
    public sealed unsafe class Engine : Owner
    {
        internal Engine() { }

        /// <summary>Sources, buses and the audio clock. It ends with the engine.</summary>
        public Audio Audio { get; private set; } = null!;

        /// <summary>Characters and their poses. It ends with the engine.</summary>
        public Animation Animation { get; private set; } = null!;

        /// <summary>The mixer for the game to render. It is null when sound goes to a device.</summary>
        public Mixer? Mixer { get; private set; }

        /// <summary>The sum of every step so far.</summary>
        public double Time
        {
            get
            {
                Check(foley_engine_time(this, out var result));
                return result;
            }
        }

        /// <summary>Reads the engine's statistics.</summary>
        public EngineStats Stats
        {
            get
            {
                var stats = new EngineStats { size = Size<EngineStats>() };
                Check(foley_engine_stats(this, &stats));
                return stats;
            }
        }

        /// <summary>
        /// Whether the next step has been simulated before. The game should then hold back its own sounds.
        /// </summary>
        public bool IsResimulating
        {
            get
            {
                Check(foley_engine_is_resimulating(this, out var result));
                return result;
            }
        }

        /// <summary>
        /// Makes an engine. <paramref name="device"/> is the id of the one to play on, and
        /// <paramref name="workers"/> share its frames in place of threads of its own.
        /// </summary>
        public static Engine Create(Config config = default, string? device = null, Workers? workers = null)
        {
            using var id = new Utf8(device);
            using var held = new Held(workers);
            config.size = Size<Config>();
            config.workers = held.Pointer;
            config.device = id.Pointer;
            Check(foley_engine_create(FOLEY_VERSION, &config, out var engine, out var mixer));
            Check(foley_engine_audio(engine, out var audio));
            audio.BelongTo(engine);
            Check(foley_engine_animation(engine, out var animation));
            animation.BelongTo(engine);
            (engine.Audio, engine.Animation, engine.Mixer) = (audio, animation, mixer.IsInvalid ? null : mixer);
            return engine;
        }

        /// <summary>
        /// Runs a frame: one step of <c>dt</c> seconds, then a present. It never waits for the mixer or a file.
        /// </summary>
        public void Update(double dt) => Check(foley_engine_update(this, dt));

        /// <summary>
        /// Advances the game. A fixed-step or rollback game calls this any number of times for each present.
        /// </summary>
        public void Step(double dt) => Check(foley_engine_step(this, dt));

        /// <summary>
        /// Shows and sounds the game as it will be <c>ahead</c> of the last step. A fixed-step game passes the part
        /// of a step that is left over, and others pass 0.
        /// </summary>
        public void Present(double ahead) => Check(foley_engine_present(this, ahead));

        /// <summary>
        /// Presents, and calls <paramref name="adjust"/> once the poses are fresh and before sockets and sounds
        /// follow them. That is the moment for IK. It may call the halves, but not the engine.
        /// </summary>
        public void PresentWith(double ahead, Action adjust)
        {
            using var callback = new Callback(adjust);
            Check(foley_engine_present_with(this, ahead, Callback.Adjust, IntPtr.Zero));
        }

        /// <summary>Takes events, oldest first, and gives how many. Call it until it does not fill the span.</summary>
        public int DrainEvents(Span<EngineEvent> events)
        {
            fixed (EngineEvent* first = events)
            {
                Check(foley_engine_drain_events(this, first, Size<EngineEvent>(), Count(events.Length), out var count));
                return EngineEvent.KeepTexts(events, count);
            }
        }

        /// <summary>Adds a character on a new root node. Move that node to move the character.</summary>
        public CharacterId Spawn(Controller controller, Transform transform)
        {
            Check(foley_engine_spawn(this, controller, &transform, out var result));
            return result;
        }

        /// <summary>Removes a character, with its node and all under it.</summary>
        public bool Despawn(CharacterId character) => Live(foley_engine_despawn(this, character));

        /// <summary>The node that a character stands on.</summary>
        public NodeId? NodeOf(CharacterId character) =>
            Live(foley_engine_node_of(this, character, out var result)) ? result : null;

        /// <summary>A node that follows one of a character's joints. Asking again gives the same node.</summary>
        public NodeId Socket(CharacterId character, uint joint)
        {
            Check(foley_engine_socket(this, character, joint, out var result));
            return result;
        }

        /// <summary>
        /// Says at what detail each of many characters is seen. Any kind but full says that it is not, and the
        /// engine then poses it only as far as it can be heard.
        /// </summary>
        public bool SetSeen(ReadOnlySpan<CharacterId> characters, ReadOnlySpan<Detail> details)
        {
            fixed (CharacterId* firstCharacterId = &First(characters))
            fixed (Detail* firstDetail = &First(details))
            {
                return Live(foley_engine_set_seen(this, firstCharacterId, 0, firstDetail, 0, Count(characters.Length, details.Length)));
            }
        }

        /// <summary>Has the game cast the rays that feet want. Call it after each step, once characters have moved.</summary>
        public void FindGround(GroundCaster cast)
        {
            using var callback = new Callback(cast);
            Check(foley_engine_find_ground(this, Callback.Ground, IntPtr.Zero));
        }

        /// <summary>Plays a cue each time that a character crosses a marker, on the exact sample and at its joint.</summary>
        public bool OnMarker(CharacterId character, MarkerId marker, Playable what, Cue cue = default)
        {
            var variants = stackalloc IntPtr[what.Variants];
            using var aimed = new Aimed(ref cue, what, variants);
            return Live(foley_engine_on_marker(this, character, marker, &cue));
        }

        /// <summary>Takes away the cue that a character plays on a marker.</summary>
        public bool ClearOnMarker(CharacterId character, MarkerId marker) =>
            Live(foley_engine_on_marker(this, character, marker, null));

        /// <summary>Loops a cue for as long as a character is in a range.</summary>
        public bool OnRange(CharacterId character, MarkerId range, Playable what, Cue cue = default)
        {
            var variants = stackalloc IntPtr[what.Variants];
            using var aimed = new Aimed(ref cue, what, variants);
            return Live(foley_engine_on_range(this, character, range, &cue));
        }

        /// <summary>Takes away the cue that a character loops in a range.</summary>
        public bool ClearOnRange(CharacterId character, MarkerId range) =>
            Live(foley_engine_on_range(this, character, range, null));

        /// <summary>Plays a cue that follows a node.</summary>
        public SourceId PlayOn(NodeId node, Playable what, Cue cue = default)
        {
            var variants = stackalloc IntPtr[what.Variants];
            using var aimed = new Aimed(ref cue, what, variants);
            Check(foley_engine_play_on(this, node, &cue, out var source));
            return source;
        }

        /// <summary>Makes a source follow a node, or with the default id lets it go.</summary>
        public bool AttachSource(SourceId source, NodeId node) => Live(foley_engine_attach_source(this, source, node));

        /// <summary>Makes listener 0, 1, 2 or 3 follow a node, or with the default id leaves it where it is.</summary>
        public bool AttachListener(uint listener, NodeId node) =>
            Live(foley_engine_attach_listener(this, listener, node));

        /// <summary>Sets a bank's parameter for the events on a node and on its character's markers.</summary>
        public bool SetNodeParameter(NodeId node, string name, ParameterValue value) =>
            Live(foley_engine_set_node_parameter(this, node, name, value.Number, value.Label));

        /// <summary>
        /// Moves a character's mouth with a source until that ends. The controller must have a <c>[face]</c>.
        /// </summary>
        public bool Speak(CharacterId character, SourceId source, Speech speech) =>
            Live(foley_engine_speak(this, character, source, speech));

        /// <summary>Adds a node under another, or with the default id as a root.</summary>
        public NodeId AddNode(NodeId parent, Transform local)
        {
            Check(foley_engine_add_node(this, parent, &local, out var result));
            return result;
        }

        /// <summary>Removes a node with all under it. Its loops stop, and its character ends.</summary>
        public bool RemoveNode(NodeId node) => Live(foley_engine_remove_node(this, node));

        /// <summary>Moves a node under another, or with the default id makes it a root.</summary>
        public bool SetParent(NodeId node, NodeId parent) => Live(foley_engine_set_parent(this, node, parent));

        /// <summary>Sets a node's transform from its parent.</summary>
        public bool SetLocal(NodeId node, Transform local) => Live(foley_engine_set_local(this, node, &local));

        /// <summary>Sets the transforms of many nodes.</summary>
        public bool SetLocals(ReadOnlySpan<NodeId> nodes, ReadOnlySpan<Transform> locals)
        {
            fixed (NodeId* firstNodeId = &First(nodes))
            fixed (Transform* firstTransform = &First(locals))
            {
                return Live(foley_engine_set_locals(this, firstNodeId, 0, firstTransform, 0, Count(nodes.Length, locals.Length)));
            }
        }

        /// <summary>A node's transform from its parent, as last set.</summary>
        public Transform? Local(NodeId node) => Live(foley_engine_local(this, node, out var result)) ? result : null;

        /// <summary>A node's transform in the world, as of the last present.</summary>
        public Transform? World(NodeId node) => Live(foley_engine_world(this, node, out var result)) ? result : null;

        /// <summary>Writes the matrices of many nodes in the world, as of the last present.</summary>
        public bool WorldMatrices(ReadOnlySpan<NodeId> nodes, Span<Matrix4x4> matrices)
        {
            fixed (NodeId* firstNodeId = &First(nodes))
            fixed (Matrix4x4* firstMatrix4x4 = matrices)
            {
                return Live(foley_engine_world_matrices(this, firstNodeId, 0, firstMatrix4x4, 0, Count(nodes.Length, matrices.Length)));
            }
        }

        /// <summary>Adds a group whose sounds are those on or under a bus, for a pause or slow motion.</summary>
        public TimeGroupId AddTimeGroup(BusId bus)
        {
            Check(foley_engine_add_time_group(this, bus, out var result));
            return result;
        }

        /// <summary>Removes a group. Its bus goes back to normal speed.</summary>
        public bool RemoveTimeGroup(TimeGroupId group) => Live(foley_engine_remove_time_group(this, group));

        /// <summary>Puts the characters on or under a node in a group, or with the default id in their parent's.</summary>
        public bool SetTimeGroup(NodeId node, TimeGroupId group) =>
            Live(foley_engine_set_time_group(this, node, group));

        /// <summary>Sets how fast a group's time runs, 1/1,024 to 1,024.</summary>
        public bool SetTimeGroupScale(TimeGroupId group, float scale) =>
            Live(foley_engine_set_time_group_scale(this, group, scale));

        /// <summary>Holds a group where it is, or lets it go on.</summary>
        public bool SetTimeGroupPaused(TimeGroupId group, bool paused) =>
            Live(foley_engine_set_time_group_paused(this, group, paused));

        /// <summary>
        /// Copies the time, every character and the time groups into a snapshot, which no other call may be using.
        /// Nodes are the game's to put back, and sources run on.
        /// </summary>
        public void Save(Snapshot snapshot) => Check(foley_engine_save(this, snapshot));

        /// <summary>
        /// Goes back to a snapshot. Step up to the present again before the next present. Those steps raise their
        /// events again, but no cue on a marker sounds twice.
        /// </summary>
        public void Restore(Snapshot snapshot) => Check(foley_engine_restore(this, snapshot));

        /// <summary>
        /// Starts the inspector, and prints its address. By default it listens on a free port that only this
        /// machine can reach, with a random token. Without <paramref name="serve"/> it only records.
        /// </summary>
        public Inspector Inspect(bool serve = true, string? address = null, string? token = null)
        {
            using Utf8 where = new Utf8(address), secret = new Utf8(token);
            var options = Inspector.Options(serve, where, secret);
            Check(foley_engine_inspect(this, &options, out var inspector));
            return inspector;
        }

        /// <inheritdoc/>
        protected override void Dispose(bool disposing)
        {
            if (disposing)
            {
                Mixer?.Dispose();
                Audio?.Dispose();
                Animation?.Dispose();
            }
            base.Dispose(disposing);
        }

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_engine_destroy(pointer);
    }
}
