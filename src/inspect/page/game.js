// Playing events, setting parameters, holding time, and the changes as bank text.

import { action, control, toggle } from "./controls.js";
import { button, empty, h, part } from "./dom.js";
import { short } from "./words.js";

const MOST_EVENTS = 200;

/** JSON's strings are TOML's too. @param {string} name */
const key = (name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name).replaceAll("\x7f", "\\u007f"));

/** @param {Setting | undefined} value */
const toml = (value) => (typeof value === "number" ? String(short(value)) : JSON.stringify(value));

/** The changes that a bank can hold. @param {Scene} scene */
export function bankText({ changes, buses }) {
  const tables = buses.flatMap((bus) => {
    const lines = changes.some((change) => change.do === "fader" && change.bus === bus.id) ? [`volume = ${toml(bus.volume)}`] : [];
    const effects = bus.effects.filter(({ bank_text }) => bank_text);
    if (effects.some(({ id }) => changes.some(({ effect }) => effect === id))) {
      const entries = effects.map(({ bank_text, params }) => {
        const settable = params.filter(({ name }) => !(name === "q" && bank_text?.includes('_shelf"')));
        return `    { ${[bank_text, ...settable.map(({ name, value }) => `${name} = ${toml(value)}`)].join(", ")} },`;
      });
      lines.push("effects = [", ...entries, "]");
    }
    return lines.length > 0 ? [[`[buses.${key(bus.name)}]`, ...lines].join("\n")] : [];
  });
  const defaults = changes.filter((change) => change.do === "parameter").map(({ name, value }) => `[parameters.${key(name ?? "")}]\ndefault = ${toml(value)}`);
  return [...tables, ...defaults].join("\n\n");
}

/** @param {App} app @returns {View} */
export function gameView(app) {
  const filter = h("input", { type: "search", placeholder: "Filter events", "aria-label": "Filter events" });
  const [events, parameters, groups] = [h("div", { class: "chips" }), h("div"), h("div")];
  const [showEvents, showParameters, showGroups] = [events, parameters, groups].map(part);
  const text = h("textarea", { class: "grow", readonly: "", "aria-label": "Bank text", placeholder: "Change a fader, an effect or a parameter, and it appears here." });
  const copy = button("Copy", () => {
    text.select();
    navigator.clipboard?.writeText(text.value);
  });

  function draw() {
    const { scene, catalog } = app.moment;
    const names = catalog.events.filter((name) => name.toLowerCase().includes(filter.value.toLowerCase())).slice(0, MOST_EVENTS);
    showEvents(names, (updaters) =>
      names.length > 0 ? names.map((event) => action(app, updaters, `▸ ${event}`, { do: "play", event }, `Play ${event}`)) : [empty("No event is here. Events come from banks.")],
    );
    showParameters(
      scene.parameters.map(({ name, range, labels }) => [name, range, labels]),
      (updaters) => {
        const rows = scene.parameters.map(({ name }, at) => control(app, updaters, { do: "parameter", name }, () => app.moment.scene.parameters[at]));
        return rows.length > 0 ? rows : [empty("No bank has parameters.")];
      },
    );
    const named = scene.groups.map(({ id, bus, scale }) => ({ id, scale, name: scene.buses.find((other) => other.id === bus)?.name ?? "gone" }));
    showGroups(named, (updaters) => {
      const rows = named.map(({ id, name, scale }, at) => {
        const pause = toggle(app, updaters, "Pause", `Pause ${name}`, { do: "pause", group: id }, () => app.moment.scene.groups[at].paused);
        const step = action(app, updaters, "Step", { do: "step", group: id }, `Step ${name}`);
        return h("div", { class: "bar" }, h("span", { class: "grow" }, `${name}, at ${short(scale)}× speed`), pause, step);
      });
      return rows.length > 0 ? rows : [empty("The game has none. With Engine::add_time_group, its world can be paused and stepped from here.")];
    });
    if (text.value !== bankText(scene)) text.value = bankText(scene);
  }

  filter.oninput = draw;
  const panels = [
    h("section", { class: "panel column" }, h("h2", {}, "Play an event"), filter, events),
    h("section", { class: "panel" }, h("h2", {}, "Parameters"), parameters, h("h2", {}, "Time groups"), groups),
    h("section", { class: "panel column" }, h("div", { class: "pair" }, h("h2", {}, "Changes, as keys to put in the bank"), copy), text),
  ];
  return { element: h("div", { class: "three" }, ...panels), draw };
}
