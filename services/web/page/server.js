// The requests that the page makes. Paths are relative, so a proxy may serve it under a prefix.

/**
 * @typedef {object} Status One camera, from /live/cameras. The last three are totals.
 * @property {string} name
 * @property {"connecting" | "learning" | "tracking" | "degraded" | "down"} state
 * @property {string} reason
 * @property {number} stateSeconds
 * @property {string[]} motion The zones with motion; "" is the whole picture.
 * @property {boolean} frozen
 * @property {number} fps
 * @property {number} foreground
 * @property {number} lost
 * @property {number} results
 * @property {number} latencySeconds
 */

/**
 * @typedef {object} Camera The part of the API's message that the page reads.
 * @property {number} width
 * @property {number} height
 * @property {boolean} frozen
 * @property {Record<string, string>} settings
 * @property {string[]} overridden
 */

/** @typedef {{kind: string, zone: string, reason: string, unixSeconds: number}} CameraEvent */

const TIMEOUT_MS = 10_000;
const TOKEN_KEY = "rankmask-token";

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function savedToken() {
  return sessionStorage.getItem(TOKEN_KEY) ?? "";
}

/** @param {string} token */
export function saveToken(token) {
  sessionStorage.setItem(TOKEN_KEY, token);
}

/** @param {string} path @param {RequestInit} options */
async function request(path, options = {}, token = savedToken()) {
  const headers = new Headers(options.headers);
  // A token is ASCII, and a header cannot hold most other characters.
  if (token) headers.set("Authorization", `Bearer ${token.replace(/[^ -~]/g, "?")}`);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(path, { ...options, headers, signal });
  if (!response.ok) throw new Refusal(response.status, (await response.text()).trim());
  return response;
}

/** Whether the token may edit. Throws if it may not even read. */
export async function mayEdit(token = savedToken()) {
  try {
    await request("api/admin", {}, token);
    return true;
  } catch (error) {
    if (error instanceof Refusal && error.status === 403) return false;
    throw error;
  }
}

/**
 * Makes the gRPC call of that name. Some calls give no camera.
 * @param {string} name
 * @param {object} message
 * @returns {Promise<{camera: Camera}>}
 */
export async function call(name, message) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify(message);
  return (await request(`api/${name}`, { method: "POST", headers, body })).json();
}

/** @returns {Promise<Status[]>} */
export async function fetchStatuses() {
  return (await request("live/cameras")).json();
}

/**
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {Element} box The server shrinks the pictures to fit it.
 */
async function fetchForm(path, query, box) {
  const pixels = (/** @type {number} */ side) =>
    String(Math.ceil(Math.max(side, 16) * Math.min(devicePixelRatio, 2)));
  const size = { width: pixels(box.clientWidth), height: pixels(box.clientHeight) };
  const response = await request(`${path}?${new URLSearchParams({ ...query, ...size })}`);
  const form = await response.formData();
  return {
    facts: JSON.parse(String(form.get("facts"))),
    has: (/** @type {string} */ name) => form.has(name),
    decode: (/** @type {string} */ name) => createImageBitmap(/** @type {File} */ (form.get(name))),
  };
}

/**
 * @typedef {object} Viewer
 * @property {string} name
 * @property {string} stamp Names the picture that it shows.
 * @property {(frame: ImageBitmap, mask: ImageBitmap) => void} draw
 */

/**
 * Gives each viewer its camera's newest frame with that frame's mask, in one request.
 * @param {Viewer[]} viewers
 * @param {Element} box
 */
export async function refreshPictures(viewers, box) {
  const cameras = viewers.map(({ name, stamp }) => `${name}:${stamp}`).join();
  const { facts, has, decode } = await fetchForm("live/pictures", { cameras }, box);
  const refresh = async (/** @type {Viewer} */ viewer) => {
    const { name } = viewer;
    if (!has(`${name}.frame`)) return;
    const [frame, mask] = await Promise.all([decode(`${name}.frame`), decode(`${name}.mask`)]);
    viewer.stamp = facts[name];
    viewer.draw(frame, mask);
    frame.close();
    mask.close();
  };
  await Promise.all(viewers.map(refresh));
}

/**
 * @param {string} camera
 * @param {Element} box
 * @returns {Promise<{background?: ImageBitmap, ranks: number[][], events: CameraEvent[]}>}
 */
export async function fetchDetails(camera, box) {
  const { facts, has, decode } = await fetchForm("live/details", { camera }, box);
  return { ...facts, background: has("background") ? await decode("background") : undefined };
}
