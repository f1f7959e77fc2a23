// Plays the worker's sound, and asks for another chunk as each is used up.

const CHUNK_FRAMES = 768;
/** About 100 ms in hand, which rides out a slow frame or a collection in the worker. */
const CHUNKS = 6;

class Foley extends AudioWorkletProcessor {
  /** @type {Float32Array[]} */
  chunks = [];
  /** @type {MessagePort | undefined} */
  worker;
  offset = 0;
  waiting = true;
  played = 0;
  gaps = 0;
  peak = 0;

  constructor() {
    super();
    /** @param {MessageEvent<MessagePort>} message */
    this.port.onmessage = ({ data: worker }) => {
      this.worker = worker;
      worker.onmessage = ({ data }) => this.chunks.push(data);
      for (let chunk = 0; chunk < CHUNKS; chunk++) worker.postMessage(CHUNK_FRAMES);
    };
  }

  /**
   * @param {Float32Array[][]} _inputs
   * @param {Float32Array[][]} outputs
   */
  process(_inputs, [[left, right]]) {
    // After a gap, and at the start, it waits until it has a full store again.
    this.waiting &&= this.chunks.length < CHUNKS;
    for (let frame = 0; frame < left.length && !this.waiting; frame++) {
      const chunk = this.chunks[0];
      if (!chunk) {
        this.gaps++;
        this.waiting = true;
        break;
      }
      left[frame] = chunk[this.offset++];
      right[frame] = chunk[this.offset++];
      this.peak = Math.max(this.peak, Math.abs(left[frame]));
      if (this.offset === chunk.length) this.finishChunk();
    }
    return true;
  }

  finishChunk() {
    this.chunks.shift();
    this.offset = 0;
    this.worker?.postMessage(CHUNK_FRAMES);
    if (++this.played % CHUNKS === 0) {
      const seconds = (this.played * CHUNK_FRAMES) / sampleRate;
      this.port.postMessage({ gaps: this.gaps, peak: this.peak, seconds });
      this.peak = 0;
    }
  }
}

registerProcessor("foley", Foley);
