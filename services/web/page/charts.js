// The recent past of each camera, gathered from its status while the tab is in view.
import { make, setText } from "./dom.js";
import { isUp } from "./status.js";

/** @typedef {import("./server.js").Status} Status */
/** @typedef {{ms: number, foreground: number, latency: number, drops: number}} Sample */

const SPAN_SECONDS = 60;
const GAP_SECONDS = 5; // Samples further apart are not joined.

const PLOTS = /** @type {const} */ ([
  { key: "foreground", title: "Foreground", unit: "%", colour: "#ee44ff" },
  { key: "latency", title: "Latency", unit: "ms", colour: "#22e0ff" },
  { key: "drops", title: "Dropped frames", unit: "a second", colour: "#fbbf24" },
]);

/** @type {Map<string, {last: Status, samples: Sample[]}>} */
let histories = new Map();

/**
 * What is unknown is NaN, which leaves a gap: a camera that is down has no foreground, not zero.
 * @param {Status} status
 * @param {Status} last
 * @param {number} seconds The time between the two.
 */
function measure(status, last, seconds) {
  const results = status.results - last.results;
  const comparable = isUp(status) && results >= 0 && seconds < GAP_SECONDS;
  return {
    foreground: isUp(status) ? 100 * status.foreground : NaN,
    latency: comparable ? (1000 * (status.latencySeconds - last.latencySeconds)) / results : NaN,
    drops: comparable ? (status.lost - last.lost) / seconds : NaN,
  };
}

/** @param {Status[]} statuses */
export function record(statuses) {
  const ms = Date.now();
  histories = new Map(
    statuses.map((status) => {
      const { last, samples } = histories.get(status.name) ?? { last: status, samples: [] };
      const seconds = (ms - (samples.at(-1)?.ms ?? 0)) / 1000;
      const kept = samples.filter((sample) => ms - sample.ms <= 1000 * SPAN_SECONDS);
      kept.push({ ms, ...measure(status, last, seconds) });
      return [status.name, { last: status, samples: kept }];
    }),
  );
}

/** @param {HTMLCanvasElement} canvas @param {string} colour */
function lineChart(canvas, colour) {
  const grid = { color: "#2e3846", tickLength: 4 };
  const ticks = { color: "#9aa7b8", font: { size: 11 }, maxRotation: 0 };
  const ago = (/** @type {string | number} */ x) => (x ? `${-Number(x)} s ago` : "now");
  /** @type {{x: number, y: number}[]} */
  const data = [];
  const line = { borderColor: colour, backgroundColor: `${colour}28`, borderWidth: 1.5 };
  return new Chart(canvas, {
    type: "line",
    data: { datasets: [{ data, ...line, fill: true, pointRadius: 0, spanGaps: GAP_SECONDS }] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      events: [],
      plugins: { legend: { display: false } },
      scales: {
        x: {
          type: "linear",
          min: -SPAN_SECONDS,
          max: 0,
          grid,
          ticks: { ...ticks, stepSize: 30, callback: ago, align: "inner", autoSkip: false },
        },
        y: { min: 0, suggestedMax: 1, grid, ticks: { ...ticks, maxTicksLimit: 5 } },
      },
    },
  });
}

/**
 * Returns the function that redraws them.
 * @param {HTMLElement} root
 * @param {string} camera
 * @param {AbortSignal} signal
 */
export function openCharts(root, camera, signal) {
  const plots = PLOTS.map((plot) => {
    const canvas = document.createElement("canvas");
    const reading = make("small", "");
    root.append(make("div", "", make("h2", "", plot.title, reading), make("div", "plot", canvas)));
    const chart = lineChart(canvas, plot.colour);
    signal.addEventListener("abort", () => chart.destroy());
    return { ...plot, reading, chart };
  });
  return () => {
    const samples = histories.get(camera)?.samples ?? [];
    for (const { key, unit, reading, chart } of plots) {
      const points = samples.map((one) => ({ x: (one.ms - Date.now()) / 1000, y: one[key] }));
      for (const dataset of chart.data.datasets) dataset.data = points;
      chart.update();
      const newest = points.at(-1)?.y ?? NaN;
      setText(reading, Number.isFinite(newest) ? `${newest.toFixed(1)} ${unit}` : "");
    }
  };
}
