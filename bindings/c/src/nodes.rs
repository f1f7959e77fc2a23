//! An engine's hierarchy, and the groups that its time runs in.

use crate::prelude::*;

/// Adds a node under another, or with the zero id as a root.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_add_node(
    engine: Option<&FoleyEngine>,
    parent: FoleyNodeId,
    local: Option<&FoleyTransform>,
    out: Option<&mut MaybeUninit<FoleyNodeId>>,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        answer(out, || {
            let (local, before) = (cx.space.transform(need(local)?), *it.transforms().rejections());
            let node = it.transforms_mut().add(parent.given(), local);
            unchanged(&before, it.transforms().rejections()).map(|()| node)
        })
    })
}

/// Removes a node with all under it. Its loops stop, and its character ends.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_remove_node(
    engine: Option<&FoleyEngine>,
    node: FoleyNodeId,
) -> FoleyResult {
    set_engine(engine, |it| it.transforms_mut().remove(node.get()))
}

/// Moves a node under another, or with the zero id makes it a root.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_set_parent(
    engine: Option<&FoleyEngine>,
    node: FoleyNodeId,
    parent: FoleyNodeId,
) -> FoleyResult {
    set_engine(engine, |it| it.transforms_mut().set_parent(node.get(), parent.given()))
}

/// Sets a node's transform from its parent.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_set_local(
    engine: Option<&FoleyEngine>,
    node: FoleyNodeId,
    local: Option<&FoleyTransform>,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        need(local).map(|to| it.transforms_mut().set_local(node.get(), cx.space.transform(to)))
    })
}

/// Sets the transforms of many nodes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_set_locals(
    engine: Option<&FoleyEngine>,
    nodes: *const FoleyNodeId,
    node_stride: usize,
    locals: *const FoleyTransform,
    local_stride: usize,
    count: usize,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        let each = items(nodes, node_stride, count)?.zip(items(locals, local_stride, count)?);
        it.transforms_mut()
            .set_locals(each.map(|(node, to)| (node.get(), cx.space.transform(&to))));
        Ok(())
    })
}

/// A node's transform from its parent, as last set.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_local(
    engine: Option<&FoleyEngine>,
    node: FoleyNodeId,
    out: Option<&mut MaybeUninit<FoleyTransform>>,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        answer(out, || Ok(cx.space.host_transform(live(it.transforms().local(node.get()))?)))
    })
}

/// A node's transform in the world, as of the last present.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_world(
    engine: Option<&FoleyEngine>,
    node: FoleyNodeId,
    out: Option<&mut MaybeUninit<FoleyTransform>>,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        answer(out, || Ok(cx.space.host_transform(live(it.transforms().world(node.get()))?)))
    })
}

/// Writes the matrices of many nodes in the world, as of the last present.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_world_matrices(
    engine: Option<&FoleyEngine>,
    nodes: *const FoleyNodeId,
    node_stride: usize,
    matrices: *mut FoleyMatrix,
    matrix_stride: usize,
    count: usize,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        let each =
            items(nodes, node_stride, count)?.zip(slots((matrices, matrix_stride, count), count)?);
        for_each(each, |(node, slot)| {
            let mut matrix = [live(it.transforms().world_matrix(node.get()))?];
            cx.space.to_host(&mut matrix, crate::space::by_columns);
            slot.put(FoleyMatrix { m: matrix[0] });
            Ok(())
        })
    })
}

/// Adds a group whose sounds are those on or under a bus, for a pause or slow motion.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_add_time_group(
    engine: Option<&FoleyEngine>,
    bus: FoleyBusId,
    out: Option<&mut MaybeUninit<FoleyTimeGroupId>>,
) -> FoleyResult {
    with_engine(engine, |it, _| answer(out, || Ok(it.add_time_group(bus.in_use(it.audio())?))))
}

/// Removes a group. Its bus goes back to normal speed.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_remove_time_group(
    engine: Option<&FoleyEngine>,
    group: FoleyTimeGroupId,
) -> FoleyResult {
    set_engine(engine, |it| it.remove_time_group(group.get()))
}

/// Puts the characters on or under a node in a group, or with the zero id in their parent's.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_set_time_group(
    engine: Option<&FoleyEngine>,
    node: FoleyNodeId,
    group: FoleyTimeGroupId,
) -> FoleyResult {
    set_engine(engine, |it| it.set_time_group(node.get(), group.given()))
}

/// Sets how fast a group's time runs, 1/1,024 to 1,024.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_set_time_group_scale(
    engine: Option<&FoleyEngine>,
    group: FoleyTimeGroupId,
    scale: f32,
) -> FoleyResult {
    set_engine(engine, |it| it.set_time_group_scale(group.get(), scale))
}

/// Holds a group where it is, or lets it go on.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_set_time_group_paused(
    engine: Option<&FoleyEngine>,
    group: FoleyTimeGroupId,
    paused: FoleyBool,
) -> FoleyResult {
    set_engine(engine, |it| it.set_time_group_paused(group.get(), paused != 0))
}
