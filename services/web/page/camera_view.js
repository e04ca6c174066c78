// One camera's page.
import { openCharts } from "./charts.js";
import { find, findAs, fromTemplate, make, setChildren, setText, toast } from "./dom.js";
import { paint, paintOverlay, paintRanks, rankSwatch } from "./paint.js";
import { poll, watchScreen } from "./poll.js";
import { fetchDetails, refreshPictures } from "./server.js";
import { isUp, showStatus } from "./status.js";
import { Tuning } from "./tuning.js";

const FRAME_PERIOD_MS = 66;
const DETAILS_PERIOD_MS = 1000;

/** @param {import("./server.js").CameraEvent} event */
function eventLine({ kind, zone, reason, unixSeconds }) {
  const when = new Date(1000 * unixSeconds);
  const today = when.toDateString() === new Date().toDateString();
  const time = make("time", "", today ? when.toLocaleTimeString() : when.toLocaleString());
  const text = kind.replace("_", " ") + (zone && ` in ${zone}`) + (reason && `: ${reason}`);
  return make("li", kind, time, text);
}

/**
 * @param {HTMLElement} root
 * @param {string} name
 * @param {AbortSignal} signal Ends the view.
 * @returns {import("./main.js").View}
 */
export function openCamera(root, name, signal) {
  root.append(fromTemplate("camera-view"));
  scrollTo(0, 0);
  const canvasOf = (/** @type {string} */ id) => findAs(root, `#${id}`, HTMLCanvasElement);
  const [frameCanvas, maskCanvas] = [canvasOf("frame"), canvasOf("mask")];
  const tuning = new Tuning(root, name, signal);
  const drawCharts = openCharts(find(root, ".charts"), name, signal);
  const { onScreen, observer } = watchScreen(signal);
  for (const card of root.querySelectorAll(".card")) observer.observe(card);
  const inView = (/** @type {string} */ cards) => [...onScreen].some((card) => card.matches(cards));
  let up = false;

  /** @type {import("./server.js").Viewer} */
  const viewer = {
    name,
    stamp: "",
    draw(frame, mask) {
      paintOverlay(frameCanvas, frame, mask);
      paint(maskCanvas, mask);
    },
  };
  void poll(async () => {
    if (up && inView(".live, .mask")) await refreshPictures([viewer], frameCanvas);
    return FRAME_PERIOD_MS;
  }, signal);

  async function showDetails() {
    await tuning.refresh();
    if (!tuning.camera) return;
    const { width, height, settings } = tuning.camera;
    if (width > 0) root.style.setProperty("--shape", `${width} / ${height}`);
    setText(find(root, ".about"), (width > 0 ? `${width}×${height} · ` : "") + settings["source"]);

    if (!inView(".background, .ranks, .events")) return;
    const { background, ranks, events } = await fetchDetails(name, canvasOf("background"));
    setChildren(find(root, ".events ol"), events.reverse(), eventLine);
    const maxRank = Math.max(Number(settings["solver.max_rank"]), ...ranks.flat());
    const scale = [...Array(maxRank + 1).keys()];
    setChildren(find(root, ".legend"), scale, (rank) => rankSwatch(rank, maxRank));
    if (!background) return;
    paint(canvasOf("background"), background);
    paintRanks(canvasOf("ranks"), background, ranks, maxRank);
    background.close();
  }
  void poll(() => showDetails().then(() => DETAILS_PERIOD_MS), signal);

  return (statuses) => {
    const status = statuses.find((one) => one.name === name);
    if (!status) {
      toast(`There is no camera named ${name}.`, true);
      return location.replace("#");
    }
    up = isUp(status);
    showStatus(root, status);
    tuning.showMotion(status.motion);
    drawCharts();
  };
}
