/* What the host brings: files, a log, effects, physics and threads. */
#include <pthread.h>

#include "stage.h"

/* A pack whose paths start with "pack:/". */
typedef struct Pack {
    int open_files;
    int opened;
    int released;
} Pack;

static FoleyBool open_file(void *user, const char *path, void **out_file, uint64_t *out_length) {
    FILE *file = strncmp(path, "pack:/", 6) == 0 ? fopen(path_in(assets, path + 6), "rb") : NULL;
    if (!file) {
        return 0;
    }
    fseek(file, 0, SEEK_END);
    *out_length = (uint64_t)ftell(file);
    *out_file = file;
    ((Pack *)user)->open_files++;
    ((Pack *)user)->opened++;
    return 1;
}

static FoleyBool read_file(void *user, void *file, uint64_t offset, uint8_t *bytes, size_t count) {
    (void)user;
    return fseek(file, (long)offset, SEEK_SET) == 0 && fread(bytes, 1, count, file) == count;
}

static void close_file(void *user, void *file) {
    ((Pack *)user)->open_files--;
    fclose(file);
}

static void release_pack(void *user) { ((Pack *)user)->released++; }

static void everything_loads_from_the_hosts_files(void) {
    Stage it = open_stage(NULL);
    Pack pack = {0};
    const FoleyFileCallbacks callbacks = {sizeof callbacks, &pack,      open_file,
                                          read_file,        close_file, release_pack};
    FoleyFiles *files;
    FoleyModel *model;
    FoleyController *controller;
    FoleyBank *bank;
    FoleySound *sound;
    OK(foley_files_create(&callbacks, &files));
    const FoleyModelOptions for_model = {.size = sizeof for_model, .files = files};
    const FoleyBankOptions for_bank = {.size = sizeof for_bank, .files = files};
    const FoleySoundOptions streamed = {
        .size = sizeof streamed, .files = files, .mode = FOLEY_LOAD_MODE_STREAM};
    OK(foley_model_load("pack:/humanoid.glb", &for_model, &model));
    OK(foley_controller_load("pack:/humanoid.toml", files, model, &controller));
    OK(foley_bank_load("pack:/level.toml", &for_bank, &bank));
    CHECK(pack.opened > 20);
    FAILS(IO, foley_sound_load("pack:/missing.wav", &streamed, &sound));
    CHECK(strstr(foley_last_error(), "pack:/missing.wav") != NULL);
    OK(foley_sound_load("pack:/sounds/wind.wav", &streamed, &sound));
    const FoleyCue wind = {.size = sizeof wind, .sound = sound};
    OK(foley_audio_play(it.audio, &wind, NULL));
    OK(foley_sound_destroy(sound));
    OK(foley_bank_destroy(bank));
    OK(foley_controller_destroy(controller));
    OK(foley_model_destroy(model));
    OK(foley_files_destroy(files));
    run(&it, 90);
    CHECK(level(&it, 0) > 0.001 && pack.open_files == 1 && pack.released == 0);
    close_stage(&it);
    CHECK(pack.open_files == 0 && pack.released == 1);
}

static void count_lines(void *lines, FoleyLogLevel level, const char *message) {
    FAILS(BUSY, foley_set_log(NULL, NULL));
    CHECK(message[0] != 0);
    ((int *)lines)[level]++;
}

static void the_log_hears_of_failures_and_of_a_frames_mistakes(void) {
    Stage it = open_stage(NULL);
    const FoleyCue misspelt = {.size = sizeof misspelt, .event = "fotstep"};
    FoleyMarkerId step;
    int lines[2] = {0};
    OK(foley_set_log(count_lines, lines));
    FAILS(STALE_ID, foley_audio_stop(it.audio, (FoleySourceId){0}));
    FAILS(NOT_FOUND, foley_controller_marker(it.controller, "stpe", &step));
    CHECK(lines[FOLEY_LOG_LEVEL_ERROR] == 1 && strstr(foley_last_error(), "stpe"));
    OK(foley_controller_marker(it.controller, "step", &step));
    char name[5];
    size_t length;
    OK(foley_controller_marker_name(it.controller, step, name, sizeof name, &length));
    CHECK(strcmp(name, "step") == 0);
    OK(foley_engine_on_marker(it.engine, it.hero, step, &misspelt));
    OK(foley_animation_set_float(it.animation, it.hero, it.speed, 1));
    run(&it, 60);
    CHECK(lines[FOLEY_LOG_LEVEL_WARNING] > 0);
    OK(foley_set_log(NULL, NULL));
    close_stage(&it);
}

static void scale_left(void *user, float *const *channels, size_t count, size_t frames,
                       const float *values) {
    CHECK(user != NULL && count == 2);
    for (size_t at = 0; at < frames; at++) {
        channels[0][at] *= values[0];
    }
}

static void the_hosts_effect_runs_in_the_mixer(void) {
    Stage it = open_stage(NULL);
    Pack user = {0};
    const FoleyParamSpec gain = {"gain", 1, 0, 1, 0};
    const FoleyEffectCallbacks callbacks = {
        sizeof callbacks, &user, scale_left, release_pack, &gain, 1, 0};
    FoleyEffectId effect;
    FAILS(STALE_ID, foley_audio_add_host_effect(it.audio, (FoleyBusId){0}, &callbacks, &effect));
    OK(foley_audio_add_host_effect(it.audio, it.master, &callbacks, &effect));
    OK(foley_audio_set_param(it.audio, effect, "gain", 0.25F));
    FAILS(BAD_VALUE, foley_audio_set_param(it.audio, effect, "gain", 2));
    play_tone(&it, (FoleyCue){0});
    run(&it, 4);
    NEAR(level(&it, 0) / level(&it, 1), 0.25, 1e-4);
    CHECK(user.released == 0);
    close_stage(&it);
    CHECK(user.released == 1);
}

static void block_the_right(void *stage, FoleyRay *rays, size_t count) {
    FAILS(BUSY, foley_audio_set_night_mode(((Stage *)stage)->audio, 1));
    for (size_t at = 0; at < count; at++) {
        rays[at].is_blocked = rays[at].from.x + rays[at].to.x > 1;
    }
}

static void the_hosts_physics_blocks_sound(void) {
    Stage it = open_stage(NULL);
    const FoleyAcoustics acoustics = {.size = sizeof acoustics, .game_rays = 1};
    OK(foley_audio_set_acoustics(it.audio, &acoustics));
    play_tone(&it, (FoleyCue){.at = FOLEY_SOME({-4, 0, 0})});
    play_tone(&it, (FoleyCue){.at = FOLEY_SOME({4, 0, 0})});
    for (int frame = 0; frame < 40; frame++) {
        OK(foley_audio_answer_rays(it.audio, block_the_right, &it));
        run(&it, 1);
    }
    CHECK(level(&it, 0) > 0.01 && level(&it, 1) < level(&it, 0) / 4);
    close_stage(&it);
}

/* One job's share of a crowd. */
typedef struct Share {
    const Stage *stage;
    FoleyVec3 hand;
} Share;

static void *run_share(void *share) {
    const Stage *stage = ((Share *)share)->stage;
    FoleyAnimation *animation;
    FoleyCharacterId walker;
    OK(foley_animation_create(FOLEY_VERSION, NULL, &animation));
    OK(foley_animation_spawn(animation, stage->controller, &walker));
    OK(foley_animation_set_float(animation, walker, stage->speed, 1));
    for (int frame = 0; frame < 20; frame++) {
        OK(foley_animation_update(animation, 1.0 / 60));
    }
    OK(foley_animation_world_positions(animation, joint(stage, "hand.L"), &walker, 0,
                                       &((Share *)share)->hand, 0, 1));
    OK(foley_animation_destroy(animation));
    return NULL;
}

static void the_hosts_jobs_each_pose_a_share(void) {
    Stage it = open_stage(NULL);
    Share shares[3] = {{.stage = &it}, {.stage = &it}, {.stage = &it}};
    pthread_t threads[3];
    for (int at = 0; at < 3; at++) {
        CHECK(pthread_create(&threads[at], NULL, run_share, &shares[at]) == 0);
    }
    OK(foley_animation_set_float(it.animation, it.hero, it.speed, 1));
    run(&it, 20);
    for (int at = 0; at < 3; at++) {
        CHECK(pthread_join(threads[at], NULL) == 0);
        CHECK(shares[at].hand.z == joint_position(&it, "hand.L").z);
    }
    close_stage(&it);
}

/* A job system that starts a thread for each task, or when it is lazy does nothing. */
typedef struct Pool {
    int is_lazy;
    int tasks;
    int released;
    FoleyTaskFn task;
    void *work;
} Pool;

static void *run_task(void *pool) {
    ((Pool *)pool)->task(((Pool *)pool)->work);
    return NULL;
}

static void run_tasks(void *user, uint32_t count, FoleyTaskFn task, void *work) {
    Pool *pool = user;
    pthread_t threads[3];
    CHECK(count <= COUNT(threads));
    pool->task = task;
    pool->work = work;
    pool->tasks += (int)count;
    for (uint32_t at = 0; at < count && !pool->is_lazy; at++) {
        CHECK(pthread_create(&threads[at], NULL, run_task, pool) == 0);
    }
    for (uint32_t at = 0; at < count && !pool->is_lazy; at++) {
        CHECK(pthread_join(threads[at], NULL) == 0);
    }
}

static void release_pool(void *pool) { ((Pool *)pool)->released++; }

enum { CROWD = 300 };

/* Walks a crowd in an engine, or with the animation half alone, and gives where its hands end. */
static void walk_crowd(const FoleyConfig *config, int is_alone, FoleyVec3 *hands) {
    Stage it = open_stage(is_alone ? NULL : config);
    FoleyAnimation *animation = it.animation;
    FoleyCharacterId crowd[CROWD];
    if (is_alone) {
        OK(foley_animation_create(FOLEY_VERSION, config, &animation));
    }
    for (int at = 0; at < CROWD; at++) {
        OK(foley_animation_spawn(animation, it.controller, &crowd[at]));
        OK(foley_animation_set_float(animation, crowd[at], it.speed, (float)at / CROWD));
    }
    for (int frame = 0; frame < 4; frame++) {
        OK(is_alone ? foley_animation_update(animation, 0.1) : foley_engine_update(it.engine, 0.1));
    }
    OK(foley_animation_world_positions(animation, joint(&it, "hand.L"), crowd, 0, hands, 0, CROWD));
    OK(foley_animation_destroy(is_alone ? animation : NULL));
    close_stage(&it);
}

static void a_frame_runs_on_the_hosts_job_system(void) {
    FoleyVec3 expected[CROWD];
    FoleyVec3 hands[CROWD];
    walk_crowd(NULL, 1, expected);
    CHECK(expected[0].z != expected[CROWD - 1].z);
    for (int way = 0; way < 4; way++) {
        Pool pool = {.is_lazy = way / 2};
        const FoleyPoolCallbacks callbacks = {sizeof callbacks, &pool, run_tasks, release_pool};
        FoleyWorkers *workers;
        FAILS(BAD_VALUE, foley_workers_from_pool(0, &callbacks, &workers));
        FAILS(INVALID_ARGUMENT, foley_workers_from_pool(3, NULL, &workers));
        OK(foley_workers_from_pool(3, &callbacks, &workers));
        const FoleyConfig config = {.size = sizeof config, .workers = workers};
        walk_crowd(&config, way % 2, hands);
        for (int at = 0; at < CROWD; at++) {
            CHECK(hands[at].y == expected[at].y && hands[at].z == expected[at].z);
        }
        CHECK(pool.tasks >= 8 && pool.released == 0);
        OK(foley_workers_destroy(workers));
        CHECK(pool.released == 1);
    }
}

void test_host(void) {
    everything_loads_from_the_hosts_files();
    the_log_hears_of_failures_and_of_a_frames_mistakes();
    the_hosts_effect_runs_in_the_mixer();
    the_hosts_physics_blocks_sound();
    the_hosts_jobs_each_pose_a_share();
    a_frame_runs_on_the_hosts_job_system();
}
