// Drawing on canvases.
import { make } from "./dom.js";

const scratch = document.createElement("canvas");

/** @param {HTMLCanvasElement} canvas @param {{width: number, height: number}} size */
function contextFor(canvas, { width, height }) {
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  const context = canvas.getContext("2d", { alpha: false });
  if (!context) throw new Error("this browser gives no canvas");
  context.globalCompositeOperation = "source-over";
  return context;
}

/** @param {HTMLCanvasElement} canvas @param {ImageBitmap} picture */
export function paint(canvas, picture) {
  const context = contextFor(canvas, picture);
  context.drawImage(picture, 0, 0);
  return context;
}

/**
 * Tints the foreground magenta. The mask is black and white, so blending does it with no pixel loop.
 * @param {HTMLCanvasElement} canvas
 * @param {ImageBitmap} frame
 * @param {ImageBitmap} mask
 */
export function paintOverlay(canvas, frame, mask) {
  const context = paint(canvas, frame);
  const tinted = paint(scratch, mask);
  /** @param {string} colour @param {GlobalCompositeOperation} blend */
  const wash = (colour, blend) => {
    tinted.globalCompositeOperation = blend;
    tinted.fillStyle = colour;
    tinted.fillRect(0, 0, mask.width, mask.height);
  };
  wash("#b400c8", "multiply");
  context.globalCompositeOperation = "screen"; // Raises red and blue.
  context.drawImage(scratch, 0, 0);

  paint(scratch, mask);
  wash("#009000", "multiply");
  wash("white", "difference");
  context.globalCompositeOperation = "multiply"; // Lowers green.
  context.drawImage(scratch, 0, 0);
}

/** From dark blue for rank 0 to yellow for the highest. @param {number} rank @param {number} maxRank */
function rankColour(rank, maxRank) {
  const share = rank / Math.max(1, maxRank);
  return `hsl(${240 - 185 * share} 65% ${22 + 33 * share}%)`;
}

/**
 * Lays each tile's colour over the background.
 * @param {HTMLCanvasElement} canvas
 * @param {ImageBitmap} background
 * @param {number[][]} ranks
 * @param {number} maxRank
 */
export function paintRanks(canvas, background, ranks, maxRank) {
  const context = paint(canvas, background);
  context.globalAlpha = 0.75;
  ranks.forEach((row, y) => {
    // Whole pixels leave no seams.
    const left = (/** @type {number} */ x) => Math.round((x * canvas.width) / row.length);
    const top = (/** @type {number} */ y) => Math.round((y * canvas.height) / ranks.length);
    row.forEach((rank, x) => {
      context.fillStyle = rankColour(rank, maxRank);
      context.fillRect(left(x), top(y), left(x + 1) - left(x), top(y + 1) - top(y));
    });
  });
  context.globalAlpha = 1;
}

/** @param {number} rank @param {number} maxRank */
export function rankSwatch(rank, maxRank) {
  const swatch = make("span", "", String(rank));
  swatch.style.background = rankColour(rank, maxRank);
  return swatch;
}
