class_name Walker
extends FoleyCharacter
## One of the crowd, who goes round and round.

var speed := 1.2
var radius := 3.0


func _ready() -> void:
	set_param("speed", speed)
	play("move", 0.0, randf())


func _physics_process(delta: float) -> void:
	rotate_y(speed / radius * delta)
	translate(Vector3.BACK * speed * delta)
