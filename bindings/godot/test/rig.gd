extends Node
## The main scene of the rig's project. It runs the suite that follows `--` on the command line.


func _ready() -> void:
	var suite: Suite = load("res://test/%s.gd" % OS.get_cmdline_user_args()[0]).new()
	add_child(suite)
	await suite.run()
	suite.expect_errors([], "nothing else is logged")
	if suite.failures == 0:
		print("The suite has passed.")
	get_tree().quit(suite.failures)
