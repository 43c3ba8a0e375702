// Dresses a vehicle's box as a car.

/** @import {Vec, Pose} from "./math.js" */
/** @import {Part} from "./parts.js" */
/** @import {Wheels} from "./wire.js" */
import { TYRE, faceted } from "./geometry.js";
import { wrap } from "./hull.js";
import { IDENTITY, UP, clamp, heading, inverse, multiply, rotate, sub, turn, wrapAngle } from "./math.js";
import { CENTRED, Finish, box, solid } from "./parts.js";

const CABIN = faceted(
  wrap([-1, 1].flatMap((x) => /** @type {Vec[]} */ ([[x, 0, -1], [x, 0, 1], [x * 0.84, 1, -0.62], [x * 0.84, 1, 0.3]]))),
);

/** @type {Record<string, Vec>} */
const COLOURS = { glass: [0.012, 0.02, 0.035], head: [1, 0.95, 0.8], tail: [0.35, 0.005, 0.005], rubber: [0.018, 0.018, 0.022] };

/** @type {(part: Part, pos: Vec, colour?: Vec) => Part} */
const at = (part, pos, colour) => ({ ...part, pose: { pos, rot: IDENTITY }, colour });

/** Car works out the wheels from how the car moves, so that they turn in recordings too. */
export class Car {
  /** @type {Pose | undefined} */
  #last;
  #roll = 0;
  #steer = 0;

  /**
   * @param {Vec} size
   * @param {Wheels} wheels
   */
  constructor([width, height, length], wheels) {
    this.wheels = wheels;
    this.length = length;
    const [top, cabin] = [height / 2, width * 0.24];
    const lamp = box([width * 0.22, height * 0.22, length * 0.02], Finish.LAMP);
    /** The first is the box that collides. */
    this.bodywork = [
      box([width, height, length], Finish.PAINT, Math.min(width, height, length) * 0.22),
      at({ ...solid(CABIN, Finish.PAINT), core: [width * 0.42, cabin, length * 0.29] }, [0, top, -length * 0.07], COLOURS.glass),
      at(box([width * 0.73, cabin * 0.14, length * 0.285], Finish.PAINT, cabin * 0.06), [0, top + cabin, -length * 0.116]),
      ...[-0.29, 0.29].flatMap((x) => [
        at(lamp, [x * width, height * 0.1, length * 0.494], COLOURS.head),
        at(lamp, [x * width, height * 0.1, -length * 0.494], COLOURS.tail),
      ]),
    ];
    const { radius } = wheels;
    /** @type {Part} */
    this.tyre = { geometry: TYRE, core: [radius * 0.5, radius, radius], radius: 0, finish: Finish.TYRE, pose: CENTRED, colour: COLOURS.rubber };
  }

  /** Returns the car's parts, now that it has come to a pose. @param {Pose} pose */
  parts(pose) {
    const { frontLeft: [x, y, z], radius, maxSteer } = this.wheels;
    const last = this.#last ?? pose;
    const ahead = rotate(inverse(pose.rot), sub(pose.pos, last.pos))[2];
    if (Math.abs(ahead) > radius / 100) {
      const bend = wrapAngle(heading(pose.rot) - heading(last.rot)) / ahead;
      const steer = clamp(Math.atan(bend * 2 * z), -maxSteer, maxSteer);
      this.#steer += (steer - this.#steer) * Math.min(Math.abs(ahead) / radius, 1);
    }
    this.#roll += ahead / radius;
    this.#last = pose;
    const rear = turn([1, 0, 0], this.#roll);
    const front = multiply(turn(UP, this.#steer), rear);
    /** @type {Pose[]} */
    const wheels = [
      { pos: [x, y, z], rot: front }, { pos: [-x, y, z], rot: front },
      { pos: [x, y, -z], rot: rear }, { pos: [-x, y, -z], rot: rear },
    ];
    return [...this.bodywork, ...wheels.map((wheel) => ({ ...this.tyre, pose: wheel }))];
  }
}
