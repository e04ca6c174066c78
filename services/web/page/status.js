// How a camera's state is shown, on its tile and on its page.
import { find, setText } from "./dom.js";

/** @typedef {import("./server.js").Status} Status */

/** @param {Status} status */
export function isUp({ state }) {
  return state !== "down" && state !== "connecting";
}

/** @param {string} name */
export function linkTo(name) {
  return `#camera/${name}`;
}

/** @param {number} seconds */
function duration(seconds) {
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 172_800) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86_400)} days`;
}

/** @param {HTMLElement} root @param {Status} status */
export function showStatus(root, status) {
  const { state, reason, fps } = status;
  root.dataset.state = state;
  const label = find(root, ".state");
  setText(label, status.frozen && isUp(status) ? `${state}, frozen` : state);
  label.title = reason;
  setText(find(root, ".name"), status.name);
  setText(find(root, ".rate"), fps > 0 ? `${fps.toFixed(fps < 9.95 ? 1 : 0)} fps` : "");
  find(root, ".motion").hidden = !status.motion.includes("");
  const headline = state === "down" ? `DOWN for ${duration(status.stateSeconds)}` : "Connecting…";
  setText(find(root, ".outage strong"), headline);
  setText(find(root, ".outage span"), reason);
}
