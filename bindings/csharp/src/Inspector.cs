#nullable enable
using System;
using static Foley.Native;

namespace Foley
{
    /// <summary>A recording of the last minute, and the page that shows it.</summary>
    public sealed unsafe class Inspector : Owner
    {
        internal Inspector() { }

        /// <summary>The page's address, with its token. It is empty if there is no server.</summary>
        public string Url => ReadText((byte* buffer, nuint capacity, out nuint length) =>
            foley_inspector_url(this, buffer, capacity, out length));

        /// <summary>Stops recording, or starts again. While it is stopped, it costs next to nothing.</summary>
        public void SetRecording(bool isRecording) => Check(foley_inspector_set_recording(this, isRecording));

        /// <summary>Gives a bus that was made in code a name on the page.</summary>
        public void NameBus(BusId bus, string name) => Check(foley_inspector_name_bus(this, bus, name));

        /// <summary>Saves the last minute to a file that <c>foley inspect</c> shows.</summary>
        public void SaveCapture(string path) => Check(foley_inspector_save_capture(this, path));

        internal static InspectOptions Options(bool serve, Utf8 address, Utf8 token) => new InspectOptions
        {
            size = Size<InspectOptions>(),
            address = address.Pointer,
            token = token.Pointer,
            no_server = serve ? 0u : 1u,
        };

        private protected override ErrorKind Destroy(IntPtr pointer) => foley_inspector_destroy(pointer);
    }
}
