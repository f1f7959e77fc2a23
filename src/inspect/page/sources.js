// Every source, why each is or is not heard, and where its level went.

import { button, empty, h, pair } from "./dom.js";
import { logList } from "./log.js";
import { decibels, isTrouble, stateOf } from "./words.js";

const ROW_HEIGHT = 24;
const ORDER = ["heard", "waiting", "trouble", "dim"];

/** A bus, and those above it. @param {Map<Id, Bus>} buses @param {Id} id */
function chain(buses, id) {
  const found = [];
  for (let bus = buses.get(id); bus && found.length < buses.size; bus = buses.get(bus.parent ?? "")) found.push(bus);
  return found;
}

/** @param {Scene} scene @param {Row} row */
function metres({ listeners }, { position }) {
  if (!position || listeners.length === 0) return NaN;
  return Math.min(...listeners.map(([ear]) => Math.hypot(ear[0] - position[0], ear[1] - position[1], ear[2] - position[2])));
}

/** @param {Row} row */
const ownGain = (row) => row.volume * row.distance * row.cone * row.occlusion * row.rooms;

/** @param {App} app */
export function details(app) {
  const { scene, rows } = app.moment;
  const row = rows.find(({ id }) => id === app.source);
  if (!row) return [empty(app.source ? "That source has ended, or had not begun. The log says when." : "Pick a source to see why it is or is not heard.")];
  const { colour, reason } = stateOf(row.state);
  const buses = chain(new Map(scene.buses.map((bus) => [bus.id, bus])), row.bus);
  const away = metres(scene, row);
  /** @type {[string, number][]} */
  const gains = [["Volume", row.volume]];
  if (row.position) {
    gains.push([`Distance${away >= 0 ? `, ${away.toFixed(1)} m of ${row.far.toFixed(0)} m` : ""}`, row.distance]);
    gains.push(["Cone", row.cone], ["Occlusion", row.occlusion], ["Walls and portals", row.rooms]);
  }
  for (const bus of buses) {
    gains.push([`Bus ${bus.name}${bus.muted ? " (muted)" : ""}`, bus.fader]);
    if (bus.slider !== 1) gains.push([`Slider of ${bus.name}`, bus.slider]);
  }
  const total = gains.reduce((product, [, gain]) => product * gain, 1);
  return [
    h("h3", {}, row.name),
    h("p", { class: colour, id: "reason" }, reason),
    h("h2", {}, "Where its level went"),
    ...gains.map(([name, gain]) => pair(name, decibels(gain), gain === 1 ? "dim" : "")),
    pair("In all", decibels(total), "total"),
  ];
}

/** @param {App} app @returns {View} */
export function sourcesView(app) {
  let [column, direction] = [1, 1];
  /** @type {ReturnType<typeof list>} */
  let shown = [];
  const filter = h("input", { type: "search", class: "grow", placeholder: "Filter by name, state or bus", "aria-label": "Filter" });
  const [count, detail, rows] = [h("span", { class: "dim", id: "count" }), h("section", { class: "panel", id: "detail" }), h("div", { role: "presentation" })];
  const scroller = h("div", { class: "scroll grow", tabindex: 0, role: "listbox", "aria-label": "Sources" }, rows);
  const titles = ["Name", "State", "Bus", "Gain", "Distance", "Priority"];
  const heads = titles.map((title, at) =>
    button(title, () => {
      [column, direction] = [at, column === at ? -direction : 1];
      draw();
    }),
  );
  const onlyTrouble = h("input", { type: "checkbox" });
  const matches = (/** @type {string} */ text) => text.toLowerCase().includes(filter.value.toLowerCase());
  const log = logList(
    app,
    (entry) => !entry.character && (!onlyTrouble.checked || isTrouble(entry)) && matches(`${entry.name} ${entry.cause}`),
    "No start, end or refusal matches in the last minute. A sound that is missing here was never played.",
  );

  function list() {
    const { scene } = app.moment;
    const buses = new Map(scene.buses.map((bus) => [bus.id, bus]));
    const busGains = new Map(scene.buses.map(({ id }) => [id, chain(buses, id).reduce((gain, bus) => gain * bus.fader * bus.slider, 1)]));
    const lines = app.moment.rows.map((row) => {
      const [state, bus] = [stateOf(row.state), buses.get(row.bus)?.name ?? ""];
      const [gain, away] = [ownGain(row) * (busGains.get(row.bus) ?? 1), metres(scene, row)];
      return { row, state, bus, gain, away, key: [row.name, ORDER.indexOf(state.colour) + state.name, bus, -gain, away || 0, -row.priority][column] };
    });
    const wanted = lines.filter(({ row, state, bus }) => matches(`${row.name} ${state.name} ${bus}`));
    return wanted.sort((a, b) => direction * (Number(a.key > b.key) - Number(a.key < b.key)));
  }

  /** Only the rows in view are on the page. */
  function drawRows() {
    const first = Math.floor(scroller.scrollTop / ROW_HEIGHT);
    const lines = shown.slice(first, first + Math.ceil(scroller.clientHeight / ROW_HEIGHT) + 1).map(({ row, state, bus, gain, away }, at) => {
      const cells = [row.name, state.name, bus, decibels(gain), away >= 0 ? `${away.toFixed(1)} m` : "–", String(row.priority)];
      const spans = cells.map((text, place) => h("span", { class: place === 1 ? state.colour : "" }, text));
      const line = h("div", { class: "row", role: "option", "data-id": row.id, "aria-selected": String(row.id === app.source) }, ...spans);
      line.style.top = `${(first + at) * ROW_HEIGHT}px`;
      line.onpointerdown = (event) => {
        event.preventDefault();
        scroller.focus();
        pick(row.id);
      };
      return line;
    });
    rows.style.height = `${shown.length * ROW_HEIGHT}px`;
    rows.replaceChildren(...(shown.length > 0 ? lines : [empty(filter.value ? "No source matches. The log shows those that have ended." : "Nothing is playing. Sources appear here as the game plays them.")]));
  }

  /** @param {Id} id */
  function pick(id) {
    app.source = id;
    draw();
  }

  function draw() {
    shown = list();
    count.textContent = `${shown.length.toLocaleString("en")} of ${app.moment.rows.length.toLocaleString("en")} sources`;
    heads.forEach((head, at) => (head.textContent = titles[at] + (at === column ? (direction > 0 ? " ▴" : " ▾") : "")));
    drawRows();
    detail.replaceChildren(...details(app));
    log.draw();
  }

  scroller.onscroll = drawRows;
  scroller.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const at = shown.findIndex(({ row }) => row.id === app.source) + (step ?? NaN);
    if (!shown[at]) return;
    event.preventDefault();
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, (at + 1) * ROW_HEIGHT - scroller.clientHeight), at * ROW_HEIGHT);
    pick(shown[at].row.id);
  };
  filter.oninput = onlyTrouble.oninput = draw;
  const table = h("section", { class: "panel column" }, h("div", { class: "bar" }, filter, count), h("div", { class: "row" }, ...heads), scroller);
  const logHead = h("div", { class: "pair" }, h("h2", {}, "Log"), h("label", {}, onlyTrouble, " Only trouble"));
  const side = h("div", { class: "stack" }, detail, h("section", { class: "panel", tabindex: 0 }, logHead, log.element));
  return { element: h("div", { class: "two" }, table, side), needsRows: true, draw };
}
