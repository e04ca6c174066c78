// Zones and ignore areas: their form in the settings, and their outlines on the picture.
import { make } from "./dom.js";

/** @typedef {[number, number]} Point Shares of the picture, from its top left corner. */
/** @typedef {{key: "zones" | "solver.ignore", name: string, points: Point[]}} Area */

/**
 * @param {Record<string, string>} settings
 * @param {Area["key"]} key
 * @returns {Area[]} Only zones have names.
 */
export function areasOf(settings, key) {
  const items = (settings[key] ?? "").split(";").filter((item) => item.trim());
  return items.map((item) => {
    const [text = "", name = ""] = item.split(":").reverse();
    const pairs = text.trim().split(/\s+/);
    const points = pairs.map((pair) => /** @type {Point} */ (pair.split(",").map(Number)));
    return { key, name: name.trim(), points };
  });
}

/** @param {Area} area */
export function areaText({ key, name, points }) {
  return (key === "zones" ? `${name}: ` : "") + points.join(" ");
}

/** @param {Area} area */
export function styleOf({ key }) {
  return key === "zones" ? "zone" : "ignore";
}

/** @param {string} tag @param {Record<string, string>} attributes */
export function svgShape(tag, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return shape;
}

/** @param {Area} area @param {boolean} moving */
export function outline(area, moving) {
  const style = styleOf(area) + (moving ? " moving" : "");
  return svgShape("polygon", { class: style, points: area.points.join(" ") });
}

/** Stands at the corner nearest the top left. @param {Area} area @param {string} text */
export function label(area, text) {
  const [x, y] = area.points.reduce((a, b) => (b[0] + b[1] < a[0] + a[1] ? b : a));
  const element = make("span", styleOf(area), text);
  element.style.left = `${100 * x}%`;
  element.style.top = `${100 * y}%`;
  return element;
}
