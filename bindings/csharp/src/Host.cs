#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;
using static Foley.Native;

namespace Foley
{
    /// <summary>The game's log.</summary>
    public static unsafe class Log
    {
        private static readonly LogFn OnLine = Write;
        private static Action<LogLevel, string>? handler;

        /// <summary>
        /// Sends the messages of calls that fail, and the warnings of loads and frames, to the game.
        /// Null stops it. What the handler throws is dropped.
        /// </summary>
        public static void Set(Action<LogLevel, string>? write)
        {
            Check(foley_set_log(write == null ? null : OnLine, IntPtr.Zero));
            handler = write;
        }

        internal static void Tell(LogLevel level, string message)
        {
            try { handler?.Invoke(level, message); }
            catch (Exception) { /* There is nowhere left to tell of it. */ }
        }

        [MonoPInvokeCallback(typeof(LogFn))]
        private static void Write(IntPtr user, LogLevel level, byte* message) => Tell(level, Decode(message));
    }

    /// <summary>A sound device.</summary>
    public sealed class Device
    {
        internal Device(string id, string name, bool isDefault) => (Id, Name, IsDefault) = (id, name, isDefault);

        /// <summary>What to choose it by.</summary>
        public string Id { get; }

        /// <summary>Its name, for people.</summary>
        public string Name { get; }

        /// <summary>Whether it is the system's default.</summary>
        public bool IsDefault { get; }

        /// <summary>Every sound device. This blocks.</summary>
        public static IReadOnlyList<Device> List()
        {
            var all = new List<Device>();
            using var callback = new Callback(new Action<Device>(all.Add));
            Check(foley_device_list(Callback.Device, IntPtr.Zero));
            return all;
        }
    }

    /// <summary>A file system of the game's, which loads can use in place of the disk.</summary>
    public sealed unsafe class Files : Owner
    {
        /// <summary>The null pointer, which stands for the disk.</summary>
        internal static readonly Files Disk = new Files();

        private static readonly OpenFn OnOpen = Open;
        private static readonly ReadFn OnRead = Read;
        private static readonly CloseFn OnClose = CloseFile;
        private static readonly ReleaseFn OnRelease = Release;

        internal Files() { }

        /// <summary>
        /// Reads every file from a stream that can seek. <paramref name="open"/> may be called on foley's
        /// loader threads, and gives null or throws for a file that is missing.
        /// </summary>
        public static Files Create(Func<string, Stream?> open)
        {
            var user = GCHandle.Alloc(open ?? throw new ArgumentNullException(nameof(open)));
            var callbacks = new FileCallbacks
            {
                size = Size<FileCallbacks>(),
                user = GCHandle.ToIntPtr(user),
                open = Marshal.GetFunctionPointerForDelegate(OnOpen),
                read = Marshal.GetFunctionPointerForDelegate(OnRead),
                close = Marshal.GetFunctionPointerForDelegate(OnClose),
                release = Marshal.GetFunctionPointerForDelegate(OnRelease),
            };
            Check(foley_files_create(&callbacks, out var files));
            return files;
        }

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_files_destroy(pointer);

        private static T Target<T>(IntPtr pointer) => (T)GCHandle.FromIntPtr(pointer).Target!;

        [MonoPInvokeCallback(typeof(OpenFn))]
        private static uint Open(IntPtr user, byte* path, IntPtr* file, ulong* length)
        {
            try
            {
                var stream = Target<Func<string, Stream?>>(user)(Decode(path));
                if (stream == null)
                {
                    return 0;
                }
                *length = (ulong)stream.Length;
                *file = GCHandle.ToIntPtr(GCHandle.Alloc(stream));
                return 1;
            }
            catch (Exception) { return 0; }
        }

        [MonoPInvokeCallback(typeof(ReadFn))]
        private static uint Read(IntPtr user, IntPtr file, ulong offset, byte* bytes, nuint count)
        {
            try
            {
                var stream = Target<Stream>(file);
                stream.Position = (long)offset;
                for (var left = new Span<byte>(bytes, checked((int)count)); !left.IsEmpty;)
                {
                    var read = stream.Read(left);
                    if (read <= 0)
                    {
                        return 0;
                    }
                    left = left.Slice(read);
                }
                return 1;
            }
            catch (Exception) { return 0; }
        }

        [MonoPInvokeCallback(typeof(CloseFn))]
        private static void CloseFile(IntPtr user, IntPtr file)
        {
            try { Target<Stream>(file).Dispose(); }
            catch (Exception) { /* All that was wanted has been read. */ }
            Release(file);
        }

        [MonoPInvokeCallback(typeof(ReleaseFn))]
        private static void Release(IntPtr user) => GCHandle.FromIntPtr(user).Free();
    }
}
