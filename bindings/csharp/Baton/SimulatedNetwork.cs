using System;
using static Baton.Native;

namespace Baton
{
    /// <summary>A whole room in virtual time, with no sockets, for tests. The same seed and the same calls give the same run.</summary>
    public sealed class SimulatedNetwork : IDisposable
    {
        readonly Handle network;

        public SimulatedNetwork(ulong seed = 1)
        {
            Prepare();
            Check(baton_simulate(seed, out network));
        }

        /// <summary>Adds a peer. The options for the signal server and ICE play no part.</summary>
        public Room Join(Options options) =>
            new Room(options, (ref Native.Options o, out Handle room) => baton_network_join(network, ref o, out room));

        /// <summary>Lets time pass, such as a frame's. Update each room afterwards.</summary>
        public void Advance(double seconds) => Check(baton_network_advance(network, seconds));

        /// <summary>Sets every link that has no setting of its own, or with names one direction of one.</summary>
        public void SetLink(Link link, string from = null, string to = null)
        {
            link.StructSize = SizeOf<Link>();
            Check(baton_network_set_link(network, Utf8(from), Utf8(to), ref link));
        }

        public void Cut(string a, string b) => Check(baton_network_cut(network, Utf8(a), Utf8(b)));
        /// <summary>Mends every cut.</summary>
        public void Heal() => Check(baton_network_heal(network));
        /// <summary>Stops a peer with no goodbye.</summary>
        public void Crash(string peer) => Check(baton_network_crash(network, Utf8(peer)));

        /// <summary>Its rooms must be disposed too.</summary>
        public void Dispose() => baton_network_close(network); // it fails only the second time
    }
}
