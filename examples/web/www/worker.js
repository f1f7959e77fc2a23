// The game. The worklet asks for each frame, and a worker takes one message at a time, so there
// are never two updates at once.

import init, { Plaza } from "./pkg/foley_web.js";

/** @type {Plaza | undefined} */
let plaza;

/** @param {MessageEvent<{ sound?: MessagePort, rate?: number }>} message */
onmessage = async ({ data: { sound, rate } }) => {
  if (sound && rate) {
    await init();
    const game = (plaza = Plaza.in_worker(1000, rate));
    sound.onmessage = ({ data: frames }) => {
      const samples = game.render(frames);
      sound.postMessage(samples, [samples.buffer]);
    };
  }
  if (plaza) {
    const bones = plaza.bones();
    postMessage({ bones, summary: plaza.summary() }, { transfer: [bones.buffer] });
  }
};
