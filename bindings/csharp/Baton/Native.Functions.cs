using System;
using System.Runtime.InteropServices;

namespace Baton
{
    // The functions of baton.h. An array of one stands for a pointer that may be null.
    static partial class Native
    {
        const string Library = "libbaton"; // as "baton", Windows could take an assembly Baton.dll for it
        const CallingConvention Cdecl = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = Cdecl)] static extern int baton_version();
        [DllImport(Library, CallingConvention = Cdecl)] static extern void baton_host_dotnet();
        [DllImport(Library, CallingConvention = Cdecl)] static extern IntPtr baton_error_message();
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_join(byte[] url, ref Options options, out Handle room);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_update(Handle room);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_leave(Handle room);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_close(Handle room);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_list_rooms(byte[] url, byte[] token, IntPtr properties, IntPtr count, double timeout, IntPtr found, IntPtr user);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_room_info(Handle room, ref RoomInfo info);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_set_closed(Handle room, [MarshalAs(UnmanagedType.I1)] bool closed);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_set_listed(Handle room, [MarshalAs(UnmanagedType.I1)] bool listed);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_set_properties(Handle room, IntPtr properties, IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_poll(Handle room, ref Event e);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_watch_contacts(Handle room, [MarshalAs(UnmanagedType.I1)] bool on);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_status(Handle room, ref Status status);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_peers(Handle room, out Names peers);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_hosts(Handle room, out Names hosts);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_rules(Handle room, ref Rules rules);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_objects(Handle room, out Names objects);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_poses(Handle room, out IntPtr poses, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_name(Handle room, int id, out IntPtr name);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_object(Handle room, byte[] name, ref Object o);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_shown_at(Handle room, byte[] name, double time, out Pose shown, out double shownTime);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_body(Handle room, byte[] name, ref Body body);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_wheel(Handle room, byte[] name, int index, ref Wheel wheel);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_spawn(Handle room, byte[] body, byte[] name, Motion[] motion, out int id);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_despawn(Handle room, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_set(Handle room, byte[] name, ref Motion motion);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_teleport(Handle room, byte[] name, ref Motion motion);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_set_data(Handle room, byte[] name, ushort state, byte[] data, IntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_move(Handle room, byte[] name, ref Pose pose);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_grab(Handle room, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_release(Handle room, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_enter(Handle room, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_exit(Handle room, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_drive(Handle room, byte[] name, double throttle, double steer, double brake);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_walk(Handle room, byte[] name, Vec3 vel, double turn, [MarshalAs(UnmanagedType.I1)] bool crouch);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_jump(Handle room, byte[] name, double speed);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_impulse(Handle room, byte[] name, Vec3 impulse);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_push(Handle room, byte[] name, Vec3 impulse, Vec3[] at, Vec3[] twist);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_force(Handle room, byte[] name, Vec3 force, Vec3[] at, Vec3[] torque);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_blast(Handle room, Vec3 pos, double radius, double impulse);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_attach(Handle room, byte[] name, byte[] to, ref Pose at);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_sit(Handle room, byte[] name, byte[] vehicle, int seat);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_detach(Handle room, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_joint(Handle room, byte[] name, byte[] id, byte[] joint);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_joints(Handle room, byte[] name, out IntPtr json);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_cast(Handle room, Vec3 from, Vec3 to, IntPtr probe, ref Hit hit);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_overlap(Handle room, Vec3 pos, IntPtr probe, out Names objects);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_was_at(Handle room, byte[] name, Vec3 pos, double time, double within, [MarshalAs(UnmanagedType.I1)] out bool was);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_put(Handle room, byte[] player, byte[] key, byte[] json);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_put_text(Handle room, byte[] player, byte[] key, byte[] text);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_put_number(Handle room, byte[] player, byte[] key, double number);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_add(Handle room, byte[] player, byte[] key, double amount);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get(Handle room, byte[] player, byte[] key, out IntPtr json);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_text(Handle room, byte[] player, byte[] key, out IntPtr text);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_number(Handle room, byte[] player, byte[] key, out double number);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_keys(Handle room, byte[] player, out Names keys);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_send(Handle room, byte[] to, byte[] data, IntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_ask(Handle room, byte[] to, byte[] data, IntPtr size, double timeout, out ulong question);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_answer(Handle room, ulong question, byte[] data, IntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_take(Handle room, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_save(Handle room);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_remove(Handle room, byte[] peer);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_focus(Handle room, Vec3 pos);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_set_away(Handle room, [MarshalAs(UnmanagedType.I1)] bool away);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_stats(Handle room, ref Stats stats);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_get_link_stats(Handle room, byte[] peer, ref LinkStats stats);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_set_link(Handle room, ref Link link);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_simulate(ulong seed, out Handle network);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_network_close(Handle network);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_network_join(Handle network, ref Options options, out Handle room);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_network_advance(Handle network, double seconds);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_network_set_link(Handle network, byte[] from, byte[] to, ref Link link);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_network_cut(Handle network, byte[] a, byte[] b);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_network_heal(Handle network);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern ErrorCode baton_network_crash(Handle network, byte[] peer);
    }
}
