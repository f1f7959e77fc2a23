"""Writes the hero of the two plugins' games: `make_hero.py ASSETS OUT.glb`.

The arena example dresses humanoid.glb in code. An engine draws what is in a file, so this puts the
same cape, face and fighting clips in one, for arena.toml to play on unchanged.
"""

import json
import math
import struct
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Rows = Sequence[Sequence[float]]

COLUMNS, ROWS = 3, 5
MOUTHS = {
    "aa": (0.0, 0.028),
    "ih": (0.018, 0.008),
    "ou": (-0.012, 0.012),
    "ee": (0.01, 0.016),
    "oh": (-0.006, 0.022),
}
KINDS = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Glb:
    """A binary glTF file with one buffer."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        end = 20 + int.from_bytes(data[12:16], "little")
        self.json: Json = json.loads(data[20:end])
        self.binary = bytearray(data[end + 8 :])

    def add(self, kind: str, item: Json) -> int:
        """Appends to one of the file's lists, and gives the index."""
        self.json[kind].append(item)
        return len(self.json[kind]) - 1

    def accessor(self, rows: Rows, code: str = "f") -> int:
        """Stores rows of floats, or with the code `H` of 16-bit numbers."""
        data = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data + bytes(-len(data) % 4)
        accessor: Json = {
            "bufferView": self.add("bufferViews", view),
            "componentType": 5126 if code == "f" else 5123,
            "count": len(rows),
            "type": KINDS[len(rows[0])],
        }
        if accessor["type"] == "VEC3":
            accessor["min"] = [min(axis) for axis in zip(*rows)]
            accessor["max"] = [max(axis) for axis in zip(*rows)]
        return self.add("accessors", accessor)

    def node(self, name: str) -> int:
        """Finds a node by its name."""
        return [node["name"] for node in self.json["nodes"]].index(name)

    def place(self, index: int) -> list[float]:
        """Where a node rests in the model. No node is turned at rest."""
        nodes = self.json["nodes"]
        parents = [at for at, it in enumerate(nodes) if index in it.get("children", [])]
        above = self.place(parents[0]) if parents else [0.0] * 3
        return [a + b for a, b in zip(above, nodes[index].get("translation", [0] * 3))]

    def add_child(self, parent: int, node: Json) -> int:
        """Adds a node under another."""
        index = self.add("nodes", node)
        self.json["nodes"][parent].setdefault("children", []).append(index)
        return index

    def surface(self, points: Rows, indices: list[int], colour: list[float]) -> Json:
        """A flat primitive that is drawn from both sides."""
        looks = {"baseColorFactor": [*colour, 1], "metallicFactor": 0}
        material = {"pbrMetallicRoughness": looks, "doubleSided": True}
        return {
            "attributes": {
                "POSITION": self.accessor(points),
                # Godot's importer wants these of a mesh that has morph targets.
                "TEXCOORD_0": self.accessor([point[:2] for point in points]),
                "NORMAL": self.accessor([(0, 0, 1)] * len(points)),
            },
            "indices": self.accessor([[index] for index in indices], "H"),
            "material": self.add("materials", material),
        }

    def save(self, path: Path) -> None:
        """Writes the file."""
        self.json["buffers"] = [{"byteLength": len(self.binary)}]
        text = json.dumps(self.json, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)


def add_clips(hero: Glb, library: Glb) -> None:
    """Copies the clips of a file that has the same nodes, as single accessors."""
    copies: dict[int, int] = {}
    for clip in library.json["animations"]:
        for sampler in clip["samplers"]:
            for key in ("input", "output"):
                if sampler[key] not in copies:
                    accessor = library.json["accessors"][sampler[key]]
                    view = library.json["bufferViews"][accessor["bufferView"]]
                    start = view.get("byteOffset", 0)
                    moved = {**view, "byteOffset": len(hero.binary)}
                    hero.binary += library.binary[start : start + view["byteLength"]]
                    copy = {**accessor, "bufferView": hero.add("bufferViews", moved)}
                    copies[sampler[key]] = hero.add("accessors", copy)
                sampler[key] = copies[sampler[key]]
        hero.add("animations", clip)


def add_cape(hero: Glb) -> None:
    """Hangs chains of joints from the chest, with a vertex on each."""
    skin, chest = hero.json["skins"][0], hero.node("chest")
    rise = hero.place(hero.node("neck"))[1] - hero.place(chest)[1]
    first = len(skin["joints"])
    for column in range(COLUMNS):
        parent, side = chest, column - 1
        for row in range(ROWS):
            top, step = [0.14 * side, rise - 0.04, -0.13], [0.02 * side, -0.2, -0.02]
            node = {"name": f"cape.{column}.{row}", "translation": step if row else top}
            parent = hero.add_child(parent, node)
            skin["joints"].append(parent)
    places = [hero.place(joint) for joint in skin["joints"]]
    skin["inverseBindMatrices"] = hero.accessor(
        [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1) for x, y, z in places]
    )
    quads = [ROWS * x + y for x in range(COLUMNS - 1) for y in range(ROWS - 1)]
    indices = [at + by for at in quads for by in (0, 1, ROWS, 1, ROWS + 1, ROWS)]
    cloth = hero.surface(places[first:], indices, [0.6, 0.04, 0.04])
    joints = [(joint, 0, 0, 0) for joint in range(first, len(places))]
    cloth["attributes"]["JOINTS_0"] = hero.accessor(joints, "H")
    cloth["attributes"]["WEIGHTS_0"] = hero.accessor([(1, 0, 0, 0)] * len(joints))
    hero.json["meshes"][0]["primitives"].append(cloth)


def add_face(hero: Glb) -> None:
    """Gives the head a mouth with five shapes, and lids that blink."""
    ring = [(math.cos(at * math.pi / 4), math.sin(at * math.pi / 4)) for at in range(8)]
    corners = [(-1, 0), (1, 0), (1, 1), (-1, 1)]
    lids = [(eye + 0.016 * x, y) for eye in (-0.036, 0.036) for x, y in corners]
    points = [(0.025 * x, 0.002 * y, -0.006) for x, y in ring]
    points += [(x, 0.069 + 0.002 * y, -0.005) for x, y in lids]
    indices = [corner for at in range(1, 7) for corner in (0, at, at + 1)]
    indices += [at + by for at in (8, 12) for by in (0, 1, 2, 0, 2, 3)]
    still = [(0.0, 0.0, 0.0)] * 8
    shapes = [
        [(w * x, h * y, 0.0) for x, y in ring] + still for w, h in MOUTHS.values()
    ]
    shapes.append(still + [(0.0, -0.028 * (1 - y), 0.0) for _, y in lids])
    face = hero.surface(points, indices, [0.2, 0.06, 0.04])
    face["targets"] = [{"POSITION": hero.accessor(shape)} for shape in shapes]
    names = {"targetNames": [*MOUTHS, "blink"]}
    mesh = hero.add(
        "meshes", {"primitives": [face], "weights": [0] * 6, "extras": names}
    )
    node = {"name": "face", "translation": [0, 0.05, 0.125], "mesh": mesh}
    hero.add_child(hero.node("head"), node)


def main(assets: Path, out: Path) -> None:
    """Dresses the humanoid."""
    hero = Glb(assets / "humanoid.glb")
    add_clips(hero, Glb(assets / "fighting.glb"))
    add_cape(hero)
    add_face(hero)
    hero.save(out)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
