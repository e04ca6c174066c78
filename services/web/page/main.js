// The frame around the views: the token, the banners, and which view is open.
import { openCamera } from "./camera_view.js";
import { record } from "./charts.js";
import { find, formDialog, make, messageOf, setChildren, setText } from "./dom.js";
import { openGrid } from "./grid_view.js";
import { poll } from "./poll.js";
import { call, fetchStatuses, mayEdit, Refusal, savedToken, saveToken } from "./server.js";
import { isUp, linkTo } from "./status.js";

/** @typedef {import("./server.js").Status} Status */
/** @typedef {(statuses: Status[]) => void} View Gets each new reading of the cameras. */

const STATUS_PERIOD_MS = 1000;

let closer = new AbortController();
/** @type {Status[] | undefined} */
let latest;

/** @param {Status[]} statuses */
function showFleet(statuses) {
  const down = statuses.filter(({ state }) => state === "down").map(({ name }) => name);
  const up = statuses.filter(isUp).length;
  setText(find(document, "#summary"), `${up} of ${statuses.length} up`);
  document.title = down.length > 0 ? `(${down.length} down) rankmask` : "rankmask";
  const banner = find(document, "#down");
  banner.hidden = down.length === 0;
  const headline = down.length === 1 ? "1 camera is down: " : `${down.length} cameras are down: `;
  setChildren(banner, [headline, ...down], (text) =>
    text === headline ? text : Object.assign(make("a", "", text), { href: linkTo(text) }),
  );
}

/** @param {boolean} admin */
function showRights(admin) {
  document.body.classList.toggle("is-admin", admin);
  find(document, "#unlock").hidden = admin;
  setText(find(document, "#unlock"), savedToken() ? "Sign in to edit" : "Sign in");
  find(document, "#sign-out").hidden = !savedToken();
}

/** @param {string} problem Empty if there is none. */
function showOffline(problem) {
  const banner = find(document, "#offline");
  banner.hidden = !problem;
  setText(banner, `No answer from the server (${problem}). Still trying…`);
  if (problem) document.title = "(no answer) rankmask";
}

function askForToken() {
  closer.abort();
  saveToken("");
  latest = undefined;
  showRights(false);
  showFleet([]);
  showOffline("");
  setText(find(document, "#summary"), "");
  find(document, "main").replaceChildren();
  find(tokenDialog, ".cancel").hidden = true;
  tokenDialog.showModal();
}

// Stops all that the last view did, and opens the one that the address names.
function openView() {
  closer.abort();
  closer = new AbortController();
  const { signal } = closer;
  const root = make("div", "");
  find(document, "main").replaceChildren(root);
  const name = /^#camera\/(.+)/.exec(location.hash)?.[1];
  const view = name ? openCamera(root, name, signal) : openGrid(root, signal);
  if (latest?.some((status) => !name || status.name === name)) view(latest);

  void poll(async () => {
    try {
      // Asked once, as the server counts each refusal.
      if (!latest) showRights(await mayEdit());
      const statuses = await fetchStatuses();
      if (signal.aborted) return 0;
      latest = statuses;
      record(statuses);
      showOffline("");
      showFleet(statuses);
      view(statuses);
    } catch (error) {
      if (signal.aborted) return 0;
      latest = undefined;
      if (error instanceof Refusal && error.status === 401) askForToken();
      else showOffline(messageOf(error));
    }
    return STATUS_PERIOD_MS;
  }, signal);
}

const tokenDialog = formDialog("#token-dialog", async ({ token = "" }) => {
  await mayEdit(token.trim());
  saveToken(token.trim());
  latest = undefined;
  openView();
});

const addDialog = formDialog("#add-dialog", async ({ name = "", source = "", ...login }) => {
  // An empty field must not override a login from the config's defaults.
  const given = Object.entries(login).filter(([, value]) => value);
  const settings = { source: source.trim(), ...Object.fromEntries(given) };
  await call("AddCamera", { name: name.trim(), settings });
  location.hash = linkTo(name.trim());
});

find(document, "#add").onclick = () => addDialog.showModal();
find(document, "#sign-out").onclick = askForToken;
find(document, "#unlock").onclick = () => {
  find(tokenDialog, ".cancel").hidden = !latest;
  tokenDialog.showModal();
};
addEventListener("hashchange", openView);
openView();
