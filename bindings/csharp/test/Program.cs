using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Baton.Tests
{
    /// <summary>The wrapper's tests. TestCSharp in bindings/c runs them, with abi.txt and the URL of a native peer's room.</summary>
    static class Program
    {
        static void Main(string[] args)
        {
            Layouts.Check(args[0]);
            Simulated.RunAll();
            FindsAGame(args[1]);
            DrivesBesideANativePeer(args[1]);
        }

        internal static void That(bool holds, [CallerMemberName] string test = "", [CallerLineNumber] int line = 0)
        {
            if (!holds) throw new Exception($"{test} failed at line {line}");
        }

        internal static T Throws<T>(Action action) where T : Exception
        {
            try { action(); }
            catch (T e) { return e; }
            throw new Exception($"no {typeof(T).Name} was thrown");
        }

        static RoomEvent Await(Room room, EventKind kind, Action frame = null)
        {
            for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < 60; Thread.Sleep(5))
            {
                RoomEvent found = room.Update().FirstOrDefault(e => e.Kind == kind);
                if (found != null) return found;
                frame?.Invoke();
            }
            throw new TimeoutException($"no {kind} came");
        }

        static void FindsAGame(string url)
        {
            using (Room room = Room.Join(url, new Options { Name = "host", Create = 3, Listed = true, Properties = { ["mode"] = "räce" } }))
            {
                string code = Await(room, EventKind.Ready).Room.Name;
                RoomInfo listed = Room.ListAsync(url, timeout: 60).Result.Single();
                That(listed.Name == code && listed.Size == 3 && listed.Properties["mode"] == "räce");
                room.SetClosed(true);
                That(Await(room, EventKind.Room).Room.Closed && room.GetInfo().Closed);
                using (Room late = Room.Join(url, new Options { Name = "late", Code = code }))
                {
                    That(Await(late, EventKind.Closed).Error.Code == ErrorCode.RoomClosed && late.Closed);
                    That(Throws<BatonException>(() => late.Update()).Code == ErrorCode.RoomClosed);
                }
            }
        }

        static void DrivesBesideANativePeer(string url)
        {
            using (Room room = Room.Join(url, new Options { Name = "csharp", OnTick = UsesSignals }))
            {
                That(!room.Ready);
                Await(room, EventKind.Ready);
                room.Ask("native", "é", 60);
                That(Await(room, EventKind.Answered).Text == "éé");
                room.Enter("car");
                room.Drive("car", throttle: 1);
                int car = room.GetObject("car").Id;
                That(Await(room, EventKind.Closed, () => { if (room.GetPoses()[car].Pos.Z > 30) room.Leave(); }).Error == null);
                That(room.Update().Length == 0);
            }
        }

        // The runtime's collector and its null checks rely on signals, which Go's runtime handles too.
        static void UsesSignals()
        {
            string none = null;
            Throws<NullReferenceException>(() => none.Trim());
            ThreadPool.QueueUserWorkItem(_ => GC.Collect());
        }
    }
}
