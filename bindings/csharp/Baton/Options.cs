using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Baton
{
    /// <summary>A peer's settings. Only the name is needed, and zero or null means the default that baton.h gives.</summary>
    public sealed class Options
    {
        /// <summary>This peer's name, unique in the room.</summary>
        public string Name;
        /// <summary>For a signal server that demands one.</summary>
        public string Token;
        /// <summary>The starting world, as a scene file's content. Only the first peer's counts.</summary>
        public string Scene;
        /// <summary>Or that file's path, which a scene with models needs.</summary>
        public string SceneFile;

        /// <summary>The URL names a game: join the fullest of its rooms that has fewer peers than this, or a new one.</summary>
        public int Match;
        /// <summary>The URL names a game: make a room of this size, which is private unless Listed.</summary>
        public int Create;
        /// <summary>The URL names a game: join the room that has this code.</summary>
        public string Code;
        /// <summary>A match must have these, and a new room gets them.</summary>
        public Dictionary<string, string> Properties = new Dictionary<string, string>();
        /// <summary>Lists and matches may find the room, if this peer makes it.</summary>
        public bool Listed;

        /// <summary>Keeps links to peers on this machine. By default it is so if the URL names this machine.</summary>
        public bool? Loopback;
        /// <summary>STUN and TURN servers, besides the signal server's. None is built in.</summary>
        public List<IceServer> IceServers = new List<IceServer>();
        /// <summary>The most kbit/s sent to any one peer, sent to all together, and relayed for others.</summary>
        public int Budget, UploadLimit, RelayLimit;
        /// <summary>Makes this peer's link worse, to test on.</summary>
        public Link Link;

        /// <summary>Snapshots a second.</summary>
        public double SendRate;
        /// <summary>From -0.5 to 0.5: how much worse or better than usual this peer is as a host.</summary>
        public double FitnessBias;
        /// <summary>Pins how many seconds in the past others' objects are shown.</summary>
        public double Delay;
        /// <summary>Where this peer looks first, so that the nearest objects come first.</summary>
        public Vec3? Focus;
        public Smoothing Smoothing;

        // The room's settings. Those of its first peer count.
        public int TickRate, MinHosts;
        public double HostShare, CellSize;
        public Precision Precision;
        public Rules Rules;

        /// <summary>The game's own physics, in place of the built-in.</summary>
        public IEngine Engine;
        /// <summary>Nothing falls or collides, for a game that moves everything itself.</summary>
        public bool NoPhysics;

        /// <summary>Runs after every tick. It is the only callback that may change the room.</summary>
        public Action OnTick;
        /// <summary>Gets an object of this peer's whose policy is "request", and a peer. May that peer have it?</summary>
        public Func<string, string, bool> Grant;
        /// <summary>Gets another peer's object and its move. It returns the rule that is broken, or null to excuse the move.</summary>
        public Func<string, Evidence, string> Validator;

        internal Native.Options ToNative(Scratch scratch, Callbacks callbacks)
        {
            var options = new Native.Options
            {
                StructSize = Native.SizeOf<Native.Options>(),
                Name = scratch.Text(Name), Token = scratch.Text(Token), Scene = scratch.Text(Scene), SceneFile = scratch.Text(SceneFile),
                Match = Match, Create = Create, Code = scratch.Text(Code), Listed = Listed,
                Properties = scratch.Properties(Properties), PropertyCount = (IntPtr)(Properties?.Count ?? 0),
                Interfaces = Loopback == null ? 0 : Loopback.Value ? 1 : 2,
                IceServers = scratch.Array(IceServers, s => new Native.IceServer
                {
                    Url = scratch.Text(s.Url), Username = scratch.Text(s.Username), Credential = scratch.Text(s.Credential),
                }),
                IceServerCount = (IntPtr)(IceServers?.Count ?? 0),
                Budget = Budget, UploadLimit = UploadLimit, RelayLimit = RelayLimit, Link = scratch.Sized(Link),
                SendRate = SendRate, FitnessBias = FitnessBias, Delay = Delay, Smoothing = Smoothing,
                Focus = Focus == null ? IntPtr.Zero : scratch.Array(new[] { Focus.Value }, v => v),
                TickRate = TickRate, MinHosts = MinHosts, HostShare = HostShare, CellSize = CellSize,
                Precision = scratch.Sized(Precision), Rules = scratch.Sized(Rules), NoPhysics = NoPhysics,
            };
            callbacks.Fill(ref options, scratch);
            return options;
        }
    }

    /// <summary>How other peers' objects are shown.</summary>
    public enum Smoothing
    {
        /// <summary>Slightly in the past, on their true path.</summary>
        Interpolate,
        /// <summary>At the present.</summary>
        Predict,
    }

    /// <summary>A STUN or TURN server.</summary>
    public struct IceServer
    {
        public string Url, Username, Credential;
    }

    /// <summary>A bad link to test on, in each direction.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Link
    {
        internal IntPtr StructSize;
        /// <summary>In seconds: the mean, and how far it varies either way.</summary>
        public double Delay, Jitter;
        /// <summary>Shares of the datagrams, 0 to 1.</summary>
        public double Loss, Duplication;
        /// <summary>In kbit/s. Zero is no limit.</summary>
        public double Bandwidth;
    }

    /// <summary>Bounds on what owners do, against cheats. Zero sets none.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Rules
    {
        internal IntPtr StructSize;
        public double MaxSpeed, MaxTeleport, MaxAcceleration, Reach;
        /// <summary>The most taken from one peer in a second, 2,000 by default.</summary>
        public int ClaimRate, SpawnRate;
        /// <summary>Hosts replay others' objects. It needs the built-in engine.</summary>
        [MarshalAs(UnmanagedType.I1)] public bool Audit;
    }

    /// <summary>The steps and ranges of snapshots.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Precision
    {
        internal IntPtr StructSize;
        public double Position, Velocity, Spin, MaxVelocity, MaxSpin;
        public int RotationBits;
    }
}
