using System;
using System.Collections.Generic;
using System.Linq;
using static Baton.Tests.Program;

namespace Baton.Tests
{
    /// <summary>Tests on two peers of a simulated network. Scenes are written with ' for ".</summary>
    sealed class Simulated : IDisposable
    {
        static readonly string yard = Json(@"{'bodies': [
            {'name': 'floor', 'box': [400, 1, 400], 'pos': [0, -0.5, 0], 'mass': 0},
            {'name': 'car', 'box': [1.8, 0.6, 4], 'pos': [0, 1, 0], 'mass': 1200, 'vehicle': {'seats': [[0, 1, 0]]}},
            {'name': 'crate', 'box': [1, 1, 1], 'pos': [10, 0.5, 0], 'mass': 10}]}");

        readonly SimulatedNetwork network = new SimulatedNetwork();
        readonly Room a, b;
        readonly List<RoomEvent> heard = new List<RoomEvent>(); // by b

        Simulated(Options first = null, Options second = null)
        {
            network.SetLink(new Link { Delay = 0.02 });
            a = network.Join(first ?? new Options { Name = "a", Scene = yard });
            b = network.Join(second ?? new Options { Name = "b" });
            Play(3);
        }

        public void Dispose() { a.Dispose(); b.Dispose(); network.Dispose(); }

        public static void RunAll()
        {
            foreach (Action<Simulated> test in new Action<Simulated>[] { s => s.Bodies(), s => s.People(), s => s.Shots(), s => s.Game(), s => s.Errors() })
                using (var peers = new Simulated()) test(peers);
            OwnEngine();
            Callbacks();
        }

        static string Json(string text) => text.Replace('\'', '"');

        static bool Near(double x, double y) => Math.Abs(x - y) < 0.15;

        void Play(double seconds)
        {
            for (int i = 0; i < seconds * 60; i++)
            {
                network.Advance(1.0 / 60);
                a.Update();
                heard.AddRange(b.Update());
            }
        }

        RoomEvent Heard(EventKind kind)
        {
            for (int i = 0; i < 20 && heard.All(e => e.Kind != kind); i++) Play(0.5);
            return heard.First(e => e.Kind == kind);
        }

        void Bodies()
        {
            That(b.Ready && b.TickRate == 60 && b.Time > 2 && b.GetPeers().SequenceEqual(new[] { "a", "b" }) && b.GetObjects().Length == 3);
            int id = a.Spawn(Json("{'sphere': 1, 'mass': 2, 'no_gravity': true}"), "bäll", new Motion { Pos = new Vec3(1, 20, 3) });
            That(a.GetName(id) == "bäll" && a.GetPoses()[id].Pos.Y == 20 && a.GetPoses()[id].Rot.W == 1);
            a.Grab("bäll");
            a.SetData("bäll", 7, new byte[] { 0, 255 });
            a.Push("bäll", new Vec3(0, 0, 4), twist: new Vec3(0.8, 0, 0));
            a.Force("bäll", new Vec3(2, 0, 0));
            a.Enter("car");
            a.Drive("car", 1, 0.5);
            Play(1);
            RoomObject ball = b.GetObject("bäll");
            That(ball.Owner == "a" && ball.Held && !ball.Mine && ball.State == 7 && ball.Data.SequenceEqual(new byte[] { 0, 255 }));
            That(Near(ball.Motion.Vel.Z, 2) && Near(ball.Motion.Vel.X, 1) && Near(ball.Motion.Spin.X, 1));
            That(Heard(EventKind.Spawned).Id == ball.Id && b.GetBody("bäll").Sphere == 1 && b.GetBody("bäll").NoGravity);
            That(Near(b.GetObject("car").Steer, 0.5) && a.GetWheel("car", 0).Radius > 0);
            That(b.GetStats().Tick > 200 && b.GetLinkStats("a").Path == "direct");
            a.Teleport("bäll", new Motion { Pos = new Vec3(50, 20, 0) });
            Play(0.5);
            That(b.ShownAt("bäll", b.FrameTime, out double depicted).Pos.X > 49 && depicted < b.FrameTime);
            a.Despawn("bäll");
            That(Heard(EventKind.Despawned).Object == "bäll" && b.GetObject("bäll") == null);

            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int i = 0; i < 1000; i++) { a.Update(); a.Drive("car", 1); a.GetPoses(); }
            That(GC.GetAllocatedBytesForCurrentThread() - before < 1000);
        }

        void People()
        {
            a.Spawn(Json("{'name': 'ann', 'capsule': {'radius': 0.3, 'length': 1.2}, 'mass': 80, 'character': {}, 'pos': [-5, 1.2, 0], 'policy': 'locked'}"));
            a.Walk("ann", new Vec3(0, 0, 2), crouch: true);
            b.WatchContacts();
            b.Spawn(Json("{'name': 'ball', 'sphere': 0.5, 'mass': 1, 'pos': [30, 2, 0]}"));
            Play(1);
            That(a.GetObject("ann").Ground == "floor" && a.GetObject("ann").Crouch && Near(a.GetObject("ann").Motion.Vel.Z, 2));
            That(heard.Any(e => e.Contact != null && e.Contact.Began && e.Contact.Mine && Near(e.Contact.Pos.X, 30)));
            a.Sit("ann", "car", 0);
            That(Heard(EventKind.Attached).Parent == "car" && b.GetObject("ann").Seat == 0);
            a.Joint("car", "rope", Json("{'type': 'distance', 'to': 'crate', 'limits': [0, 20]}"));
            Play(1);
            That(b.GetJoints("car").Contains("rope"));
            a.Joint("car", "rope", null);
            That(Heard(EventKind.JointRemoved).Key == "rope");
        }

        void Shots()
        {
            a.Grab("crate");
            Play(1);
            Vec3 from = new Vec3(20, 0.5, 0), to = new Vec3(5, 0.5, 0);
            Hit hit = b.Cast(from, to);
            That(hit.Object == "crate" && Near(hit.Pos.X, 10.5) && a.WasAt("crate", hit.Pos, a.Time - 0.1, 0.3));
            That(!a.WasAt("crate", from, a.Time - 0.1, 0.3) && b.Cast(from, to, new Probe { Ignore = new[] { "car", "crate" } }) == null);
            Vec3[] corners = { new Vec3(-1, 0, 0), new Vec3(0, 0.1, 0), new Vec3(0, 0, 0.1), new Vec3(0, 0, -0.1) };
            That(b.Overlap(new Vec3(11.4, 0.5, 0), new Probe { Points = corners }).Single() == "crate");
        }

        void Game()
        {
            a.PlayerValues().Put("team", "\"röd\"");
            a.Values.Add("score", 1.5);
            b.Values.Add("score", 2);
            a.Values.PutJson("flag", "[1, 2]");
            a.PlayerValues().Put("ready", true);
            a.Send("héllo\0");
            a.Take("crate");
            That(Heard(EventKind.Message).Text == "héllo\0" && Heard(EventKind.Taken).Peer == "a");
            That(b.PlayerValues("a").GetText("team") == "\"röd\"" && b.Values.GetNumber("score") == 3.5 && b.Values.GetJson("flag") == "[1,2]");
            That(b.PlayerValues("a").GetJson("ready") == "true" && b.Values.GetText("none") == null && b.Values.GetKeys().SequenceEqual(new[] { "flag", "score" }));
            ulong question = b.Ask("b", "me?");
            b.Answer(Heard(EventKind.Asked).Question, "you");
            That(Heard(EventKind.Answered).Question == question && Heard(EventKind.Answered).Text == "you");
            b.Save();
            That(Heard(EventKind.Saved).Text.Contains("\"score\":3.5"));
            network.Crash("a");
            That(Heard(EventKind.Left).Peer == "a");
        }

        void Errors()
        {
            BatonException unknown = Throws<BatonException>(() => a.Enter("cärt"));
            That(unknown.Code == ErrorCode.Unknown && unknown.Message.Contains("cärt"));
            That(Throws<BatonException>(() => a.Enter(null)).Code == ErrorCode.Invalid);
            That(Throws<BatonException>(() => a.Enter("car\0t")).Code == ErrorCode.Invalid);
            That(Throws<BatonException>(() => network.Join(new Options { Name = "c", TickRate = -1 })).Code == ErrorCode.Range);
            a.Dispose();
            That(a.Closed && !a.Ready && Throws<BatonException>(() => a.Enter("car")).Code == ErrorCode.StaleHandle);
        }

        /// <summary>Balls coast along X, and the first two are said to touch.</summary>
        sealed class Coasting : IEngine, IContactDetails, IMoveTracker, IScenery
        {
            readonly Dictionary<int, Motion> balls = new Dictionary<int, Motion>();
            public bool Touching;

            public void Add(int body, Body description) =>
                balls[body] = description.Sphere > 0 ? description.Motion : throw new NotSupportedException("only bälls");
            public void Remove(int body) => balls.Remove(body);
            public void SetState(int body, Motion motion, bool asleep) => balls[body] = motion;
            public Motion GetState(int body, out bool asleep) { asleep = false; return balls[body]; }
            public void GetContacts(List<Pair> pairs) { if (Touching) pairs.Add(new Pair(0, 1)); }
            public void GetMoved(List<int> bodies) => bodies.AddRange(balls.Keys);
            public double GetContact(int a, int b, out Vec3 pos, out Vec3 normal) { pos = new Vec3(1, 2, 3); normal = new Vec3(1, 0, 0); return 7; }
            public bool CastStatic(int body, Vec3 from, Vec3 to, out Vec3 pos, out Vec3 normal) { pos = normal = default(Vec3); return false; }

            public void Step(double dt)
            {
                foreach (int body in balls.Keys.ToArray())
                {
                    Motion motion = balls[body];
                    motion.Pos.X += motion.Vel.X * dt;
                    balls[body] = motion;
                }
            }
        }

        static void OwnEngine()
        {
            string balls = Json("{'gravity': [0, 0, 0], 'bodies': [{'name': 'red', 'sphere': 1, 'mass': 1}, {'name': 'blue', 'sphere': 1, 'mass': 1}]}");
            var engine = new Coasting();
            using (var s = new Simulated(new Options { Name = "a", Scene = balls, Engine = new Coasting() }, new Options { Name = "b", Engine = engine }))
            {
                GC.Collect();
                s.b.Grab("red");
                s.b.Set("red", new Motion { Vel = new Vec3(2, 0, 0) });
                s.Play(1);
                That(Near(s.a.GetObject("red").Motion.Pos.X, 2));
                s.b.WatchContacts();
                engine.Touching = true;
                That(s.Heard(EventKind.Contact).Contact.Impulse == 7 && s.a.GetObject("blue").Owner == "b");
                That(Throws<BatonException>(() => s.b.Spawn(Json("{'box': [1, 1, 1]}"))).Message.Contains("only bälls"));
            }
        }

        static void Callbacks()
        {
            bool fail = false;
            var first = new Options { Name = "a", Scene = yard, Rules = new Rules { MaxSpeed = 50 }, Grant = (name, peer) => false };
            var second = new Options
            {
                Name = "b",
                OnTick = () => { if (fail) throw new InvalidOperationException(); },
                Validator = (name, move) => name == "crate" && move.To.Pos.Y > 3 ? "flying" : move.Rule,
            };
            using (var s = new Simulated(first, second))
            {
                That(s.b.GetRules().MaxSpeed == 50);
                s.a.Spawn(Json("{'name': 'safe', 'point': true, 'policy': 'request'}"));
                s.a.Grab("safe");
                s.a.Grab("crate");
                s.a.Impulse("crate", new Vec3(0, 200, 0));
                That(s.Heard(EventKind.Violation).Evidence.Rule == "flying");
                s.b.Grab("safe");
                That(s.Heard(EventKind.Revoked).Error.Code == ErrorCode.Taken);

                // An exception comes out of Update, and the events of that frame are not lost.
                s.b.Values.Put("before", 1);
                fail = true;
                Throws<InvalidOperationException>(() => s.Play(1));
                fail = false;
                That(s.Heard(EventKind.Value).Key == "before");
            }
        }
    }
}
