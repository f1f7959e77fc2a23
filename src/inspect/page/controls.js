// Controls that show what the game has, and ask it to change.

import { button, h } from "./dom.js";
import { short } from "./words.js";

/** @param {App} app @param {Change} target */
export function isChanged(app, target) {
  const keys = /** @type {const} */ (["do", "bus", "effect", "param", "character", "group", "name"]);
  return app.moment.scene.changes.some((change) => keys.every((key) => change[key] === target[key]));
}

/**
 * Keeps an input in step with the game, apart from just after the user has moved it.
 * @param {App} app @param {HTMLInputElement | HTMLSelectElement} input @param {() => string} read @param {() => Change} ask
 * @returns {Updater}
 */
export function follow(app, input, read, ask) {
  let touched = -Infinity;
  input.oninput = () => {
    touched = performance.now();
    if (input.value !== "") app.change(ask());
  };
  return () => {
    input.disabled = !app.canChange();
    const isTyping = input.type === "number" && document.activeElement === input;
    if (performance.now() - touched > 600 && !isTyping && input.value !== read()) input.value = read();
  };
}

/** @param {App} app @param {Updater[]} updaters @param {string} text @param {string} label @param {Change} target @param {() => boolean} read */
export function toggle(app, updaters, text, label, target, read) {
  const key = target.do === "control" ? "value" : "on";
  const element = button(text, () => app.change({ ...target, [key]: !read() }), { "aria-label": label });
  updaters.push(() => {
    element.disabled = !app.canChange();
    element.ariaPressed = String(read());
    element.classList.toggle("changed", isChanged(app, target));
  });
  return element;
}

/** @param {App} app @param {Updater[]} updaters @param {string} text @param {Change} change */
export function action(app, updaters, text, change, label = text) {
  const element = button(text, () => app.change(change), { "aria-label": label });
  updaters.push(() => (element.disabled = !app.canChange()));
  return element;
}

/**
 * A row for a parameter of any kind.
 * @param {App} app @param {Updater[]} updaters @param {Change} target @param {() => Parameter} read
 * @param {(value: number) => string} show
 */
export function control(app, updaters, target, read, show = (value) => String(short(value))) {
  const { name, value, range, labels, logarithmic } = read();
  const output = h("output");
  const row = h("div", { class: "control" }, h("span", { title: name }, name));
  if (typeof value === "boolean") {
    const isTrigger = labels.length > 0;
    row.append(isTrigger ? action(app, updaters, "Trigger", { ...target, value: true }, name) : toggle(app, updaters, "On", name, target, () => read().value === true));
    return row;
  }
  if (labels.length > 0) {
    const input = h("select", { "aria-label": name }, ...labels.map((label) => h("option", { value: label }, label)));
    updaters.push(follow(app, input, () => String(read().value), () => ({ ...target, value: input.value })));
    row.append(input);
  } else {
    const [to, from] = logarithmic && range ? [Math.log, Math.exp] : [Number, Number];
    const [least, most] = range ?? [-Infinity, Infinity];
    const limits = range ? { type: "range", min: to(least), max: to(most), step: (to(most) - to(least)) / 200 } : { type: "number", step: "any" };
    const input = h("input", { "aria-label": name, .../** @type {Record<string, string | number>} */ (limits) });
    const ask = () => ({ ...target, value: Math.min(Math.max(short(from(input.valueAsNumber)), least), most) });
    updaters.push(follow(app, input, () => String(short(to(Number(read().value)))), ask));
    updaters.push(() => (output.textContent = show(Number(read().value))));
    row.append(input, output);
  }
  updaters.push(() => row.classList.toggle("changed", isChanged(app, target)));
  return row;
}
