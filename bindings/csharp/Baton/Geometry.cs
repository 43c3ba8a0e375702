using System.Runtime.InteropServices;

namespace Baton
{
    /// <summary>A point or a vector, in metres. Y is up, axes are right-handed, and a vehicle faces +Z.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Vec3
    {
        public double X, Y, Z;

        public Vec3(double x, double y, double z) { X = x; Y = y; Z = z; }

        public override string ToString() => $"({X}, {Y}, {Z})";
    }

    /// <summary>A rotation. All zeros means none.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Quat
    {
        public double X, Y, Z, W;

        public Quat(double x, double y, double z, double w) { X = x; Y = y; Z = z; W = w; }

        public override string ToString() => $"({X}, {Y}, {Z}, {W})";
    }

    /// <summary>Where something is, and how it is turned.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Pose
    {
        public Vec3 Pos;
        public Quat Rot;

        public Pose(Vec3 pos, Quat rot = default(Quat)) { Pos = pos; Rot = rot; }
    }

    /// <summary>A pose, with its velocity and its spin along the world's axes.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Motion
    {
        public Vec3 Pos;
        public Quat Rot;
        public Vec3 Vel, Spin;
    }

    /// <summary>The poses to draw in one frame, by object id. It lasts until the next <see cref="Room.GetPoses"/>.</summary>
    public struct Poses
    {
        /// <summary>The numbers in one pose: x, y, z, and the rotation's x, y, z, w.</summary>
        public const int Stride = 7;

        /// <summary>An object's pose starts at Stride times its id. A free id's is all zeros.</summary>
        public readonly float[] Numbers;

        /// <summary>One more than the highest id.</summary>
        public readonly int Count;

        internal Poses(float[] numbers, int count) { Numbers = numbers; Count = count; }

        public Pose this[int id]
        {
            get
            {
                if (id < 0 || id >= Count) throw new System.ArgumentOutOfRangeException(nameof(id));
                float[] n = Numbers;
                int at = id * Stride;
                return new Pose(new Vec3(n[at], n[at + 1], n[at + 2]), new Quat(n[at + 3], n[at + 4], n[at + 5], n[at + 6]));
            }
        }
    }
}
