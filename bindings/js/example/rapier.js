// Rapier as a room's engine. Copy this file, and add what your game's bodies need.
/** @import { BodyState, Engine, FullBody, Quat, Shape, Vec3 } from "@baton/baton" */
import RAPIER from "@dimforge/rapier3d-compat";

await RAPIER.init();

/** @param {Vec3} v */
const vector = ([x, y, z]) => ({ x, y, z });
/** @param {Quat} q */
const rotation = ([x, y, z, w]) => ({ x, y, z, w });
/** @type {(v: RAPIER.Vector) => Vec3} */
const array = ({ x, y, z }) => [x, y, z];

/** @param {Shape} shape */
function colliderOf({ box, sphere, capsule, hull, mesh }) {
  if (box) return RAPIER.ColliderDesc.cuboid(box[0] / 2, box[1] / 2, box[2] / 2);
  if (sphere) return RAPIER.ColliderDesc.ball(sphere);
  if (capsule) return RAPIER.ColliderDesc.capsule(capsule.length / 2, capsule.radius);
  if (hull) return RAPIER.ColliderDesc.convexHull(new Float32Array(hull.flat()));
  return mesh && RAPIER.ColliderDesc.trimesh(new Float32Array(mesh.vertices.flat()), new Uint32Array(mesh.triangles.flat()));
}

/** @implements {Engine} */
export class RapierEngine {
  world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  /** @type {Map<number, RAPIER.RigidBody>} */
  #bodies = new Map();
  /** The pairs that touch, by "a b". @type {Map<string, [number, number]>} */
  #touching = new Map();
  #events = new RAPIER.EventQueue(true);

  /** @param {number} id */
  #body(id) {
    return /** @type {RAPIER.RigidBody} */ (this.#bodies.get(id));
  }

  /** @type {(id: number, body: FullBody) => void} */
  add(id, body) {
    const collider = colliderOf(body);
    if (!collider || body.shapes) throw new Error("this game's bodies are one box, sphere, capsule, hull or mesh");
    const { dynamic, fixed, kinematicVelocityBased } = RAPIER.RigidBodyDesc;
    const description = (body.kinematic ? kinematicVelocityBased() : body.mass > 0 ? dynamic() : fixed())
      .setTranslation(...body.pos)
      .setRotation(rotation(body.rot))
      .setLinvel(...body.vel)
      .setAngvel(vector(body.spin))
      .setLinearDamping(body.linear_damping ?? 0)
      .setAngularDamping(body.angular_damping ?? 0)
      .setUserData(id);
    collider.setMass(body.mass).setFriction(body.friction).setRestitution(body.restitution).setActiveEvents(RAPIER.ActiveEvents.COLLISION_EVENTS);
    this.#bodies.set(id, this.world.createRigidBody(description));
    this.world.createCollider(collider, this.#body(id));
  }

  /** @param {number} id */
  remove(id) {
    this.world.removeRigidBody(this.#body(id));
    this.#bodies.delete(id);
    for (const [key, pair] of this.#touching) if (pair.includes(id)) this.#touching.delete(key);
  }

  /** @type {(id: number, state: BodyState) => void} */
  setState(id, { pos, rot, vel, spin, asleep }) {
    const body = this.#body(id);
    body.setTranslation(vector(pos), !asleep);
    body.setRotation(rotation(rot), !asleep);
    body.setLinvel(vector(vel), !asleep);
    body.setAngvel(vector(spin), !asleep);
    if (asleep) body.sleep();
  }

  /** @type {(id: number) => BodyState} */
  state(id) {
    const body = this.#body(id);
    const { x, y, z, w } = body.rotation();
    return { pos: array(body.translation()), rot: [x, y, z, w], vel: array(body.linvel()), spin: array(body.angvel()), asleep: body.isSleeping() };
  }

  /** @param {number} seconds */
  step(seconds) {
    this.world.timestep = seconds;
    this.world.step(this.#events);
    this.#events.drainCollisionEvents((first, second, began) => {
      const [a, b] = [first, second].map((collider) => this.world.getCollider(collider)?.parent()?.userData);
      if (typeof a !== "number" || typeof b !== "number") return; // One was removed.
      const key = `${Math.min(a, b)} ${Math.max(a, b)}`;
      if (began) this.#touching.set(key, [a, b]);
      else this.#touching.delete(key);
    });
  }

  contacts() {
    return this.#touching.values();
  }

  /** @type {Required<Engine>["contact"]} */
  contact(a, b) {
    /** @type {ReturnType<Required<Engine>["contact"]>} */
    const touch = { pos: array(this.#body(a).translation()), normal: [0, 1, 0], impulse: 0 };
    this.world.contactPair(this.#body(a).collider(0), this.#body(b).collider(0), (manifold, flipped) => {
      const { x, y, z } = manifold.normal();
      const point = manifold.solverContactPoint(0);
      touch.normal = flipped ? [-x, -y, -z] : [x, y, z];
      if (point) touch.pos = array(point);
      for (let i = 0; i < manifold.numContacts(); i++) touch.impulse += manifold.contactImpulse(i);
    });
    return touch;
  }

  /** @type {Required<Engine>["castStatic"]} */
  castStatic(_id, from, to) {
    const ray = new RAPIER.Ray(vector(from), vector([to[0] - from[0], to[1] - from[1], to[2] - from[2]]));
    const hit = this.world.castRayAndGetNormal(ray, 1, true, RAPIER.QueryFilterFlags.ONLY_FIXED);
    return hit ? { pos: array(ray.pointAt(hit.timeOfImpact)), normal: array(hit.normal) } : undefined;
  }
}
