using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading.Tasks;
using static Baton.Native;

namespace Baton
{
    /// <summary>
    /// One peer's part in a room. Calls take effect at once, and one that cannot throws a <see cref="BatonException"/>.
    /// Peers and objects go by name, and times are seconds. A room belongs to one thread at a time, and must be disposed.
    /// </summary>
    public sealed class Room : IDisposable
    {
        internal delegate ErrorCode Joiner(ref Native.Options options, out Handle room);

        readonly Handle room;
        readonly Callbacks callbacks;
        readonly List<RoomEvent> events = new List<RoomEvent>();
        float[] poses = new float[0];
        bool disposed;

        internal Room(Options options, Joiner join)
        {
            if (options == null) throw new ArgumentNullException(nameof(options));
            Prepare();
            callbacks = new Callbacks(options);
            try
            {
                using (var scratch = new Scratch())
                {
                    var native = options.ToNative(scratch, callbacks);
                    Check(join(ref native, out room));
                }
            }
            catch
            {
                callbacks.Dispose();
                throw;
            }
            Name = options.Name;
            Values = new Values(room, null);
        }

        /// <summary>Starts to join the room at a URL. A later Update brings Ready, or Closed with the cause.</summary>
        public static Room Join(string url, Options options) =>
            new Room(options, (ref Native.Options o, out Handle room) => baton_join(Utf8(url), ref o, out room));

        /// <summary>Lists a game's open, listed rooms that have the properties, fullest first.</summary>
        public static Task<RoomInfo[]> ListAsync(string url, IDictionary<string, string> properties = null, string token = null, double timeout = 10) =>
            Task.Run(() =>
            {
                Prepare();
                using (var scratch = new Scratch())
                using (var found = new Callbacks(new Options()))
                {
                    Check(baton_list_rooms(Utf8(url), Utf8(token), scratch.Properties(properties), (IntPtr)(properties?.Count ?? 0),
                        timeout, Callbacks.OnFound, found.User));
                    found.Rethrow();
                    return found.Rooms.ToArray();
                }
            });

        /// <summary>
        /// Reads the network, runs the ticks that are due and returns what has happened. Call it once a frame.
        /// After the Closed event it throws the cause, unless the game itself left.
        /// </summary>
        public RoomEvent[] Update()
        {
            ErrorCode result = baton_update(room);
            var e = new Native.Event { StructSize = SizeOf<Native.Event>() };
            while (result == 0 && baton_poll(room, ref e) == 0)
            {
                events.Add(new RoomEvent(e));
                Closed |= e.Kind == EventKind.Closed;
            }
            Check(result == ErrorCode.Closed ? 0 : result);
            callbacks.Rethrow(); // the events then wait for the next call
            RoomEvent[] happened = events.Count == 0 ? System.Array.Empty<RoomEvent>() : events.ToArray();
            events.Clear();
            return happened;
        }

        /// <summary>Starts to hand over what this peer owns. Go on updating: it is Closed within a second.</summary>
        public void Leave() => Check(baton_leave(room));

        /// <summary>Says goodbye and frees the room. It waits for about a round trip, and a second or so at most.</summary>
        public void Dispose()
        {
            if (disposed) return;
            ErrorCode result = baton_close(room);
            if (result != ErrorCode.Busy)
            {
                disposed = Closed = true;
                callbacks.Dispose();
            }
            Check(result);
        }

        /// <summary>This peer's name.</summary>
        public string Name { get; }
        /// <summary>The room takes changes, as it does from the Ready event until it starts to leave.</summary>
        public bool Ready => !Closed && GetStatus().Ready;
        public bool Closed { get; private set; }
        /// <summary>The latest tick's time on the room clock, which all peers share.</summary>
        public double Time => GetStatus().Time;
        /// <summary>The time that the shown poses are for.</summary>
        public double FrameTime => GetStatus().FrameTime;
        /// <summary>What the room clock reads now.</summary>
        public double Clock => GetStatus().Clock;
        /// <summary>The seconds until the next tick. A peer that draws nothing sleeps so long.</summary>
        public double NextTick => GetStatus().NextTick;
        public int TickRate => GetStatus().TickRate;
        public double CellSize => GetStatus().CellSize;
        /// <summary>The room's values.</summary>
        public Values Values { get; }

        /// <summary>A peer's values, by default this one's. They outlast it by five minutes.</summary>
        public Values PlayerValues(string peer = null) => new Values(room, peer ?? Name);

        Status GetStatus()
        {
            var status = new Status { StructSize = SizeOf<Status>() };
            Check(baton_get_status(room, ref status));
            return status;
        }

        /// <summary>Returns the room as the signal server last described it. A game's room has its code as its name.</summary>
        public RoomInfo GetInfo()
        {
            var info = new Native.RoomInfo { StructSize = SizeOf<Native.RoomInfo>() };
            Check(baton_get_room_info(room, ref info));
            return new RoomInfo(info);
        }

        /// <summary>Keeps newcomers out, or lets them in. As for the next two, a Room event follows once it is so.</summary>
        public void SetClosed(bool closed) => Check(baton_set_closed(room, closed));
        public void SetListed(bool listed) => Check(baton_set_listed(room, listed));
        public void SetProperties(IDictionary<string, string> properties)
        {
            using (var scratch = new Scratch())
                Check(baton_set_properties(room, scratch.Properties(properties), (IntPtr)(properties?.Count ?? 0)));
        }

        /// <summary>Returns the peers' names, sorted, this one included.</summary>
        public string[] GetPeers() { Check(baton_get_peers(room, out Names names)); return names.ToArray(); }
        public string[] GetHosts() { Check(baton_get_hosts(room, out Names names)); return names.ToArray(); }
        /// <summary>Returns every object's name, static ones too.</summary>
        public string[] GetObjects() { Check(baton_get_objects(room, out Names names)); return names.ToArray(); }
        /// <summary>Returns the name of the object that has an id.</summary>
        public string GetName(int id) { Check(baton_get_name(room, id, out IntPtr name)); return Text(name); }

        public Rules GetRules()
        {
            var rules = new Rules { StructSize = SizeOf<Rules>() };
            Check(baton_get_rules(room, ref rules));
            return rules;
        }

        /// <summary>Returns all poses to draw in this frame. It makes no garbage unless the room has grown.</summary>
        public Poses GetPoses()
        {
            Check(baton_poses(room, out IntPtr first, out IntPtr count));
            int numbers = (int)count * Poses.Stride;
            if (poses.Length < numbers) poses = new float[2 * numbers];
            if (numbers > 0) Marshal.Copy(first, poses, 0, numbers);
            return new Poses(poses, (int)count);
        }

        /// <summary>Returns an object as it is now, or null if the room has none of that name.</summary>
        public RoomObject GetObject(string name)
        {
            var o = new Native.Object { StructSize = SizeOf<Native.Object>() };
            ErrorCode result = baton_get_object(room, Utf8(name), ref o);
            Check(result == ErrorCode.Unknown ? 0 : result);
            return result == 0 ? new RoomObject(name, o) : null;
        }

        /// <summary>Returns the pose to draw at a time within a frame of FrameTime, and the moment that it depicts.</summary>
        public Pose ShownAt(string name, double time, out double shownTime)
        {
            Check(baton_shown_at(room, Utf8(name), time, out Pose shown, out shownTime));
            return shown;
        }

        public Body GetBody(string name)
        {
            var body = new Native.Body { StructSize = SizeOf<Native.Body>() };
            Check(baton_get_body(room, Utf8(name), ref body));
            return new Body(body);
        }

        /// <summary>Returns an object's present joints, as a JSON object by ID.</summary>
        public string GetJoints(string name) { Check(baton_get_joints(room, Utf8(name), out IntPtr json)); return Text(json); }

        /// <summary>Wheels 0 to 3 are front left, front right, rear left and rear right. It needs the built-in engine.</summary>
        public Wheel GetWheel(string vehicle, int index)
        {
            var wheel = new Wheel { StructSize = SizeOf<Wheel>() };
            Check(baton_get_wheel(room, Utf8(vehicle), index, ref wheel));
            return wheel;
        }

        /// <summary>Adds an object, described as in a scene file, and returns its id. A name and a motion replace the description's.</summary>
        public int Spawn(string body, string name = null, Motion? motion = null)
        {
            Check(baton_spawn(room, Utf8(body), Utf8(name), Optional(motion), out int id));
            return id;
        }

        public void Despawn(string name) => Check(baton_despawn(room, Utf8(name)));
        /// <summary>Overwrites the motion of an object of this peer's. It is shown as a quick glide.</summary>
        public void Set(string name, Motion motion) => Check(baton_set(room, Utf8(name), ref motion));
        /// <summary>Is Set, shown as a jump.</summary>
        public void Teleport(string name, Motion motion) => Check(baton_teleport(room, Utf8(name), ref motion));
        /// <summary>Sets the game's own part of the state of an object of this peer's: 16 bits, and up to 256 bytes.</summary>
        public void SetData(string name, ushort state, byte[] data = null) => Check(baton_set_data(room, Utf8(name), state, data, Size(data)));
        /// <summary>Puts an object of this peer's where the game has it. Call it after Update, in every frame that it moves.</summary>
        public void Move(string name, Pose pose) => Check(baton_move(room, Utf8(name), ref pose));

        /// <summary>Holds any object. Holding is only ownership: physics goes on.</summary>
        public void Grab(string name) => Check(baton_grab(room, Utf8(name)));
        public void Release(string name) => Check(baton_release(room, Utf8(name)));
        /// <summary>Takes the driving seat. The loser of a race gets Revoked about a round trip later.</summary>
        public void Enter(string vehicle) => Check(baton_enter(room, Utf8(vehicle)));
        public void Exit(string vehicle) => Check(baton_exit(room, Utf8(vehicle)));
        /// <summary>Throttle and steer (positive left) are -1 to 1, and brake 0 to 1. They hold until the next call.</summary>
        public void Drive(string vehicle, double throttle = 0, double steer = 0, double brake = 0) =>
            Check(baton_drive(room, Utf8(vehicle), throttle, steer, brake));
        /// <summary>Sets a character's wanted velocity over its ground, and its turn to the left, until the next call.</summary>
        public void Walk(string character, Vec3 vel, double turn = 0, bool crouch = false) => Check(baton_walk(room, Utf8(character), vel, turn, crouch));
        public void Jump(string character, double speed) => Check(baton_jump(room, Utf8(character), speed));

        /// <summary>Strikes an object at its centre of mass, and takes it as a touch would.</summary>
        public void Impulse(string name, Vec3 impulse) => Check(baton_impulse(room, Utf8(name), impulse));
        /// <summary>The same at a point in the world, or with an angular impulse.</summary>
        public void Push(string name, Vec3 impulse, Vec3? at = null, Vec3? twist = null) =>
            Check(baton_push(room, Utf8(name), impulse, Optional(at), Optional(twist)));
        /// <summary>Sets this peer's steady force, at a point in the object's frame, until the next call. All peers' add.</summary>
        public void Force(string name, Vec3 force, Vec3? at = null, Vec3? torque = null) =>
            Check(baton_force(room, Utf8(name), force, Optional(at), Optional(torque)));
        /// <summary>Pushes things away from a point. The impulse falls to nothing at the radius.</summary>
        public void Blast(Vec3 pos, double radius, double impulse) => Check(baton_blast(room, pos, radius, impulse));

        /// <summary>Carries an object of this peer's at a pose in the frame of any other. Each keeps its owner.</summary>
        public void Attach(string name, string to, Pose at) => Check(baton_attach(room, Utf8(name), Utf8(to), ref at));
        /// <summary>Attaches it to one of a vehicle's seats, counted from 0.</summary>
        public void Sit(string name, string vehicle, int seat) => Check(baton_sit(room, Utf8(name), Utf8(vehicle), seat));
        public void Detach(string name) => Check(baton_detach(room, Utf8(name)));
        /// <summary>Makes or replaces the object's joint of this ID, described as in a scene file. Null removes it.</summary>
        public void Joint(string name, string id, string joint) => Check(baton_joint(room, Utf8(name), Utf8(id), Utf8(joint)));
        /// <summary>Starts or stops Contact events.</summary>
        public void WatchContacts(bool on = true) => Check(baton_watch_contacts(room, on));

        /// <summary>Returns the first solid object on a line, as this peer shows them, or null.</summary>
        public Hit Cast(Vec3 from, Vec3 to, Probe probe = null)
        {
            var hit = new Native.Hit { StructSize = SizeOf<Native.Hit>() };
            using (var scratch = new Scratch())
                Check(baton_cast(room, from, to, probe?.ToNative(scratch) ?? IntPtr.Zero, ref hit));
            return hit.Object == IntPtr.Zero ? null : new Hit(hit);
        }

        /// <summary>Returns the solid objects that a shape touches, as this peer shows them.</summary>
        public string[] Overlap(Vec3 pos, Probe probe)
        {
            using (var scratch = new Scratch())
            {
                Check(baton_overlap(room, pos, probe?.ToNative(scratch) ?? IntPtr.Zero, out Names names));
                return names.ToArray();
            }
        }

        /// <summary>Checks another peer's hit on an object of this one's: was it within so many metres of a point, at a time in the last 2 s?</summary>
        public bool WasAt(string name, Vec3 pos, double time, double within)
        {
            Check(baton_was_at(room, Utf8(name), pos, time, within, out bool was));
            return was;
        }

        /// <summary>Sends up to 60 KiB to one peer, or to all the others: once each, in order.</summary>
        public void Send(byte[] data, string to = null) => Check(baton_send(room, Utf8(to), data, Size(data)));
        public void Send(string text, string to = null) => Send(Encoding.UTF8.GetBytes(text), to);

        /// <summary>Asks a peer, who gets Asked. One Answered follows, with the number that this returns.</summary>
        public ulong Ask(string to, byte[] data, double timeout = 10)
        {
            Check(baton_ask(room, Utf8(to), data, Size(data), timeout, out ulong question));
            return question;
        }
        public ulong Ask(string to, string text, double timeout = 10) => Ask(to, Encoding.UTF8.GetBytes(text), timeout);
        public void Answer(ulong question, byte[] data) => Check(baton_answer(room, question, data, Size(data)));
        public void Answer(ulong question, string text) => Answer(question, Encoding.UTF8.GetBytes(text));

        /// <summary>Asks to remove an object from the room as this peer's, as for loot. Taken or Refused follows.</summary>
        public void Take(string name) => Check(baton_take(room, Utf8(name)));
        /// <summary>Gathers the room from its owners. Saved follows.</summary>
        public void Save() => Check(baton_save(room));
        /// <summary>Votes to put a peer out of the room, which takes most hosts.</summary>
        public void Remove(string peer) => Check(baton_remove(room, Utf8(peer)));
        /// <summary>Centres this peer's area of interest. Until then, everything is of interest.</summary>
        public void Focus(Vec3 pos) => Check(baton_focus(room, pos));
        /// <summary>Says that this peer is about to be slow or paused, so that it hands over its loose objects.</summary>
        public void SetAway(bool away) => Check(baton_set_away(room, away));

        /// <summary>Replaces the bad link round this peer.</summary>
        public void SetLink(Link link)
        {
            link.StructSize = SizeOf<Link>();
            Check(baton_set_link(room, ref link));
        }

        public Stats GetStats()
        {
            var stats = new Stats { StructSize = SizeOf<Stats>() };
            Check(baton_get_stats(room, ref stats));
            return stats;
        }

        public LinkStats GetLinkStats(string peer)
        {
            var stats = new Native.LinkStats { StructSize = SizeOf<Native.LinkStats>() };
            Check(baton_get_link_stats(room, Utf8(peer), ref stats));
            return new LinkStats(stats);
        }
    }
}
