using System;
using System.IO;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Foley.Tests
{
    /// <summary>The scene of bindings/c/examples/scene.rs.</summary>
    internal sealed class Scene : IDisposable
    {
        internal readonly Engine Engine = Engine.Create(new Config { Output = Output.Offline, Seed = 7, IsInline = true });
        private readonly SourceId[] sources = new SourceId[2];
        private readonly CharacterId[] cast = new CharacterId[3];
        private readonly NodeId[] nodes = new NodeId[3];
        private readonly ParamId speed;
        private readonly TriggerId jump;
        private readonly Action adjust;

        internal Scene(string assets)
        {
            var audio = Engine.Audio;
            using var bank = Bank.Load($"{assets}/level.toml");
            using var chimes = Sound.Load($"{assets}/sounds/chimes.wav");
            audio.AddBank(bank);
            audio.SetListener(0, Transform.At(new Vector3(0, 1.5f, 3)));
            var room = audio.AddRoom(new[] { new Vector3(-4, 0, -4), new Vector3(4, 3, 4) });
            audio.AddPortal(new Portal { From = room, Centre = new Vector3(4, 1, 0), Width = 1, Height = 2 });
            var bus = audio.AddBus(audio.Master);
            audio.AddEffect(bus, EffectKind.Delay, ("time", 0.125f), ("feedback", 0.5f));
            var (at, falloff) = (new Vector3(6, 1, 0), new Falloff { Kind = FalloffKind.Linear, NearM = 2, FarM = 30 });
            sources[0] = audio.Play(chimes, new Cue { Bus = bus, Looping = true, Volume = 0.5f, Pitch = 1.25f, Falloff = falloff, At = at });
            sources[1] = audio.Play("engine", new Cue { At = at });

            using var model = Model.Load($"{assets}/humanoid.glb");
            using var controller = Controller.Load($"{assets}/humanoid.toml", model);
            (speed, jump) = (controller.Param("speed"), controller.Trigger("jump"));
            for (var index = 0; index < 3; index++)
            {
                cast[index] = Engine.Spawn(controller, Transform.Identity);
                nodes[index] = Engine.NodeOf(cast[index]).GetValueOrDefault();
                Engine.OnMarker(cast[index], controller.Marker("step"), "footstep");
            }
            var looks = new[] { new LookAt { Character = cast[0], Joint = model.Joint("head"), Target = new Vector3(3, 1.5f, 3), Weight = 0.5f } };
            adjust = () => Engine.Animation.LookAt(looks);
        }

        public void Dispose() => Engine.Dispose();

        /// <summary>Runs a frame, and gives how many events had a name.</summary>
        internal int Frame(int frame, Stream? output)
        {
            var time = frame / 64f;
            Span<Transform> locals = stackalloc Transform[3];
            for (var at = 0; at < 3; at++)
            {
                locals[at] = Transform.At(new Vector3(at - 1, 0, time));
            }
            Engine.SetLocals(nodes, locals);
            Engine.Animation.SetFloats(speed, cast, stackalloc[] { time, 1 + time, 2 + time });
            Engine.Audio.SetPositions(sources, stackalloc[] { new Vector3(6, 1, time), new Vector3(6 - time, 1, 0) });
            Engine.Audio.SetParameter("rpm", 1000 + (16 * (frame % 200)));
            if (frame == 60)
            {
                Engine.Audio.SetParameter("surface", "wood");
                Engine.Audio.FadeVolume(sources[0], 0.125f, 1);
                Engine.Animation.Trigger(cast[1], jump);
            }
            Engine.Step(1.0 / 60);
            Engine.PresentWith(0, adjust);

            Span<float> samples = stackalloc float[1600];
            Span<Matrix4x4> skins = stackalloc Matrix4x4[3 * 20];
            Span<EngineEvent> events = stackalloc EngineEvent[64];
            Span<float> numbers = stackalloc float[2];
            Engine.Mixer!.Render(samples);
            Engine.Animation.WriteSkins(20, skins);
            output?.Write(MemoryMarshal.AsBytes(samples));
            output?.Write(MemoryMarshal.AsBytes(skins));
            var named = 0;
            foreach (var it in events.Slice(0, Engine.DrainEvents(events)))
            {
                named += it.Name.Length > 0 ? 1 : 0;
                if (it.Kind == EventKind.Marker)
                {
                    (numbers[0], numbers[1]) = ((float)it.Time, it.Weight);
                    output?.Write(MemoryMarshal.AsBytes(numbers));
                }
            }
            return named;
        }
    }
}
