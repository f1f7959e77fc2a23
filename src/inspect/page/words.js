// Numbers with their units, and the game's states in words.

/** @type {Record<string, [string, string, string]>} A short name, a colour and the reason. */
const STATES = {
  Real: ["Heard", "heard", "It is heard: it has a real voice."],
  Virtual: ["Virtual", "waiting", "It is not heard, because every real voice has gone to something more important. Raise its priority, or the number of real voices."],
  OverBusLimit: ["Over bus limit", "waiting", "It is not heard, because a bus that it plays through is at its voice limit."],
  OverLimit: ["Over limit", "waiting", "It is not heard, because more important sources fill one of its limits."],
  OverVirtualCap: ["Over virtual cap", "waiting", "It is not heard, because every virtual voice has gone to something more important."],
  Buffering: ["Buffering", "waiting", "It has a voice, and is waiting for its stream."],
  Starting: ["Starting", "waiting", "It starts with the next update."],
  Loading: ["Loading", "waiting", "It is not heard, because its sound is still loading."],
  Scheduled: ["Scheduled", "dim", "Its start time, its turn or its next sound has not come."],
  Paused: ["Paused", "dim", "It is not heard, because it is paused."],
  BusPaused: ["Bus paused", "dim", "It is not heard, because a bus that it plays through is paused."],
  Muted: ["Muted", "dim", "It is not heard, because it is muted."],
  BusSilent: ["Bus silent", "trouble", "It is not heard, because its bus is muted or turned right down, or another bus is soloed."],
  NoListener: ["No listener", "trouble", "It is not heard, because it has a place and there is no listener. Call set_listener."],
  OutOfEarshot: ["Out of earshot", "dim", "It is not heard, because it is past the far end of its falloff."],
  Hidden: ["Hidden", "dim", "It is not heard, because walls or geometry leave it below -100 dB."],
  TooQuiet: ["Too quiet", "dim", "It is not heard, because all its gains together leave it below -100 dB."],
};

/** @type {Record<string, string>} */
const CAUSES = {
  Finished: "finished",
  Stopped: "was stopped",
  Stolen: "was stolen: another sound took its place under a limit",
  Refused: "was refused by its limit or cooldown",
  Inaudible: "ended, since it had no real voice",
  OverVirtualCap: "was dropped, since there were no virtual voices left",
  LoadFailed: "failed to load",
  StaleId: "was ignored: what it names is unknown or gone",
  BadValue: "was ignored: a value is out of range",
};

/** @param {string} state */
export function stateOf(state) {
  const [name, colour, reason] = Object.hasOwn(STATES, state) ? STATES[state] : [state, "dim", ""];
  return { name, colour, reason };
}

/** @param {Entry} entry */
export const isTrouble = ({ kind, cause }) => kind === "rejected" || (kind === "end" && !["Finished", "Stopped"].includes(cause));

/** @param {Entry} entry */
export function sentence({ kind, name, cause }) {
  if (kind === "start") return `${name} started${cause && cause !== "Real" ? ` (${stateOf(cause).name.toLowerCase()})` : ""}`;
  if (kind === "end") return `${name} ${CAUSES[cause] ?? cause}`;
  if (kind === "rejected") return `A call of ${name} ${CAUSES[cause] ?? cause}`;
  if (kind === "transition") return `Entered ${name}: ${cause}`;
  return `${kind === "range" ? "Range" : "Marker"} ${name} ${cause}`;
}

/** @param {number} gain */
export const decibels = (gain) => (gain > 1e-6 ? `${(Math.round(200 * Math.log10(gain)) / 10 + 0).toFixed(1)} dB` : "-∞ dB");

/** @param {number} time */
export const seconds = (time) => `${time.toFixed(2)} s`;

/** @param {number} share */
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

/** @param {number} number */
export const short = (number) => Number(number.toPrecision(4));

/** An effect's parameter, whose name says its unit. @param {string} name @param {number} value */
export function withUnit(name, value) {
  if (name.endsWith("_db")) return `${short(value)} dB`;
  if (name === "frequency" || name.endsWith("_hz")) return `${Math.round(value)} Hz`;
  if (["time", "decay", "pre_delay", "attack", "hold", "release"].includes(name)) return `${short(value)} s`;
  if (["wet", "dry", "feedback"].includes(name)) return decibels(value);
  if (["damping", "diffusion"].includes(name)) return percent(value);
  return name === "ratio" ? `${short(value)}:1` : String(short(value));
}

/** An id's low half is its place in its table. @param {Id} id */
export const numberOf = (id) => Number(BigInt(id) & 0x7fffffffn);
