// Asks the game for what is new, and has the open view draw it.

import { characterView } from "./character.js";
import { button } from "./dom.js";
import { gameView } from "./game.js";
import { mapView } from "./map.js";
import { mixView } from "./mix.js";
import { sourcesView } from "./sources.js";
import { timeline } from "./timeline.js";

const [BETWEEN_ASKS_MS, STALLED_MS, GONE_MS] = [100, 1500, 10_000];

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
let [run, soundStart, lastFrameAt, isConnected, isStale] = [-1, 0, performance.now(), false, true];
let [opened, wake, sending] = ["Sources", () => {}, Promise.resolve()];

/** @type {App} */
const app = {
  moment: {
    number: 0,
    time: 0,
    rows: [],
    catalog: { events: [], characters: [] },
    scene: { listeners: [], buses: [], loudness: [], parameters: [], groups: [], characters: [], changes: [], plan: { rooms: [], portals: [] } },
  },
  pulses: [],
  held: null,
  isLive: true,
  source: null,
  canChange: () => app.isLive && isConnected && app.held === null,
  change(change) {
    // One at a time, so that the last move of a fader is the one that stands.
    const send = () => fetch("change", { method: "POST", body: JSON.stringify(change) });
    sending = sending.then(send).then(() => wake(), () => wake());
  },
  hold(frame) {
    [app.held, isStale] = [frame, true];
    drawTimeline();
    wake();
  },
  open(view) {
    [opened, isStale] = [view, true];
    byId("view").replaceChildren(views[view].element);
    for (const tab of tabs) tab.ariaPressed = String(tab.textContent === view);
    app.draw();
    wake();
  },
  draw() {
    const { length } = app.moment.scene.changes;
    byId("undo").hidden = !app.canChange();
    byId("undo").textContent = length > 0 ? `Undo ${length} change${length > 1 ? "s" : ""}` : "Stop events";
    byId("undo").classList.toggle("changed", length > 0);
    views[opened].draw();
    drawTimeline();
  },
};

/** @type {Record<string, View>} */
const views = { Sources: sourcesView(app), Mix: mixView(app), Map: mapView(app), Character: characterView(app), Game: gameView(app) };
const tabs = Object.keys(views).map((view) => button(view, () => app.open(view)));
const drawTimeline = timeline(app, byId("timeline"), () => soundStart);

/** @param {string} path */
async function get(path) {
  const response = await fetch(path, { signal: AbortSignal.timeout(GONE_MS) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function ask() {
  /** @type {Timeline} */
  const news = await get(`timeline?after=${app.pulses.at(-1)?.number ?? 0}`);
  if (run !== -1 && news.run !== run) {
    [run, app.pulses, app.held, app.source, isStale] = [-1, [], null, null, true];
    return ask();
  }
  [run, soundStart, app.isLive] = [news.run, news.sound_start, news.is_live];
  app.pulses = app.pulses.filter(({ number }) => number >= news.first).concat(news.pulses);
  if (news.pulses.length > 0) lastFrameAt = performance.now();
  const isFresh = !isStale && isConnected && (app.held !== null || news.pulses.length === 0);
  [isStale, isConnected] = [false, true];
  if (isFresh) return;
  app.moment = await get(`moment?rows=${Number(views[opened].needsRows ?? false)}&frame=${app.held ?? ""}`);
  app.draw();
}

function status() {
  if (!isConnected) return "The game has gone. This is the last that was seen of it. Trying again…";
  if (!app.isLive) return "A capture";
  if (app.held !== null) return "Held. The game runs on, and nothing can be changed.";
  return performance.now() - lastFrameAt > STALLED_MS ? "Connected, but no frames are coming" : "Live";
}

byId("tabs").append(...tabs);
byId("undo").onclick = () => app.change({ do: "undo" });
byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  app.draw();
};
window.onresize = app.draw;
app.open(opened);
for (;;) {
  try {
    await ask();
  } catch (error) {
    if (isConnected) console.warn(error);
    isConnected = false;
    app.draw();
  }
  if (byId("status").textContent !== status()) byId("status").textContent = status();
  byId("status").className = isConnected ? "" : "trouble";
  if (!isStale || !isConnected) await new Promise((resume) => setTimeout((wake = () => resume(null)), isConnected ? BETWEEN_ASKS_MS : 500));
}
