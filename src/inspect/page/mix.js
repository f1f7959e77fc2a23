// The tree of buses, with meters, faders and effects.

import { control, follow, isChanged, toggle } from "./controls.js";
import { button, empty, h, pair, part } from "./dom.js";
import { decibels, percent, withUnit } from "./words.js";

const FLOOR_DB = -60;

/** Each bus after its parent, with its depth. @param {Bus[]} buses @param {Id | null} parent @returns {[Bus, number][]} */
function tree(buses, parent = null, depth = 0) {
  const children = depth > buses.length ? [] : buses.filter((bus) => bus.parent === parent);
  return children.flatMap((bus) => [/** @type {[Bus, number]} */ ([bus, depth]), ...tree(buses, bus.id, depth + 1)]);
}

/** @param {number} gain */
const toDb = (gain) => Math.max(20 * Math.log10(gain), FLOOR_DB);

/** @param {App} app @returns {View} */
export function mixView(app) {
  let picked = "";
  const [strips, effects, loudness] = [h("div"), h("div", { id: "effects" }), h("div", { id: "loudness" })];
  const [showStrips, showEffects] = [part(strips), part(effects)];
  const latest = (/** @type {Bus} */ bus) => app.moment.scene.buses.find(({ id }) => id === bus.id) ?? bus;

  /** @param {Updater[]} updaters @param {[Bus, number]} place */
  function strip(updaters, [bus, depth]) {
    const name = button(bus.name, () => {
      picked = bus.id;
      draw();
    });
    name.style.marginLeft = `${14 * depth}px`;
    const [peak, rms, level, volume] = [h("i"), h("i"), h("output", { class: "dim", title: "Peak" }), h("output")];
    const fader = h("input", { type: "range", min: FLOOR_DB, max: 12, step: 0.5, "aria-label": `Volume of ${bus.name}` });
    const ask = () => ({ do: "fader", bus: bus.id, volume: fader.valueAsNumber > FLOOR_DB ? 10 ** (fader.valueAsNumber / 20) : 0 });
    updaters.push(follow(app, fader, () => String(toDb(latest(bus).volume)), ask), () => {
      const now = latest(bus);
      [peak.style.width, rms.style.width] = [now.peak, now.rms].map((gain) => percent(1 - toDb(gain) / FLOOR_DB));
      [level.textContent, volume.textContent] = [decibels(now.peak), decibels(now.volume)];
      level.className = now.peak >= 1 ? "trouble" : "dim";
      name.ariaPressed = String(picked === bus.id);
      name.textContent = [now.name, now.paused && "paused", now.effects.length > 0 && `${now.effects.length} fx`].filter(Boolean).join(" · ");
      volume.classList.toggle("changed", isChanged(app, { do: "fader", bus: bus.id }));
    });
    const mute = toggle(app, updaters, "M", `Mute ${bus.name}`, { do: "mute", bus: bus.id }, () => latest(bus).muted);
    const solo = toggle(app, updaters, "S", `Solo ${bus.name}`, { do: "solo", bus: bus.id }, () => latest(bus).soloed);
    return h("div", { class: "strip" }, name, h("div", { class: "meter" }, peak, rms), level, fader, volume, mute, solo);
  }

  /** @param {Updater[]} updaters @param {Bus} bus */
  function rack(updaters, bus) {
    const sends = h("div");
    updaters.push(() => {
      const named = (/** @type {Id} */ to) => app.moment.scene.buses.find(({ id }) => id === to)?.name;
      sends.replaceChildren(...latest(bus).sends.map(([to, gain]) => pair(`Send to ${named(to)}`, decibels(gain))));
    });
    const units = bus.effects.flatMap((effect, at) => {
      const title = h("h2");
      updaters.push(() => (title.textContent = `${effect.name} · ${percent(latest(bus).effects[at].load, 2)} of a core`));
      const row = (/** @type {Parameter} */ { name }, /** @type {number} */ param) =>
        control(app, updaters, { do: "effect", effect: effect.id, param }, () => latest(bus).effects[at].params[param], (value) => withUnit(name, value));
      return [title, ...effect.params.map(row)];
    });
    return [h("h3", {}, bus.name), sends, ...(units.length > 0 ? units : [empty("This bus has no effects. Pick one that is marked fx.")])];
  }

  function draw() {
    const { scene } = app.moment;
    const bus = scene.buses.find(({ id }) => id === picked) ?? scene.buses.find(({ effects }) => effects.length > 0) ?? scene.buses[0];
    picked = bus?.id ?? "";
    showStrips(
      scene.buses.map(({ id, parent, name }) => [id, parent, name]),
      (updaters) => (bus ? tree(scene.buses).map((place) => strip(updaters, place)) : [empty("There is no sound here: only animation is being inspected.")]),
    );
    showEffects([picked, bus?.name, bus?.effects.map(({ id }) => id)], (updaters) => (bus ? rack(updaters, bus) : []));
    const names = ["Momentary", "Short-term", "Integrated", "True peak"];
    loudness.replaceChildren(...scene.loudness.map((level, at) => pair(names[at], `${level?.toFixed(1) ?? "–"} ${at < 3 ? "LUFS" : "dBTP"}`)));
  }

  const side = h("div", { class: "column" }, h("section", { class: "panel" }, h("h2", {}, "Loudness of the master"), loudness), h("section", { class: "panel grow" }, effects));
  return { element: h("div", { class: "two" }, h("section", { class: "panel" }, h("h2", {}, "Buses: peak level, and volume"), strips), side), draw };
}
