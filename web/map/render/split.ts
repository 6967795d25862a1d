import type { CustomLayerInterface, LayerSpecification, MapLibreMap } from "maplibre-gl";
import type { Fragment } from "./layer.ts";

/** Where side B shows. Positions are shares of the map's width and height, from its top left. */
export type Reveal =
  | { mode: "swipe"; x: number }
  | { mode: "spy"; x: number; y: number }
  | { mode: "opacity"; share: number };

export const LENS_RADIUS = 110;

const STAGES = ["below", "between", "above"] as const;

const marker = (id: string, stage: string): LayerSpecification => ({
  id: `${id}:${stage}`,
  type: "background",
  layout: { visibility: "none" },
});

/** Two sides, between the markers that a `Split` of the same id looks for. */
export function splitFragment(id: string, a: Fragment[], b: Fragment[]): Fragment {
  const layersOf = (side: Fragment[]) => side.flatMap(({ layers }) => layers);
  return {
    sources: Object.assign({}, ...[...a, ...b].map(({ sources }) => sources)),
    layers: [
      marker(id, "below"),
      ...layersOf(a),
      marker(id, "between"),
      ...layersOf(b),
      marker(id, "above"),
    ],
  };
}

const VERTEX = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3. : -1., gl_VertexID == 2 ? 3. : -1., 0., 1.); }`;

// Paints a kept picture with the strength "outside", except within a circle or right of an edge.
const FRAGMENT = `#version 300 es
precision highp float;
uniform sampler2D picture;
uniform vec3 lens;
uniform float edge, outside;
out vec4 color;
void main() {
  vec2 at = gl_FragCoord.xy;
  bool revealed = at.x > edge || distance(at, lens.xy) < lens.z;
  color = texelFetch(picture, ivec2(at), 0) * (revealed ? 0. : outside);
}`;

/**
 * Compares two sides in one map, with no second WebGL context to keep in step. In each frame it
 * keeps the ground, lets side A draw and keeps that, puts the ground back for side B, and then
 * paints side A over all but what is revealed. So neither side shows through the other.
 */
export class Split {
  readonly #map: MapLibreMap;
  readonly #id: string;
  readonly #layers: CustomLayerInterface[];
  #reveal: Reveal = { mode: "swipe", x: 0.5 };
  #gpu?: { program: WebGLProgram; ground: WebGLTexture; sideA: WebGLTexture };

  constructor(map: MapLibreMap, id: string) {
    this.#map = map;
    this.#id = id;
    this.#layers = STAGES.map((stage) => ({
      id: `${id}:${stage}:split`,
      type: "custom",
      render: (gl) => this.#render(gl, stage),
      onRemove: (_map, gl) => this.#release(gl),
    }));
    map.on("styledata", this.#place);
    this.#place();
  }

  reveal(reveal: Reveal): void {
    this.#reveal = reveal;
    this.#map.triggerRepaint();
  }

  remove(): void {
    this.#map.off("styledata", this.#place);
    for (const { id } of this.#layers) if (this.#map.getLayer(id)) this.#map.removeLayer(id);
  }

  /** A style cannot hold custom layers, so each is put beside its marker after every change. */
  readonly #place = (): void => {
    for (const [index, layer] of this.#layers.entries()) {
      const order = this.#map.getLayersOrder();
      const markerId = `${this.#id}:${STAGES[index]}`;
      const at = order.indexOf(markerId);
      if (at < 0 || order[at - 1] === layer.id) continue;
      if (order.includes(layer.id)) this.#map.moveLayer(layer.id, markerId);
      else this.#map.addLayer(layer, markerId);
    }
  };

  #render(gl: WebGL2RenderingContext, stage: (typeof STAGES)[number]): void {
    this.#gpu ??= { program: link(gl), ground: gl.createTexture(), sideA: gl.createTexture() };
    const { program, ground, sideA } = this.#gpu;
    gl.activeTexture(gl.TEXTURE0);
    if (stage !== "above") keep(gl, stage === "below" ? ground : sideA);
    if (stage === "below") return;

    const reveal: Reveal = stage === "above" ? this.#reveal : { mode: "opacity", share: 0 };
    const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
    const radius = (LENS_RADIUS * width) / this.#map.getContainer().clientWidth;
    const lens =
      reveal.mode === "spy" ? [reveal.x * width, (1 - reveal.y) * height, radius] : [0, 0, 0];
    const uniform = (name: string) => gl.getUniformLocation(program, name);
    // biome-ignore lint/correctness/useHookAtTopLevel: this is WebGL, not a React hook
    gl.useProgram(program);
    gl.uniform3fv(uniform("lens"), lens);
    gl.uniform1f(uniform("edge"), reveal.mode === "swipe" ? reveal.x * width : width);
    gl.uniform1f(uniform("outside"), reveal.mode === "opacity" ? 1 - reveal.share : 1);
    gl.bindTexture(gl.TEXTURE_2D, stage === "above" ? sideA : ground);
    gl.disable(gl.DEPTH_TEST);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  #release(gl: WebGL2RenderingContext): void {
    if (!this.#gpu) return;
    gl.deleteProgram(this.#gpu.program);
    gl.deleteTexture(this.#gpu.ground);
    gl.deleteTexture(this.#gpu.sideA);
    this.#gpu = undefined;
  }
}

/** Copies what has been drawn so far. */
function keep(gl: WebGL2RenderingContext, texture: WebGLTexture): void {
  const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.copyTexImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 0, 0, width, height, 0);
}

function link(gl: WebGL2RenderingContext): WebGLProgram {
  const program = gl.createProgram();
  const sources = new Map<number, string>([
    [gl.VERTEX_SHADER, VERTEX],
    [gl.FRAGMENT_SHADER, FRAGMENT],
  ]);
  for (const [type, source] of sources) {
    const shader = gl.createShader(type);
    if (!shader) continue;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    gl.deleteShader(shader);
  }
  gl.linkProgram(program);
  return program;
}
