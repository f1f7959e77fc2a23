/* The scene of examples/scene.rs, through C: scene ASSETS OUT */
#include "check.h"

static FoleyAnimation *animation;

static void adjust(void *look) { OK(foley_animation_look_at(animation, look, 1)); }

static void set_up_sound(FoleyAudio *audio, const char *assets, FoleySourceId sources[2]) {
    FoleyBank *bank;
    FoleySound *sound;
    FoleyBusId bus;
    FoleyEffectId echo;
    FoleyPortalId door;
    const FoleyTransform ears = {{0, 1.5F, 3}, {0, 0, 0, 1}, {1, 1, 1}};
    const FoleyVec3 corners[] = {{-4, 0, -4}, {4, 3, 4}};
    const FoleyRoom room = {.size = sizeof room, .corners = corners, .corner_count = 2};
    FoleyPortal portal = {.size = sizeof portal, .centre = {4, 1, 0}, .width = 1, .height = 2};
    const FoleySetting delay[] = {{"time", 0.125}, {"feedback", 0.5}};
    OK(foley_bank_load(path_in(assets, "level.toml"), NULL, &bank));
    OK(foley_audio_add_bank(audio, bank, NULL));
    OK(foley_audio_set_listener(audio, 0, &ears));
    OK(foley_audio_add_room(audio, &room, &portal.from));
    OK(foley_audio_add_portal(audio, &portal, &door));
    OK(foley_audio_master(audio, &bus));
    OK(foley_audio_add_bus(audio, bus, &bus));
    OK(foley_audio_add_effect(audio, bus, FOLEY_EFFECT_KIND_DELAY, delay, 2, &echo));
    OK(foley_sound_load(path_in(assets, "sounds/chimes.wav"), NULL, &sound));
    const FoleyCue chimes = {.size = sizeof chimes,
                             .sound = sound,
                             .bus = bus,
                             .looping = 1,
                             .volume = FOLEY_SOME(0.5F),
                             .pitch = 1.25F,
                             .falloff = {FOLEY_FALLOFF_KIND_LINEAR, 2, 30, 0},
                             .at = FOLEY_SOME({6, 1, 0})};
    const FoleyCue motor = {.size = sizeof motor, .event = "engine", .at = FOLEY_SOME({6, 1, 0})};
    OK(foley_audio_play(audio, &chimes, &sources[0]));
    OK(foley_audio_play(audio, &motor, &sources[1]));
    OK(foley_sound_destroy(sound));
    OK(foley_bank_destroy(bank));
}

int main(int argc, char **argv) {
    /* As a game keeps them: each thing's fields together, so that every array has a stride. */
    struct Actor {
        FoleyCharacterId character;
        FoleyNodeId node;
        float speed;
        FoleyTransform local;
    } cast[3];
    const FoleyConfig config = {
        .size = sizeof config, .output = FOLEY_OUTPUT_OFFLINE, .seed = 7, .is_inline = 1};
    const FoleyTransform origin = FOLEY_IDENTITY;
    const FoleyCue footstep = {.size = sizeof footstep, .event = "footstep"};
    FoleyLookAt look = {.size = sizeof look, .target = {3, 1.5F, 3}, .weight = FOLEY_SOME(0.5F)};
    FoleyEngine *engine;
    FoleyMixer *mixer;
    FoleyAudio *audio;
    FoleyModel *model;
    FoleyController *controller;
    FoleySourceId sources[2];
    FoleyParamId speed;
    FoleyTriggerId jump;
    FoleyMarkerId step;

    CHECK(argc == 3);
    FILE *out = fopen(argv[2], "wb");
    CHECK(out != NULL);
    OK(foley_engine_create(FOLEY_VERSION, &config, &engine, &mixer));
    OK(foley_engine_audio(engine, &audio));
    OK(foley_engine_animation(engine, &animation));
    set_up_sound(audio, argv[1], sources);
    OK(foley_model_load(path_in(argv[1], "humanoid.glb"), NULL, &model));
    OK(foley_controller_load(path_in(argv[1], "humanoid.toml"), NULL, model, &controller));
    OK(foley_controller_param(controller, "speed", &speed));
    OK(foley_controller_trigger(controller, "jump", &jump));
    OK(foley_controller_marker(controller, "step", &step));
    OK(foley_model_joint(model, "head", &look.joint));
    for (int at = 0; at < 3; at++) {
        OK(foley_engine_spawn(engine, controller, &origin, &cast[at].character));
        OK(foley_engine_node_of(engine, cast[at].character, &cast[at].node));
        OK(foley_engine_on_marker(engine, cast[at].character, step, &footstep));
    }
    look.character = cast[0].character;

    for (int frame = 0; frame < 180; frame++) {
        static float samples[1600];
        static float skins[3 * 20 * 16];
        const float time = (float)frame / 64;
        const FoleyVec3 positions[] = {{6, 1, time}, {6 - time, 1, 0}};
        const size_t stride = sizeof cast[0];
        for (int at = 0; at < 3; at++) {
            cast[at].speed = (float)at + time;
            cast[at].local = origin;
            cast[at].local.translation = (FoleyVec3){(float)at - 1, 0, time};
        }
        OK(foley_engine_set_locals(engine, &cast->node, stride, &cast->local, stride, 3));
        OK(foley_animation_set_floats(animation, speed, &cast->character, stride, &cast->speed,
                                      stride, 3));
        OK(foley_audio_set_positions(audio, sources, 0, positions, 0, 2));
        OK(foley_audio_set_parameter(audio, "rpm", 1000 + 16 * (float)frame, NULL));
        if (frame == 60) {
            OK(foley_audio_set_parameter(audio, "surface", 0, "wood"));
            OK(foley_audio_fade_volume(audio, sources[0], 0.125F, 1, FOLEY_EASING_LINEAR));
            OK(foley_animation_trigger(animation, cast[1].character, jump));
        }
        OK(foley_engine_step(engine, 1.0 / 60));
        OK(foley_engine_present_with(engine, 0, adjust, &look));
        OK(foley_mixer_render(mixer, samples, COUNT(samples)));
        OK(foley_animation_write_skins(animation, FOLEY_SKIN_LAYOUT_COLUMNS, 20, skins,
                                       COUNT(skins)));
        fwrite(samples, sizeof samples, 1, out);
        fwrite(skins, sizeof skins, 1, out);
        for (size_t count = 1; count == 1;) {
            FoleyEvent event;
            OK(foley_engine_drain_events(engine, &event, sizeof event, 1, &count));
            if (count == 1 && event.kind == FOLEY_EVENT_KIND_MARKER) {
                const float numbers[] = {(float)event.time, event.weight};
                fwrite(numbers, sizeof numbers, 1, out);
            }
        }
    }
    OK(foley_controller_destroy(controller));
    OK(foley_model_destroy(model));
    OK(foley_engine_destroy(engine));
    OK(foley_mixer_destroy(mixer));
    return fclose(out);
}
