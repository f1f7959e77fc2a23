// One character: its skeleton, its states, its parameters and the clips that show.

import { control } from "./controls.js";
import { begin, empty, h, pair, part, stroke, svg, write } from "./dom.js";
import { logList } from "./log.js";
import { numberOf, percent, seconds } from "./words.js";

const [BOX_WIDTH, BOX_HEIGHT, COLUMNS] = [96, 24, 3];

/** A layer's states, and the transitions between them. @param {Character} character @param {number} layer */
function graph({ rig, layers }, layer) {
  const [active, cause] = layers[layer] ?? [null, ""];
  const states = rig.states.flatMap(([, own], at) => (own === layer ? [at] : []));
  const routes = rig.transitions.filter(([, to]) => rig.states[to]?.[1] === layer);
  /** @type {(number | null)[]} */
  const boxes = routes.some(([from]) => from === null) ? [...states, null] : states;
  const centre = (/** @type {number | null} */ state) => [54 + 136 * (boxes.indexOf(state) % COLUMNS), 28 + 54 * Math.floor(boxes.indexOf(state) / COLUMNS)];
  const around = [];
  for (let state = active; state !== null && around.length < 64; state = rig.states[state]?.[2] ?? null) around.push(state);
  const actives = new Set(around);
  const arrows = routes.map(([from, to, words]) => {
    const [[x0, y0], [x1, y1]] = [centre(from), centre(to)];
    const length = Math.hypot(x1 - x0, y1 - y0) || 1;
    const bend = [(x0 + x1) / 2 + (22 * (y1 - y0)) / length, (y0 + y1) / 2 - ((length > 200 ? 52 : 12) * (x1 - x0)) / length];
    const edge = (/** @type {number} */ x, /** @type {number} */ y) => {
      const share = Math.min((BOX_WIDTH / 2 + 2) / Math.abs(bend[0] - x), (BOX_HEIGHT / 2 + 2) / Math.abs(bend[1] - y), 1);
      return [x + (bend[0] - x) * share, y + (bend[1] - y) * share];
    };
    return svg("path", { d: `M${edge(x0, y0)} Q${bend} ${edge(x1, y1)}`, class: words === cause ? "active" : "" }, svg("title", {}, words));
  });
  const shapes = boxes.map((state) => {
    const [[x, y], path] = [centre(state), state === null ? "any state" : rig.states[state][0]];
    const box = svg("rect", { x: x - BOX_WIDTH / 2, y: y - BOX_HEIGHT / 2, width: BOX_WIDTH, height: BOX_HEIGHT, rx: 6 });
    const text = svg("text", { x, y }, path.slice(path.lastIndexOf("/") + 1).slice(0, 14));
    return svg("g", { class: state !== null && actives.has(state) ? "active" : "" }, box, text, svg("title", {}, path));
  });
  const tip = svg("marker", { id: "tip", markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8, refX: 7, refY: 4, orient: "auto" }, svg("polygon", { points: "0,0 8,4 0,8" }));
  const height = 54 * Math.ceil(boxes.length / COLUMNS) - 4;
  const picture = boxes.length > 0 ? [svg("svg", { viewBox: `0 0 380 ${height}`, width: "100%", height }, tip, ...arrows, ...shapes)] : [];
  return [h("h2", {}, `Layer ${rig.layers[layer]}`), ...picture, h("p", { class: "dim" }, cause ? `Why: ${cause}` : "Nothing plays on it.")];
}

/** @param {App} app @returns {View} */
export function characterView(app) {
  let [picked, size] = ["", 0];
  const chooser = h("select", { "aria-label": "Character" });
  const turn = h("input", { type: "range", class: "grow", min: -180, max: 180, value: 35, "aria-label": "Turn the view" });
  const canvas = h("canvas", { class: "grow", role: "img", "aria-label": "The skeleton" });
  const [states, parameters, clips] = [h("section", { class: "panel", id: "states", tabindex: 0 }), h("div"), h("div", { id: "clips" })];
  const [showChoices, showStates, showParameters] = [chooser, states, parameters].map(part);
  const log = logList(app, ({ character }) => character === picked, "No marker or transition since this character was picked.");
  const current = () => app.moment.scene.characters.find(({ id }) => id === picked);

  /** @param {Character} character */
  function skeleton({ joints, rig }) {
    const { pen, width, height, colours } = begin(canvas);
    size = Math.max(size, 1e-3, ...joints.map(([x, y, z]) => Math.hypot(x, y, z)));
    const [angle, pixels] = [(turn.valueAsNumber * Math.PI) / 180, (Math.min(width, height) * 0.72) / size];
    const at = (/** @type {number[]} */ [x, y, z]) => {
      const [across, depth] = [x * Math.cos(angle) + z * Math.sin(angle), z * Math.cos(angle) - x * Math.sin(angle)];
      return [width / 2 + across * pixels, height / 2 + (0.42 * size - y + 0.2 * depth) * pixels];
    };
    for (const line of [-2, -1, 0, 1, 2].map((step) => (step * size) / 4)) {
      stroke(pen, [[line, 0, -size / 2], [line, 0, size / 2]].map(at), colours.line);
      stroke(pen, [[-size / 2, 0, line], [size / 2, 0, line]].map(at), colours.line);
    }
    pen.lineCap = "round";
    rig.joints.forEach(([, parent], joint) => {
      const isRooted = parent === null || !joints[parent] || Math.hypot(...joints[parent]) < 1e-6;
      if (!isRooted && joints[joint]) stroke(pen, [joints[parent], joints[joint]].map(at), colours.accent, 3);
    });
    write(pen, `${joints.length} joints`, 4, 14, colours.dim);
  }

  function draw() {
    const { catalog, scene } = app.moment;
    const ids = [...new Set([...catalog.characters, ...scene.characters.map(({ id }) => id)])];
    if (!ids.includes(picked)) picked = scene.characters[0]?.id ?? "";
    showChoices(ids, () => ids.map((id) => h("option", { value: id }, `Character ${numberOf(id)}`)));
    chooser.value = picked;
    const character = current();
    const why = picked ? "This character was not being recorded then. Each is recorded from when it is picked." : "There are no characters. They appear here as the game spawns them.";
    showStates([character?.rig, character?.layers, why], () => (character ? character.rig.layers.flatMap((_, layer) => graph(character, layer)) : [empty(why)]));
    showParameters([character?.id, character?.parameters.map(({ name }) => name)], (updaters) => {
      const rows = (character?.parameters ?? []).map((first, at) =>
        control(app, updaters, { do: "control", character: picked, name: first.name }, () => current()?.parameters[at] ?? first),
      );
      return rows.length > 0 ? rows : [empty("None.")];
    });
    const lines = (character?.clips ?? []).flatMap((clip) => [
      pair(`${clip.name} on ${clip.layer}`, percent(clip.weight)),
      h("p", { class: "dim" }, [`${seconds(clip.seconds)} of ${seconds(clip.duration)}`, ...clip.markers.map(([name, time]) => `${name} at ${seconds(time)}`)].join(" · ")),
    ]);
    clips.replaceChildren(...(lines.length > 0 ? lines : [empty("None.")]), pair("Open ranges", character?.ranges.join(", ") || "none"));
    if (character) skeleton(character);
    else begin(canvas);
    log.draw();
  }

  chooser.oninput = () => {
    [picked, size] = [chooser.value, 0];
    if (app.isLive) app.change({ do: "watch", character: picked });
    draw();
  };
  turn.oninput = draw;
  const body = h("section", { class: "panel column" }, h("div", { class: "bar" }, chooser, turn), canvas);
  const facts = [h("h2", {}, "Parameters"), parameters, h("h2", {}, "Clips that show"), clips, h("h2", {}, "Markers and transitions"), log.element];
  return { element: h("div", { class: "three" }, body, states, h("section", { class: "panel" }, ...facts)), draw };
}
