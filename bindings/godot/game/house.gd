class_name House
extends Node3D
## Draws the floors of its rooms and doorways, and says where one can stand.

const COLOURS: Dictionary[String, Color] = {
	"wood": Color(0.55, 0.38, 0.22),
	"furnished": Color(0.3, 0.4, 0.55),
	"stone": Color(0.45, 0.45, 0.45),
}
## What the house stands on, walls and all.
const PLOT := AABB(Vector3(-0.2, -1.0, -0.2), Vector3(11.4, 2.0, 12.4))
const DOORWAY_DEPTH := 0.8


func _ready() -> void:
	_slab(self, Vector3(0, -0.03, 0), Vector2(200, 200), Color(0.25, 0.38, 0.2))
	_slab(self, Vector3(5.5, -0.02, 6), Vector2(PLOT.size.x, PLOT.size.z), Color(0.1, 0.09, 0.08))
	for part: Node3D in get_children():
		if part is FoleyRoom:
			var room := part as FoleyRoom
			var size := Vector2(room.size.x, room.size.z)
			_slab(room, Vector3(0, -room.position.y, 0), size, COLOURS[room.walls])
		elif part is FoleyPortal:
			var size := Vector2((part as FoleyPortal).size.x, DOORWAY_DEPTH)
			_slab(part, Vector3(0, -part.position.y - 0.01, 0), size, Color.WHEAT)


## What is underfoot at a point, as a label of the bank's `surface`. It is empty within a wall.
func surface_at(point: Vector3) -> String:
	if not PLOT.has_point(point):
		return "grass"
	for part: Node3D in get_children():
		if part is FoleyRoom and (part as FoleyRoom).contains(point + Vector3.UP):
			return "stone" if (part as FoleyRoom).walls == "stone" else "wood"
		if part is FoleyPortal and (part as FoleyPortal).open > 0.5:
			var within := part.to_local(point).abs()
			if within.x < (part as FoleyPortal).size.x / 2 and within.z < DOORWAY_DEPTH / 2:
				return "wood"
	return ""


func _slab(parent: Node3D, at: Vector3, size: Vector2, colour: Color) -> void:
	var material := StandardMaterial3D.new()
	material.albedo_color = colour
	var plane := PlaneMesh.new()
	plane.size = size
	plane.material = material
	var slab := MeshInstance3D.new()
	slab.mesh = plane
	slab.position = at
	parent.add_child(slab)
