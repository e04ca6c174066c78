// Draws one polygon with a mouse or a finger: a dragged box, or a click for each corner.
import { svgShape } from "./areas.js";

/** @typedef {import("./areas.js").Point} Point */

const NEAR_PIXELS = 10;

export class Pen {
  /** @type {Point[]} */
  points = [];
  /** @type {Point | undefined} */
  #pressedAt;
  #svg;
  #layer = svgShape("g", { class: "draft" });

  /** @param {SVGSVGElement} svg @param {() => void} onClosed The shape is complete. */
  constructor(svg, onClosed) {
    this.#svg = svg;
    svg.append(this.#layer);
    svg.onpointerdown = (event) => {
      if (event.button !== 0) return;
      svg.setPointerCapture(event.pointerId);
      this.#pressedAt = this.#place(event);
    };
    svg.onpointermove = (event) => {
      const point = this.#place(event);
      this.#show(this.#draggedBox(point) ?? [...this.points, point]);
    };
    svg.onpointercancel = () => (this.#pressedAt = undefined);
    svg.onpointerup = (event) => {
      if (!this.#pressedAt) return;
      const point = this.#place(event);
      const box = this.#draggedBox(point);
      this.#pressedAt = undefined;
      // A click on the first corner closes the shape, and so does a double click.
      const again = [this.points[0], this.points.at(-1)].some((p) => p && this.#near(p, point));
      if (box) this.points = box;
      else if (!again) this.points.push(point);
      this.#show(this.points);
      if (box || (again && this.points.length >= 3)) onClosed();
    };
  }

  /** Starts afresh. @param {boolean} active */
  reset(active) {
    this.points = [];
    this.#pressedAt = undefined;
    this.#layer.replaceChildren();
    this.#svg.classList.toggle("active", active);
  }

  /** @param {PointerEvent} event @returns {Point} */
  #place({ clientX, clientY }) {
    const { left, top, width, height } = this.#svg.getBoundingClientRect();
    // Near an edge it snaps to the edge, which is hard to hit.
    const share = (/** @type {number} */ offset, /** @type {number} */ side) => {
      if (offset < NEAR_PIXELS) return 0;
      return offset > side - NEAR_PIXELS ? 1 : Number((offset / side).toFixed(4));
    };
    return [share(clientX - left, width), share(clientY - top, height)];
  }

  /** @param {Point} a @param {Point} b */
  #near(a, b) {
    const { width, height } = this.#svg.getBoundingClientRect();
    return Math.hypot((a[0] - b[0]) * width, (a[1] - b[1]) * height) < NEAR_PIXELS;
  }

  /** @param {Point} to @returns {Point[] | undefined} */
  #draggedBox(to) {
    const from = this.#pressedAt;
    if (!from || this.points.length > 0 || this.#near(from, to)) return undefined;
    if (from[0] === to[0] || from[1] === to[1]) return undefined;
    return [from, [to[0], from[1]], to, [from[0], to[1]]];
  }

  /** @param {Point[]} points */
  #show(points) {
    const dots = this.points.map((point) => `M${point}h0`).join("");
    this.#layer.replaceChildren(
      svgShape("polygon", { points: points.join(" ") }),
      svgShape("path", { class: "corners", d: dots }),
    );
  }
}
