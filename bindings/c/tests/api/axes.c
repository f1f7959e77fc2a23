/* A host with other axes sees and hears the same world. Each check is in the host's own terms. */
#include "stage.h"

typedef struct Host {
    FoleyConfig config;
    FoleyVec3 right, up, forward;
    /* A quarter turn from forward to the right. */
    FoleyQuat turn_right;
} Host;

#define HALF 0.70710678F
#define CONFIG(...) {.size = sizeof(FoleyConfig), .is_inline = 1, __VA_ARGS__}

/* foley's own, Unity's, Unreal's, and Blender's in feet. */
static const Host hosts[] = {
    {CONFIG(.units_per_metre = 1), {1, 0, 0}, {0, 1, 0}, {0, 0, -1}, {0, -HALF, 0, HALF}},
    {CONFIG(.forward = FOLEY_AXIS_POSITIVE_Z, .units_per_metre = 1),
     {1, 0, 0},
     {0, 1, 0},
     {0, 0, 1},
     {0, HALF, 0, HALF}},
    {CONFIG(.right = FOLEY_AXIS_POSITIVE_Y, .up = FOLEY_AXIS_POSITIVE_Z,
            .forward = FOLEY_AXIS_POSITIVE_X, .units_per_metre = 100),
     {0, 1, 0},
     {0, 0, 1},
     {1, 0, 0},
     {0, 0, HALF, HALF}},
    {CONFIG(.up = FOLEY_AXIS_POSITIVE_Z, .forward = FOLEY_AXIS_POSITIVE_Y,
            .units_per_metre = 3.28F),
     {1, 0, 0},
     {0, 0, 1},
     {0, 1, 0},
     {0, 0, -HALF, HALF}},
};

/* The point that is so many metres to the right, up and forward. */
static FoleyVec3 point(const Host *it, float right, float up, float forward) {
    const float unit = it->config.units_per_metre;
    return (FoleyVec3){unit * (right * it->right.x + up * it->up.x + forward * it->forward.x),
                       unit * (right * it->right.y + up * it->up.y + forward * it->forward.y),
                       unit * (right * it->right.z + up * it->up.z + forward * it->forward.z)};
}

static float metres(const Host *it, FoleyVec3 along, FoleyVec3 at) {
    return (along.x * at.x + along.y * at.y + along.z * at.z) / it->config.units_per_metre;
}

static void check_same(const Host *host, FoleyVec3 a, FoleyVec3 b) {
    NEAR(hypotf(hypotf(a.x - b.x, a.y - b.y), a.z - b.z) / host->config.units_per_metre, 0, 1e-3);
}

static FoleyVec3 times(const FoleyMatrix *matrix, FoleyVec3 at) {
    const float *m = matrix->m;
    return (FoleyVec3){m[0] * at.x + m[4] * at.y + m[8] * at.z + m[12],
                       m[1] * at.x + m[5] * at.y + m[9] * at.z + m[13],
                       m[2] * at.x + m[6] * at.y + m[10] * at.z + m[14]};
}

/* Gives the level of a sound that is 4 m to the right. */
static double sound_comes_from_its_side(const Host *host) {
    Stage it = open_stage(&host->config);
    const FoleyVec3 right = point(host, 4, 0, 0);
    const FoleySourceId tone = play_tone(&it, (FoleyCue){.at = FOLEY_SOME(right)});
    run(&it, 4);
    const double heard = level(&it, 1);
    CHECK(level(&it, 0) < heard / 4);
    check_same(host, source_info(&it, tone).position.value, right);

    /* Once the listener has turned right, what is forward is on its left. */
    const FoleyTransform turned = {{0, 0, 0}, host->turn_right, {1, 1, 1}};
    const FoleyVec3 forward = point(host, 0, 0, 4);
    OK(foley_audio_set_listener(it.audio, 0, &turned));
    OK(foley_audio_set_positions(it.audio, &tone, 0, &forward, 0, 1));
    run(&it, 4);
    NEAR(level(&it, 0), heard, 1e-4);

    /* A wall that is built on the left stands in front once it has turned right too. */
    const FoleyVec3 wall[] = {point(host, -2, -3, -3), point(host, -2, -3, 3),
                              point(host, -2, 3, 0)};
    const uint32_t indices[] = {0, 1, 2};
    FoleyMaterial brick;
    const FoleyTriangles triangles = {sizeof triangles, wall, 0, 3, indices, 3, &brick, 1, NULL};
    FoleyGeometry *geometry;
    FoleyGeometryId placed;
    OK(foley_material_named("brick", &brick));
    OK(foley_geometry_create(&triangles, &geometry));
    OK(foley_audio_add_geometry(it.audio, geometry, &origin, &placed));
    run(&it, 30);
    CHECK(level(&it, 0) > heard / 2);
    OK(foley_audio_set_geometry_transform(it.audio, placed, &turned));
    run(&it, 30);
    CHECK(level(&it, 0) < heard / 4);
    OK(foley_geometry_destroy(geometry));
    close_stage(&it);
    return heard;
}

static void skin_matrices_fit_the_mesh(const Host *host, Stage *it) {
    enum { MOST = 8192 };
    static FoleyVec3 rest[MOST];
    static FoleyVec3 posed[MOST];
    static uint16_t joints[MOST][4];
    static float weights[MOST][4];
    FoleyMatrix skin[JOINTS];
    float rows[JOINTS][12];
    FoleyMeshInfo mesh = {.size = sizeof mesh};
    OK(foley_model_mesh_info(it->model, 0, &mesh));
    CHECK(mesh.weights_per_vertex == 4 && mesh.vertices > 50);
    CHECK(mesh.lists >> (unsigned)FOLEY_MESH_LIST_WEIGHTS & 1U);
    OK(foley_animation_read_mesh(it->animation, it->model, 0, FOLEY_MESH_LIST_POSITIONS, rest, 0,
                                 MOST));
    OK(foley_animation_read_mesh(it->animation, it->model, 0, FOLEY_MESH_LIST_JOINTS, joints, 0,
                                 MOST));
    OK(foley_animation_read_mesh(it->animation, it->model, 0, FOLEY_MESH_LIST_WEIGHTS, weights, 0,
                                 MOST));
    OK(foley_animation_deform(it->animation, it->hero, 0, posed, NULL, 0, MOST));
    OK(foley_animation_write_skin(it->animation, it->hero, 0, skin, JOINTS));
    OK(foley_animation_write_skins(it->animation, FOLEY_SKIN_LAYOUT_ROWS, JOINTS, rows[0],
                                   sizeof rows / sizeof(float)));
    for (uint32_t vertex = 0; vertex < mesh.vertices; vertex++) {
        FoleyVec3 sum = {0, 0, 0};
        for (int at = 0; at < 4; at++) {
            const FoleyVec3 moved = times(&skin[joints[vertex][at]], rest[vertex]);
            const float weight = weights[vertex][at];
            sum = (FoleyVec3){sum.x + weight * moved.x, sum.y + weight * moved.y,
                              sum.z + weight * moved.z};
        }
        check_same(host, sum, posed[vertex]);
    }
    for (int at = 0; at < JOINTS * 12; at++) {
        CHECK(rows[at / 12][at % 12] == skin[at / 12].m[at % 4 * 4 + at % 12 / 4]);
    }
}

static void raise_the_ground(void *host, FoleyGroundQuery *queries, size_t count) {
    const Host *it = host;
    for (size_t at = 0; at < count; at++) {
        CHECK(metres(it, it->up, queries[at].origin) > 0.1);
        queries[at].height = (FoleyOptionalFloat)FOLEY_SOME(0.1F * it->config.units_per_metre);
    }
}

static void a_character_stands_turns_and_travels(Host host) {
    Stage it = open_stage(&host.config);
    FoleyPlay roll = {.size = sizeof roll};
    FoleyTransform travel;
    FoleyMatrix world;
    FoleyMatrix matrices[64];
    run(&it, 1);
    const float ankle = metres(&host, host.up, joint_position(&it, "foot.L"));
    NEAR(metres(&host, host.up, joint_position(&it, "head")), 1.55, 0.15);
    /* It faces backward, so its left hand is on the right. */
    CHECK(metres(&host, host.right, joint_position(&it, "hand.L")) > 0.1);
    for (int frame = 0; frame < 60; frame++) {
        OK(foley_engine_find_ground(it.engine, raise_the_ground, &host));
        run(&it, 1);
    }
    NEAR(metres(&host, host.up, joint_position(&it, "foot.L")), ankle + 0.1, 0.01);

    const FoleyTransform place = {point(&host, 1, 0, 2), host.turn_right, {1, 1, 1}};
    OK(foley_engine_set_local(it.engine, it.node, &place));
    run(&it, 1);
    CHECK(metres(&host, host.forward, joint_position(&it, "hand.L")) < 1.9);
    OK(foley_controller_state(it.controller, "roll", &roll.state));
    OK(foley_animation_play(it.animation, it.hero, &roll));
    run(&it, 30);
    OK(foley_animation_take_root_motions(it.animation, &it.hero, 0, &travel, 0, 1));
    CHECK(metres(&host, host.forward, travel.translation) < -0.3);

    OK(foley_engine_world_matrices(it.engine, &it.node, 0, &world, 0, 1));
    OK(foley_animation_write_matrices(it.animation, it.hero, matrices, COUNT(matrices)));
    check_same(&host, times(&world, point(&host, 0, 0, 1)), point(&host, 2, 0, 2));
    const FoleyVec3 hand = times(&matrices[joint(&it, "hand.L")], origin.translation);
    check_same(&host, times(&world, hand), joint_position(&it, "hand.L"));
    OK(foley_engine_world(it.engine, it.node, &travel));
    NEAR(travel.rotation.y * travel.rotation.w, host.turn_right.y * HALF, 1e-5);
    NEAR(travel.rotation.z * travel.rotation.w, host.turn_right.z * HALF, 1e-5);
    skin_matrices_fit_the_mesh(&host, &it);
    close_stage(&it);
}

void test_axes(void) {
    const double heard = sound_comes_from_its_side(&hosts[0]);
    const FoleyConfig flat = CONFIG(.up = FOLEY_AXIS_NEGATIVE_Z);
    FoleyAnimation *animation;
    FAILS(INVALID_ARGUMENT, foley_animation_create(FOLEY_VERSION, &flat, &animation));
    for (size_t at = 0; at < COUNT(hosts); at++) {
        NEAR(sound_comes_from_its_side(&hosts[at]), heard, 1e-5);
        a_character_stands_turns_and_travels(hosts[at]);
    }
}
