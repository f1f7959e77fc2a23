extends RefCounted
## The workload of rig.toml, as an AnimationTree that every character shares.

var _model: PackedScene
var _root := AnimationNodeBlendTree.new()


func _init(model: PackedScene) -> void:
	_model = model
	var scene := model.instantiate()
	var player: AnimationPlayer = scene.get_node("AnimationPlayer")
	var skeleton: Skeleton3D = scene.find_children("*", "Skeleton3D")[0]
	# The importer takes "_Loop" off a name.
	for clip: String in ["Walk", "Jog_Fwd", "Pistol_Reload", "Hit_Chest"]:
		player.get_animation(clip).loop_mode = Animation.LOOP_LINEAR
		var node := AnimationNodeAnimation.new()
		node.animation = clip
		_root.add_node(clip, node)
	_make_additive(player.get_animation("Hit_Chest"), skeleton)

	var upper := AnimationNodeBlend2.new()
	upper.filter_enabled = true
	var bones: Array[int] = [skeleton.find_bone("DEF-spine.001")]
	while bones:
		var bone: int = bones.pop_back()
		var path := "%s:%s" % [scene.get_path_to(skeleton), skeleton.get_bone_name(bone)]
		upper.set_filter_path(path, true)
		bones.append_array(Array(skeleton.get_bone_children(bone)))
	_join("move", AnimationNodeBlend2.new(), "Walk", "Jog_Fwd")
	_join("upper", upper, "move", "Pistol_Reload")
	_join("flinch", AnimationNodeAdd2.new(), "upper", "Hit_Chest")
	_root.connect_node("output", 0, "flinch")
	scene.free()


func character(phase: float) -> Node3D:
	var scene: Node3D = _model.instantiate()
	var player: AnimationPlayer = scene.get_node("AnimationPlayer")
	var tree := AnimationTree.new()
	tree.add_animation_library("", player.get_animation_library(""))
	player.free()
	tree.tree_root = _root
	tree["parameters/move/blend_amount"] = 0.5
	tree["parameters/upper/blend_amount"] = 0.8
	tree["parameters/flinch/add_amount"] = 0.5
	# The first advance only starts the clips.
	tree.ready.connect(tree.advance.bind(0.0))
	tree.ready.connect(func() -> void: tree.advance(phase))
	scene.add_child(tree)
	return scene


func _join(title: String, node: AnimationNode, below: String, above: String) -> void:
	_root.add_node(title, node)
	_root.connect_node(title, 0, below)
	_root.connect_node(title, 1, above)


## Godot adds a clip's differences from the rest pose, so those become the ones from its first key.
func _make_additive(clip: Animation, skeleton: Skeleton3D) -> void:
	for track in clip.get_track_count():
		var rest := skeleton.get_bone_rest(
			skeleton.find_bone(clip.track_get_path(track).get_subname(0))
		)
		var first: Variant = clip.track_get_key_value(track, 0)
		for key in clip.track_get_key_count(track):
			var value: Variant = clip.track_get_key_value(track, key)
			match clip.track_get_type(track):
				Animation.TYPE_ROTATION_3D:
					value = rest.basis.get_rotation_quaternion() * first.inverse() * value
				Animation.TYPE_POSITION_3D:
					value += rest.origin - first
			clip.track_set_key_value(track, key, value)
