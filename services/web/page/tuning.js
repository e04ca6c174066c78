// A camera's controls. Each edit is an API call, so the server keeps it.
import { areasOf, areaText, label, outline, styleOf, svgShape } from "./areas.js";
import { find, findAs, make, messageOf, setChildren, setText, toast } from "./dom.js";
import { Pen } from "./pen.js";
import { call } from "./server.js";

/** @typedef {import("./areas.js").Area} Area */
/** @typedef {import("./server.js").Camera} Camera */

const SENSITIVITY = "solver.sensitivity";
const TUNED_KEYS = [SENSITIVITY, "solver.ignore", "zones"];

export class Tuning {
  /** @type {Camera | undefined} */
  camera;
  /** @type {string[]} */
  #motion = [];
  /** @type {Area["key"] | undefined} */
  #drawing;
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();
  #sliding = false;
  #outlines = svgShape("g", {});
  #root;
  #name;
  #slider;
  #zoneName;
  #pen;

  /** @param {HTMLElement} root @param {string} name @param {AbortSignal} signal */
  constructor(root, name, signal) {
    this.#root = root;
    this.#name = name;
    this.#slider = findAs(root, "#sensitivity", HTMLInputElement);
    this.#zoneName = findAs(root, "#zone-name", HTMLInputElement);
    const svg = findAs(root, "svg", SVGSVGElement);
    svg.append(this.#outlines);
    this.#pen = new Pen(svg, () => this.#finishDrawing());
    this.#wireSlider();
    this.#wireDrawing(signal);
    this.#wireModel();
  }

  /** Calls take turns, so an old reading never replaces a newer edit. */
  refresh() {
    return this.#inTurn(async () => this.#show(await this.#read()));
  }

  /** @param {string[]} zones Those with motion. */
  showMotion(zones) {
    this.#motion = zones;
    if (this.camera) this.#show(this.camera);
  }

  /** @param {() => Promise<void>} job */
  #inTurn(job) {
    const done = this.#turn.then(job);
    this.#turn = done.catch(() => {});
    return done;
  }

  async #read() {
    return (await call("GetCamera", { name: this.#name })).camera;
  }

  /**
   * @param {string} method
   * @param {(camera: Camera) => object} fields Gets the settings afresh, so that an edit made
   *     elsewhere a moment ago is kept.
   * @param {() => void} onDone
   */
  #edit(method, fields, onDone = () => toast("Saved")) {
    const job = async () => {
      await call(method, { name: this.#name, ...fields(await this.#read()) });
      onDone();
    };
    this.#inTurn(job).catch((error) => toast(`Not changed: ${messageOf(error)}`, true));
    this.refresh().catch(() => {}); // The banner reports a server that is gone.
  }

  /** @param {Area["key"]} key @param {(areas: Area[]) => Area[]} change @param {() => void} [onDone] */
  #editAreas(key, change, onDone) {
    const fields = (/** @type {Camera} */ { settings }) => ({
      settings: { [key]: change(areasOf(settings, key)).map(areaText).join("; ") },
    });
    this.#edit("UpdateCamera", fields, onDone);
  }

  #wireSlider() {
    this.#slider.oninput = () => {
      this.#sliding = true;
      this.#showSensitivity();
    };
    this.#slider.onblur = () => (this.#sliding = false);
    this.#slider.onchange = () => {
      const { value } = this.#slider;
      this.#edit("UpdateCamera", () => ({ settings: { [SENSITIVITY]: value } }));
      void this.#turn.then(() => (this.#sliding &&= this.#slider.value !== value));
    };
  }

  #showSensitivity() {
    setText(find(this.#root, "output"), this.#slider.valueAsNumber.toFixed(2));
  }

  /** @param {AbortSignal} signal */
  #wireDrawing(signal) {
    find(this.#root, "#draw-ignore").onclick = () => this.#draw("solver.ignore");
    find(this.#root, "#draw-zone").onclick = () => this.#draw("zones");
    find(this.#root, ".drawing .cancel").onclick = () => this.#draw(undefined);
    find(this.#root, ".drawing").onsubmit = (event) => {
      event.preventDefault();
      this.#finishDrawing();
    };
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#draw(undefined), { signal });
  }

  /** @param {Area["key"] | undefined} key What to draw, or nothing to stop. */
  #draw(key) {
    this.#drawing = key;
    this.#pen.reset(Boolean(key));
    find(this.#root, ".tools").hidden = Boolean(key);
    find(this.#root, ".drawing").hidden = !key;
    this.#zoneName.hidden = key !== "zones";
    const taken = areasOf(this.camera?.settings ?? {}, "zones").map((zone) => zone.name);
    let number = 1;
    while (taken.includes(`zone-${number}`)) ++number;
    this.#zoneName.value = `zone-${number}`;
    if (key) find(this.#root, ".live").scrollIntoView({ block: "nearest" });
  }

  // If the server refuses the name, the shape stays for another try.
  #finishDrawing() {
    const [key, points] = [this.#drawing, this.#pen.points];
    if (!key) return;
    if (points.length < 3) return toast("Mark at least three corners, or drag a box.", true);
    const area = { key, name: this.#zoneName.value.trim(), points };
    this.#editAreas(
      key,
      (areas) => [...without(areas, area), area],
      () => {
        this.#draw(undefined);
        toast("Saved");
      },
    );
  }

  #wireModel() {
    /** @param {string} selector @param {string} question @param {() => void} act */
    const confirmed = (selector, question, act) => {
      find(this.#root, selector).onclick = () => confirm(question) && act();
    };
    find(this.#root, "#freeze").onclick = () => {
      const frozen = !this.camera?.frozen;
      this.#edit("FreezeModel", () => ({ frozen }));
    };
    confirmed("#relearn", "Forget the background and learn it again?", () =>
      this.#edit(
        "ResetModel",
        () => ({}),
        () => toast("Learning the scene again"),
      ),
    );
    confirmed("#revert", "Go back to the config's sensitivity, zones and ignore areas?", () =>
      this.#edit("UpdateCamera", () => ({ clear: TUNED_KEYS })),
    );
    confirmed("#remove", `Remove ${this.#name} and what it has learned?`, () =>
      this.#edit(
        "RemoveCamera",
        () => ({}),
        () => (location.hash = ""),
      ),
    );
  }

  /** @param {Camera} camera */
  #show(camera) {
    this.camera = camera;
    const { settings, overridden } = camera;
    this.#slider.disabled = !document.body.classList.contains("is-admin");
    if (!this.#sliding) this.#slider.value = settings[SENSITIVITY] ?? "";
    this.#showSensitivity();
    setText(find(this.#root, "#freeze"), camera.frozen ? "Resume learning" : "Freeze learning");
    find(this.#root, "#revert").hidden = !TUNED_KEYS.some((key) => overridden.includes(key));

    const areas = [...areasOf(settings, "solver.ignore"), ...areasOf(settings, "zones")];
    const titled = areas.map((area, i) => ({ area, title: area.name || `ignore ${i + 1}` }));
    const lit = areas.map((area) => ({
      area,
      on: !!area.name && this.#motion.includes(area.name),
    }));
    setChildren(this.#outlines, lit, ({ area, on }) => outline(area, on));
    setChildren(find(this.#root, ".labels"), titled, ({ area, title }) => label(area, title));
    setChildren(find(this.#root, ".areas"), titled, ({ area, title }) => this.#chip(area, title));
  }

  /** @param {Area} area @param {string} title */
  #chip(area, title) {
    const remove = make("button", "admin", "✕");
    remove.title = remove.ariaLabel = `Delete ${title}`;
    remove.onclick = () => this.#editAreas(area.key, (areas) => without(areas, area));
    return make("li", styleOf(area), title, remove);
  }
}

/** @param {Area[]} areas @param {Area} area */
function without(areas, area) {
  return areas.filter((other) => areaText(other) !== areaText(area));
}
