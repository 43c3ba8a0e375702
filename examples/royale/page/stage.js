// The island, its sky and its storm, and the sparks that fly there.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { element } from "./dom.js";

/** @import { Vec3 } from "@baton/baton" */
/** @import { RoundNow } from "../game/round.js" */

/** With ?fast in the address there are no shadows, and fewer pixels. */
const FAST = new URLSearchParams(location.search).has("fast");
const HAZE = "#c9efff";
const SUN = new THREE.Vector3(-30, 50, -25);
const SPARK = new THREE.IcosahedronGeometry(1);
const TRACER = new THREE.BoxGeometry(0.07, 0.07, 1).translate(0, 0, 0.5);

/** A texture that fades from top to bottom. @param {string[]} colours */
function gradient(...colours) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 1, height: 128 });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const fillStyle = pen.createLinearGradient(0, 0, 0, 128);
  colours.forEach((colour, i) => fillStyle.addColorStop(i / (colours.length - 1), colour));
  Object.assign(pen, { fillStyle }).fillRect(0, 0, 1, 128);
  return Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
}

export class Stage {
  scene = new THREE.Scene();
  camera = new THREE.PerspectiveCamera(60, 1, 0.3, 1000);
  #renderer = new THREE.WebGLRenderer({ canvas: element("stage"), antialias: !FAST });
  #sun = new THREE.DirectionalLight("#fff4dd", 1.7);
  #storm = new THREE.Mesh(
    new THREE.CylinderGeometry(1, 1, 26, 64, 1, true).translate(0, 12, 0),
    new THREE.MeshBasicMaterial({ map: gradient("#b04dff00", "#b04dff58", "#9d2fffc0"), transparent: true, side: THREE.DoubleSide, depthWrite: false, fog: false }),
  );
  /** @type {Set<{mesh: THREE.Mesh<THREE.BufferGeometry, THREE.Material>, vel: THREE.Vector3, life: number, left: number}>} */
  #effects = new Set();

  constructor() {
    this.#renderer.shadowMap.enabled = !FAST;
    this.#sun.castShadow = true;
    Object.assign(this.#sun.shadow, { normalBias: 0.12, mapSize: new THREE.Vector2(2048, 2048) });
    Object.assign(this.#sun.shadow.camera, { left: -55, right: 55, top: 55, bottom: -55 });
    const sky = new THREE.Mesh(
      new THREE.SphereGeometry(700, 12, 6, 0, 2 * Math.PI, 0, 1.6),
      new THREE.MeshBasicMaterial({ map: gradient("#2f8cf0", "#2f8cf0", "#3f9ff5", "#62bcff", HAZE), side: THREE.BackSide, fog: false }),
    );
    const sea = new THREE.Mesh(
      new THREE.CircleGeometry(700, 24).rotateX(-Math.PI / 2),
      new THREE.MeshBasicMaterial({ color: "#2cc3f0" }),
    );
    this.scene.background = new THREE.Color(HAZE);
    this.scene.fog = new THREE.Fog(HAZE, 70, 420);
    this.scene.add(sky, sea, this.#storm, this.#sun, this.#sun.target, new THREE.HemisphereLight("#e6f3ff", "#e3d2bd", 2.1));
    const white = new THREE.MeshLambertMaterial({ emissive: "#9fb4cc", flatShading: true, fog: false });
    for (let i = 0; i < 48; i++) {
      const [cloud, puff] = [Math.floor(i / 3), new THREE.Mesh(SPARK, white)];
      puff.position.setFromCylindricalCoords(230, cloud * 2.4 + (i % 3) * 0.06, 45 + ((cloud * 17) % 40));
      puff.scale.set(16, i % 3 === 1 ? 10 : 6, 16);
      this.scene.add(puff);
    }
    addEventListener("resize", () => this.#resize());
    this.#resize();
  }

  /** @param {string} url */
  async loadIsland(url) {
    const { scene } = await new GLTFLoader().loadAsync(url);
    const material = new THREE.MeshLambertMaterial({ vertexColors: true, flatShading: true });
    scene.traverse((part) => Object.assign(part, { material, castShadow: true, receiveShadow: true }));
    this.scene.add(scene);
  }

  #resize() {
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, FAST ? 1 : 2));
    this.#renderer.setSize(innerWidth, innerHeight, false);
    Object.assign(this.camera, { aspect: innerWidth / innerHeight, fov: innerWidth > innerHeight ? 58 : 80 }).updateProjectionMatrix();
  }

  /** @type {(from: Vec3, to: Vec3, colour: string) => void} */
  tracer(from, to, colour) {
    const mesh = this.#effect(TRACER, colour, from, 0.14);
    mesh.lookAt(...to);
    mesh.scale.z = mesh.position.distanceTo(new THREE.Vector3(...to));
  }

  /** @type {(at: Vec3, colours: string[], size: number) => void} */
  burst(at, colours, size) {
    for (let i = 0; i < 4 + 6 * size; i++) {
      const vel = new THREE.Vector3().randomDirection().multiplyScalar(3 + 2 * size);
      this.#effect(SPARK, colours[i % colours.length], at, 0.3 + 0.12 * size, vel).scale.setScalar(Math.sqrt(size) * (0.08 + 0.3 * Math.random()));
    }
  }

  /** @type {(shape: THREE.BufferGeometry, color: string, at: Vec3, life: number, vel?: THREE.Vector3) => THREE.Mesh} */
  #effect(shape, color, at, life, vel = new THREE.Vector3()) {
    const mesh = new THREE.Mesh(shape, new THREE.MeshBasicMaterial({ color, transparent: true }));
    mesh.position.fromArray(at);
    this.scene.add(mesh);
    this.#effects.add({ mesh, vel, life, left: life });
    return mesh;
  }

  /** @type {(elapsed: number, round?: RoundNow) => void} */
  draw(elapsed, round) {
    this.#storm.visible = Boolean(round);
    if (round) {
      this.#storm.position.fromArray(round.centre);
      this.#storm.scale.set(round.safeRadius + 0.01, 1, round.safeRadius + 0.01);
    }
    // Shadows are cast only in front of the camera. Moving them in steps keeps their edges still.
    const { position } = this.#sun.target;
    this.camera.getWorldDirection(position).multiplyScalar(35).add(this.camera.position).setY(0).divideScalar(8).round().multiplyScalar(8);
    this.#sun.position.addVectors(position, SUN);
    this.#renderer.render(this.scene, this.camera);

    for (const effect of this.#effects) {
      effect.left -= elapsed;
      effect.mesh.position.addScaledVector(effect.vel, elapsed);
      effect.mesh.material.opacity = Math.min(1, (2 * effect.left) / effect.life);
      if (effect.left > 0) continue;
      effect.mesh.removeFromParent().material.dispose();
      this.#effects.delete(effect);
    }
  }
}
