@tool
extends SceneTree
## Opens the game in the editor, and reads its warnings and its help as a user sees them.

const PATIENCE_SECONDS := 120


func _initialize() -> void:
	create_timer(PATIENCE_SECONDS).timeout.connect(quit.bind(1))
	await _until(func() -> bool: return EditorInterface.get_resource_filesystem() != null)
	var files := EditorInterface.get_resource_filesystem()
	await _until(func() -> bool: return files.get_file_type("res://assets/arena.toml") != "")
	await _until(func() -> bool: return not files.is_scanning())
	EditorInterface.open_scene_from_path("res://main.tscn")
	await _until(func() -> bool: return EditorInterface.get_edited_scene_root() != null)
	await _until(func() -> bool: return _warnings().is_empty())
	var hero: FoleyCharacter = EditorInterface.get_edited_scene_root().get_node("World/Hero")
	hero.model = "res://gone.glb"
	await _until(func() -> bool: return "gone.glb: there is no such file" in _warnings())
	print("ok     the scene tree warns of a missing model")
	await _until(func() -> bool: return "Which of the four listeners" in _help())
	print("ok     the editor has the help text")
	print("The suite has passed.")
	quit()


func _until(holds: Callable) -> void:
	await create_timer(0.5).timeout
	while not holds.call():
		await create_timer(0.5).timeout


## The tips of the scene tree's warning buttons.
func _warnings() -> String:
	var tips := ""
	for tree: Tree in root.find_children("*", "Tree", true, false):
		var item := tree.get_root()
		while item:
			for button in item.get_button_count(0):
				var tip := item.get_button_tooltip_text(0, button)
				tips += tip if "warning" in tip else ""
			item = item.get_next_in_tree()
	return tips


## The page is opened anew, since the editor gathers its help in the background.
func _help() -> String:
	var editor := EditorInterface.get_script_editor()
	editor.goto_help("class_name:FoleyListener")
	var page := editor.find_children("*", "EditorHelp", true, false)[0]
	var label: RichTextLabel = page.find_children("*", "RichTextLabel", true, false)[0]
	var text := label.get_parsed_text()
	page.queue_free()
	return text
