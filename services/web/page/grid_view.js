// The grid of all cameras.
import { find, findAs, fromTemplate } from "./dom.js";
import { paintOverlay } from "./paint.js";
import { poll, watchScreen } from "./poll.js";
import { refreshPictures } from "./server.js";
import { isUp, linkTo, showStatus } from "./status.js";

// The cameras on the screen share these, so a full grid costs the server no more than a few do.
const PICTURES_A_SECOND = 96;
const FASTEST_PERIOD_MS = 80;
const BATCH = 24;

class Tile {
  stamp = "";
  askedAt = 0;
  up = false;

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.link = findAs(fromTemplate("tile"), "a", HTMLAnchorElement);
    this.link.href = linkTo(name);
    this.link.title = name;
    this.canvas = findAs(this.link, "canvas", HTMLCanvasElement);
  }

  /** @param {ImageBitmap} frame @param {ImageBitmap} mask */
  draw(frame, mask) {
    paintOverlay(this.canvas, frame, mask);
  }
}

/** @param {number} count */
function tileWidth(count) {
  if (count <= 4) return 520;
  if (count <= 12) return 320;
  return count <= 30 ? 220 : 160;
}

/**
 * @param {HTMLElement} root
 * @param {AbortSignal} signal Ends the view.
 * @returns {import("./main.js").View}
 */
export function openGrid(root, signal) {
  root.append(fromTemplate("grid-view"));
  const grid = find(root, ".grid");
  const search = findAs(root, "input", HTMLInputElement);
  const { onScreen, observer } = watchScreen(signal);
  /** @type {Map<string, Tile>} */
  let tiles = new Map();

  function filter() {
    const wanted = search.value.trim().toLowerCase();
    let shown = 0;
    for (const { name, link } of tiles.values()) {
      link.hidden = !name.toLowerCase().includes(wanted);
      if (!link.hidden) ++shown;
    }
    grid.style.setProperty("--tile", `${tileWidth(shown)}px`);
    grid.classList.toggle("dense", tileWidth(shown) < 200);
    const empty = find(root, ".empty");
    empty.hidden = shown > 0;
    empty.textContent = tiles.size
      ? "No camera has that in its name."
      : "No cameras yet. Add one here as an admin, or in the config file.";
  }
  search.oninput = filter;

  /** @param {string[]} names */
  function arrange(names) {
    observer.disconnect();
    onScreen.clear();
    tiles = new Map(names.map((name) => [name, tiles.get(name) ?? new Tile(name)]));
    const links = [...tiles.values()].map((tile) => tile.link);
    grid.replaceChildren(...links);
    for (const link of links) observer.observe(link);
  }

  void poll(async () => {
    const due = [...tiles.values()]
      .filter((tile) => tile.up && onScreen.has(tile.link))
      .sort((a, b) => a.askedAt - b.askedAt)
      .slice(0, BATCH);
    for (const tile of due) tile.askedAt = performance.now();
    if (due[0]) await refreshPictures(due, due[0].canvas);
    return Math.max(FASTEST_PERIOD_MS, (1000 * due.length) / PICTURES_A_SECOND);
  }, signal);

  const { compare } = new Intl.Collator(undefined, { numeric: true });
  return (statuses) => {
    const names = statuses.map((status) => status.name).sort(compare);
    if (names.join() !== [...tiles.keys()].join()) arrange(names);
    for (const status of statuses) {
      const tile = tiles.get(status.name);
      if (!tile) continue;
      tile.up = isUp(status);
      showStatus(tile.link, status);
    }
    filter();
  };
}
