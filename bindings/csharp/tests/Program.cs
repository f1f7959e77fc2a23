using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

namespace Foley.Tests
{
    /// <summary>The C# layer's tests: Tests ASSETS SCENE_OUT C_SIZES</summary>
    internal static class Program
    {
        private static readonly Config Offline = new Config { Output = Output.Offline, IsInline = true };
        private static string assets = "";

        private static void Main(string[] arguments)
        {
            assets = arguments[0];
            StructsAreTheSizeThatCMakesThem(arguments[2]);
            TheSceneRunsAndAWarmFrameMakesNoGarbage(arguments[1]);
            MistakesThrowButStaleIdsDoNot();
            WhatIsDisposedOfCannotBeUsed();
            TheGamesFilesAndLogAreUsed();
            CallbacksAnswerAndTheirExceptionsComeBack();
            FramesRunOnTheGamesJobSystem();
            MeshesFitTheirSkins();
            RollbackAndSavesGiveTheSamePose();
            WhatIsForgottenIsCollected();
            Console.WriteLine($"The C# tests pass on {RuntimeInformation.FrameworkDescription}.");
        }

        private static void Check(bool holds, [CallerLineNumber] int line = 0)
        {
            if (!holds)
            {
                throw new InvalidOperationException($"The check on line {line} fails.");
            }
        }

        private static T Throws<T>(Action work, [CallerLineNumber] int line = 0) where T : Exception
        {
            try { work(); }
            catch (T exception) { return exception; }
            throw new InvalidOperationException($"Line {line} does not throw.");
        }

        private static EngineEvent Await(Engine engine, EventKind kind)
        {
            var (events, samples) = (new EngineEvent[1], new float[1600]);
            for (var frame = 0; frame < 300; frame++)
            {
                while (engine.DrainEvents(events) == 1)
                {
                    if (events[0].Kind == kind)
                    {
                        return events[0];
                    }
                }
                engine.Update(1.0 / 60);
                engine.Mixer!.Render(samples);
            }
            throw new InvalidOperationException($"No {kind} came.");
        }

        private static void StructsAreTheSizeThatCMakesThem(string sizes)
        {
            var names = new Dictionary<string, Type> { ["Vec3"] = typeof(Vector3), ["Quat"] = typeof(Quaternion), ["Matrix"] = typeof(Matrix4x4), ["Event"] = typeof(EngineEvent) };
            var lines = File.ReadAllLines(sizes).Select(line => line.Split(' ')).ToArray();
            Check(lines.Length > 60);
            foreach (var line in lines)
            {
                var type = names.TryGetValue(line[0], out var known) ? known : typeof(Engine).Assembly.GetType($"Foley.{line[0]}", true)!;
                Check($"{Marshal.SizeOf(type)}" == line[1]);
            }
            // Every function is found in the library, and all that they take can be marshalled.
            Marshal.PrelinkAll(typeof(Engine).Assembly.GetType("Foley.Native", true)!);
        }

        private static void TheSceneRunsAndAWarmFrameMakesNoGarbage(string path)
        {
            using var scene = new Scene(assets);
            using (var output = File.Create(path))
            {
                for (var frame = 0; frame < 180; frame++)
                {
                    scene.Frame(frame, output);
                }
            }
            var audio = scene.Engine.Audio;
            using var step = Sound.Load($"{assets}/sounds/step_1.wav");
            var variants = new[] { step, step };
            RayCaster rays = _ => { };
            audio.Play("score");
            int Play(int first)
            {
                var named = 0;
                for (var frame = first; frame < first + 60; frame++)
                {
                    var source = audio.Play(frame % 2 == 0 ? (Playable)variants : "click", new Cue { Volume = 0.1f });
                    Check(audio.SourceInfo(source)?.Volume == 0.1f && audio.Stop(source) && !audio.Stop(default));
                    Check(audio.Stats.Sources > 0);
                    audio.AnswerRays(rays);
                    named += scene.Frame(frame, null);
                }
                return named;
            }
            Play(180);
            var before = GC.GetAllocatedBytesForCurrentThread();
            var beats = Play(240);
            var garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            Check(beats > 0 && garbage == 0);
            // The count would have shown some.
            GC.KeepAlive(new byte[100_000]);
            Check(GC.GetAllocatedBytesForCurrentThread() > before);
        }

        private static void MistakesThrowButStaleIdsDoNot()
        {
            using var audio = Audio.Create(Offline);
            using var sound = Sound.FromSamples(48000, 1, new float[100]);
            var source = audio.Play(sound, new Cue { Volume = 0, Priority = 0, Looping = true });
            Check(audio.SourceInfo(source) is { Volume: 0, Priority: 0, IsLooping: true, Position: null });
            Check(Throws<FoleyException>(() => audio.SetVolume(source, float.NaN)).Kind == ErrorKind.BadValue);
            Check(Throws<FoleyException>(() => audio.FadeOut(source, 1, (Easing)9)).Kind == ErrorKind.InvalidArgument);
            Check(Throws<FoleyException>(() => audio.Play("nothing")).Kind == ErrorKind.NotFound);
            Check(Throws<FoleyException>(() => audio.Play(default)).Kind == ErrorKind.InvalidArgument);
            var missing = Throws<FoleyException>(() => Sound.Load("é 音.wav"));
            Check(missing.Kind == ErrorKind.Io && missing.Message.StartsWith("é 音.wav: ", StringComparison.Ordinal));
            Throws<ArgumentException>(() => audio.SetPositions(new SourceId[2], new Vector3[1]));
            Check(audio.Stop(source));
            audio.Update(0.1);
            Check(!audio.SetVolume(source, 1) && audio.SourceInfo(source) == null);
        }

        private static void WhatIsDisposedOfCannotBeUsed()
        {
            var engine = Engine.Create(Offline);
            var sound = Sound.CreateFeed(8000, 1);
            sound.Dispose();
            Throws<ObjectDisposedException>(() => engine.Audio.Play(sound));
            Throws<ObjectDisposedException>(() => engine.Audio.Play(new[] { sound }));
            engine.Dispose();
            engine.Dispose();
            Throws<ObjectDisposedException>(() => engine.Update(0));
            Throws<ObjectDisposedException>(() => engine.Audio.SetNightMode(true));
            Throws<ObjectDisposedException>(() => engine.Mixer!.Render(new float[2]));
        }

        private static void TheGamesFilesAndLogAreUsed()
        {
            var (streams, lines) = (new List<Stream>(), new List<string>());
            using (var engine = Engine.Create(Offline))
            {
                using var files = Files.Create(path =>
                {
                    streams.Add(File.OpenRead(path.Replace("paquet é", assets, StringComparison.Ordinal)));
                    return streams.Last();
                });
                Log.Set((level, line) => lines.Add($"{level} {line}"));
                Throws<FoleyException>(() => Model.Load("paquet é/missing.glb", files: files));
                Log.Set(null);
                Check(lines.Single().StartsWith("Error paquet é/missing.glb", StringComparison.Ordinal));
                engine.Audio.LoadBank("paquet é/level.toml", language: "fr", files: files);
                Await(engine, EventKind.BankLoaded);
                engine.Audio.Play("briefing");
                var (first, second) = (Await(engine, EventKind.Caption), Await(engine, EventKind.Caption));
                Check((first.Name, first.Text, second.Text) == ("Guide", "Longez le mur.", "Ils sont tout près."));
                Check(engine.Audio.ParameterLabel("hour") == "day");
            }
            Check(streams.Count > 20 && streams.All(stream => !stream.CanRead));
        }

        private static void CallbacksAnswerAndTheirExceptionsComeBack()
        {
            using var engine = Engine.Create(Offline);
            using var model = Model.Load($"{assets}/humanoid.glb");
            using var controller = Controller.FromBytes(System.Text.Encoding.UTF8.GetBytes("version = 1\nfeet = {}\nlayers = [{ name = 'base', states = [{ name = 'idle', clip = 'idle' }] }]"), model);
            var (hero, feet) = (new[] { engine.Spawn(controller, Transform.Identity) }, new Vector3[2]);
            engine.Update(0);
            engine.Animation.WorldPositions(model.Joint("foot.L"), hero, feet.AsSpan(0, 1));
            for (var frame = 0; frame < 60; frame++)
            {
                engine.FindGround(queries =>
                {
                    foreach (ref var query in queries)
                    {
                        query.Height = 0.1f;
                    }
                });
                engine.Update(1.0 / 60);
            }
            engine.Animation.WorldPositions(model.Joint("foot.L"), hero, feet.AsSpan(1, 1));
            Check(Math.Abs(feet[1].Y - feet[0].Y - 0.1f) < 0.01f);
            Throws<TimeoutException>(() => engine.PresentWith(0, () => throw new TimeoutException()));
            Check(Throws<FoleyException>(() => engine.PresentWith(0, () => engine.Update(1))).Kind == ErrorKind.Busy);
            Check(Math.Abs(engine.Time - 1) < 1e-9);
        }

        private static void FramesRunOnTheGamesJobSystem()
        {
            using var model = Model.Load($"{assets}/humanoid.glb");
            using var controller = Controller.Load($"{assets}/humanoid.toml", model);
            Check(controller.MarkerName(controller.Marker("step")) == "step");
            var garbage = 0L;
            Vector3[] Hands(Action<int, Action>? run)
            {
                using var workers = run == null ? null : Workers.FromPool(3, run);
                using var engine = Engine.Create(new Config { Output = Output.Offline }, workers: workers);
                workers?.Dispose();
                var crowd = Enumerable.Range(0, 300).Select(_ => engine.Spawn(controller, Transform.Identity)).ToArray();
                engine.Animation.SetFloats(controller.Param("speed"), crowd, crowd.Select((_, at) => at / 100f).ToArray());
                for (var frame = 0; frame < 20; frame++)
                {
                    var before = GC.GetAllocatedBytesForCurrentThread();
                    engine.Update(0.05);
                    garbage = GC.GetAllocatedBytesForCurrentThread() - before;
                }
                var hands = new Vector3[crowd.Length];
                engine.Animation.WorldPositions(model.Joint("hand.L"), crowd, hands);
                return hands;
            }
            var (expected, late, lines) = (Hands(null), new List<Action>(), new List<string>());
            Check(expected[0] != expected[299]);
            Check(Hands((count, task) => Parallel.For(0, count, _ => task())).SequenceEqual(expected));
            Check(Hands((count, task) => Task.Run(task)).SequenceEqual(expected));
            Check(Hands((count, task) => task()).SequenceEqual(expected) && garbage == 0);
            Check(Hands((count, task) => late.Add(task)).SequenceEqual(expected) && late.Count >= 20);
            late.ForEach(task => task());
            Log.Set((level, line) => lines.Add(line));
            Check(Hands((count, task) => throw new TimeoutException()).SequenceEqual(expected));
            Log.Set(null);
            Check(lines.Any(line => line.Contains(nameof(TimeoutException), StringComparison.Ordinal)));
            Check(Throws<FoleyException>(() => Workers.FromPool(0, (count, task) => { })).Kind == ErrorKind.BadValue);
        }

        private static void MeshesFitTheirSkins()
        {
            using var animation = Animation.Create(new Config { Forward = Axis.PositiveZ });
            using var model = Model.Load($"{assets}/humanoid.glb", new ModelOptions { Meshes = true });
            using var controller = Controller.FromModel(model);
            var hero = animation.Spawn(controller);
            Check(animation.Play(hero, new Play { Clip = model.Clip("run") }));
            animation.Update(0.2);
            var (rest, joints, weights) = (animation.ReadPositions(model, 0), animation.ReadJoints(model, 0), animation.ReadWeights(model, 0));
            var (skin, posed) = (new Matrix4x4[model.SkinJoints(0)], new Vector3[rest.Length]);
            Check(animation.WriteSkin(hero, 0, skin) && animation.Deform(hero, 0, posed));
            Check(animation.ReadIndices(model, 0).Max() == rest.Length - 1 && !rest.SequenceEqual(posed));
            for (var vertex = 0; vertex < rest.Length; vertex++)
            {
                var moves = Enumerable.Range(4 * vertex, 4).Select(at => weights[at] * Vector3.Transform(rest[vertex], skin[joints[at]]));
                Check(Vector3.Distance(moves.Aggregate(Vector3.Add), posed[vertex]) < 1e-4f);
            }
            Check(model.JointName(model.Joint("head")) == "head");
            Check(Throws<FoleyException>(() => animation.WriteSkin(hero, 0, new Matrix4x4[1])).Kind == ErrorKind.ShortBuffer);
        }

        private static void RollbackAndSavesGiveTheSamePose()
        {
            using var animation = Animation.Create();
            using var model = Model.Load($"{assets}/humanoid.glb");
            using var controller = Controller.FromModel(model);
            using var snapshot = Snapshot.Create();
            var hero = animation.Spawn(controller);
            Matrix4x4[] PoseLater()
            {
                var pose = new Matrix4x4[model.Info.Joints];
                animation.Update(0.3);
                animation.WriteMatrices(hero, pose);
                return pose;
            }
            animation.Play(hero, new Play { Clip = model.Clip("walk") });
            animation.Save(snapshot);
            var saved = animation.SaveCharacter(hero);
            var first = PoseLater();
            Check(!PoseLater().SequenceEqual(first));
            animation.Restore(snapshot);
            Check(PoseLater().SequenceEqual(first));
            Check(animation.RestoreCharacter(hero, saved) && PoseLater().SequenceEqual(first));
        }

        private static void WhatIsForgottenIsCollected()
        {
            Stream? stream = null;
            var forgetful = new Thread(() =>
            {
                var files = Files.Create(path => stream = File.OpenRead(path));
                var engine = Engine.Create(Offline);
                engine.Audio.Play(Sound.Load($"{assets}/sounds/wind.wav", new SoundOptions { Mode = LoadMode.Stream }, files));
                Check(stream!.CanRead);
            });
            forgetful.Start();
            forgetful.Join();
            for (var turn = 0; turn < 5; turn++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
            Check(!stream!.CanRead);
        }
    }
}
