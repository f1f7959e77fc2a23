// What has happened up to the moment that is shown, latest first.

import { empty, h, part } from "./dom.js";
import { isTrouble, seconds, sentence } from "./words.js";

const MOST_SHOWN = 100;

/** @param {App} app @param {(entry: Entry) => boolean} wanted @param {string} whenEmpty */
export function logList(app, wanted, whenEmpty) {
  const element = h("div", { class: "log" });
  const show = part(element);
  const draw = () => {
    /** @type {Entry[]} */
    const entries = [];
    for (let at = app.pulses.length - 1; at >= 0 && entries.length < MOST_SHOWN; at--) {
      if (app.pulses[at].number <= app.moment.number) entries.push(...app.pulses[at].log.filter(wanted).reverse());
    }
    const line = (/** @type {Entry} */ entry) =>
      h("div", { class: "entry" }, h("span", { class: "dim" }, seconds(entry.time)), h("span", { class: isTrouble(entry) ? "trouble" : "" }, sentence(entry)));
    show(entries, () => (entries.length > 0 ? entries.slice(0, MOST_SHOWN).map(line) : [empty(whenEmpty)]));
  };
  return { element, draw };
}
