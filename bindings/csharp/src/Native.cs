#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Foley
{
    /// <summary>A call that failed. A stale id is not one: calls that change things return false for it.</summary>
    public sealed class FoleyException : Exception
    {
        internal FoleyException(ErrorKind kind, string message) : base(message) => Kind = kind;

        /// <summary>What kind of thing went wrong.</summary>
        public ErrorKind Kind { get; }
    }

    // What the hand-written layer shares, beside the generated functions.
    internal static unsafe partial class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        internal const string Library = "__Internal";
#else
        internal const string Library = "foley_c";
#endif

        internal delegate ErrorKind TextWriter(byte* buffer, nuint capacity, out nuint length);

        internal static void Check(ErrorKind result)
        {
            if (result != ErrorKind.Ok)
            {
                throw new FoleyException(result, Decode(foley_last_error()));
            }
        }

        /// <summary>Like <see cref="Check"/>, but gives false for a stale id.</summary>
        internal static bool Live(ErrorKind result)
        {
            Check(result == ErrorKind.StaleId ? ErrorKind.Ok : result);
            return result == ErrorKind.Ok;
        }

        internal static nuint Size<T>() where T : unmanaged => (nuint)sizeof(T);

        /// <summary>For <c>fixed</c>. Mono 6.8 cannot find the method by which C# would pin a read-only span.</summary>
        internal static ref T First<T>(ReadOnlySpan<T> items) => ref MemoryMarshal.GetReference(items);

        internal static nuint Count(int length) => (nuint)length;

        internal static nuint Count(int length, int other) =>
            length == other ? (nuint)length : throw new ArgumentException($"One span has {length} items, and the other {other}.");

        internal static string Decode(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text) ?? "";

        internal static string ReadText(TextWriter write)
        {
            Check(write(null, 0, out var length));
            var bytes = new byte[(int)length + 1];
            fixed (byte* buffer = bytes)
            {
                Check(write(buffer, Count(bytes.Length), out length));
            }
            return Encoding.UTF8.GetString(bytes, 0, (int)length);
        }
    }

    /// <summary>Text for a struct to point to, outside the managed heap.</summary>
    internal readonly unsafe ref struct Utf8
    {
        internal readonly byte* Pointer;

        internal Utf8(string? text) => Pointer = text == null ? null : (byte*)Marshal.StringToCoTaskMemUTF8(text);

        internal static void Free(byte* text) => Marshal.FreeCoTaskMem((IntPtr)text);

        public void Dispose() => Free(Pointer);
    }
}
