// The GLSL programs: solids and their shadows, ghosts, ribbons and the sky.

import { Finish } from "./parts.js";

const COMMON = `#version 300 es
precision highp float;
precision highp sampler2DShadow;
${Object.entries(Finish).map(([name, value]) => `const int ${name} = ${value};`).join("\n")}
uniform mat4 view;
uniform vec3 eye, sun;
const vec3 SUNLIGHT = vec3(1.0, 0.9, 0.74) * 1.25;
const vec3 ZENITH = vec3(0.12, 0.36, 0.85), HORIZON = vec3(0.7, 0.82, 0.98);

vec3 sky(vec3 towards) {
  float glare = max(dot(towards, sun), 0.0);
  return mix(HORIZON, ZENITH, 1.0 - exp(-5.0 * max(towards.y, 0.0))) + SUNLIGHT * 0.4 * pow(glare, 12.0);
}

// From light to the screen's values, with a shoulder that keeps hues.
vec3 develop(vec3 light) {
  float peak = max(light.r, max(light.g, light.b));
  float kept = peak < 0.8 ? peak : 1.0 - 0.04 / (peak - 0.6);
  return pow(light * kept / max(peak, 1e-5), vec3(1.0 / 2.2));
}
`;

const SOLID_VERTEX = `${COMMON}
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 cornerNormal;
layout(location = 2) in vec4 posRadius;
layout(location = 3) in vec4 rot;
layout(location = 4) in vec4 coreFinish;
layout(location = 5) in vec4 colourGlow;
out vec3 pos, normal, local;
flat out vec3 extent;
flat out vec4 tint;
flat out int finish;

vec3 rotate(vec3 v) { return v + 2.0 * cross(rot.xyz, cross(rot.xyz, v) + rot.w * v); }

void main() {
  vec3 core = coreFinish.xyz;
  float radius = posRadius.w;
  local = corner * core + cornerNormal * radius;
  pos = posRadius.xyz + rotate(local);
  normal = rotate(radius > 0.0 ? cornerNormal : normalize(cornerNormal / core));
  extent = core + radius;
  tint = colourGlow;
  finish = int(coreFinish.w);
  gl_Position = view * vec4(pos, 1.0);
}`;

const SURFACE = `${COMMON}
in vec3 pos, normal, local;
flat in vec3 extent;
flat in vec4 tint;
flat in int finish;
out vec4 pixel;

// How far a point on a box lies from the nearest edge.
float fromEdge() {
  vec3 inside = extent - abs(local);
  return max(min(inside.x, inside.y), min(max(inside.x, inside.y), inside.z));
}
`;

const SOLID_FRAGMENT = `${SURFACE}
uniform mat4 sunView;
uniform sampler2DShadow shadows;
uniform float shadowTexel, haze, cellSize;

float sunShare(vec3 n) {
  vec3 at = (sunView * vec4(pos + (n * 2.2 + sun) * shadowTexel, 1.0)).xyz;
  float rim = smoothstep(0.85, 1.0, max(abs(at.x), abs(at.y)));
  if (rim == 1.0 || at.z > 1.0) return 1.0;
  at = at * 0.5 + 0.5;
  vec2 texel = 1.0 / vec2(textureSize(shadows, 0));
  float lit = 0.0;
  for (int x = -1; x <= 1; x++) {
    for (int y = -1; y <= 1; y++) lit += textureLod(shadows, at + vec3(vec2(x, y) * texel, 0), 0.0);
  }
  return mix(lit / 9.0, 1.0, rim);
}

// Lines so many pixels wide, which fade before they crowd.
float grid(vec2 at, vec2 perPixel, float spacing, float width) {
  vec2 pixels = abs(fract(at / spacing + 0.5) - 0.5) * spacing / perPixel;
  vec2 line = clamp(width * 0.5 + 0.5 - pixels, 0.0, 1.0) * smoothstep(2.0, 12.0, spacing / perPixel);
  return max(line.x, line.y);
}

vec3 ground(vec3 colour, vec3 n, vec2 perPixel) {
  float level = smoothstep(0.5, 0.8, n.y);
  colour *= 1.0 + level * clamp(-2.0 * n.z, -0.4, 0.4); // or gentle hills would look flat
  colour *= 1.0 - level * max(0.12 * grid(pos.xz, perPixel, 2.0, 1.0), 0.26 * grid(pos.xz, perPixel, 10.0, 1.2));
  if (cellSize == 0.0) return colour;
  vec2 cell = floor(pos.xz / cellSize + 0.5);
  colour *= mix(vec3(1), vec3(0.78, 0.9, 1.0), level * mod(cell.x + cell.y, 2.0));
  return mix(colour, vec3(0.02, 0.16, 0.5), level * grid(pos.xz + cellSize / 2.0, perPixel, cellSize, 3.0));
}

void main() {
  vec3 n = normalize(gl_FrontFacing ? normal : -normal), toEye = normalize(eye - pos);
  vec2 perPixel = fwidth(pos.xz) + 1e-6;
  float blur = length(fwidth(local)) * 0.5 + 1e-6;
  vec3 colour = tint.rgb;
  float gloss = 0.15;
  if (finish == GROUND) {
    colour = ground(colour, n, perPixel);
    gloss = 0.0;
  } else if (finish == CRATE) {
    float frame = 0.22 * min(min(extent.x, extent.y), min(extent.z, 1.0)), edge = fromEdge();
    colour *= mix(1.0, mix(0.5, 0.72, smoothstep(frame, frame * 1.8, edge)), smoothstep(frame - blur, frame + blur, edge));
  } else if (finish == BALL) {
    colour = mix(vec3(0.8), colour, smoothstep(-blur, blur, abs(local.y) - extent.x * 0.2));
    gloss = 0.7;
  } else if (finish == PAINT) {
    gloss = 1.0;
  } else if (finish == TYRE && length(local.yz) < extent.y * 0.62) {
    bool spoke = abs(length(local.yz) / extent.y - 0.36) > 0.17 || sin(5.0 * atan(local.y, local.z)) > 0.0;
    colour = vec3(spoke ? 0.6 : 0.03);
  }

  float facing = max(dot(n, sun), 0.0), sunlit = facing > 0.0 ? sunShare(n) : 0.0;
  vec3 ambient = mix(vec3(0.3, 0.29, 0.29), vec3(0.33, 0.39, 0.5), n.y * 0.5 + 0.5);
  // Less of the sky reaches the foot of a wall.
  ambient *= 1.0 - 0.45 * exp(-2.5 * abs(pos.y)) * (1.0 - max(n.y, 0.0));
  vec3 light = colour * (ambient + SUNLIGHT * facing * sunlit);
  light += SUNLIGHT * sunlit * gloss * 0.25 * pow(max(dot(n, normalize(sun + toEye)), 0.0), 120.0);
  light += sky(reflect(-toEye, n)) * gloss * (0.02 + 0.3 * pow(1.0 - max(dot(n, toEye), 0.0), 5.0));
  light = finish == LAMP ? colour * 1.5 : light + tint.a * (colour * 0.5 + 0.035);
  float far = distance(eye, pos) * haze;
  pixel = vec4(develop(mix(sky(-toEye), light, exp(-far * far * far))), 1.0);
}`;

const GHOST_FRAGMENT = `${SURFACE}
void main() {
  float blur = length(fwidth(local)) + 1e-6;
  float outline = finish == CRATE || finish == PAINT
    ? 1.0 - smoothstep(0.0, blur * 1.2, fromEdge() - 0.05 * min(extent.x, extent.y))
    : pow(1.0 - abs(dot(normalize(normal), normalize(eye - pos))), 3.0);
  pixel = vec4(develop(tint.rgb * 1.2 + 0.03), mix(0.13, 0.8, outline) * tint.a);
}`;

const RIBBON_VERTEX = `${COMMON}
layout(location = 0) in vec3 pos;
layout(location = 1) in vec4 colour;
out vec4 tint;
void main() {
  tint = vec4(develop(colour.rgb), colour.a);
  gl_Position = view * vec4(pos, 1.0);
}`;

const RIBBON_FRAGMENT = `${COMMON}
in vec4 tint;
out vec4 pixel;
void main() { pixel = tint; }`;

const SKY_VERTEX = `${COMMON}
uniform vec3 forward, right, up;
out vec3 towards;
void main() {
  vec2 at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  towards = forward + right * at.x + up * at.y;
  gl_Position = vec4(at, 1.0, 1.0);
}`;

const SKY_FRAGMENT = `${COMMON}
in vec3 towards;
out vec4 pixel;
void main() { pixel = vec4(develop(sky(normalize(towards))), 1.0); }`;

/** The vertex and the fragment shader of each program. */
export const SOURCES = {
  shadow: [SOLID_VERTEX, `${COMMON}void main() {}`],
  solid: [SOLID_VERTEX, SOLID_FRAGMENT],
  ghost: [SOLID_VERTEX, GHOST_FRAGMENT],
  ribbon: [RIBBON_VERTEX, RIBBON_FRAGMENT],
  sky: [SKY_VERTEX, SKY_FRAGMENT],
};
