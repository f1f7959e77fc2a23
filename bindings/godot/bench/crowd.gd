extends Node
## Prints godot.crowd: a frame with 500 characters under AnimationTree, over one under foley.

const MODEL := preload("res://AnimationLibrary_Godot_Standard.gltf")
const RULES := preload("res://rig.toml")
const Rival := preload("res://rival.gd")
const CHARACTERS := 500
const ROUNDS := 10
## Enough for each side that the kernel's coarse count does not matter.
const FRAMES: Array[int] = [30, 10]

var _rival := Rival.new(MODEL)
var _failures := 0
var _skinned := 0


func _ready() -> void:
	seed(1)
	await _compare(0.0, 1.0, 0.01)
	await _compare(1.0, 0.0, 0.01)
	# Godot blends turns one after another, and foley by their sum.
	await _compare(0.5, 0.8, 0.1)
	var crowds: Array[Node] = [_crowd(_ours), _crowd(_theirs)]
	var best: Array[float] = [INF, INF]
	var addon := INF
	for turn in ROUNDS:
		for side in 2:
			add_child(crowds[side])
			await _frames(3)
			var began := _processor_microseconds()
			await _frames(FRAMES[side])
			best[side] = minf(best[side], (_processor_microseconds() - began) / FRAMES[side])
			if turn == ROUNDS - 1:
				await _check_motion(crowds[side])
			if side == 0:
				addon = minf(addon, await _time_driver())
			remove_child(crowds[side])
	for crowd in crowds:
		crowd.free()
	var each := [best[0] / CHARACTERS, best[1] / CHARACTERS, addon / CHARACTERS]
	printerr("godot.crowd: %.2f µs a character, against %.1f. The add-on's calls are %.2f" % each)
	if _failures == 0:
		print("godot.crowd\t%.2f" % (best[1] / best[0]))
	get_tree().quit(_failures)


func _processor_microseconds() -> float:
	var line := FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ).get_line()
	return line.get_slice(" ", 0).to_int() / 1000.0


func _check(holds: bool, what: String) -> void:
	if not holds:
		printerr("FAILED ", what)
		_failures += 1


func _frames(count: int) -> void:
	for frame in count:
		await get_tree().process_frame


func _ours(phase: float) -> Node3D:
	var character := FoleyCharacter.new()
	character.controller = RULES
	character.add_child(MODEL.instantiate())
	for state: String in ["move", "reload", "hit"]:
		character.play(state, 0.0, phase)
	return character


func _theirs(phase: float) -> Node3D:
	return _rival.character(phase)


func _crowd(make: Callable) -> Node:
	var crowd := Node.new()
	for index in CHARACTERS:
		var character: Node3D = make.call(10.0 * randf())
		character.position = Vector3(index % 25, 0, floorf(index / 25.0)) * 2
		crowd.add_child(character)
	return crowd


func _skeleton(character: Node) -> Skeleton3D:
	return character.find_children("*", "Skeleton3D", true, false)[0]


func _bones(character: Node) -> PackedVector3Array:
	var skeleton := _skeleton(character)
	var bones := PackedVector3Array()
	for bone in skeleton.get_bone_count():
		bones.append(skeleton.get_bone_global_pose(bone).origin)
	return bones


## Both must put every bone in the same place at the start of the clips.
func _compare(speed: float, upper: float, allowed: float) -> void:
	var pair: Array[Node3D] = [_ours(0.0), _theirs(0.0)]
	var own := pair[0] as FoleyCharacter
	own.set_param("speed", speed)
	own.set_layer_weight("upper", upper)
	own.set_time_scale(0.0)
	var tree := pair[1].get_child(-1)
	tree["parameters/move/blend_amount"] = speed
	tree["parameters/upper/blend_amount"] = upper
	pair[1].process_mode = Node.PROCESS_MODE_DISABLED
	for character in pair:
		add_child(character)
	await _frames(3)
	var ours := _bones(pair[0])
	var theirs := _bones(pair[1])
	var apart := 0.0
	for bone in ours.size():
		apart = maxf(apart, ours[bone].distance_to(theirs[bone]))
	printerr("godot.crowd: the two agree within %.3f m" % apart)
	_check(ours.size() > 50 and apart < allowed, "the two agree")
	for character in pair:
		character.free()


## In one frame, each character must move, and Godot must work out its skin.
func _check_motion(crowd: Node) -> void:
	var before := crowd.get_children().map(_bones)
	_skinned = 0
	for character in crowd.get_children():
		var skeleton := _skeleton(character)
		var mesh: MeshInstance3D = skeleton.find_children("*", "MeshInstance3D", false, false)[0]
		_check(mesh.get_skin_reference() != null, "a mesh is bound")
		skeleton.skeleton_updated.connect(func() -> void: _skinned += 1, CONNECT_ONE_SHOT)
	await _frames(1)
	_check(_skinned == CHARACTERS, "every skin is worked out")
	for index in CHARACTERS:
		_check(before[index] != _bones(crowd.get_child(index)), "a character moves")
		_check(before[index] != before[index - 1], "a character is unlike its neighbour")


## The microseconds of a frame that foley and its calls into Godot take. The rest are Godot's own.
func _time_driver() -> float:
	var driver := get_tree().root.get_node("Foley")
	var began := Time.get_ticks_usec()
	driver.notification(NOTIFICATION_PHYSICS_PROCESS)
	driver.notification(NOTIFICATION_PROCESS)
	var took := Time.get_ticks_usec() - began
	await _frames(1)
	return took
