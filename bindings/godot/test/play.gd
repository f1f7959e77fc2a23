extends Suite
## Plays the game by its keys under the movie writer, and notes what listen.py should then hear.

var _game: Node
var _hero: Hero
var _worst_gap := 0.0
var _most_blink := 0.0
var _events: Array[String] = []
var _steps: Array[float] = []
var _notes: Dictionary[String, Variant] = {}


func run() -> void:
	get_viewport().disable_3d = true
	_game = load("res://main.tscn").instantiate()
	add_child(_game)
	_hero = _game.get_node("World/Hero")
	_watch()
	await frames(2)
	RenderingServer.frame_pre_draw.connect(_compare_joints)
	await _pause()
	await _win()
	await _walk_alone()
	RenderingServer.frame_pre_draw.disconnect(_compare_joints)
	check(_worst_gap < 0.001, "each bone is on foley's joint in every frame: %f m" % _worst_gap)
	check(_most_blink > 0.8, "the face's blend shape blinks")
	FileAccess.open(OS.get_cmdline_user_args()[1], FileAccess.WRITE).store_string(
		JSON.stringify(_notes, "", true, true)
	)


func _watch() -> void:
	_hero.marker.connect(func(it: FoleyMarker) -> void: _steps.append(it.time))
	_hero.entered.connect(_events.append)
	_hero.range_began.connect(
		func(it: FoleyMarker) -> void: _events.append("+" + it.name + it.joint)
	)
	_hero.range_ended.connect(func(it: FoleyMarker) -> void: _events.append("-" + it.name))
	_hero.montage_ended.connect(func(it: String, cut: bool) -> void: _events.append(it + str(cut)))
	var guide: FoleyEmitter = _game.get_node("World/Guide")
	guide.caption.connect(
		func(text: String, _by: String, _for: float) -> void: _events.append(text)
	)
	guide.ended.connect(func(reason: String) -> void: _events.append("ended " + reason))
	var music: FoleyEmitter = _game.get_node("Music")
	music.beat.connect(
		func(_in: String, _bar: int, at: int) -> void: _events.append("beat %d" % at)
	)


func _compare_joints() -> void:
	var bones := bones_of(_hero)
	for bone in bones.size():
		var joint := _hero.joint_transform(skeleton_of(_hero).get_bone_name(bone))
		_worst_gap = maxf(_worst_gap, gap(bones[bone], joint))
	var face: MeshInstance3D = _hero.find_child("face", true, false)
	_most_blink = maxf(_most_blink, face.get_blend_shape_value(5))


func _pause() -> void:
	var radio: FoleyEmitter = _game.get_node("World/Noises/Radio")
	Foley.set_bus_muted("hall", true)
	key(KEY_W, true)
	await frames(40)
	await hold(KEY_P, 5)
	var before := [bones_of(_hero), radio.playhead()]
	_events.clear()
	await frames(40)
	check(before[0] == bones_of(_hero), "a pause holds the hero")
	check(is_equal_approx(before[1], radio.playhead()), "a pause holds the radio")
	check(_events.size() > 0 and _events[0].begins_with("beat"), "the music plays through it")
	await hold(KEY_P, 10)
	key(KEY_W, false)
	check(before[0] != bones_of(_hero) and radio.playhead() > before[1], "both go on after it")


func _go_to(x: float, z: float) -> void:
	key(KEY_SHIFT, true)
	for frame in 400:
		var way := Vector3(x, 0, z) - _hero.position
		if way.length() < 0.3:
			break
		key(KEY_A, way.x > 0.15)
		key(KEY_D, way.x < -0.15)
		key(KEY_W, way.z > 0.15)
		key(KEY_S, way.z < -0.15)
		await frames(1)
	for code: Key in [KEY_A, KEY_D, KEY_W, KEY_S, KEY_SHIFT]:
		key(code, false)
	check(_hero.position.distance_to(Vector3(x, 0, z)) < 0.3, "root motion reaches %s, %s" % [x, z])


func _win() -> void:
	await hold(KEY_SPACE, 80)
	# The rest is quicker without it.
	_game.get_node("World/Crowd").queue_free()
	for stop: Vector2 in [Vector2(1.5, 3.8), Vector2(4.5, 3.8), Vector2(7.4, 1.3)]:
		await _go_to(stop.x, stop.y)
	for blow in 3:
		await hold(KEY_F, 24 if blow == 0 else 34)
	await frames(50)
	for stop: Vector2 in [
		Vector2(4.5, 3.8), Vector2(2, 3.8), Vector2(2, 8.5), Vector2(4.5, 8.5), Vector2(6.6, 11)
	]:
		await _go_to(stop.x, stop.y)
	await hold(KEY_F, 50)
	check((_game.get_node("Subtitle") as Label).text == "Peace at last.", "the game is won")
	for event: String in [
		"base/roll", "+strikehand.R", "+strikehand.L", "+strikefoot.R", "-strike", "combofalse"
	]:
		check(event in _events, "the hero signals " + event)
	check(
		"They are close." in _events and "ended finished" in _events,
		"the guide's line is signalled"
	)


## Notes the markers of a walk, after a silence.
func _walk(title: String, count: int) -> void:
	await frames(45)
	var from := Foley.time()
	_steps.clear()
	await hold(KEY_S, count)
	await frames(45)
	_notes[title] = {"from": from, "to": Foley.time(), "steps": _steps.duplicate()}


func _walk_alone() -> void:
	_game.get_node("World/Ambience").queue_free()
	Foley.set_bus_muted("music", true)
	_hero.position = Vector3(-60, 0, -60)
	# The cellar rings on for seconds.
	await frames(330)
	await _walk("normal", 200)
	Engine.time_scale = 0.5
	await _walk("slow", 260)
	Engine.time_scale = 1.0
	AudioServer.set_bus_mute(0, true)
	await _walk("muted", 80)
	AudioServer.set_bus_mute(0, false)
	if not OS.has_feature("editor"):
		return

	await edit("res://assets/level.toml", "volume_db = [-8, -5]", "volume_db = [-38,")
	expect_errors(["level.toml"], "a bank that is saved with a mistake says so once")
	await edit("res://assets/level.toml", "volume_db = [-38,", "volume_db = [-38, -35]")
	await _walk("reloaded", 140)
	await edit(
		"res://assets/arena.toml",
		'to = "roll", when = "roll and',
		'to = "roll", when = "not roll and'
	)
	await frames(15)
	check(_hero.is_in("roll"), "a controller that is saved changes the hero's rules")
