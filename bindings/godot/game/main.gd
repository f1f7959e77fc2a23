extends Node3D
## The rules: find the two noisy things in the house by ear, and strike them silent.

const WALKER := preload("res://walker.tscn")
const CROWD := 24
const REACH := 1.5

var _stood := Vector3.ZERO
var _door_is_shut := false

@onready var _hero: Hero = $World/Hero
@onready var _house: House = $World/House
@onready var _door: FoleyPortal = $World/House/CellarDoor
@onready var _leaf: Node3D = $World/Hinge
@onready var _rig: Node3D = $World/CameraRig
@onready var _noises: Node3D = $World/Noises
@onready var _music: FoleyEmitter = $Music
@onready var _guide: FoleyEmitter = $World/Guide
@onready var _subtitle: Label = $Subtitle


func _ready() -> void:
	_hero.struck.connect(_on_struck)
	_guide.caption.connect(func(text: String, _by: String, _for: float) -> void: _say(text))
	_guide.ended.connect(func(_reason: String) -> void: _say(""))
	for index in CROWD:
		var walker: Walker = WALKER.instantiate()
		walker.radius = 1.5 + 0.9 * (index % 3)
		walker.speed = 3.3 if index % 6 == 5 else 1.2
		walker.rotation.y = 2.4 * index
		walker.position = Vector3(-4.5, 0, 2) - walker.basis.x * walker.radius
		$World/Crowd.add_child(walker)


func _process(delta: float) -> void:
	if get_tree().paused:
		return
	var surface := _house.surface_at(_hero.position)
	if surface:
		_stood = _hero.position
		_hero.set_parameter("surface", surface)
	_hero.position = _stood
	_rig.position = _stood
	if _noises.get_child_count() > 0:
		_hero.set_goal("enemy", (_noises.get_child(0) as Node3D).global_transform)
	_door.open = move_toward(_door.open, 0.0 if _door_is_shut else 1.0, delta)
	_leaf.rotation.y = -_door.open * PI / 2


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	match (event as InputEventKey).physical_keycode:
		KEY_E:
			_door_is_shut = not _door_is_shut
		KEY_P:
			get_tree().paused = not get_tree().paused
			Foley.set_parameter("paused", get_tree().paused)


func _on_struck(point: Vector3) -> void:
	for noise: Node3D in _noises.get_children():
		if noise.global_position.distance_to(point) < REACH:
			_noises.remove_child(noise)
			noise.queue_free()
			_music.play_stinger("hit")
			var has_won := _noises.get_child_count() == 0
			Foley.set_parameter("mood", "victory" if has_won else "combat")
			_say("Peace at last." if has_won else "One to go.")


func _say(text: String) -> void:
	_subtitle.text = text
