/* Calls every function with seeded random arguments, good and bad: random_calls ASSETS SEED CALLS
 *
 * It keeps only the promise that C cannot be spared: a pointer is null, or has room for its count.
 * calls.inc comes from the listing, so a new function is called as soon as it exists. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "check.h"

static uint64_t seed;

static uint32_t below(size_t count) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((seed >> 33) % count);
}

#define ONE_OF(array) (array)[below(COUNT(array))]
#define OR_NULL(pointer) (below(25) ? (pointer) : NULL)

/* The largest stride and the largest count. */
enum { MOST = 1024, ROOM = MOST * MOST + 4096 };

static float any_float(void) {
    static const float plain[] = {0, 0.25F, 0.5F, 1, 1, 2, 10, 900};
    static const float odd[] = {-1, -0.0F, NAN, INFINITY, -INFINITY, 3e38F, -3e38F, 1e-40F, 1e9F};
    return below(6) ? ONE_OF(plain) : ONE_OF(odd);
}

static double any_double(void) {
    static const double plain[] = {0, 1.0 / 60, 1.0 / 60, 0.1, 0.5};
    static const double odd[] = {-1, NAN, INFINITY, 1e300, -1e300, 1e-300, 400};
    return below(8) ? ONE_OF(plain) : ONE_OF(odd);
}

static uint32_t any_uint32_t(void) {
    static const uint32_t all[] = {0, 0, 0, 1, 1, 2, 3, 7, 19, 256, 48000, 0x80000000U, UINT32_MAX};
    return ONE_OF(all);
}

static size_t any_size_t(void) {
    static const size_t all[] = {0,    0,    0,       1, 1, 2, 3, 20, 41, 64, sizeof(FoleyEvent),
                                 MOST, MOST, SIZE_MAX};
    return ONE_OF(all);
}

static uint64_t any_uint64_t(void) { return below(8) ? any_uint32_t() : UINT64_MAX - below(2); }
static int32_t any_int32_t(void) { return (int32_t)any_uint32_t(); }
static uint32_t any_enum(void) { return below(8) ? below(4) : any_uint32_t(); }
#define any_FoleyBool any_enum
#define any_FoleyEasing any_enum
#define any_FoleySkinLayout any_enum
#define any_FoleyEffectKind() below(13)
#define any_FoleyMeshList() below(11)

static char paths[4][4096];

static const char *any_char_in(void) {
    static const char *const names[] = {
        "speed", "roll",     "step",  "base",     "move",   "combo",     "combo/two", "friend",
        "tired", "walk",     "head",  "footstep", "engine", "score",     "hit",       "rpm",
        "mood",  "combat",   "world", "muffle",   "paused", "frequency", "wet",       "brick",
        "",      "\xFF\xFE", "a\nb",  "%s%n",     NULL};
    return below(8) ? ONE_OF(names) : ONE_OF(paths);
}

/* Ids that calls have given are kept, so that later calls get live ones and stale ones. */
#define ID(Type) \
    static Type known_##Type[4]; \
    static inline Type *any_##Type##_at(void) { return OR_NULL(&known_##Type[1 + below(3)]); } \
    static inline Type any_##Type(void) { \
        const Type made_up = {below(2) ? 0 : seed}; \
        return below(8) ? known_##Type[below(2) ? 0 : below(4)] : made_up; \
    }
ID(FoleySourceId)
ID(FoleyBusId)
ID(FoleyEffectId)
ID(FoleyPresetId)
ID(FoleyBankId)
ID(FoleyRoomId)
ID(FoleyPortalId)
ID(FoleyGeometryId)
ID(FoleyNodeId)
ID(FoleyTimeGroupId)
ID(FoleyCharacterId)
ID(FoleyClipId)
ID(FoleyMarkerId)
ID(FoleyLayerId)
ID(FoleyStateId)
ID(FoleyTriggerId)
ID(FoleyMontageId)
ID(FoleySectionId)
ID(FoleyGoalId)
ID(FoleySetId)
ID(FoleyParamId)

/* An array whose first items are new each time. A wrong stride makes noise of them. */
#define ARRAY(Type, ...) \
    static const Type *any_##Type##_in(void) { \
        static Type items[ROOM / sizeof(Type)]; \
        for (int at = 0; at < 3; at++) { \
            items[at] = __VA_ARGS__; \
        } \
        return OR_NULL(items); \
    }

static FoleyVec3 any_point(void) { return (FoleyVec3){any_float(), any_float(), any_float()}; }

static FoleyTransform any_transform(void) {
    FoleyTransform it = FOLEY_IDENTITY;
    it.translation = any_point();
    it.rotation.y = below(2) ? 0 : any_float();
    it.scale = below(4) ? it.scale : any_point();
    return it;
}

ARRAY(float, any_float())
ARRAY(uint32_t, any_uint32_t())
ARRAY(uint8_t, (uint8_t)below(256))
ARRAY(FoleySourceId, any_FoleySourceId())
ARRAY(FoleyCharacterId, any_FoleyCharacterId())
ARRAY(FoleyNodeId, any_FoleyNodeId())
ARRAY(FoleyVec3, any_point())
ARRAY(FoleyTransform, any_transform())
ARRAY(FoleyCone, (FoleyCone){any_float(), any_float(), any_float()})
ARRAY(FoleyFalloff, (FoleyFalloff){any_enum(), any_float(), any_float(), any_float()})
ARRAY(FoleyRoomReverb, (FoleyRoomReverb){{any_enum(), any_float()}, any_float(), any_float()})
ARRAY(FoleyDetail, (FoleyDetail){any_enum(), any_uint32_t(), any_uint32_t(), any_uint32_t()})
ARRAY(FoleyRagdollJoint,
      (FoleyRagdollJoint){any_uint32_t(), any_transform(), {any_enum(), any_float()}})
ARRAY(FoleySetting, (FoleySetting){any_char_in(), any_float()})

static void *any_room(void) {
    static uint64_t room[2][ROOM / 8];
    static int turn;
    return OR_NULL(room[turn++ % 2]);
}
#define any_void_at any_room
#define any_char_at any_room
#define any_uint8_t_at any_room
#define any_float_at any_room
#define any_FoleyVec3_at any_room
#define any_FoleyMatrix_at any_room
#define any_FoleyTransform_at any_room
#define any_FoleyJointMotion_at any_room
#define any_FoleyEvent_at any_room
#define any_FoleyMaterial_at any_room

#define PLACE(Type) \
    static Type *any_##Type##_at(void) { \
        static Type it; \
        return OR_NULL(&it); \
    }
PLACE(double)
PLACE(size_t)
PLACE(uint32_t)
PLACE(FoleyBool)

/* A struct's own size, or now and then one that no header ever had. */
static size_t any_size_of(size_t size) {
    static const size_t wrong[] = {0, 3, 9, 5000, SIZE_MAX};
    return below(20) ? size : ONE_OF(wrong);
}

#define INFO(Type) \
    static Type *any_##Type##_at(void) { \
        static Type it; \
        it.size = any_size_of(sizeof it); \
        return OR_NULL(&it); \
    }
INFO(FoleySoundInfo)
INFO(FoleySourceInfo)
INFO(FoleyBusInfo)
INFO(FoleyAudioInfo)
INFO(FoleyModelInfo)
INFO(FoleyClipInfo)
INFO(FoleyMeshInfo)
INFO(FoleyCharacterInfo)
INFO(FoleyLayerInfo)
INFO(FoleyEngineStats)
INFO(FoleyAudioStats)
INFO(FoleyAnimationStats)

/* Each owner that calls use, and a place for one that a call makes. */
#define OWNERS(EACH) \
    EACH(FoleyEngine, engine) \
    EACH(FoleyAudio, audio) \
    EACH(FoleyAnimation, animation) \
    EACH(FoleyMixer, mixer) \
    EACH(FoleyWorkers, workers) \
    EACH(FoleyFiles, files) \
    EACH(FoleySound, sound) \
    EACH(FoleyBank, bank) \
    EACH(FoleyGeometry, geometry) \
    EACH(FoleyModel, model) \
    EACH(FoleyController, controller) \
    EACH(FoleySpeech, speech) \
    EACH(FoleySnapshot, snapshot) \
    EACH(FoleyInspector, inspector)
#define OWNER(Type, name) \
    static Type *the_##name[2], *new_##name; \
    static inline Type *any_##Type##_at(void) { return OR_NULL(the_##name[below(3) == 0]); } \
    static inline Type *any_##Type##_in(void) { return any_##Type##_at(); } \
    static inline Type **any_##Type##_out(void) { return OR_NULL(&new_##name); }
OWNERS(OWNER)

static void ignore(void *user) { (void)user; }

static void ignore_line(void *user, FoleyLogLevel level, const char *message) {
    (void)user;
    CHECK(level <= FOLEY_LOG_LEVEL_WARNING && strlen(message) < 1024);
}

static void call_anything(void);

/* Callbacks call back in, which must be refused or be harmless. */
static void adjust(void *user) {
    (void)user;
    call_anything();
}

static void cast_rays(void *user, FoleyRay *rays, size_t count) {
    (void)user;
    for (size_t at = 0; at < count; at++) {
        rays[at].is_blocked = any_enum();
        rays[at].transmission.low = any_float();
    }
}

static void cast_ground(void *user, FoleyGroundQuery *queries, size_t count) {
    adjust(user);
    for (size_t at = 0; at < count; at++) {
        queries[at].height = (FoleyOptionalFloat){any_enum(), any_float()};
        queries[at].normal = any_point();
    }
}

static void process(void *user, float *const *channels, size_t count, size_t frames,
                    const float *values) {
    (void)user, (void)values;
    channels[count - 1][frames - 1] = any_float();
}

static FoleyBool open_noise(void *user, const char *path, void **out_file, uint64_t *out_length) {
    *out_file = user;
    *out_length = below(4) ? strlen(path) * 100 : any_uint64_t() >> 48;
    return below(4);
}

static FoleyBool read_noise(void *user, void *file, uint64_t offset, uint8_t *bytes, size_t count) {
    (void)user, (void)file;
    memset(bytes, (int)(offset % 256), count);
    return offset < 1000;
}

/* Makes too few calls, or too many. */
static void run_tasks(void *user, uint32_t count, FoleyTaskFn task, void *work) {
    (void)user;
    for (uint32_t left = below(count + 2); left > 0; left--) {
        task(work);
    }
}

#define any_FoleyLogFn() OR_NULL(ignore_line)
#define any_FoleyAdjustFn() OR_NULL(adjust)
#define any_FoleyRaysFn() OR_NULL(cast_rays)
#define any_FoleyGroundFn() OR_NULL(cast_ground)

/* Puts random words into a few of a struct's fields, from the first that holds no pointer. */
static void scramble(void *it, size_t first, size_t size) {
    for (uint32_t left = first < size ? below(4) : 0; left > 0; left--) {
        const float number = any_float();
        const uint32_t word = any_uint32_t();
        char *field = (char *)it + first + 4 * (size_t)below((size - first) / 4);
        memcpy(field, below(2) ? (const void *)&number : &word, 4);
    }
}

#define OPTIONS_FROM(Type, first, ...) \
    static const Type *any_##Type##_in(void) { \
        static Type items[MOST]; \
        for (int at = 0; at < 3; at++) { \
            items[at] = (Type){.size = any_size_of(sizeof(Type)), __VA_ARGS__}; \
            scramble(&items[at], first, sizeof(Type)); \
        } \
        return OR_NULL(items); \
    }
#define OPTIONS(Type, first, ...) OPTIONS_FROM(Type, offsetof(Type, first), __VA_ARGS__)
#define SELDOM(value) (below(4) ? 0 : (value))

static const FoleyVec3 corners[MOST] = {{-4, -1, -4}, {4, 3, 4}, {0, 9, 1}, {5, 0, -2}};
static const uint32_t indices[MOST] = {0, 1, 2, 1, 2, 3};
static const FoleyMaterial materials[MOST] = {{{0.1F, 0.1F, 0.1F}, {0, 0, 0}, {0, 0, 0}},
                                              {{NAN, 2, -1}, {0, 0, 0}, {0, 0, 0}}};
static const FoleyParamSpec specs[MOST] = {{"wet", 1, 0, 1, 0}, {"frequency", 1, 0, NAN, 1}};

OPTIONS(FoleyCue, bus, .sound = at == 0 && below(2) ? the_sound[0] : NULL,
        .event = below(2) ? "engine" : SELDOM(any_char_in()),
        .variants = (const FoleySound *const *)the_sound, .variant_count = SELDOM(below(3)),
        .bus = {SELDOM(any_FoleyBusId().bits)}, .after = {SELDOM(any_FoleySourceId().bits)},
        .at = {any_enum(), any_point()}, .looping = below(2), .start_at = SELDOM(any_double()))
OPTIONS(FoleySoundOptions, max_bytes, .files = SELDOM(the_files[0]), .mode = any_enum())
OPTIONS(FoleyBankOptions, confine, .files = SELDOM(the_files[0]), .language = SELDOM(any_char_in()))
OPTIONS(FoleyModelOptions, tolerance, .files = SELDOM(the_files[0]))
OPTIONS(FoleyMarker, time, .name = any_char_in(), .time = any_double())
OPTIONS(FoleyRoom, reverb, .corners = OR_NULL(corners), .corner_count = any_size_t(),
        .walls = SELDOM(materials + below(2)))
OPTIONS(FoleyPortal, centre, .from = any_FoleyRoomId(), .centre = {4, 0, 0}, .width = 1,
        .height = any_float())
OPTIONS(FoleyAcoustics, bus, .game_rays = below(2))
OPTIONS(FoleyPlay, skip, .clip = {SELDOM(any_FoleyClipId().bits)},
        .state = {SELDOM(any_FoleyStateId().bits)}, .layer = {SELDOM(any_FoleyLayerId().bits)},
        .fade = any_double())
OPTIONS(FoleyMontage, speed, .id = any_FoleyMontageId(), .clip = {SELDOM(any_FoleyClipId().bits)})
OPTIONS(FoleyReach, upper, .character = any_FoleyCharacterId(), .upper = 1, .middle = 2, .end = 3,
        .target = any_point())
OPTIONS(FoleyLookAt, joint, .character = any_FoleyCharacterId(), .target = any_point())
OPTIONS(FoleyEffectCallbacks, tail, .process = OR_NULL(process), .release = OR_NULL(ignore),
        .specs = OR_NULL(specs), .spec_count = any_size_t())
OPTIONS_FROM(FoleyPoolCallbacks, SIZE_MAX, .run = OR_NULL(run_tasks), .release = OR_NULL(ignore))
OPTIONS_FROM(FoleyFileCallbacks, SIZE_MAX, .open = OR_NULL(open_noise), .read = OR_NULL(read_noise))
OPTIONS_FROM(FoleyTriangles, SIZE_MAX, .positions = OR_NULL(corners),
             .position_stride = SELDOM(below(13)), .position_count = any_size_t(),
             .indices = OR_NULL(indices), .index_count = any_size_t(),
             .materials = OR_NULL(materials), .material_count = any_size_t(),
             .material_indices = SELDOM(indices))

/* These two are never null, since their defaults open the machine's device and a port. */
static const FoleyConfig *any_FoleyConfig_in(void) {
    static FoleyConfig it;
    it = (FoleyConfig){.size = any_size_of(sizeof it), .output = 1 + below(3), .is_inline = 1};
    scramble(&it, offsetof(FoleyConfig, quality), offsetof(FoleyConfig, workers));
    it.workers = SELDOM(the_workers[0]);
    return &it;
}

static const FoleyInspectOptions *any_FoleyInspectOptions_in(void) {
    static FoleyInspectOptions it;
    it = (FoleyInspectOptions){any_size_of(sizeof it), SELDOM(any_char_in()), SELDOM(any_char_in()),
                               1, 0};
    return &it;
}

#define CALL(function, arguments) \
    static FoleyResult call_##function(void) { return function arguments; }
#include "calls.inc"
#undef CALL

static struct Function {
    const char *name;
    FoleyResult (*call)(void);
    long successes, failures;
} functions[] = {
#define CALL(function, arguments) {#function, call_##function, 0, 0},
#include "calls.inc"
};

static void call_anything(void) {
    struct Function *function = &ONE_OF(functions);
    const FoleyResult result = function->call();
    check_that(result < FOLEY_ERROR_PANICKED, function->name, __FILE__, __LINE__);
    *(result == FOLEY_OK ? &function->successes : &function->failures) += 1;
    /* Half of an engine refuses to be destroyed, and is only forgotten. */
#define DROP_NEW(Type, name) \
    foley_##name##_destroy(new_##name); \
    new_##name = NULL;
    OWNERS(DROP_NEW)
}

static const char rules[] =
    "version = 1\n"
    "parameters = { speed.type = 'float', roll.type = 'trigger', lives.type = 'int', armed.type = "
    "'bool' }\n"
    "goals.friend = {}\n"
    "looks = [{ goal = 'friend', joints = [{ joint = 'head' }] }]\n"
    "feet = {}\n"
    "ragdoll = {}\n"
    "sets.tired.walk = 'run'\n"
    "clips.walk.footfalls = { name = 'step', feet = ['foot.L', 'foot.R'] }\n"
    "montages.combo.sections = [{ name = 'one', clip = 'hit' }, { name = 'two', clip = 'jump' }]\n"
    "layers = [{ name = 'base', states = [{ name = 'move', clip = 'walk' }] }, { name = 'action' "
    "}]\n";

/* Loads what lasts for the whole run. */
static void load(const char *assets) {
    static const char *const names[] = {"humanoid.glb", "level.toml", "sounds/click.wav",
                                        "humanoid.toml"};
    const FoleyModelOptions meshes = {.size = sizeof meshes, .meshes = 1};
    const FoleyFileCallbacks noise = {.size = sizeof noise, .open = open_noise, .read = read_noise};
    const FoleyPoolCallbacks pool = {.size = sizeof pool, .run = run_tasks};
    const FoleyTriangles triangles = {sizeof triangles, corners, 0,   4, indices, 6,
                                      materials,        1,       NULL};
    for (size_t at = 0; at < COUNT(names); at++) {
        snprintf(paths[at], sizeof paths[at], "%s/%s", assets, names[at]);
    }
    OK(foley_model_load(paths[0], &meshes, &the_model[0]));
    OK(foley_bank_load(paths[1], NULL, &the_bank[0]));
    OK(foley_sound_load(paths[2], NULL, &the_sound[0]));
    OK(foley_sound_create_feed(8000, 2, &the_sound[1]));
    OK(foley_controller_from_bytes((const uint8_t *)rules, strlen(rules), the_model[0],
                                   &the_controller[0]));
    OK(foley_controller_load(paths[3], NULL, the_model[0], &the_controller[1]));
    OK(foley_workers_from_pool(3, &pool, &the_workers[0]));
    OK(foley_files_create(&noise, &the_files[0]));
    OK(foley_geometry_create(&triangles, &the_geometry[0]));
    OK(foley_speech_analyse(the_sound[0], &the_speech[0]));
    OK(foley_snapshot_create(&the_snapshot[0]));
    OK(foley_model_clip(the_model[0], "walk", known_FoleyClipId));
    OK(foley_controller_param(the_controller[0], "speed", known_FoleyParamId));
    OK(foley_controller_trigger(the_controller[0], "roll", known_FoleyTriggerId));
    OK(foley_controller_marker(the_controller[0], "step", known_FoleyMarkerId));
    OK(foley_controller_layer(the_controller[0], "action", known_FoleyLayerId));
    OK(foley_controller_state(the_controller[0], "move", known_FoleyStateId));
    OK(foley_controller_montage(the_controller[0], "combo", known_FoleyMontageId));
    OK(foley_controller_section(the_controller[0], "combo/two", known_FoleySectionId));
    OK(foley_controller_goal(the_controller[0], "friend", known_FoleyGoalId));
    OK(foley_controller_set(the_controller[0], "tired", known_FoleySetId));
}

/* An engine with one of everything, and each half alone. */
static void open_world(void) {
    FoleyConfig config = {.size = sizeof config, .output = FOLEY_OUTPUT_OFFLINE, .is_inline = 1};
    const FoleyTransform origin = FOLEY_IDENTITY;
    const FoleyCue motor = {.size = sizeof motor, .event = "engine", .at = FOLEY_SOME({1, 0, 0})};
    const FoleyRoom room = {.size = sizeof room, .corners = corners, .corner_count = 2};
    const FoleyInspectOptions unserved = {.size = sizeof unserved, .no_server = 1};
    FoleyPortal portal = {.size = sizeof portal, .centre = {4, 0, 0}, .width = 1, .height = 1};
    config.forward = below(2) ? FOLEY_AXIS_POSITIVE_Z : FOLEY_AXIS_DEFAULT;
    OK(foley_engine_create(FOLEY_VERSION, &config, &the_engine[0], &the_mixer[0]));
    OK(foley_engine_audio(the_engine[0], &the_audio[0]));
    OK(foley_engine_animation(the_engine[0], &the_animation[0]));
    OK(foley_audio_create(FOLEY_VERSION, &config, &the_audio[1], &the_mixer[1]));
    config.is_inline = 0;
    config.workers = the_workers[0];
    OK(foley_animation_create(FOLEY_VERSION, &config, &the_animation[1]));
    OK(foley_animation_inspect(the_animation[1], &unserved, &the_inspector[0]));
    OK(foley_audio_set_listener(the_audio[0], 0, &origin));
    OK(foley_audio_add_bank(the_audio[0], the_bank[0], known_FoleyBankId));
    OK(foley_audio_bus_named(the_audio[0], "dialogue", known_FoleyBusId));
    OK(foley_audio_bus_named(the_audio[0], "hall", known_FoleyBusId + 1));
    OK(foley_audio_effect_named(the_audio[0], "world", "muffle", known_FoleyEffectId));
    OK(foley_audio_preset_named(the_audio[0], "paused", known_FoleyPresetId));
    OK(foley_audio_play(the_audio[0], &motor, known_FoleySourceId));
    OK(foley_audio_add_room(the_audio[0], &room, known_FoleyRoomId));
    portal.from = known_FoleyRoomId[0];
    OK(foley_audio_add_portal(the_audio[0], &portal, known_FoleyPortalId));
    OK(foley_audio_add_geometry(the_audio[0], the_geometry[0], &origin, known_FoleyGeometryId));
    OK(foley_engine_spawn(the_engine[0], the_controller[0], &origin, known_FoleyCharacterId));
    OK(foley_engine_node_of(the_engine[0], known_FoleyCharacterId[0], known_FoleyNodeId));
    OK(foley_engine_add_time_group(the_engine[0], known_FoleyBusId[0], known_FoleyTimeGroupId));
}

static void close_world(void) {
    OK(foley_engine_destroy(the_engine[0]));
    OK(foley_audio_destroy(the_audio[1]));
    OK(foley_animation_destroy(the_animation[1]));
    OK(foley_mixer_destroy(the_mixer[0]));
    OK(foley_mixer_destroy(the_mixer[1]));
    OK(foley_inspector_destroy(the_inspector[0]));
    the_engine[0] = NULL;
    the_inspector[0] = NULL;
    the_audio[0] = the_audio[1] = NULL;
    the_animation[0] = the_animation[1] = NULL;
    the_mixer[0] = the_mixer[1] = NULL;
}

int main(int argc, char **argv) {
    static float samples[512];
    size_t succeeded = 0;
    size_t failed = 0;
    CHECK(argc == 4);
    seed = strtoull(argv[2], NULL, 10);
    load(argv[1]);
    for (long left = strtol(argv[3], NULL, 10); left > 0; left -= 1000) {
        open_world();
        for (int call = 1; call <= 1000; call++) {
            call_anything();
            if (call % 25 == 0) {
                OK(foley_engine_update(the_engine[0], 1.0 / 60));
                OK(foley_mixer_render(the_mixer[0], samples, COUNT(samples)));
            }
        }
        close_world();
    }
#define DROP(Type, name) \
    OK(foley_##name##_destroy(the_##name[0])); \
    OK(foley_##name##_destroy(the_##name[1]));
    OWNERS(DROP)

    for (size_t at = 0; at < COUNT(functions); at++) {
        succeeded += functions[at].successes > 0;
        failed += functions[at].failures > 0;
    }
    printf("Of %d functions, %d succeeded and %d failed at least once.\n", (int)COUNT(functions),
           (int)succeeded, (int)failed);
    /* A run that never got past the checks would show nothing. */
    CHECK(succeeded > COUNT(functions) * 2 / 3 && failed > COUNT(functions) * 2 / 3);
    return 0;
}
