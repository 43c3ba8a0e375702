// Every sound is one tone that slides.

/** @satisfies {Record<string, [OscillatorType, from: number, to: number, seconds: number]>} */
const SOUNDS = {
  shot: ["square", 620, 90, 0.1],
  boom: ["sawtooth", 130, 20, 0.6],
  hit: ["sine", 1300, 1500, 0.08],
  hurt: ["sawtooth", 220, 110, 0.2],
  loot: ["triangle", 440, 1320, 0.25],
  out: ["triangle", 900, 120, 0.5],
};

/** @type {AudioContext | undefined} */
let audio;
// A browser allows sound only after a gesture.
for (const type of ["pointerup", "keydown"]) addEventListener(type, () => (audio ??= new AudioContext()));

/** @type {(name: keyof typeof SOUNDS, metresAway?: number) => void} */
export function play(name, metresAway = 0) {
  if (!audio || metresAway > 60) return;
  const [type, from, to, seconds] = SOUNDS[name];
  const [start, end] = [audio.currentTime, audio.currentTime + seconds];
  const tone = new OscillatorNode(audio, { type });
  const volume = new GainNode(audio);
  tone.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, end);
  volume.gain.setValueAtTime(0.8 / (10 + metresAway), start).exponentialRampToValueAtTime(0.001, end);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(end);
}
