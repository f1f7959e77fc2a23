//! Finds the imported scene under a character.

use godot::prelude::*;

/// The file that a node was imported from, if foley reads that kind.
pub fn file_of(node: &Gd<Node3D>) -> Option<String> {
    let path = node.get_scene_file_path();
    let extension = path.get_extension().to_lower().to_string();
    ["glb", "gltf", "vrm"].contains(&extension.as_str()).then(|| path.to_string())
}

fn children(node: &Gd<Node3D>) -> Vec<Gd<Node3D>> {
    let children = node.get_children();
    children.iter_shared().filter_map(|child| child.try_cast().ok()).collect()
}

/// The first child that is a model's file, or else the first that holds a skeleton.
pub fn find(character: &Gd<Node3D>) -> Option<Gd<Node3D>> {
    let children = children(character);
    let has_skeleton = |child: &&Gd<Node3D>| {
        !child.find_children_ex("*").type_("Skeleton3D").owned(false).done().is_empty()
    };
    let imported = children.iter().find(|child| file_of(child).is_some());
    imported.or_else(|| children.iter().find(has_skeleton)).cloned()
}
