// The world from above: listeners, sources, rooms, and the picked source's reach and path.

import { begin, button, h, stroke, write } from "./dom.js";
import { details } from "./sources.js";
import { stateOf } from "./words.js";

/** @param {App} app @returns {View} */
export function mapView(app) {
  let [reach, spots] = [30, /** @type {{ id: Id, x: number, y: number }[]} */ ([])];
  const canvas = h("canvas", { class: "grow", role: "img", "aria-label": "A map of the sources around the listener" });
  const [detail, scale] = [h("section", { class: "panel", id: "detail" }), h("span", { class: "dim grow", id: "scale" })];

  function draw() {
    const { pen, width, height, colours } = begin(canvas);
    const { scene, rows } = app.moment;
    const [centre, pixels] = [scene.listeners[0]?.[0] ?? [0, 0, 0], Math.min(width, height) / 2 / reach];
    const at = (/** @type {number[]} */ [x, , z]) => [width / 2 + (x - centre[0]) * pixels, height / 2 + (z - centre[2]) * pixels];
    const circle = (/** @type {number[]} */ [x, y], /** @type {number} */ radius, /** @type {string} */ colour) => {
      pen.beginPath();
      pen.arc(x, y, Math.max(radius, 0), 0, 2 * Math.PI);
      [pen.strokeStyle, pen.fillStyle, pen.lineWidth] = [colour, colour, 1];
      pen.stroke();
    };
    for (const metres of [reach / 3, (2 * reach) / 3, reach]) {
      circle(at(centre), metres * pixels, colours.line);
      write(pen, `${Number(metres.toPrecision(2))} m`, width / 2 + metres * pixels + 3, height / 2, colours.dim);
    }
    for (const { name, corners } of scene.plan.rooms.filter(({ corners }) => corners.length > 0)) {
      const points = corners.map(at);
      stroke(pen, [...points, points[0]], colours.dim, 2);
      write(pen, name, Math.min(...points.map(([x]) => x)) + 5, Math.min(...points.map(([, y]) => y)) + 14, colours.dim);
    }
    for (const { corners, open } of scene.plan.portals) stroke(pen, corners.map(at), open > 0 ? colours.heard : colours.trouble, 5);
    spots = [];
    for (const row of rows.toSorted((a, b) => Number(a.state === "Real") - Number(b.state === "Real"))) {
      const [x, y] = row.position ? at(row.position) : [NaN, NaN];
      const isPicked = row.id === app.source;
      if (row.path.length > 0 && row.position) stroke(pen, [row.position, ...row.path, centre].map(at), isPicked ? colours.accent : colours.line, isPicked ? 2 : 1);
      if (isPicked) for (const radius of [8, row.far * pixels]) circle([x, y], radius, colours.accent);
      if (!(x >= 0 && y >= 0 && x <= width && y <= height)) continue;
      circle([x, y], row.state === "Real" ? 4 : 1.5, colours[stateOf(row.state).colour]);
      pen.fill();
      if (isPicked || rows.length < 20) write(pen, row.name, x + 10, y + 4, colours.text);
      spots.push({ id: row.id, x, y });
    }
    for (const [place, [x, , z]] of scene.listeners) {
      const [[left, top], turn] = [at(place), Math.atan2(z, x)];
      const corner = (/** @type {number} */ angle) => [left + 9 * Math.cos(turn + angle), top + 9 * Math.sin(turn + angle)];
      stroke(pen, [corner(0), corner(2.5), [left, top], corner(-2.5), corner(0)], colours.text, 2);
    }
    if (!rows.some(({ position }) => position)) write(pen, "No source has a place. Cue::at gives one.", 10, 20, colours.dim);
    scale.textContent = `Sources in view: ${spots.length}`;
    detail.replaceChildren(...details(app));
  }

  const zoom = (/** @type {number} */ factor) => {
    reach = Math.min(Math.max(reach * factor, 1), 10_000);
    draw();
  };
  canvas.onwheel = (event) => zoom(event.deltaY > 0 ? 1.25 : 0.8);
  canvas.onclick = ({ offsetX, offsetY }) => {
    const away = (/** @type {{ x: number, y: number }} */ { x, y }) => Math.hypot(x - offsetX, y - offsetY);
    app.source = spots.filter((spot) => away(spot) < 20).sort((a, b) => away(a) - away(b))[0]?.id ?? null;
    draw();
  };
  const key = [["heard", "Heard"], ["waiting", "Virtual"], ["trouble", "Silenced"], ["dim", "Out of earshot or waiting"]].map(([kind, text]) => h("span", { class: kind }, `● ${text}`));
  const bar = h("div", { class: "bar" }, button("Zoom in", () => zoom(0.5)), button("Zoom out", () => zoom(2)), scale, ...key);
  return { element: h("div", { class: "two" }, h("section", { class: "panel column" }, bar, canvas), detail), needsRows: true, draw };
}
