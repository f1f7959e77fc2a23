// Making elements. Text always goes in as text, so that no name from the game can be markup.

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @template {Element} E @param {E} element @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {string} text @param {() => void} action @param {Record<string, string>} attributes */
export function button(text, action, attributes = {}) {
  const element = h("button", attributes, text);
  element.onclick = action;
  return element;
}

/** @param {string} text */
export const empty = (text) => h("p", { class: "empty" }, text);

/** @param {string} name @param {string} value @param {string} kind */
export const pair = (name, value, kind = "") => h("div", { class: `pair ${kind}` }, h("span", {}, name), h("span", {}, value));

/**
 * A part of the page that is built again only when its shape changes, so that focus and drags last.
 * @param {HTMLElement} element
 * @returns {(shape: unknown, build: (updaters: Updater[]) => (Node | string)[]) => void}
 */
export function part(element) {
  let [built, updaters] = ["", /** @type {Updater[]} */ ([])];
  return (shape, build) => {
    if (built !== JSON.stringify([shape])) {
      [built, updaters] = [JSON.stringify([shape]), []];
      element.replaceChildren(...build(updaters));
    }
    for (const update of updaters) update();
  };
}

/** Clears a canvas at the screen's own resolution. @param {HTMLCanvasElement} canvas */
export function begin(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  const colours = Object.fromEntries(
    ["text", "dim", "line", "accent", "heard", "waiting", "trouble"].map((name) => {
      canvas.style.color = `var(--${name})`;
      return [name, getComputedStyle(canvas).color];
    }),
  );
  return { pen, width, height, colours };
}

/** @param {CanvasRenderingContext2D} pen @param {number[][]} points @param {string} colour */
export function stroke(pen, points, colour, width = 1) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  [pen.strokeStyle, pen.lineWidth] = [colour, width];
  pen.stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {string} text @param {number} x @param {number} y @param {string} colour */
export function write(pen, text, x, y, colour) {
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}
