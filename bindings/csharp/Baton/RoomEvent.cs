using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Baton
{
    /// <summary>What an event reports. baton.h lists the fields that each sets, and a later library may add kinds.</summary>
    public enum EventKind
    {
        Ready = 1, Joined, Left, Spawned, Despawned, Owner, Revoked, Message, Error, Violation, Convicted, Removed,
        Value, Taken, Refused, Asked, Answered, Saved, Attached, Detached, JointRemoved, Contact, Progress, Room, Closed,
    }

    /// <summary>Something that happened in the room. Text that its kind does not set is empty, and the rest null or zero.</summary>
    public sealed class RoomEvent
    {
        public readonly EventKind Kind;
        /// <summary>The object's id, or -1.</summary>
        public readonly int Id;
        public readonly string Object, Peer, Parent;
        /// <summary>A value's key, or a joint's ID.</summary>
        public readonly string Key;
        /// <summary>Whose value it is, or empty for the room's.</summary>
        public readonly string Player;
        /// <summary>A message, a question, an answer, a value's JSON or a saved scene.</summary>
        public readonly byte[] Data;
        public readonly ulong Question;
        public readonly BatonException Error;
        /// <summary>How much of a level has come.</summary>
        public readonly int Bytes, Total;
        public readonly bool Held;
        public readonly Contact Contact;
        public readonly Evidence Evidence;
        public readonly RoomInfo Room;

        /// <summary>The data, read as UTF-8.</summary>
        public string Text => Encoding.UTF8.GetString(Data);

        internal RoomEvent(Native.Event e)
        {
            Kind = e.Kind; Id = e.Id; Question = e.Question; Bytes = e.Bytes; Total = e.Total; Held = e.Held;
            Object = Native.Text(e.Object); Peer = Native.Text(e.Peer); Parent = Native.Text(e.Parent);
            Key = Native.Text(e.Key); Player = Native.Text(e.Player); Data = Native.Bytes(e.Data, e.DataSize);
            if (e.Error != 0) Error = new BatonException(e.Error, Native.Text(e.Message));
            if (e.Contact != IntPtr.Zero) Contact = new Contact(Marshal.PtrToStructure<Native.Contact>(e.Contact));
            if (e.Evidence != IntPtr.Zero) Evidence = new Evidence(Marshal.PtrToStructure<Native.Evidence>(e.Evidence));
            if (e.Room != IntPtr.Zero) Room = new RoomInfo(Marshal.PtrToStructure<Native.RoomInfo>(e.Room));
        }
    }

    /// <summary>Two objects begin or cease to touch, or B enters or leaves the sensor A.</summary>
    public sealed class Contact
    {
        public readonly string A, B;
        /// <summary>As a touch begins. The normal is from A to B.</summary>
        public readonly Vec3 Pos, Normal;
        public readonly double Impulse;
        public readonly bool Began, Sensor;
        /// <summary>True on one peer only. Act on those to act once in the room.</summary>
        public readonly bool Mine;

        internal Contact(Native.Contact c)
        {
            A = Native.Text(c.A); B = Native.Text(c.B); Pos = c.Pos; Normal = c.Normal; Impulse = c.Impulse;
            Began = c.Began; Sensor = c.Sensor; Mine = c.Mine;
        }
    }

    /// <summary>What a peer was seen to do.</summary>
    public sealed class Evidence
    {
        /// <summary>Such as "speed" or "teleport".</summary>
        public readonly string Rule;
        public readonly double Measured, Limit, FromTime, ToTime;
        /// <summary>The owner's own snapshots, for a rule on motion.</summary>
        public readonly Motion From, To;
        public readonly string[] Voters;

        internal Evidence(Native.Evidence e)
        {
            Rule = Native.Text(e.Rule); Measured = e.Measured; Limit = e.Limit; FromTime = e.FromTime; ToTime = e.ToTime;
            From = e.From; To = e.To; Voters = e.Voters.ToArray();
        }
    }

    /// <summary>A room as the signal server describes it.</summary>
    public sealed class RoomInfo
    {
        /// <summary>The code of a game's room, or else the URL's path.</summary>
        public readonly string Name;
        public readonly int Peers, Size;
        /// <summary>Players write these, so show them as plain text.</summary>
        public readonly IReadOnlyDictionary<string, string> Properties;
        public readonly bool Listed, Closed;

        internal RoomInfo(Native.RoomInfo r)
        {
            Name = Native.Text(r.Name); Peers = r.Peers; Size = r.Size; Listed = r.Listed; Closed = r.Closed;
            var properties = new Dictionary<string, string>();
            foreach (var p in Native.Array<Native.Property>(r.Properties, r.PropertyCount))
                properties[Native.Text(p.Name)] = Native.Text(p.Value);
            Properties = properties;
        }
    }
}
