#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Foley
{
    /// <summary>Something that holds the library's memory. Dispose of it when you are done.</summary>
    public abstract class Owner : SafeHandle
    {
        private Owner? whole;

        private protected Owner() : base(IntPtr.Zero, true) { }

        /// <inheritdoc/>
        public override bool IsInvalid => handle == IntPtr.Zero;

        private protected abstract ErrorKind Destroy(IntPtr pointer);

        /// <summary>Makes this a part of another, which then outlasts every call on it.</summary>
        internal void BelongTo(Owner owner)
        {
            var isAdded = false;
            owner.DangerousAddRef(ref isAdded);
            whole = owner;
        }

        /// <inheritdoc/>
        protected override bool ReleaseHandle()
        {
            whole?.DangerousRelease();
            return whole != null || Destroy(handle) == ErrorKind.Ok;
        }
    }

    /// <summary>Keeps an owner alive while a struct points to it.</summary>
    internal readonly ref struct Held
    {
        private readonly Owner? owner;

        internal Held(Owner? held)
        {
            var isAdded = false;
            held?.DangerousAddRef(ref isAdded);
            owner = held;
        }

        internal IntPtr Pointer => owner?.DangerousGetHandle() ?? IntPtr.Zero;

        public void Dispose() => owner?.DangerousRelease();
    }
}
