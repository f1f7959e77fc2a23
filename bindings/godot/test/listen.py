"""Checks the movie writer's sound against what play.gd noted: `listen.py WAV NOTES`."""

import array
import json
import sys
from pathlib import Path

SILENCE = 1e-6
# A step's sound lasts 0.2 s, so an onset follows at least this much silence.
GAP_SECONDS = 0.03
# Godot's audio server holds every stream back by this much.
LOOKAHEAD_FRAMES = 64


def read(path: Path) -> tuple[int, list[float]]:
    """The rate, and the level of each stereo frame."""
    data = path.read_bytes()
    bits = int.from_bytes(data[34:36], "little")
    samples = array.array({16: "h", 32: "i"}[bits], data[44:])
    pairs = zip(samples[::2], samples[1::2])
    levels = [max(abs(left), abs(right)) / 2 ** (bits - 1) for left, right in pairs]
    return int.from_bytes(data[24:28], "little"), levels


def onsets(levels: list[float], rate: int) -> list[float]:
    """The times at which sound follows silence."""
    loud = [at for at, level in enumerate(levels) if level > SILENCE]
    pairs = zip([-rate, *loud], loud)
    return [at / rate for last, at in pairs if at - last > GAP_SECONDS * rate]


def check(holds: bool, what: str) -> None:
    """Ends the run unless something holds."""
    print("ok    " if holds else "FAILED", what)
    if not holds:
        sys.exit(1)


def main(wav: Path, notes: Path) -> None:
    """Checks each walk."""
    rate, levels = read(wav)
    levels = levels[LOOKAHEAD_FRAMES:]
    peaks, paces = {}, {}
    for title, walk in json.loads(notes.read_text()).items():
        first = round(walk["from"] * rate)
        part = levels[first : round(walk["to"] * rate)]
        heard, steps = [first / rate + it for it in onsets(part, rate)], walk["steps"]
        peaks[title] = max(part)
        if title == "muted":
            check(bool(steps) and not heard, "Godot's bus mutes foley")
            continue
        check(len(heard) == len(steps) >= 4, f"{title}: {heard=} for {steps=}")
        worst = max(abs(sound - marker) for sound, marker in zip(heard, steps))
        # A slowed sound's onset is smeared over twice the time.
        allowed = 0.002 if title == "slow" else 0.001
        check(worst < allowed, f"{title}: steps are within {worst * 1000:.2f} ms")
        paces[title] = steps[3] - steps[2]
    ratio = paces["slow"] / paces["normal"]
    check(abs(ratio - 2) < 0.1, f"at half speed, steps are {ratio:.2f} times as long")
    if "reloaded" in peaks:
        check(peaks["reloaded"] < peaks["normal"] / 10, "the saved bank is quieter")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
