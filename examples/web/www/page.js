// The page: starts the plaza one way or the other, and draws the poses that it is given.

import init, { Plaza } from "./pkg/foley_web.js";

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const canvas = /** @type {HTMLCanvasElement} */ (element("view"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * @param {Float32Array} bones Both ends of each, in the listener's axes.
 * @param {string} summary
 */
function draw(bones, summary) {
  element("summary").textContent = summary;
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.lineCap = "round";
  for (let at = 0; at < bones.length; at += 6) {
    const [x0, y0, z0, x1, y1, z1] = bones.subarray(at, at + 6);
    if (Math.max(z0, z1) > -1) continue;
    const [near, far] = [-700 / z0, -700 / z1];
    pen.lineWidth = 0.07 * near;
    pen.strokeStyle = `rgb(25 22 45 / ${1 + z0 / 42})`;
    pen.beginPath();
    pen.moveTo(canvas.width / 2 + x0 * near, canvas.height / 2 - y0 * near);
    pen.lineTo(canvas.width / 2 + x1 * far, canvas.height / 2 - y1 * far);
    pen.stroke();
  }
}

/** @param {number} peak */
function showLevel(peak) {
  /** @type {HTMLMeterElement} */ (element("level")).value = peak;
}

/** The game and the mixer run in a worker, which feeds a worklet. Neither waits for the page. */
async function playInWorker() {
  const context = new AudioContext();
  await context.audioWorklet.addModule("worklet.js");
  const worklet = new AudioWorkletNode(context, "foley", { numberOfInputs: 0, outputChannelCount: [2] });
  worklet.connect(context.destination);
  worklet.port.onmessage = ({ data }) => {
    showLevel(data.peak);
    element("gaps").textContent = `${data.gaps} in ${data.seconds.toFixed(1)} s`;
  };

  const worker = new Worker("worker.js", { type: "module" });
  const { port1, port2 } = new MessageChannel();
  worklet.port.postMessage(port1, [port1]);
  worker.postMessage({ sound: port2, rate: context.sampleRate }, [port2]);
  // The next pose is asked for only when the last is drawn, so that none pile up.
  worker.onmessage = ({ data }) =>
    requestAnimationFrame(() => {
      draw(data.bones, data.summary);
      worker.postMessage({});
    });
}

/** The game and the mixer run here, through cpal. */
async function playOnPage() {
  await init();
  const plaza = Plaza.on_page(300);
  let last = performance.now();
  const frame = () => {
    const now = performance.now();
    plaza.update((now - last) / 1000);
    last = now;
    draw(plaza.bones(), plaza.summary());
    showLevel(plaza.peak());
    requestAnimationFrame(frame);
  };
  frame();
}

for (const [id, play] of Object.entries({ worker: playInWorker, page: playOnPage })) {
  element(id).onclick = () => {
    document.querySelectorAll("button").forEach((button) => (button.disabled = true));
    play().catch((error) => (element("summary").textContent = String(error)));
  };
}
