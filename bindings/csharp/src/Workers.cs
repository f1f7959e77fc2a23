#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;
using static Foley.Native;

namespace Foley
{
    /// <summary>The threads that share a frame's work. Any number of engines can be made with them.</summary>
    public sealed unsafe class Workers : Owner
    {
        private static readonly RunFn OnRun = Run;
        private static readonly ReleaseFn OnRelease = Release;
        private static readonly Stack<Work> Spare = new Stack<Work>();
        private static TaskFn? nativeTask;

        internal Workers() { }

        /// <summary>
        /// Works on a job system of the game's that has 1 to 256 threads. <paramref name="run"/> is given a count
        /// and a task, and should start the task that many times. It need not wait: foley does the work that is
        /// left, waits for the tasks that have begun, and makes later ones harmless. What it throws is logged.
        /// </summary>
        public static Workers FromPool(uint threads, Action<int, Action> run)
        {
            var user = GCHandle.Alloc(run ?? throw new ArgumentNullException(nameof(run)));
            var callbacks = new PoolCallbacks
            {
                size = Size<PoolCallbacks>(),
                user = GCHandle.ToIntPtr(user),
                run = Marshal.GetFunctionPointerForDelegate(OnRun),
                release = Marshal.GetFunctionPointerForDelegate(OnRelease),
            };
            var result = foley_workers_from_pool(threads, &callbacks, out var workers);
            if (result != ErrorKind.Ok)
            {
                user.Free();
            }
            Check(result);
            return workers;
        }

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_workers_destroy(pointer);

        [MonoPInvokeCallback(typeof(RunFn))]
        private static void Run(IntPtr user, uint count, IntPtr task, IntPtr pointer)
        {
            // The library has only the one task, and each delegate for it would be garbage.
            nativeTask ??= Marshal.GetDelegateForFunctionPointer<TaskFn>(task);
            Work work;
            lock (Spare)
            {
                work = Spare.Count > 0 ? Spare.Pop() : new Work();
            }
            work.Open(pointer);
            try { ((Action<int, Action>)GCHandle.FromIntPtr(user).Target!)((int)count, work.Task); }
            catch (Exception exception) { Log.Tell(LogLevel.Warning, $"the job system threw {exception}"); }
            work.Finish();
            lock (Spare)
            {
                Spare.Push(work);
            }
        }

        [MonoPInvokeCallback(typeof(ReleaseFn))]
        private static void Release(IntPtr user) => GCHandle.FromIntPtr(user).Free();

        /// <summary>Lends the library's work to tasks, which may start after it has gone.</summary>
        private sealed class Work
        {
            private readonly object gate = new object();
            private IntPtr pointer;
            private int running;

            internal Work() => Task = Help;

            internal Action Task { get; }

            internal void Open(IntPtr work)
            {
                lock (gate)
                {
                    pointer = work;
                }
            }

            internal void Finish()
            {
                Help();
                Open(IntPtr.Zero);
                for (var wait = default(SpinWait); Volatile.Read(ref running) > 0;)
                {
                    // Its longer waits sleep for a millisecond or more, which a frame cannot spare.
                    if (wait.NextSpinWillYield)
                    {
                        Thread.Yield();
                    }
                    else
                    {
                        wait.SpinOnce();
                    }
                }
            }

            private void Help()
            {
                IntPtr work;
                lock (gate)
                {
                    if ((work = pointer) == IntPtr.Zero)
                    {
                        return;
                    }
                    Interlocked.Increment(ref running);
                }
                try { nativeTask!(work); }
                finally { Interlocked.Decrement(ref running); }
            }
        }
    }
}
