using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Baton
{
    /// <summary>
    /// Carries the library's calls to a game's delegates and engine. The methods are static and marked, since
    /// ahead-of-time compilers need that. No exception may unwind into the library, so the first is kept for Update to throw.
    /// </summary>
    sealed class Callbacks : IDisposable
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] internal delegate void FoundCall(IntPtr user, IntPtr info);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate void TickCall(IntPtr user);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate byte GrantCall(IntPtr user, IntPtr name, IntPtr peer);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate IntPtr ValidatorCall(IntPtr user, IntPtr name, IntPtr move);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate IntPtr AddCall(IntPtr user, int body, IntPtr description);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate void RemoveCall(IntPtr user, int body);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate void SetStateCall(IntPtr user, int body, ref Motion motion, byte asleep);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate void GetStateCall(IntPtr user, int body, ref Motion motion, ref byte asleep);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate void StepCall(IntPtr user, double dt);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate IntPtr ListCall(IntPtr user, IntPtr items, IntPtr capacity);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate double ContactCall(IntPtr user, int a, int b, ref Vec3 pos, ref Vec3 normal);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate byte CastCall(IntPtr user, int body, ref Vec3 from, ref Vec3 to, ref Vec3 pos, ref Vec3 normal);

        // A function pointer works only while its delegate lives.
        static readonly List<Delegate> kept = new List<Delegate>();
        static readonly IntPtr onTick = Pointer<TickCall>(Tick), onGrant = Pointer<GrantCall>(Grant), onValidate = Pointer<ValidatorCall>(Validate);
        internal static readonly IntPtr OnFound = Pointer<FoundCall>(Found);
        static readonly Native.Engine engineCalls = new Native.Engine
        {
            Add = Pointer<AddCall>(Add), Remove = Pointer<RemoveCall>(Remove), Step = Pointer<StepCall>(Step),
            SetState = Pointer<SetStateCall>(SetState), GetState = Pointer<GetStateCall>(GetState), Contacts = Pointer<ListCall>(Contacts),
            Contact = Pointer<ContactCall>(Contact), Moved = Pointer<ListCall>(Moved), CastStatic = Pointer<CastCall>(CastStatic),
        };

        internal readonly List<RoomInfo> Rooms = new List<RoomInfo>();
        readonly Action tick;
        readonly Func<string, string, bool> grant;
        readonly Func<string, Evidence, string> validator;
        readonly IEngine engine;
        readonly List<Pair> pairs = new List<Pair>();
        readonly List<int> moved = new List<int>();
        readonly Scratch returned = new Scratch(); // the latest text that a callback returned
        GCHandle self;
        ExceptionDispatchInfo thrown;

        internal Callbacks(Options options)
        {
            tick = options.OnTick; grant = options.Grant; validator = options.Validator; engine = options.Engine;
            self = GCHandle.Alloc(this);
        }

        internal IntPtr User => GCHandle.ToIntPtr(self);

        public void Dispose()
        {
            self.Free();
            returned.Dispose();
        }

        internal void Fill(ref Native.Options options, Scratch scratch)
        {
            options.User = User;
            if (tick != null) options.OnTick = onTick;
            if (grant != null) options.Grant = onGrant;
            if (validator != null) options.Validator = onValidate;
            if (engine == null) return;
            Native.Engine calls = engineCalls;
            calls.User = User;
            if (!(engine is IContactDetails)) calls.Contact = IntPtr.Zero;
            if (!(engine is IMoveTracker)) calls.Moved = IntPtr.Zero;
            if (!(engine is IScenery)) calls.CastStatic = IntPtr.Zero;
            options.Engine = scratch.Sized(calls);
        }

        /// <summary>Throws the first exception that has left a callback since the last time, if one has.</summary>
        internal void Rethrow()
        {
            ExceptionDispatchInfo first = thrown;
            thrown = null;
            first?.Throw();
        }

        static void Keep(IntPtr user, Exception e) => Of(user).thrown = Of(user).thrown ?? ExceptionDispatchInfo.Capture(e);

        static IntPtr Pointer<T>(T call)
        {
            kept.Add((Delegate)(object)call);
            return Marshal.GetFunctionPointerForDelegate(call);
        }

        static Callbacks Of(IntPtr user) => (Callbacks)GCHandle.FromIntPtr(user).Target;

        IntPtr Return(string text)
        {
            returned.Dispose();
            return returned.Text(text?.Replace('\0', ' '));
        }

        [MonoPInvokeCallback(typeof(FoundCall))]
        static void Found(IntPtr user, IntPtr info)
        {
            try { Of(user).Rooms.Add(new RoomInfo(Marshal.PtrToStructure<Native.RoomInfo>(info))); }
            catch (Exception e) { Keep(user, e); }
        }

        [MonoPInvokeCallback(typeof(TickCall))]
        static void Tick(IntPtr user)
        {
            try { Of(user).tick(); }
            catch (Exception e) { Keep(user, e); }
        }

        [MonoPInvokeCallback(typeof(GrantCall))]
        static byte Grant(IntPtr user, IntPtr name, IntPtr peer)
        {
            try { return Convert.ToByte(Of(user).grant(Native.Text(name), Native.Text(peer))); }
            catch (Exception e) { Keep(user, e); return 0; }
        }

        [MonoPInvokeCallback(typeof(ValidatorCall))]
        static IntPtr Validate(IntPtr user, IntPtr name, IntPtr move)
        {
            try
            {
                var evidence = new Evidence(Marshal.PtrToStructure<Native.Evidence>(move));
                return Of(user).Return(Of(user).validator(Native.Text(name), evidence));
            }
            catch (Exception e) { Keep(user, e); return IntPtr.Zero; }
        }

        [MonoPInvokeCallback(typeof(AddCall))]
        static IntPtr Add(IntPtr user, int body, IntPtr description)
        {
            try { Of(user).engine.Add(body, new Body(Marshal.PtrToStructure<Native.Body>(description))); return IntPtr.Zero; }
            catch (Exception e) { return Of(user).Return(e.Message ?? ""); }
        }

        [MonoPInvokeCallback(typeof(RemoveCall))]
        static void Remove(IntPtr user, int body)
        {
            try { Of(user).engine.Remove(body); }
            catch (Exception e) { Keep(user, e); }
        }

        [MonoPInvokeCallback(typeof(SetStateCall))]
        static void SetState(IntPtr user, int body, ref Motion motion, byte asleep)
        {
            try { Of(user).engine.SetState(body, motion, asleep != 0); }
            catch (Exception e) { Keep(user, e); }
        }

        [MonoPInvokeCallback(typeof(GetStateCall))]
        static void GetState(IntPtr user, int body, ref Motion motion, ref byte asleep)
        {
            try
            {
                motion = Of(user).engine.GetState(body, out bool sleeping);
                asleep = Convert.ToByte(sleeping);
            }
            catch (Exception e) { Keep(user, e); }
        }

        [MonoPInvokeCallback(typeof(StepCall))]
        static void Step(IntPtr user, double dt)
        {
            try { Of(user).engine.Step(dt); }
            catch (Exception e) { Keep(user, e); }
        }

        [MonoPInvokeCallback(typeof(ListCall))]
        static IntPtr Contacts(IntPtr user, IntPtr items, IntPtr capacity)
        {
            List<Pair> pairs = Of(user).pairs;
            pairs.Clear();
            try { Of(user).engine.GetContacts(pairs); }
            catch (Exception e) { Keep(user, e); }
            for (int i = 0; i < Math.Min(pairs.Count, (int)capacity); i++)
            {
                Marshal.WriteInt32(items, 8 * i, pairs[i].A);
                Marshal.WriteInt32(items, 8 * i + 4, pairs[i].B);
            }
            return (IntPtr)pairs.Count;
        }

        [MonoPInvokeCallback(typeof(ListCall))]
        static IntPtr Moved(IntPtr user, IntPtr items, IntPtr capacity)
        {
            List<int> moved = Of(user).moved;
            moved.Clear();
            try { ((IMoveTracker)Of(user).engine).GetMoved(moved); }
            catch (Exception e) { Keep(user, e); }
            int count = Math.Min(moved.Count, (int)capacity);
            for (int i = 0; i < count; i++) Marshal.WriteInt32(items, 4 * i, moved[i]);
            return (IntPtr)count;
        }

        [MonoPInvokeCallback(typeof(ContactCall))]
        static double Contact(IntPtr user, int a, int b, ref Vec3 pos, ref Vec3 normal)
        {
            try { return ((IContactDetails)Of(user).engine).GetContact(a, b, out pos, out normal); }
            catch (Exception e) { Keep(user, e); return 0; }
        }

        [MonoPInvokeCallback(typeof(CastCall))]
        static byte CastStatic(IntPtr user, int body, ref Vec3 from, ref Vec3 to, ref Vec3 pos, ref Vec3 normal)
        {
            try { return Convert.ToByte(((IScenery)Of(user).engine).CastStatic(body, from, to, out pos, out normal)); }
            catch (Exception e) { Keep(user, e); return 0; }
        }
    }

    /// <summary>Unity's IL2CPP looks for an attribute of this name on a method that native code calls.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }
}
