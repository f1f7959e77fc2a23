extends Suite
## Saves a picture of the hero running up to the house.


func run() -> void:
	get_viewport().disable_3d = true
	add_child(load("res://main.tscn").instantiate())
	await frames(20)
	key(KEY_SHIFT, true)
	key(KEY_W, true)
	await frames(42)
	get_viewport().disable_3d = false
	await frames(2)
	var picture := get_viewport().get_texture().get_image()
	check(picture.save_png(OS.get_cmdline_user_args()[1]) == OK, "the picture is saved")
