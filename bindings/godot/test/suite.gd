@abstract class_name Suite
extends Node
## What the rig's suites share: checks, time, keys and Godot's log.

var failures := 0
var _log := Log.new()


class Log:
	extends Logger

	var errors: Array[String] = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		_error_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		errors.append(code + rationale)


@abstract func run() -> void


func _enter_tree() -> void:
	OS.add_logger(_log)


func _exit_tree() -> void:
	OS.remove_logger(_log)


func check(holds: bool, what: String) -> void:
	print("%s %s" % ["ok    " if holds else "FAILED", what])
	failures += int(not holds)


## Checks that the log has gained one message with each of these texts, and no others.
func expect_errors(texts: Array[String], what: String) -> void:
	var holds := _log.errors.size() == texts.size()
	for text in texts:
		holds = holds and _log.errors.any(func(it: String) -> bool: return text in it)
	check(holds, what if holds else "%s: %s" % [what, _log.errors])
	_log.errors.clear()


## Every suite runs at 60 frames a second.
func frames(count: int) -> void:
	for frame in count:
		await get_tree().process_frame


func key(code: Key, pressed: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = code
	event.pressed = pressed
	Input.parse_input_event(event)


func hold(code: Key, count: int) -> void:
	key(code, true)
	await frames(count)
	key(code, false)
	await frames(1)


## Saves an edit to a file, and waits for the add-on to look at it.
func edit(path: String, from: String, to: String) -> void:
	var text := FileAccess.get_file_as_string(path)
	check(from in text, "%s has the text to edit" % path)
	var file := FileAccess.open(path, FileAccess.WRITE)
	file.store_string(text.replace(from, to))
	file.close()
	OS.delay_msec(250)
	await frames(3)


func skeleton_of(node: Node) -> Skeleton3D:
	return node.find_children("*", "Skeleton3D", true, false)[0]


func bones_of(node: Node) -> Array[Transform3D]:
	var skeleton := skeleton_of(node)
	var bones: Array[Transform3D] = []
	for bone in skeleton.get_bone_count():
		bones.append(skeleton.global_transform * skeleton.get_bone_global_pose(bone))
	return bones


## How far apart two transforms put a point up to a metre from their origins.
func gap(a: Transform3D, b: Transform3D) -> float:
	var worst := 0.0
	for point: Vector3 in [Vector3.ZERO, Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
		worst = maxf(worst, (a * point).distance_to(b * point))
	return worst
