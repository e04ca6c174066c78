// Every repeated request goes through here, so a hidden tab makes none.
import { Refusal } from "./server.js";

const RETRY_MS = 1000;

/** @param {number} ms */
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

async function untilVisible() {
  while (document.hidden) {
    await new Promise((wake) =>
      document.addEventListener("visibilitychange", wake, { once: true }),
    );
  }
}

/**
 * Runs `step` until the signal aborts. It rests at least as long as a step took, so a slow server,
 * network or phone gets fewer requests and never a queue of them.
 * @param {() => Promise<number>} step Gives the milliseconds from its start to the next one's.
 * @param {AbortSignal} signal
 */
export async function poll(step, signal) {
  for (await untilVisible(); !signal.aborted; await untilVisible()) {
    const start = performance.now();
    const period = await step().catch((error) => {
      // The banner reports a server that is gone.
      if (!(error instanceof Refusal)) console.warn(error);
      return RETRY_MS;
    });
    const took = performance.now() - start;
    await sleep(Math.max(period - took, Math.min(took, RETRY_MS)));
  }
}

/**
 * Keeps the set of the observed elements that are on the screen.
 * @param {AbortSignal} signal
 */
export function watchScreen(signal) {
  /** @type {Set<Element>} */
  const onScreen = new Set();
  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) onScreen.add(target);
      else onScreen.delete(target);
    }
  });
  signal.addEventListener("abort", () => observer.disconnect());
  return { onScreen, observer };
}
