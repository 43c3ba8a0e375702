using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Baton
{
    /// <summary>The C library, and conversions to and from its types.</summary>
    static partial class Native
    {
        /// <summary>The BATON_VERSION of the header that these files follow.</summary>
        const int Version = 1;
        const int MaxCachedNames = 4096, MaxCachedLength = 64;

        // A game passes the same names in every frame, which should make no garbage.
        [ThreadStatic] static Dictionary<string, byte[]> encoded;

        /// <summary>Comes before the first use of the library.</summary>
        internal static void Prepare()
        {
            if (typeof(object).Assembly.GetName().Name == "System.Private.CoreLib") baton_host_dotnet();
            if (baton_version() < Version)
                throw new BatonException(ErrorCode.Version, $"the Baton library has version {baton_version()}, and this wrapper needs {Version}");
        }

        internal static void Check(ErrorCode code)
        {
            if (code != 0) throw new BatonException(code, Text(baton_error_message()));
        }

        internal static IntPtr SizeOf<T>() => Sizes<T>.Bytes;

        static class Sizes<T>
        {
            public static readonly IntPtr Bytes = (IntPtr)Marshal.SizeOf<T>();
        }

        internal static IntPtr Size(byte[] data) => (IntPtr)(data?.Length ?? 0);

        internal static T[] Optional<T>(T? value) where T : struct => value == null ? null : new[] { value.Value };

        /// <summary>Returns text with a zero after it, or null for null.</summary>
        internal static byte[] Utf8(string text)
        {
            if (text == null) return null;
            encoded = encoded ?? new Dictionary<string, byte[]>();
            if (encoded.TryGetValue(text, out byte[] bytes)) return bytes;
            if (text.IndexOf('\0') >= 0) throw new BatonException(ErrorCode.Invalid, "text must not hold the character U+0000");
            bytes = Encoding.UTF8.GetBytes(text + "\0");
            if (encoded.Count == MaxCachedNames) encoded.Clear();
            if (text.Length <= MaxCachedLength) encoded[text] = bytes;
            return bytes;
        }

        internal static string Text(IntPtr text) => Marshal.PtrToStringUTF8(text);

        internal static byte[] Bytes(IntPtr data, IntPtr size)
        {
            if (size == IntPtr.Zero) return System.Array.Empty<byte>();
            var bytes = new byte[(int)size];
            Marshal.Copy(data, bytes, 0, bytes.Length);
            return bytes;
        }

        internal static T[] Array<T>(IntPtr first, IntPtr count) where T : struct
        {
            var items = new T[(int)count];
            for (int i = 0; i < items.Length; i++) items[i] = Marshal.PtrToStructure<T>(first + i * (int)SizeOf<T>());
            return items;
        }
    }
}
