// What src/lib.rs exports, so that the page can be type-checked without a wasm build.

export default function init(): Promise<unknown>;

export class Plaza {
  static on_page(characters: number): Plaza;
  static in_worker(characters: number, rate_hz: number): Plaza;
  update(seconds: number): void;
  render(frames: number): Float32Array<ArrayBuffer>;
  bones(): Float32Array<ArrayBuffer>;
  set_suspended(suspended: boolean): void;
  peak(): number;
  summary(): string;
}
