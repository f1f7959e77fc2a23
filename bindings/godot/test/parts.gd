extends Suite
## The manual's samples, faults, doors and memory, with Godot's audio thread running.

const HUMANOID := preload("res://assets/humanoid.glb")
const HERO := preload("res://assets/hero.glb")
const WALKER := preload("res://walker.tscn")
const FOUNTAIN := preload("res://assets/sounds/fountain.wav")

var _capture := AudioEffectCapture.new()


func run() -> void:
	AudioServer.add_bus_effect(0, _capture)
	await _first_sound()
	await _first_character()
	var bank := FoleyBankLoader.new()
	bank.bank = load("res://assets/level.toml")
	add_child(bank)
	add_child(FoleyListener.new())
	await _door()
	await _stair()
	await _faults()
	await _churn()


## The RMS level on Godot's master bus, after so many frames of real time.
func _level(wait: int) -> float:
	for frame in wait + 30:
		if frame == wait:
			_capture.clear_buffer()
		OS.delay_msec(16)
		await frames(1)
	var samples := _capture.get_buffer(_capture.get_frames_available())
	var sum := 0.0
	for sample in samples:
		sum += sample.length_squared()
	return sqrt(sum / samples.size())


func _sample(number: int) -> Node:
	var node: Node = load("res://sample_%d.gd" % number).new()
	add_child(node)
	return node


func _first_sound() -> void:
	check(await _level(0) == 0.0, "it starts in silence")
	var sample := _sample(1)
	check(await _level(20) > 0.001, "the first sound is heard on Godot's bus")
	sample.free()
	check(await _level(20) == 0.0, "it stops with its node")


## Godot's own player, on the clip as Godot imported it, says where the bones should be.
func _first_character() -> void:
	await get_tree().process_frame
	var sample := _sample(2)
	var twin := HUMANOID.instantiate()
	add_child(twin)
	var player: AnimationPlayer = twin.get_node("AnimationPlayer")
	player.play("walk")
	player.pause()
	await frames(1)
	var began := Foley.time()
	var worst := 0.0
	var first := bones_of(sample)
	for frame in 40:
		var shown := Foley.time() + Engine.get_physics_interpolation_fraction() / 60
		await frames(1)
		player.seek(shown - began + 1.0 / 60, true)
		var ours := bones_of(sample)
		var theirs := bones_of(twin)
		for bone in ours.size():
			worst = maxf(worst, gap(ours[bone], theirs[bone]))
	check(first != bones_of(sample), "the first character walks")
	check(worst < 0.02, "its bones are where Godot's own player puts them: %f m" % worst)
	sample.hide()
	await frames(2)
	check(Foley.stats()["evaluated"] == 0, "a hidden character is not posed")
	sample.free()
	twin.free()


func _door() -> void:
	var room := FoleyRoom.new()
	room.position.z = -4
	var door := FoleyPortal.new()
	door.position.z = -2
	var water := FoleyEmitter.new()
	water.sound = FOUNTAIN
	water.looping = true
	water.autoplay = true
	room.add_child(water)
	add_child(door)
	add_child(room)
	var open := await _level(30)
	door.open = 0
	var shut := await _level(60)
	check(open > 3 * shut, "shutting a door quietens a room: %f to %f" % [open, shut])
	room.free()
	door.free()


func _stair() -> void:
	var shape := CollisionShape3D.new()
	shape.shape = WorldBoundaryShape3D.new()
	var ground := StaticBody3D.new()
	ground.position.y = 0.15
	ground.add_child(shape)
	add_child(ground)
	var hero := _character(HERO)
	hero.controller = load("res://assets/arena.toml")
	await frames(30)
	var level := hero.joint_transform("foot.L").origin.y
	hero.ground_mask = 1
	await frames(60)
	var rise := hero.joint_transform("foot.L").origin.y - level
	check(absf(rise - 0.15) < 0.02, "feet stand on Godot's colliders: %f m up" % rise)
	hero.free()
	ground.free()


func _character(scene: PackedScene) -> FoleyCharacter:
	var character := FoleyCharacter.new()
	character.add_child(scene.instantiate())
	add_child(character)
	return character


## Each fault is made twice, and must be logged once.
func _fault(text: String, what: String, make: Callable) -> void:
	var characters: Array[FoleyCharacter] = [_character(HUMANOID), _character(HUMANOID)]
	await frames(2)
	for character in characters:
		make.call(character)
	await frames(5)
	expect_errors([text], what + " gives one message")
	for character in characters:
		character.free()


func _faults() -> void:
	await _fault(
		"gone.glb: there is no such file",
		"a missing model",
		func(it: FoleyCharacter) -> void:
			it.model = "res://gone.glb"
			check("gone.glb" in it.warnings()[0], "the editor is warned of the missing model")
	)
	await _fault(
		'a bone "cape.0.0"',
		"a skeleton that does not match",
		func(it: FoleyCharacter) -> void:
			it.get_child(0).free()
			it.add_child(HERO.instantiate())
			it.model = HUMANOID.resource_path
			check("cape.0.0" in it.warnings()[0], "the editor is warned of the mismatch")
	)
	await _fault(
		"has been freed", "a freed scene", func(it: FoleyCharacter) -> void: it.get_child(0).free()
	)
	await _fault(
		"no Skeleton3D",
		"a freed skeleton",
		func(it: FoleyCharacter) -> void: skeleton_of(it).free()
	)
	await _fault('"wlak"', "a misspelt clip", func(it: FoleyCharacter) -> void: it.play("wlak"))
	await _fault("out of range", "a NaN", func(it: FoleyCharacter) -> void: it.set_time_scale(NAN))
	await _fault(
		"set_local was given a value out of range",
		"a place that is NaN",
		func(it: FoleyCharacter) -> void:
			# Godot would complain of each mesh that it had to draw there.
			it.hide()
			it.position.x = NAN
	)
	await _fault(
		'"bang"',
		"an event that no bank has",
		func(it: FoleyCharacter) -> void:
			var emitter := FoleyEmitter.new()
			check(emitter.warnings().size() == 1, "the editor is warned of an empty emitter")
			emitter.event = "bang"
			it.add_child(emitter)
			emitter.play()
	)
	var doomed: Walker = WALKER.instantiate()
	doomed.marker.connect(func(_marker: FoleyMarker) -> void: doomed.queue_free())
	add_child(doomed)
	await frames(90)
	check(not is_instance_valid(doomed), "a character can be freed by its own signal")


func _resident_kib() -> int:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("RssAnon"):
			return line.to_int()
	return -1


## Gives the number of objects afterwards.
func _spawn_and_free(count: int) -> int:
	for batch in count / 20.0:
		var crowd := Node3D.new()
		add_child(crowd)
		for index in 20:
			var walker: Walker = WALKER.instantiate()
			var voice := FoleyEmitter.new()
			voice.event = "engine"
			voice.autoplay = true
			walker.add_child(voice)
			crowd.add_child(walker)
			walker.set_parameter("surface", "wood")
			voice.set_parameter("rpm", 2000)
		await frames(3)
		crowd.free()
		await frames(1)
	await _level(30)
	return int(Performance.get_monitor(Performance.OBJECT_COUNT))


func _churn() -> void:
	await _spawn_and_free(200)
	var objects := await _spawn_and_free(200)
	var before := _resident_kib()
	var left := await _spawn_and_free(1000) - objects
	var growth := _resident_kib() - before
	var stats := Foley.stats()
	check(before > 0 and growth < 256, "1,000 spawns and frees leave memory flat: %d KiB" % growth)
	check(left <= 0, "they leave no objects: %d" % left)
	check(
		stats["characters"] + stats["sources"] + stats["nodes"] == 0, "foley is empty: %s" % stats
	)
