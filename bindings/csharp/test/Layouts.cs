using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Baton.Tests
{
    /// <summary>Holds the wrapper's declarations to what the C compiler made of baton.h.</summary>
    static class Layouts
    {
        const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

        static readonly string[] unwrapped = { "baton_build", "baton_error_name", "baton_event_name", "baton_shown", "baton_room", "baton_network" };

        public static void Check(string abiFile)
        {
            foreach (string line in File.ReadAllLines(abiFile))
            {
                string[] words = line.Split(' ');
                if (!unwrapped.Contains(words[1]) && !Matches(line, words)) throw new Exception($"the wrapper does not match: {line}");
            }
        }

        static bool Matches(string line, string[] words)
        {
            switch (words[0])
            {
                case "function":
                    int parameters = line.EndsWith("()") ? 0 : line.Count(c => c == ',') + 1;
                    return typeof(Native).GetMethod(words[1], Any)?.GetParameters().Length == parameters;
                case "size":
                case "least":
                    return Marshal.SizeOf(Struct(words[1])) == int.Parse(words[2]);
                case "field":
                    return (int)Marshal.OffsetOf(Struct(words[1]), Pascal(words[2])) == int.Parse(words[3]);
                default:
                    Type kind = words[1].StartsWith("BATON_ERROR_") ? typeof(ErrorCode) : words[1].StartsWith("BATON_EVENT_") ? typeof(EventKind) : null;
                    return kind == null || Enum.GetName(kind, int.Parse(words[2])) == Pascal(words[1].Substring("BATON_ERROR_".Length));
            }
        }

        static Type Struct(string name)
        {
            name = Pascal(name.Substring("baton_".Length));
            return typeof(Native).GetNestedType(name, Any) ?? typeof(Room).Assembly.GetType("Baton." + name, true);
        }

        static string Pascal(string name) => string.Concat(name.Split('_').Select(w => char.ToUpperInvariant(w[0]) + w.Substring(1).ToLowerInvariant()));
    }
}
