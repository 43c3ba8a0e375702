using System;
using System.Runtime.InteropServices;

namespace Baton
{
    /// <summary>An object as it was when <see cref="Room.GetObject"/> was called.</summary>
    public sealed class RoomObject
    {
        public readonly string Name;
        /// <summary>Its place in <see cref="Poses"/>.</summary>
        public readonly int Id;
        /// <summary>Each is empty if there is none. Ground is what a character stands on.</summary>
        public readonly string Owner, Parent, Ground;
        /// <summary>Its seat in its parent, or -1.</summary>
        public readonly int Seat;
        /// <summary>What to draw: smooth, and slightly in the past if it is another's.</summary>
        public readonly Pose Shown;
        public readonly double ShownTime;
        /// <summary>For game logic: exact on the owner, and predicted elsewhere.</summary>
        public readonly Motion Motion;
        /// <summary>What its driver, or as a character its owner, last set.</summary>
        public readonly double Throttle, Steer, Brake, Turn;
        public readonly Vec3 Walk;
        /// <summary>The game's own 16 bits and bytes.</summary>
        public readonly ushort State;
        public readonly byte[] Data;
        public readonly bool Mine, Held, Asleep, IsStatic, Grounded, Crouch, InInterest;
        /// <summary>This peer's engine moves it: it is this peer's, or about to meet one that is.</summary>
        public readonly bool Simulated;

        internal RoomObject(string name, Native.Object o)
        {
            Name = name; Id = o.Id; Seat = o.Seat;
            Owner = Native.Text(o.Owner); Parent = Native.Text(o.Parent); Ground = Native.Text(o.Ground);
            Shown = o.Shown; ShownTime = o.ShownTime; Motion = o.Motion;
            Throttle = o.Throttle; Steer = o.Steer; Brake = o.Brake; Walk = o.Walk; Turn = o.Turn; Crouch = o.Crouch;
            State = o.State; Data = Native.Bytes(o.Data, o.DataSize);
            Mine = o.Mine; Held = o.Held; Asleep = o.Asleep; IsStatic = o.IsStatic; Grounded = o.Grounded;
            Simulated = o.Simulated; InInterest = o.InInterest;
        }
    }

    /// <summary>An object as it was described. At most one shape is set: with none, see the JSON.</summary>
    public sealed class Body
    {
        public readonly string Name;
        /// <summary>All of it, as a scene file spells it.</summary>
        public readonly string Json;
        /// <summary>Full edge lengths.</summary>
        public readonly Vec3 Box;
        /// <summary>Sphere is a radius. A capsule lies along Y, and its length is between the centres of its caps.</summary>
        public readonly double Sphere, CapsuleRadius, CapsuleLength;
        /// <summary>Those of a convex hull, or with triangles the corners of a mesh.</summary>
        public readonly Vec3[] Points;
        /// <summary>Three indices each, anticlockwise as seen from outside.</summary>
        public readonly int[] Triangles;
        /// <summary>As it starts.</summary>
        public readonly Motion Motion;
        public readonly double Mass, Friction, Restitution, LinearDamping, AngularDamping;
        public readonly bool IsStatic, Kinematic, Sensor, Asleep, NoGravity, Vehicle, Character;

        internal Body(Native.Body b)
        {
            Name = Native.Text(b.Name); Json = Native.Text(b.Json); Motion = b.Motion;
            Box = b.Box; Sphere = b.Sphere; CapsuleRadius = b.CapsuleRadius; CapsuleLength = b.CapsuleLength;
            Points = Native.Array<Vec3>(b.Points, b.PointCount);
            Triangles = new int[3 * (int)b.TriangleCount];
            if (Triangles.Length > 0) Marshal.Copy(b.Triangles, Triangles, 0, Triangles.Length);
            Mass = b.Mass; Friction = b.Friction; Restitution = b.Restitution;
            LinearDamping = b.LinearDamping; AngularDamping = b.AngularDamping;
            IsStatic = b.IsStatic; Kinematic = b.Kinematic; Sensor = b.Sensor; Asleep = b.Asleep;
            NoGravity = b.NoGravity; Vehicle = b.Vehicle; Character = b.Character;
        }
    }

    /// <summary>One of a vehicle's wheels, for drawing.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Wheel
    {
        internal IntPtr StructSize;
        /// <summary>In the vehicle's frame. The axle is the X axis.</summary>
        public Pose Pose;
        public double Radius;
        /// <summary>The m/s at which it slides to its left.</summary>
        public double Slip;
        [MarshalAs(UnmanagedType.I1)] public bool Grounded;
    }

    /// <summary>A convex shape, as in <see cref="Body"/>, and the objects to pass over. With no shape, a cast is a ray.</summary>
    public sealed class Probe
    {
        public Vec3 Box;
        public double Sphere, CapsuleRadius, CapsuleLength;
        public Vec3[] Points;
        public Quat Rot;
        public string[] Ignore;

        internal IntPtr ToNative(Scratch scratch) => scratch.Sized(new Native.Probe
        {
            Box = Box, Sphere = Sphere, CapsuleRadius = CapsuleRadius, CapsuleLength = CapsuleLength, Rot = Rot,
            Points = scratch.Array(Points, p => p), PointCount = (IntPtr)(Points?.Length ?? 0),
            Ignore = new Native.Names { Items = scratch.Array(Ignore, name => scratch.Text(name)), Count = (IntPtr)(Ignore?.Length ?? 0) },
        });
    }

    /// <summary>Where a cast met what this peer shows.</summary>
    public sealed class Hit
    {
        public readonly string Object;
        public readonly Vec3 Pos, Normal;
        /// <summary>How much of its way the cast had gone, 0 to 1.</summary>
        public readonly double Share;
        /// <summary>The moment that the object is shown at, for its owner's <see cref="Room.WasAt"/>.</summary>
        public readonly double Time;

        internal Hit(Native.Hit h) { Object = Native.Text(h.Object); Pos = h.Pos; Normal = h.Normal; Share = h.Share; Time = h.Time; }
    }

    /// <summary>A peer's measurements.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Stats
    {
        internal IntPtr StructSize;
        public ulong Tick;
        /// <summary>What a tick takes, and the share of real time that ticks take.</summary>
        public double TickTime, Load;
        public int Owned;
        /// <summary>This peer forwards for others, in a large room.</summary>
        [MarshalAs(UnmanagedType.I1)] public bool Hub;
    }

    /// <summary>The measurements of the link to one peer. baton.h explains each.</summary>
    public sealed class LinkStats
    {
        public readonly string Path, Via;
        public readonly double Rtt, Jitter, Loss, Rate, Delay, Extrapolated, Correction, MaxCorrection;
        public readonly ulong BytesSent, BytesReceived, PacketsLost, PacketsMissed, LatePackets;
        public readonly bool Linked, IsNear, Hub;

        internal LinkStats(Native.LinkStats l)
        {
            Path = Native.Text(l.Path); Via = Native.Text(l.Via); Linked = l.Linked; IsNear = l.IsNear; Hub = l.Hub;
            Rtt = l.Rtt; Jitter = l.Jitter; Loss = l.Loss; Rate = l.Rate; Delay = l.Delay;
            Extrapolated = l.Extrapolated; Correction = l.Correction; MaxCorrection = l.MaxCorrection;
            BytesSent = l.BytesSent; BytesReceived = l.BytesReceived;
            PacketsLost = l.PacketsLost; PacketsMissed = l.PacketsMissed; LatePackets = l.LatePackets;
        }
    }
}
