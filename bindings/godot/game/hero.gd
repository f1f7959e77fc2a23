class_name Hero
extends FoleyCharacter
## Turns keys into the parameters of arena.toml, whose clips then carry the hero along.

## A blow has landed at this point.
signal struck(point: Vector3)

const WALK := 1.2
const RUN := 3.3
const TURN_RATE := 10.0
const COMBO: Array[String] = ["combo/second", "combo/third"]

## How many blows of the combo have been asked for.
var _blows := 0
var _can_chain := false


func _ready() -> void:
	on_range("strike", preload("res://assets/sounds/whoosh.wav"))
	range_began.connect(_on_range_began)
	montage_ended.connect(_on_montage_ended)


func _physics_process(delta: float) -> void:
	# The camera looks along +Z, so the screen's right is -X.
	var stick := Vector2(_held(KEY_A) - _held(KEY_D), _held(KEY_W) - _held(KEY_S))
	var speed := lerpf(WALK, RUN, _held(KEY_SHIFT)) if stick else 0.0
	if stick:
		rotation.y = rotate_toward(rotation.y, atan2(stick.x, stick.y), TURN_RATE * delta)
	set_param("speed", speed)
	set_param("aiming", _held(KEY_Q))


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	match (event as InputEventKey).physical_keycode:
		KEY_SPACE:
			trigger("roll")
		KEY_F:
			if _blows == 0:
				play_montage("combo")
				_blows = 1
			elif _can_chain:
				queue_section(COMBO[_blows - 1])
				_blows += 1
				_can_chain = false


func _on_range_began(began: FoleyMarker) -> void:
	if began.name == "strike":
		struck.emit(joint_transform(began.joint).origin)
	elif began.name == "chain":
		_can_chain = true


func _on_montage_ended(_name: String, _interrupted: bool) -> void:
	_blows = 0
	_can_chain = false


func _held(key: Key) -> float:
	return float(Input.is_physical_key_pressed(key))
