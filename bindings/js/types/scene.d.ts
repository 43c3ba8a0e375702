// Scenes and bodies, spelt as in a scene file. Units are metres, kilograms, seconds and radians, and y is up.

/** A vector or a point: x, y, z. */
export type Vec3 = [x: number, y: number, z: number];
/** A rotation: x, y, z, w. */
export type Quat = [x: number, y: number, z: number, w: number];
/** What JSON can spell. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json | undefined };

/** A room's starting world. */
export interface Scene {
  version?: number;
  /** In m/s². The default is 9.81 downwards. */
  gravity?: Vec3;
  /** Lets bodies at rest fall asleep. The default is true. */
  sleep?: boolean;
  /** The solver's substeps a step. The default makes 240 a second. */
  substeps?: number;
  bodies?: Body[];
  /** The room's starting values. */
  values?: Record<string, Json>;
}

/** A solid or a surface. Set one field. */
export interface Shape {
  /** A box's full edge lengths. */
  box?: Vec3;
  /** A ball's radius. */
  sphere?: number;
  /** A cylinder along y with round caps. The length is between the centres of the caps. */
  capsule?: { radius: number; length: number };
  /** The points round which a convex shape is wrapped. */
  hull?: Vec3[];
  /** One-sided triangles, anticlockwise as seen from outside, for static bodies. */
  mesh?: { vertices: Vec3[]; triangles: [number, number, number][] };
  /** Terrain, for static bodies. The rows follow each other along z, and each runs along x. */
  height_field?: { cell: [number, number]; heights: number[][] };
  /** The URL of a `.gltf` or `.glb` file, in a scene only. It becomes a `mesh`, or on a moving body a `hull`. */
  model?: string;
}

/** How a shape meets others. */
export interface Material {
  /** The default is 0.6. */
  friction?: number;
  /** The share of its speed that it keeps in a bounce. */
  restitution?: number;
  /** The collision layers that it is on. The default is layer 0. */
  layers?: number[];
  /** The layers that it collides with. The default is all. */
  mask?: number[];
  /** It reports what enters it, and does not collide. */
  sensor?: boolean;
}

/** One shape of several on a body, placed in the body's frame. */
export interface Part extends Shape, Material {
  pos?: Vec3;
  rot?: Quat;
}

/** Some of the world's axes. */
export type Axes = "x" | "y" | "z" | "xy" | "xz" | "yz" | "xyz";

/** The description of an object. */
export interface Body extends Shape, Material {
  /** Unique in the room, and at most 64 bytes. One is made up if it is missing. */
  name?: string;
  shapes?: Part[];
  /** It has no shape, is weightless and collides with nothing. */
  point?: boolean;
  /** The default is 1. With 0 the body is static. */
  mass?: number;
  /** It keeps its velocity and spin, whatever it meets. */
  kinematic?: boolean;
  center_of_mass?: Vec3;
  inertia?: [Vec3, Vec3, Vec3];
  pos?: Vec3;
  rot?: Quat;
  vel?: Vec3;
  spin?: Vec3;
  asleep?: boolean;
  linear_damping?: number;
  angular_damping?: number;
  gyroscopic?: boolean;
  no_gravity?: boolean;
  no_sleep?: boolean;
  lock_position?: Axes;
  lock_rotation?: Axes;
  /** Makes a box or a hull a four-wheeled car that faces +z. */
  vehicle?: Vehicle;
  /** Makes a capsule stay upright and walk. */
  character?: Character;
  joints?: Joint[];
  /** Who may take it from its owner: anyone (the default), whom the owner grants it, or nobody. */
  policy?: "free" | "request" | "locked";
  /** Others may push it although it is locked. */
  pushable?: boolean;
  /** The object that it starts attached to. */
  parent?: string;
  /** It leaves the room with its owner. */
  transient?: boolean;
  /** 16 bits for the game's own use. */
  state?: number;
  /** Up to 256 bytes for the game's own use. */
  data?: string | { base64: string };
}

/** A car's tuning. What is left out suits its shape. */
export interface Vehicle {
  track?: number;
  wheelbase?: number;
  mount_height?: number;
  wheel_radius?: number;
  travel?: number;
  spring_rate?: number;
  spring_damping?: number;
  acceleration?: number;
  top_speed?: number;
  braking?: number;
  coasting?: number;
  max_steer?: number;
  grip?: number;
  /** The passengers' places, in the body's frame. */
  seats?: Vec3[];
}

/** A character's tuning. */
export interface Character {
  step_height?: number;
  max_slope?: number;
  acceleration?: number;
  air_acceleration?: number;
  strength?: number;
  crouch_height?: number;
  topple_speed?: number;
}

/** A joint, which ties the body that lists it to another. */
export interface Joint {
  type: "ball" | "hinge" | "distance" | "fixed" | "slider" | "cone_twist";
  to: string;
  anchor?: Vec3;
  to_anchor?: Vec3;
  axis?: Vec3;
  frame?: Quat;
  to_frame?: Quat;
  limits?: [number, number];
  motor?: { speed?: number; max_torque: number };
  collide?: boolean;
  cone?: number;
  spring?: { frequency: number; damping?: number; rest?: number };
  break_force?: number;
  break_torque?: number;
}

/** A body as the room gives it back, with the defaults that every engine needs. */
export type FullBody = Body & Required<Pick<Body, "name" | "mass" | "pos" | "rot" | "vel" | "spin" | "friction" | "restitution">>;
