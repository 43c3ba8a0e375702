using System.Collections.Generic;

namespace Baton
{
    /// <summary>
    /// A game's own physics. The room adds every object to it, overwrites before each step those that other peers own,
    /// and afterwards reads back its own. A body is a small number that is used again after Remove, and is not the
    /// object's id. The methods may read the room but not change it.
    /// </summary>
    public interface IEngine
    {
        /// <summary>Makes a body. To refuse it, throw: the exception's message becomes the error's.</summary>
        void Add(int body, Body description);
        void Remove(int body);
        /// <summary>Like GetState, it is never called for a static body.</summary>
        void SetState(int body, Motion motion, bool asleep);
        Motion GetState(int body, out bool asleep);
        void Step(double dt);
        /// <summary>Adds the pairs that touched in the last step. Ownership spreads along them.</summary>
        void GetContacts(List<Pair> pairs);
    }

    /// <summary>An engine may implement this. Players who push each other then keep their momentum.</summary>
    public interface IContactDetails
    {
        /// <summary>Returns the impulse of a pair that touched, given in either order, with a point and the normal from a to b.</summary>
        double GetContact(int a, int b, out Vec3 pos, out Vec3 normal);
    }

    /// <summary>An engine may implement this. Bodies at rest then cost nothing.</summary>
    public interface IMoveTracker
    {
        /// <summary>Adds the bodies that have moved or fallen asleep since the last call, each once.</summary>
        void GetMoved(List<int> bodies);
    }

    /// <summary>An engine may implement this. Guesses of where others' objects are then stay out of static bodies.</summary>
    public interface IScenery
    {
        /// <summary>Finds the first static surface that would stop a body on a line.</summary>
        bool CastStatic(int body, Vec3 from, Vec3 to, out Vec3 pos, out Vec3 normal);
    }

    /// <summary>Two bodies that touched.</summary>
    public struct Pair
    {
        public int A, B;

        public Pair(int a, int b) { A = a; B = b; }
    }
}
