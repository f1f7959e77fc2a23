/* Controllers, montages, IK, and saving. */
#include "stage.h"

static void parameters_choose_a_state_that_moves_the_root(void) {
    Stage it = open_stage(NULL);
    FoleyParamId lives;
    FoleyParamId armed;
    FoleyTriggerId roll;
    FoleyStateId rolling;
    FoleyTransform travel;
    FoleyBool is_in;
    double value;
    OK(foley_controller_param(it.controller, "lives", &lives));
    OK(foley_controller_param(it.controller, "armed", &armed));
    OK(foley_controller_trigger(it.controller, "roll", &roll));
    OK(foley_controller_state(it.controller, "roll", &rolling));
    OK(foley_animation_trigger(it.animation, it.hero, roll));
    OK(foley_animation_set_int(it.animation, it.hero, lives, 3));
    run(&it, 2);
    OK(foley_animation_is_in(it.animation, it.hero, rolling, &is_in));
    OK(foley_animation_param(it.animation, it.hero, lives, &value));
    CHECK(!is_in && value == 3);
    OK(foley_animation_set_bool(it.animation, it.hero, armed, 2));
    CHECK(await_event(&it, FOLEY_EVENT_KIND_FINISHED).state.bits == rolling.bits);
    OK(foley_animation_take_root_motions(it.animation, &it.hero, 0, &travel, 0, 1));
    CHECK(travel.translation.z > 1 && travel.translation.y == 0);
    close_stage(&it);
}

static void a_montage_goes_on_to_its_queued_section(void) {
    Stage it = open_stage(NULL);
    FoleyMontage combo = {.size = sizeof combo};
    FoleyLayerInfo info = {.size = sizeof info};
    FoleySectionId two;
    FoleyLayerId slot;
    FoleyClipId jump;
    OK(foley_controller_montage(it.controller, "combo", &combo.id));
    OK(foley_controller_section(it.controller, "combo/two", &two));
    OK(foley_controller_layer(it.controller, "action", &slot));
    OK(foley_model_clip(it.model, "jump", &jump));
    char name[8];
    size_t length;
    OK(foley_controller_montage_name(it.controller, combo.id, name, sizeof name, &length));
    CHECK(strcmp(name, "combo") == 0);
    OK(foley_animation_play_montage(it.animation, it.hero, &combo));
    OK(foley_animation_queue_section(it.animation, it.hero, two));
    run(&it, 6);
    OK(foley_animation_layer_info(it.animation, it.hero, slot, &info));
    CHECK(info.has_montage && info.section.bits != two.bits);
    NEAR(info.playhead, 0.1, 1e-6);
    const FoleyEvent ended = await_event(&it, FOLEY_EVENT_KIND_MONTAGE_ENDED);
    CHECK(ended.montage.bits == combo.id.bits && ended.clip.bits == jump.bits);
    CHECK(!ended.interrupted && ended.character.bits == it.hero.bits);
    close_stage(&it);
}

static const FoleyVec3 handle = {0.3F, 1.3F, 0.3F};

static void reach_for_the_handle(void *stage) {
    Stage *it = stage;
    const FoleyReach reach = {.size = sizeof reach,
                              .character = it->hero,
                              .upper = joint(it, "upper_arm.L"),
                              .middle = joint(it, "forearm.L"),
                              .end = joint(it, "hand.L"),
                              .target = handle};
    OK(foley_animation_reach(it->animation, &reach, 1));
    FAILS(BUSY, foley_engine_update(it->engine, 1));
    FAILS(BUSY, foley_engine_destroy(it->engine));
}

static void a_socket_follows_ik_in_the_same_frame(void) {
    Stage it = open_stage(NULL);
    FoleyNodeId socket;
    FoleyTransform world;
    OK(foley_engine_socket(it.engine, it.hero, joint(&it, "hand.L"), &socket));
    OK(foley_engine_present_with(it.engine, 0, reach_for_the_handle, &it));
    OK(foley_engine_world(it.engine, socket, &world));
    NEAR(world.translation.x, handle.x, 1e-3);
    NEAR(world.translation.y, handle.y, 1e-3);
    NEAR(world.translation.z, handle.z, 1e-3);
    close_stage(&it);
}

static void a_ragdoll_shows_where_physics_has_it(void) {
    Stage it = open_stage(NULL);
    FoleyJointMotion motions[64];
    FoleyTransform place;
    run(&it, 1);
    OK(foley_animation_write_motions(it.animation, it.hero, motions, 0, COUNT(motions)));
    FoleyRagdollJoint hips = {.joint = joint(&it, "hips")};
    hips.transform = motions[hips.joint].transform;
    NEAR(hips.transform.translation.y, joint_position(&it, "hips").y, 1e-4);
    hips.transform.translation.y = 5;
    FAILS(BAD_VALUE, foley_animation_get_up(it.animation, it.hero, &place));
    OK(foley_animation_set_ragdoll(it.animation, it.hero, &hips, 0, 1));
    run(&it, 1);
    NEAR(joint_position(&it, "hips").y, 5, 1e-3);
    OK(foley_animation_get_up(it.animation, it.hero, &place));
    close_stage(&it);
}

static void rollback_and_a_saved_game_give_the_same_step(void) {
    Stage it = open_stage(NULL);
    FoleySnapshot *snapshot;
    FoleyBool is_resimulating;
    static uint8_t bytes[4096];
    size_t needed;
    size_t count;
    OK(foley_snapshot_create(&snapshot));
    FAILS(INVALID_ARGUMENT, foley_engine_restore(it.engine, snapshot));
    OK(foley_animation_set_float(it.animation, it.hero, it.speed, 1));
    await_event(&it, FOLEY_EVENT_KIND_MARKER);
    OK(foley_engine_save(it.engine, snapshot));
    OK(foley_animation_save_character(it.animation, it.hero, NULL, 0, &needed));
    OK(foley_animation_save_character(it.animation, it.hero, bytes, sizeof bytes, &count));
    CHECK(count == needed);
    const FoleyEvent first = await_event(&it, FOLEY_EVENT_KIND_MARKER);
    const FoleyVec3 hand = joint_position(&it, "hand.L");
    CHECK(await_event(&it, FOLEY_EVENT_KIND_MARKER).occurrence != first.occurrence);

    OK(foley_engine_restore(it.engine, snapshot));
    OK(foley_engine_is_resimulating(it.engine, &is_resimulating));
    const FoleyEvent again = await_event(&it, FOLEY_EVENT_KIND_MARKER);
    CHECK(is_resimulating && again.occurrence == first.occurrence && again.time == first.time);
    OK(foley_snapshot_destroy(snapshot));
    close_stage(&it);

    it = open_stage(NULL);
    FAILS(MALFORMED, foley_animation_restore_character(it.animation, it.hero, bytes, count - 1));
    OK(foley_animation_restore_character(it.animation, it.hero, bytes, count));
    CHECK(await_event(&it, FOLEY_EVENT_KIND_MARKER).joint == first.joint);
    NEAR(joint_position(&it, "hand.L").z, hand.z, 1e-5);
    close_stage(&it);
}

void test_motion(void) {
    parameters_choose_a_state_that_moves_the_root();
    a_montage_goes_on_to_its_queued_section();
    a_socket_follows_ik_in_the_same_frame();
    a_ragdoll_shows_where_physics_has_it();
    rollback_and_a_saved_game_give_the_same_step();
}
