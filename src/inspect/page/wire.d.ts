// What the inspector sends and takes. `wire.rs` says what each field means.

type Id = string;
type Point = [number, number, number];
type Setting = boolean | number | string;

interface Pulse {
  number: number; time: number; frame_ms: number; load: number; underruns: number;
  sources: number; virtual_voices: number; real_voices: number; log: Entry[];
}
interface Entry { time: number; kind: string; name: string; cause: string; source: Id | null; character: Id | null }
interface Row {
  id: Id; name: string; bus: Id; state: string; priority: number; position: Point | null; far: number;
  volume: number; distance: number; cone: number; occlusion: number; rooms: number; path: Point[];
}
interface Outline { name: string; corners: Point[]; open: number }
interface Scene {
  listeners: [Point, Point][]; buses: Bus[]; loudness: (number | null)[]; parameters: Parameter[];
  groups: { id: Id; bus: Id; scale: number; paused: boolean }[]; characters: Character[];
  plan: { rooms: Outline[]; portals: Outline[] }; changes: Change[];
}
interface Bus {
  id: Id; name: string; in_bank: boolean; parent: Id | null; volume: number; fader: number; slider: number;
  muted: boolean; soloed: boolean; paused: boolean; speed: number; peak: number; rms: number;
  sends: [Id, number][]; effects: Effect[];
}
interface Effect { id: Id; name: string; bank_text: string | null; load: number; params: Parameter[] }
interface Parameter { name: string; value: Setting; range: [number, number] | null; logarithmic: boolean; labels: string[] }
interface Character {
  id: Id; rig: Rig; joints: Point[]; layers: [number | null, string][]; parameters: Parameter[]; ranges: string[];
  clips: { name: string; layer: string; weight: number; seconds: number; duration: number; markers: [string, number][] }[];
}
interface Rig {
  joints: [string, number | null][]; layers: string[]; states: [string, number, number | null][];
  transitions: [number | null, number, string][];
}
interface Change {
  do: string; bus?: Id; effect?: Id; character?: Id; group?: Id; name?: string; event?: string;
  param?: number; on?: boolean; volume?: number; value?: Setting;
}
interface Moment { number: number; time: number; scene: Scene; rows: Row[]; catalog: { events: string[]; characters: Id[] } }
interface Timeline { run: number; is_live: boolean; first: number; sound_start: number; pulses: Pulse[] }

/** All that the views share. */
interface App {
  moment: Moment;
  pulses: Pulse[];
  /** The frame that is shown, unless that is the latest. */
  held: number | null;
  isLive: boolean;
  source: Id | null;
  /** Whether a change would be to the moment that is shown. */
  canChange(): boolean;
  change(change: Change): void;
  hold(frame: number | null): void;
  open(view: string): void;
  draw(): void;
}
interface View { element: HTMLElement; needsRows?: boolean; draw(): void }
/** Something on the page that follows the game. */
type Updater = () => void;
