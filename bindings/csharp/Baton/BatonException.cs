using System;

namespace Baton
{
    /// <summary>The cause of an error. baton.h explains each, and a later library may add more.</summary>
    public enum ErrorCode
    {
        Invalid = 1, StaleHandle, Internal, NotReady, Closed, Removed, Unknown, NameTaken, Taken, NotOwner,
        Unsuitable, Range, Full, Busy, Timeout, OtherScene, Unreachable,
        Version, Origin, Token, Replaced, RoomFull, RoomClosed, NoRoom, ServerFull, Rate, Draining,
    }

    /// <summary>A call could not be carried out, and changed nothing. Or an event reports a fault.</summary>
    public sealed class BatonException : Exception
    {
        public ErrorCode Code { get; }

        internal BatonException(ErrorCode code, string message) : base(message) { Code = code; }
    }
}
