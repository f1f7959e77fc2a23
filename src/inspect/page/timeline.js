// The last minute in lanes, and the way to any moment of it.

import { begin, button, h, stroke, write } from "./dom.js";
import { isTrouble, percent, seconds } from "./words.js";

const [LABELS, LANE] = [168, 20];
/** @type {[(pulse: Pulse) => number, (pulse: Pulse) => string, string][]} */
const GRAPHS = [
  [({ frame_ms }) => frame_ms, ({ frame_ms }) => `Frame ${frame_ms.toFixed(2)} ms`, "accent"],
  [({ load }) => load, ({ load, underruns }) => `Mixer ${percent(load, 1)}, ${underruns} underruns`, "waiting"],
  [({ real_voices }) => real_voices, (pulse) => `Voices ${pulse.real_voices} real of ${pulse.virtual_voices}`, "heard"],
];

/** @param {App} app @param {HTMLElement} element @param {() => number} soundStart */
export function timeline(app, element, soundStart) {
  let [from, to] = [0, 1];
  const canvas = h("canvas", { tabindex: 0, role: "slider", "aria-label": "The moment that is shown" });
  const span = h("select", { "aria-label": "Span" }, ...[2, 10, 60].map((length) => h("option", { value: length }, `${length} s`)));
  span.value = "10";
  const [clock, sound] = [h("span", { id: "clock" }), new Audio()];
  const pause = button("Hold", () => app.hold(app.held === null ? app.moment.number : null));
  const listen = button("Listen from here", async () => {
    if (!sound.paused) return sound.pause();
    const [time, bytes] = [app.moment.time - soundStart(), await (await fetch("sound.wav")).blob()];
    URL.revokeObjectURL(sound.src);
    sound.src = URL.createObjectURL(bytes);
    sound.currentTime = Math.max(time, 0);
    // Stopping before it has begun is no error.
    await sound.play().catch((error) => {
      if (error.name !== "AbortError") throw error;
    });
  });
  sound.onplay = sound.onpause = () => (listen.textContent = sound.paused ? "Listen from here" : "Stop listening");
  const hint = h("span", { class: "dim grow" }, "Drag, or use the arrow keys, to go back. The game runs on.");
  element.append(h("div", { class: "bar" }, pause, clock, listen, hint, span), canvas);

  const shown = () => Math.max(app.pulses.findLastIndex(({ number }) => number <= (app.held ?? app.moment.number)), 0);

  function draw() {
    const { pen, width, colours } = begin(canvas);
    const now = app.pulses[shown()];
    pause.textContent = app.held === null ? "Hold" : app.isLive ? "Go live" : "Go to the end";
    pause.ariaPressed = String(app.held !== null);
    if (!now) return write(pen, "No frame has been recorded yet.", 4, 20, colours.dim);
    clock.textContent = `${seconds(now.time)}, frame ${now.number}`;
    [canvas.ariaValueNow, canvas.ariaValueText] = [String(now.number), seconds(now.time)];
    const length = Number(span.value);
    if (app.held === null) to = now.time;
    else if (now.time > to || now.time < to - length) to = Math.min(now.time + length / 2, app.pulses[app.pulses.length - 1].time);
    from = to - length;
    const x = (/** @type {number} */ time) => LABELS + ((time - from) / length) * (width - LABELS - 4);
    const pulses = app.pulses.filter(({ time }) => time >= from && time <= to);
    const tick = (/** @type {number} */ time, /** @type {number} */ lane, /** @type {string} */ colour) => {
      pen.fillStyle = colour;
      if (time >= from) pen.fillRect(x(time), lane * LANE + 6, 1.5, LANE - 8);
    };
    for (let time = Math.ceil((5 * from) / length) * (length / 5); time <= to; time += length / 5) {
      stroke(pen, [[x(time), 0], [x(time), 6 * LANE]], colours.line);
      write(pen, `${Number(time.toFixed(1))} s`, x(time) - 8, 6 * LANE + 10, colours.dim);
    }
    GRAPHS.forEach(([value, label, colour], lane) => {
      const most = pulses.reduce((top, pulse) => Math.max(top, value(pulse)), 1e-6);
      stroke(pen, pulses.map((pulse) => [x(pulse.time), (lane + 1) * LANE - (value(pulse) / most) * (LANE - 4)]), colours[colour]);
      write(pen, label(now), 0, lane * LANE + 16, colours.text);
    });
    ["Transitions", "Markers", "Starts, and trouble"].forEach((label, lane) => write(pen, label, 0, (lane + 3) * LANE + 16, colours.dim));
    pulses.forEach((pulse, at) => at > 0 && pulse.underruns > pulses[at - 1].underruns && tick(pulse.time, 1, colours.trouble));
    const entries = pulses.flatMap(({ log }) => log);
    const starts = new Map(entries.filter(({ kind }) => kind === "start").map(({ source, time }) => [source, time]));
    for (const time of starts.values()) tick(time, 5, colours.line);
    let free = 0;
    for (const entry of entries) {
      const start = entry.kind === "marker" && entry.source ? starts.get(entry.source) : undefined;
      if (isTrouble(entry)) tick(entry.time, 5, colours.trouble);
      if (entry.kind === "marker" || entry.kind === "range") tick(entry.time, 4, entry.kind === "range" ? colours.waiting : colours.accent);
      if (start !== undefined && start >= from) {
        stroke(pen, [[x(entry.time) + 0.75, 5 * LANE - 2], [x(start) + 0.75, 5 * LANE + 6]], colours.dim);
        tick(start, 5, colours.heard);
      }
      if (entry.kind !== "transition" || entry.time < from) continue;
      tick(entry.time, 3, colours.text);
      if (x(entry.time) < free) continue;
      write(pen, entry.name, x(entry.time) + 4, 3 * LANE + 16, colours.text);
      free = x(entry.time) + 8 + pen.measureText(entry.name).width;
    }
    stroke(pen, [[x(now.time), 0], [x(now.time), 6 * LANE]], colours.text, 1.5);
  }

  /** @param {number} time */
  const seek = (time) => app.hold((app.pulses.findLast((pulse) => pulse.time <= time) ?? app.pulses[0])?.number ?? null);
  canvas.onpointerdown = canvas.onpointermove = ({ buttons, offsetX }) => {
    if (buttons) seek(from + Math.max((offsetX - LABELS) / (canvas.clientWidth - LABELS - 4), 0) * (to - from));
  };
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -30, PageDown: 30, Home: -Infinity }[event.key];
    if (step === undefined && event.key !== "End") return;
    event.preventDefault();
    const at = Math.min(Math.max(shown() + (step ?? 0), 0), app.pulses.length - 1);
    app.hold(step === undefined ? null : (app.pulses[at]?.number ?? null));
  };
  span.oninput = draw;
  return draw;
}
