using System;
using System.Runtime.InteropServices;

#pragma warning disable 649 // the library sets the fields

namespace Baton
{
    // The structs of baton.h that hold pointers. The others are public as they are.
    static partial class Native
    {
        internal struct Handle
        {
            public uint Value;
        }

        internal struct Names
        {
            public IntPtr Items, Count;

            public string[] ToArray() => System.Array.ConvertAll(Array<IntPtr>(Items, Count), Text);
        }

        internal struct Property
        {
            public IntPtr Name, Value;
        }

        internal struct IceServer
        {
            public IntPtr Url, Username, Credential;
        }

        internal struct Options
        {
            public IntPtr StructSize, Name, Token, Scene, SceneFile;
            public int Match, Create;
            public IntPtr Code, Properties, PropertyCount;
            [MarshalAs(UnmanagedType.I1)] public bool Listed;
            public int Interfaces;
            public IntPtr IceServers, IceServerCount;
            public int Budget, UploadLimit, RelayLimit;
            public IntPtr Link;
            public double SendRate, FitnessBias, Delay;
            public IntPtr Focus;
            public Smoothing Smoothing;
            public int TickRate, MinHosts;
            public double HostShare, CellSize;
            public IntPtr Precision, Rules, Engine;
            [MarshalAs(UnmanagedType.I1)] public bool NoPhysics;
            public IntPtr User, OnTick, Grant, Validator;
        }

        internal struct RoomInfo
        {
            public IntPtr StructSize, Name;
            public int Peers, Size;
            public IntPtr Properties, PropertyCount;
            [MarshalAs(UnmanagedType.I1)] public bool Listed, Closed;
        }

        internal struct Contact
        {
            public IntPtr A, B;
            public Vec3 Pos, Normal;
            public double Impulse;
            [MarshalAs(UnmanagedType.I1)] public bool Began, Sensor, Mine;
        }

        internal struct Evidence
        {
            public IntPtr Rule;
            public double Measured, Limit, FromTime, ToTime;
            public Motion From, To;
            public Names Voters;
        }

        internal struct Event
        {
            public IntPtr StructSize;
            public EventKind Kind;
            public int Id;
            public IntPtr Object, Peer, Parent, Key, Player, Data, DataSize;
            public ulong Question;
            public IntPtr Message;
            public ErrorCode Error;
            public int Bytes, Total;
            [MarshalAs(UnmanagedType.I1)] public bool Held;
            public IntPtr Contact, Evidence, Room;
        }

        internal struct Status
        {
            public IntPtr StructSize, Name;
            public double Time, FrameTime, Clock, NextTick, CellSize;
            public int TickRate;
            [MarshalAs(UnmanagedType.I1)] public bool Ready;
        }

        internal struct Object
        {
            public IntPtr StructSize;
            public int Id, Seat;
            public IntPtr Owner, Parent, Ground;
            public Pose Shown;
            public double ShownTime;
            public Motion Motion;
            public double Throttle, Steer, Brake;
            public Vec3 Walk;
            public double Turn;
            public IntPtr Data, DataSize;
            public ushort State;
            [MarshalAs(UnmanagedType.I1)] public bool Mine, Held, Asleep, IsStatic, Grounded, Crouch, Simulated, InInterest;
        }

        internal struct Body
        {
            public IntPtr StructSize, Name, Json;
            public Vec3 Box;
            public double Sphere, CapsuleRadius, CapsuleLength;
            public IntPtr Points, PointCount, Triangles, TriangleCount;
            public Motion Motion;
            public double Mass, Friction, Restitution, LinearDamping, AngularDamping;
            [MarshalAs(UnmanagedType.I1)] public bool IsStatic, Kinematic, Sensor, Asleep, NoGravity, Vehicle, Character;
        }

        internal struct Probe
        {
            public IntPtr StructSize;
            public Vec3 Box;
            public double Sphere, CapsuleRadius, CapsuleLength;
            public IntPtr Points, PointCount;
            public Quat Rot;
            public Names Ignore;
        }

        internal struct Hit
        {
            public IntPtr StructSize, Object;
            public Vec3 Pos, Normal;
            public double Share, Time;
        }

        internal struct LinkStats
        {
            public IntPtr StructSize, Path, Via;
            public double Rtt, Jitter, Loss, Rate;
            public ulong BytesSent, BytesReceived, PacketsLost, PacketsMissed, LatePackets;
            public double Delay, Extrapolated, Correction, MaxCorrection;
            [MarshalAs(UnmanagedType.I1)] public bool Linked, IsNear, Hub;
        }

        internal struct Engine
        {
            public IntPtr StructSize, User, Add, Remove, SetState, GetState, Step, Contacts, Contact, Moved, CastStatic;
        }
    }
}
