/* Sources, buses, banks and rooms. */
#include "stage.h"

static void sources_and_buses_scale_what_is_heard(void) {
    Stage it = open_stage(NULL);
    FoleyBusId bus;
    FoleyEffectId filter;
    FoleyBusInfo info = {.size = sizeof info};
    const FoleySetting muffled[] = {{"frequency", 300}, {"wet", 1}};
    float frequency;
    OK(foley_audio_add_bus(it.audio, it.master, &bus));
    const FoleySourceId tone = play_tone(&it, (FoleyCue){.bus = bus, .tag = 42});
    run(&it, 3);
    const double full = level(&it, 0);
    OK(foley_audio_set_volume(it.audio, tone, 0.5F));
    OK(foley_audio_set_bus_volume(it.audio, bus, 0.5F));
    run(&it, 3);
    CHECK(full > 0.1);
    NEAR(level(&it, 0), full / 4, 1e-4);
    OK(foley_audio_bus_info(it.audio, bus, &info));
    CHECK(info.volume == 0.5F && info.peak > 0 && !info.is_muted);
    CHECK(source_info(&it, tone).state == FOLEY_SOURCE_STATE_REAL);

    /* Two poles, ten times past the corner, leave a hundredth. */
    FAILS(NOT_FOUND,
          foley_audio_add_effect(it.audio, bus, FOLEY_EFFECT_KIND_LOW_PASS, muffled, 2, &filter));
    OK(foley_audio_add_effect(it.audio, bus, FOLEY_EFFECT_KIND_LOW_PASS, muffled, 1, &filter));
    run(&it, 5);
    NEAR(level(&it, 0) / (full / 4), 0.01, 0.001);
    OK(foley_audio_set_param(it.audio, filter, "frequency", 1024));
    OK(foley_audio_param(it.audio, filter, "frequency", &frequency));
    CHECK(frequency == 1024);

    OK(foley_audio_stop(it.audio, tone));
    const FoleyEvent ended = await_event(&it, FOLEY_EVENT_KIND_ENDED);
    CHECK(ended.source.bits == tone.bits && ended.tag == 42 && ended.text[0] == 0);
    CHECK(ended.reason == FOLEY_END_REASON_STOPPED);
    FAILS(STALE_ID, foley_audio_stop(it.audio, tone));

    /* A volume of 0 is silence, and not the default. */
    play_tone(&it, (FoleyCue){.volume = FOLEY_SOME(0)});
    run(&it, 10);
    CHECK(level(&it, 0) < 1e-6);
    close_stage(&it);
}

static void audio_alone_starts_a_feed_and_a_sound_on_their_samples(void) {
    const FoleyConfig config = {
        .size = sizeof config, .output = FOLEY_OUTPUT_OFFLINE, .channels = 1};
    static float samples[4800];
    FoleyAudio *audio;
    FoleyMixer *mixer;
    FoleySound *sound;
    FoleySound *feed;
    FoleySoundInfo info = {.size = sizeof info};
    FoleyEvent event;
    size_t count;
    const float click = 0.5F;
    OK(foley_audio_create(FOLEY_VERSION, &config, &audio, &mixer));
    OK(foley_sound_from_samples(48000, 1, &click, 1, &sound));
    const FoleyCue cue = {.size = sizeof cue, .sound = sound, .start_at = 1234.0 / 48000};
    OK(foley_audio_play(audio, &cue, NULL));
    OK(foley_sound_destroy(sound));
    OK(foley_audio_update(audio, 0.1));
    OK(foley_mixer_render(mixer, samples, COUNT(samples)));
    CHECK(samples[1233] == 0 && samples[1234] == click && samples[1235] == 0);
    OK(foley_audio_update(audio, 0.1));
    OK(foley_audio_drain_events(audio, &event, sizeof event, 1, &count));
    CHECK(count == 1 && event.reason == FOLEY_END_REASON_FINISHED);

    OK(foley_sound_create_feed(48000, 1, &feed));
    OK(foley_sound_push(feed, samples, COUNT(samples)));
    OK(foley_sound_info(feed, &info));
    CHECK(info.queued_frames == COUNT(samples));
    OK(foley_sound_destroy(feed));
    OK(foley_audio_destroy(audio));
    OK(foley_mixer_render(mixer, samples, COUNT(samples)));
    OK(foley_mixer_destroy(mixer));
}

static void a_bank_loads_in_the_background_and_speaks_french(void) {
    Stage it = open_stage(NULL);
    const FoleyBankOptions french = {.size = sizeof french, .language = "fr"};
    const FoleyCue briefing = {.size = sizeof briefing, .event = "briefing"};
    const FoleyCue score = {.size = sizeof score, .event = "score"};
    FoleyBankId bank;
    FoleySourceId music;
    FoleyBusId bus;
    char label[16];
    size_t length;
    OK(foley_audio_load_bank(it.audio, "missing.toml", NULL, &bank));
    FoleyEvent event = await_event(&it, FOLEY_EVENT_KIND_BANK_FAILED);
    CHECK(event.error == FOLEY_ERROR_IO && strstr(event.text, "missing.toml"));
    OK(foley_audio_load_bank(it.audio, path_in(assets, "level.toml"), &french, &bank));
    CHECK(await_event(&it, FOLEY_EVENT_KIND_BANK_LOADED).bank.bits == bank.bits);

    OK(foley_audio_play(it.audio, &briefing, NULL));
    event = await_event(&it, FOLEY_EVENT_KIND_CAPTION);
    CHECK(strcmp(event.text, "Longez le mur.") == 0 && strcmp(event.name, "Guide") == 0);
    event = await_event(&it, FOLEY_EVENT_KIND_CAPTION);
    CHECK(strcmp(event.text, "Ils sont tout pr\xC3\xA8s.") == 0);
    OK(foley_audio_play(it.audio, &score, &music));
    CHECK(strcmp(await_event(&it, FOLEY_EVENT_KIND_BEAT).name, "intro") == 0);
    OK(foley_audio_play_stinger(it.audio, music, "hit"));
    FAILS(NOT_FOUND, foley_audio_play_stinger(it.audio, music, "miss"));

    OK(foley_audio_set_parameter(it.audio, "mood", 0, "combat"));
    FAILS(BAD_VALUE, foley_audio_set_parameter(it.audio, "mood", 0, "sleepy"));
    FAILS(NOT_FOUND, foley_audio_set_parameter(it.audio, "moood", 0, "calm"));
    OK(foley_audio_parameter_label(it.audio, "mood", label, sizeof label, &length));
    CHECK(strcmp(label, "combat") == 0 && length == 6);
    OK(foley_audio_bus_named(it.audio, "dialogue", &bus));
    OK(foley_audio_remove_bank(it.audio, bank));
    FAILS(NOT_FOUND, foley_audio_bus_named(it.audio, "dialogue", &bus));
    close_stage(&it);
}

static void shutting_a_door_quietens_a_room(void) {
    Stage it = open_stage(NULL);
    const FoleyVec3 corners[] = {{-3, -1, -8}, {3, 2, -2}};
    const FoleyVec3 inside = {0, 0, -4};
    FoleyMaterial brick;
    FoleyRoomId found;
    FoleyPortalId door;
    const FoleyRoom room = {sizeof room, corners, 2, &brick, {.level = FOLEY_SOME(0)}};
    FoleyPortal portal = {.size = sizeof portal, .centre = {0, 0, -2}, .width = 1, .height = 2};
    OK(foley_material_named("brick", &brick));
    OK(foley_audio_add_room(it.audio, &room, &portal.from));
    OK(foley_audio_add_portal(it.audio, &portal, &door));
    OK(foley_audio_room_at(it.audio, &inside, &found));
    CHECK(found.bits == portal.from.bits);
    play_tone(&it, (FoleyCue){.at = FOLEY_SOME(inside)});
    run(&it, 20);
    const double open = level(&it, 0);
    OK(foley_audio_set_portal_open(it.audio, door, 0));
    run(&it, 40);
    CHECK(open > 0.01 && level(&it, 0) < open / 4);
    OK(foley_audio_remove_room(it.audio, found));
    FAILS(STALE_ID, foley_audio_add_portal(it.audio, &portal, &door));
    close_stage(&it);
}

static void the_inspector_records_a_capture(void) {
    Stage it = open_stage(NULL);
    const FoleyInspectOptions options = {.size = sizeof options, .no_server = 1};
    FoleyInspector *inspector;
    FoleyAudioStats stats = {.size = sizeof stats};
    size_t length;
    OK(foley_engine_inspect(it.engine, &options, &inspector));
    play_tone(&it, (FoleyCue){0});
    run(&it, 6);
    OK(foley_inspector_url(inspector, NULL, 0, &length));
    OK(foley_inspector_save_capture(inspector, "api.capture"));
    CHECK(length == 0 && remove("api.capture") == 0);
    OK(foley_audio_stats(it.audio, &stats));
    CHECK(stats.real_voices == 1 && stats.sources == 1);
    NEAR(stats.rendered, 0.1, 0.01);
    OK(foley_inspector_destroy(inspector));
    close_stage(&it);
}

void test_sound(void) {
    sources_and_buses_scale_what_is_heard();
    audio_alone_starts_a_feed_and_a_sound_on_their_samples();
    a_bank_loads_in_the_background_and_speaks_french();
    shutting_a_door_quietens_a_room();
    the_inspector_records_a_capture();
}
