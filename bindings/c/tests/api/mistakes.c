/* Every kind of mistake gives its code, and changes nothing. */
#include <stddef.h>

#include "stage.h"

static void make_every_mistake(Stage *it, FoleySourceId tone, FoleySourceId foreign) {
    const FoleyVec3 nowhere = {NAN, 0, 0};
    const FoleyCharacterId nobody = {12345};
    FoleyMatrix matrices[JOINTS] = {{{7}}};
    FoleyCue cue = {.size = sizeof cue, .sound = it->tone};
    FoleySourceId untouched = {99};
    char name[4] = "abc";
    size_t length = 99;

    FAILS(INVALID_ARGUMENT, foley_audio_stop(NULL, tone));
    FAILS(INVALID_ARGUMENT, foley_audio_set_position(it->audio, tone, NULL));
    CHECK(strcmp(foley_last_error(), "a pointer to FoleyVec3 is null") == 0);
    FAILS(INVALID_ARGUMENT, foley_engine_spawn(it->engine, it->controller, &origin, NULL));
    FAILS(INVALID_ARGUMENT, foley_audio_set_parameter(it->audio, "\xC3\x28", 0, NULL));
    FAILS(INVALID_ARGUMENT, foley_audio_fade_out(it->audio, tone, 0.1, 77));
    CHECK(strcmp(foley_last_error(), "77 is no FoleyEasing") == 0);
    FAILS(INVALID_ARGUMENT, foley_audio_set_positions(it->audio, &tone, 4, &origin.scale, 0, 1));
    FAILS(INVALID_ARGUMENT, foley_audio_set_positions(it->audio, &tone, 0, &nowhere, 0, SIZE_MAX));
    FAILS(INVALID_ARGUMENT, foley_mixer_render(it->mixer, it->samples, 3));
    FAILS(INVALID_ARGUMENT, foley_audio_update(it->audio, 1));
    FAILS(INVALID_ARGUMENT, foley_animation_destroy(it->animation));

    FAILS(STALE_ID, foley_audio_stop(it->audio, foreign));
    FAILS(STALE_ID, foley_audio_stop(it->audio, (FoleySourceId){0}));
    FAILS(STALE_ID, foley_animation_set_float(it->animation, nobody, it->speed, 0));
    FAILS(STALE_ID, foley_animation_set_int(it->animation, it->hero, it->speed, 0));
    FAILS(STALE_ID, foley_engine_remove_node(it->engine, (FoleyNodeId){1}));
    FAILS(BAD_VALUE, foley_audio_set_volume(it->audio, tone, -1));
    FAILS(BAD_VALUE, foley_audio_set_position(it->audio, tone, &nowhere));
    FAILS(BAD_VALUE, foley_audio_set_priority(it->audio, tone, 256));
    FAILS(BAD_VALUE, foley_engine_update(it->engine, NAN));
    FAILS(BAD_VALUE, foley_animation_set_float(it->animation, it->hero, it->speed, INFINITY));

    cue.steal = 9;
    FAILS(INVALID_ARGUMENT, foley_audio_play(it->audio, &cue, &untouched));
    cue = (FoleyCue){.size = sizeof cue, .sound = it->tone, .pitch = -1};
    FAILS(BAD_VALUE, foley_audio_play(it->audio, &cue, &untouched));
    cue = (FoleyCue){.size = sizeof cue, .event = "no such event"};
    FAILS(NOT_FOUND, foley_audio_play(it->audio, &cue, &untouched));
    cue = (FoleyCue){.sound = it->tone};
    FAILS(INVALID_ARGUMENT, foley_audio_play(it->audio, &cue, &untouched));
    CHECK(untouched.bits == 99);

    FAILS(SHORT_BUFFER,
          foley_animation_write_skin(it->animation, it->hero, 0, matrices, JOINTS - 1));
    FAILS(SHORT_BUFFER, foley_animation_write_skins(it->animation, FOLEY_SKIN_LAYOUT_COLUMNS,
                                                    JOINTS, matrices[0].m, 16));
    FAILS(NOT_FOUND, foley_animation_write_skin(it->animation, it->hero, 1, matrices, JOINTS));
    FAILS(SHORT_BUFFER, foley_model_joint_name(it->model, joint(it, "head"), name, 4, &length));
    CHECK(matrices[0].m[0] == 7 && strcmp(name, "abc") == 0 && length == 99);
}

static void an_engine_that_is_given_mistakes_stays_as_its_twin(void) {
    Stage twins[] = {open_stage(NULL), open_stage(NULL)};
    FoleySourceId tones[2];
    FoleyMatrix skins[2][JOINTS];
    FoleyEngineStats stats = {.size = sizeof stats};
    for (int at = 0; at < 2; at++) {
        tones[at] = play_tone(&twins[at], (FoleyCue){.at = FOLEY_SOME({2, 0, -1})});
        OK(foley_animation_set_float(twins[at].animation, twins[at].hero, twins[at].speed, 1));
    }
    for (int frame = 0; frame < 5; frame++) {
        make_every_mistake(&twins[0], tones[0], tones[1]);
        for (int at = 0; at < 2; at++) {
            run(&twins[at], 1);
            OK(foley_animation_write_skin(twins[at].animation, twins[at].hero, 0, skins[at],
                                          JOINTS));
        }
        for (int at = 0; at < FRAME_SAMPLES; at++) {
            CHECK(twins[0].samples[at] == twins[1].samples[at]);
        }
        for (int at = 0; at < JOINTS * 16; at++) {
            CHECK(skins[0][at / 16].m[at % 16] == skins[1][at / 16].m[at % 16]);
        }
    }
    OK(foley_engine_stats(twins[0].engine, &stats));
    CHECK(level(&twins[0], 1) > 0.01 && stats.nodes == 1);
    close_stage(&twins[0]);
    close_stage(&twins[1]);
}

static void a_call_on_many_skips_only_the_stale(void) {
    Stage it = open_stage(NULL);
    const FoleySourceId sources[] = {{1}, play_tone(&it, (FoleyCue){0})};
    const float gains[] = {0.5F, 0.25F};
    FAILS(STALE_ID, foley_audio_set_volumes(it.audio, sources, 0, gains, 0, 2));
    CHECK(source_info(&it, sources[1]).volume == 0.25F);
    OK(foley_audio_set_volumes(it.audio, NULL, 0, NULL, 0, 0));
    close_stage(&it);
}

static void older_and_newer_programs_work(void) {
    Stage it = open_stage(NULL);
    FoleyAnimation *animation = NULL;
    FoleySourceId source;
    CHECK(foley_version() == FOLEY_VERSION);
    FAILS(VERSION, foley_animation_create(FOLEY_VERSION + 1, NULL, &animation));
    CHECK(animation == NULL);

    /* What lies past an older struct's end is neither read nor written. */
    FoleyCue older = {.size = offsetof(FoleyCue, bus), .sound = it.tone, .pitch = -1};
    FoleySourceInfo info = {.size = offsetof(FoleySourceInfo, playhead), .pitch = 77};
    OK(foley_audio_play(it.audio, &older, &source));
    OK(foley_audio_source_info(it.audio, source, &info));
    CHECK(info.pitch == 77 && source_info(&it, source).pitch == 1);

    struct {
        FoleyCue cue;
        uint64_t option;
    } newer = {{.size = sizeof newer, .sound = it.tone}, 0};
    OK(foley_audio_play(it.audio, &newer.cue, NULL));
    newer.option = 1;
    FAILS(VERSION, foley_audio_play(it.audio, &newer.cue, NULL));

    struct {
        FoleyEvent event;
        uint64_t field;
    } events[2] = {{.field = 5}, {.field = 5}};
    size_t count;
    run(&it, 10);
    OK(foley_engine_drain_events(it.engine, &events->event, sizeof events[0], 2, &count));
    CHECK(count == 2 && events[1].field == 0 && events[1].event.kind != 0);
    close_stage(&it);
}

static void errors_name_the_file(void) {
    FoleyModel *model = NULL;
    FoleySound *sound = NULL;
    FAILS(IO, foley_model_load("h\xC3\xA9ros.glb", NULL, &model));
    CHECK(strstr(foley_last_error(), "h\xC3\xA9ros.glb: ") && model == NULL);
    FAILS(UNSUPPORTED, foley_sound_load(path_in(assets, "level.toml"), NULL, &sound));
    OK(foley_sound_destroy(NULL));
}

void test_mistakes(void) {
    an_engine_that_is_given_mistakes_stays_as_its_twin();
    a_call_on_many_skips_only_the_stale();
    older_and_newer_programs_work();
    errors_name_the_file();
}
