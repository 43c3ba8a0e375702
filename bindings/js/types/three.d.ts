import type { Object3D } from "three";
import type { FullBody, Room, RoomObject } from "./index.js";

/** The three.js objects of a room. */
export interface Meshes {
  /** Puts each where its object is shown, and hides those out of interest. Call it after `room.update`. */
  update(): void;
  /** Returns the one that stands for an object. */
  get(object: RoomObject | string): Object3D | undefined;
  /** Removes them all, and stops following the room. */
  dispose(): void;
}

/** The settings of `syncMeshes`. */
export interface MeshOptions {
  /** Makes what stands for an object, or nothing for one that is not drawn. The default is `meshOf` its body. */
  create?(object: RoomObject): Object3D | null | undefined;
  /** Frees what `create` made, once it has been removed from its parent. */
  destroy?(mesh: Object3D, object: RoomObject): void;
}

/** Keeps one child of `parent` for each of a room's objects, present and future. */
export function syncMeshes(room: Room, parent: Object3D, options?: MeshOptions): Meshes;

/** Returns meshes in the shapes that a body collides with. The default material needs no light. */
export function meshOf(body: FullBody, material?: import("three").Material): Object3D;
