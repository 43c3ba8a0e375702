using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Baton
{
    /// <summary>Native memory for what a struct points to, which lasts until it is disposed.</summary>
    sealed class Scratch : IDisposable
    {
        readonly List<IntPtr> blocks = new List<IntPtr>();

        public void Dispose()
        {
            foreach (IntPtr block in blocks) Marshal.FreeHGlobal(block);
            blocks.Clear();
        }

        IntPtr Zeroed(int size) => Copy(new byte[size]);

        IntPtr Copy(byte[] bytes)
        {
            IntPtr block = Marshal.AllocHGlobal(bytes.Length);
            blocks.Add(block);
            Marshal.Copy(bytes, 0, block, bytes.Length);
            return block;
        }

        internal IntPtr Text(string text) => text == null ? IntPtr.Zero : Copy(Native.Utf8(text));

        /// <summary>Copies a struct that starts with its size, and sets that.</summary>
        internal IntPtr Sized<T>(T value) where T : struct
        {
            IntPtr block = Array(new[] { value }, same => same);
            Marshal.WriteIntPtr(block, Native.SizeOf<T>());
            return block;
        }

        internal IntPtr Array<TFrom, T>(ICollection<TFrom> items, Func<TFrom, T> convert) where T : struct
        {
            if (items == null || items.Count == 0) return IntPtr.Zero;
            int size = (int)Native.SizeOf<T>(), at = 0;
            IntPtr block = Zeroed(size * items.Count);
            foreach (TFrom item in items) Marshal.StructureToPtr(convert(item), block + size * at++, false);
            return block;
        }

        internal IntPtr Properties(IDictionary<string, string> properties) =>
            Array(properties, p => new Native.Property { Name = Text(p.Key), Value = Text(p.Value) });
    }
}
