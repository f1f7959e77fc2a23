#nullable enable
using System;
using System.Runtime.ExceptionServices;

namespace Foley
{
    /// <summary>Answers a batch of rays. It must not call foley.</summary>
    public delegate void RayCaster(Span<Ray> rays);

    /// <summary>Answers a batch of queries for the ground. It must not call foley.</summary>
    public delegate void GroundCaster(Span<GroundQuery> queries);

    /// <summary>Unity's ahead-of-time compiler looks for this name on whatever C calls.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }

    /// <summary>
    /// A callback that ends before its call does. An exception must not pass through the library, so
    /// it is kept, and thrown again once the call has returned.
    /// </summary>
    internal readonly unsafe ref struct Callback
    {
        internal static readonly AdjustFn Adjust = OnAdjust;
        internal static readonly RaysFn Rays = OnRays;
        internal static readonly GroundFn Ground = OnGround;
        internal static readonly DeviceFn Device = OnDevice;

        [ThreadStatic] private static Delegate? current;
        [ThreadStatic] private static ExceptionDispatchInfo? thrown;

        private readonly Delegate? outer;
        private readonly ExceptionDispatchInfo? outerThrown;

        internal Callback(Delegate callback)
        {
            (outer, outerThrown) = (current, thrown);
            (current, thrown) = (callback ?? throw new ArgumentNullException(nameof(callback)), null);
        }

        public void Dispose()
        {
            var failure = thrown;
            (current, thrown) = (outer, outerThrown);
            failure?.Throw();
        }

        private static void Keep(Exception exception) => thrown ??= ExceptionDispatchInfo.Capture(exception);

        [MonoPInvokeCallback(typeof(AdjustFn))]
        private static void OnAdjust(IntPtr user)
        {
            try { ((Action)current!)(); }
            catch (Exception exception) { Keep(exception); }
        }

        [MonoPInvokeCallback(typeof(RaysFn))]
        private static void OnRays(IntPtr user, Ray* rays, nuint count)
        {
            try { ((RayCaster)current!)(new Span<Ray>(rays, (int)count)); }
            catch (Exception exception) { Keep(exception); }
        }

        [MonoPInvokeCallback(typeof(GroundFn))]
        private static void OnGround(IntPtr user, GroundQuery* queries, nuint count)
        {
            try { ((GroundCaster)current!)(new Span<GroundQuery>(queries, (int)count)); }
            catch (Exception exception) { Keep(exception); }
        }

        [MonoPInvokeCallback(typeof(DeviceFn))]
        private static void OnDevice(IntPtr user, byte* id, byte* name, uint isDefault)
        {
            try { ((Action<Device>)current!)(new Device(Native.Decode(id), Native.Decode(name), isDefault != 0)); }
            catch (Exception exception) { Keep(exception); }
        }
    }
}
