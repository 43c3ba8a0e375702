using System;
using static Baton.Native;

namespace Baton
{
    /// <summary>JSON values by key, the room's or one player's. Any peer may change them, and a change shows here at once.</summary>
    public sealed class Values
    {
        readonly Handle room;
        readonly byte[] player;

        internal Values(Handle room, string player) { this.room = room; this.player = Utf8(player); }

        /// <summary>Sets a value. Of two peers' at once, the later stands. Null deletes it.</summary>
        public void PutJson(string key, string json) => Check(baton_put(room, player, Utf8(key), Utf8(json)));
        public void Put(string key, string text) => Check(baton_put_text(room, player, Utf8(key), Utf8(text)));
        public void Put(string key, double number) => Check(baton_put_number(room, player, Utf8(key), number));
        public void Put(string key, bool flag) => PutJson(key, flag ? "true" : "false");
        public void Delete(string key) => PutJson(key, null);

        /// <summary>Adds to a number, which starts at zero. Every peer's additions count.</summary>
        public void Add(string key, double amount) => Check(baton_add(room, player, Utf8(key), amount));

        /// <summary>Returns null if there is no such value.</summary>
        public string GetJson(string key)
        {
            Check(baton_get(room, player, Utf8(key), out IntPtr json));
            return Text(json);
        }

        /// <summary>Returns null if there is no such value, and throws if it is not text.</summary>
        public string GetText(string key)
        {
            Check(baton_get_text(room, player, Utf8(key), out IntPtr text));
            return Text(text);
        }

        /// <summary>Returns zero if there is no such value, and throws if it is not a number.</summary>
        public double GetNumber(string key)
        {
            Check(baton_get_number(room, player, Utf8(key), out double number));
            return number;
        }

        public string[] GetKeys()
        {
            Check(baton_get_keys(room, player, out Names keys));
            return keys.ToArray();
        }
    }
}
