/* The C interface's tests: api ASSETS */
#include "stage.h"

const char *assets;
const FoleyTransform origin = FOLEY_IDENTITY;

static const char rules[] =
    "version = 1\n"
    "parameters.speed.type = 'float'\n"
    "parameters.lives.type = 'int'\n"
    "parameters.armed.type = 'bool'\n"
    "parameters.roll.type = 'trigger'\n"
    "goals.friend = {}\n"
    "looks = [{ goal = 'friend', joints = [{ joint = 'head' }] }]\n"
    "feet = {}\n"
    "ragdoll = {}\n"
    "clips.walk.footfalls = { name = 'step', feet = ['foot.L', 'foot.R'] }\n"
    "clips.roll.root_motion.joint = 'root'\n"
    "montages.combo.sections = [{ name = 'one', clip = 'hit' }, { name = 'two', clip = 'jump' }]\n"
    "[[layers]]\n"
    "name = 'base'\n"
    "transitions = [{ from = 'move', to = 'roll', when = 'roll and armed and lives > 2' }]\n"
    "[[layers.states]]\n"
    "name = 'move'\n"
    "blend = { x = 'speed', children = [{ clip = 'idle', x = 0 }, { clip = 'walk', x = 1 }] }\n"
    "[[layers.states]]\n"
    "name = 'roll'\n"
    "clip = 'roll'\n"
    "wrap = 'once'\n"
    "[[layers]]\n"
    "name = 'action'\n";

Stage open_stage(const FoleyConfig *config) {
    static float tone[4800];
    Stage it = {0};
    FoleyConfig offline = {.size = sizeof offline, .is_inline = 1};
    const FoleyModelOptions meshes = {.size = sizeof meshes, .meshes = 1};
    if (config) {
        offline = *config;
    }
    offline.output = FOLEY_OUTPUT_OFFLINE;
    /* 3 kHz, of which a frame holds whole cycles. */
    for (size_t at = 0; at < COUNT(tone); at++) {
        tone[at] = 0.25F * (float)sin((double)(at % 16) * acos(-1) / 8);
    }
    OK(foley_engine_create(FOLEY_VERSION, &offline, &it.engine, &it.mixer));
    OK(foley_engine_audio(it.engine, &it.audio));
    OK(foley_engine_animation(it.engine, &it.animation));
    OK(foley_audio_master(it.audio, &it.master));
    OK(foley_audio_set_listener(it.audio, 0, &origin));
    OK(foley_sound_from_samples(48000, 1, tone, COUNT(tone), &it.tone));
    OK(foley_model_load(path_in(assets, "humanoid.glb"), &meshes, &it.model));
    OK(foley_controller_from_bytes((const uint8_t *)rules, strlen(rules), it.model,
                                   &it.controller));
    OK(foley_controller_param(it.controller, "speed", &it.speed));
    OK(foley_engine_spawn(it.engine, it.controller, &origin, &it.hero));
    OK(foley_engine_node_of(it.engine, it.hero, &it.node));
    return it;
}

void close_stage(Stage *stage) {
    OK(foley_sound_destroy(stage->tone));
    OK(foley_model_destroy(stage->model));
    OK(foley_controller_destroy(stage->controller));
    OK(foley_mixer_destroy(stage->mixer));
    OK(foley_engine_destroy(stage->engine));
}

void run(Stage *stage, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        OK(foley_engine_update(stage->engine, 1.0 / 60));
        OK(foley_mixer_render(stage->mixer, stage->samples, FRAME_SAMPLES));
    }
}

double level(const Stage *stage, int channel) {
    double sum = 0;
    for (int at = channel; at < FRAME_SAMPLES; at += 2) {
        sum += stage->samples[at] * stage->samples[at];
    }
    return sqrt(2 * sum / FRAME_SAMPLES);
}

FoleySourceId play_tone(Stage *stage, FoleyCue cue) {
    FoleySourceId source;
    cue.size = sizeof cue;
    cue.sound = stage->tone;
    cue.looping = 1;
    OK(foley_audio_play(stage->audio, &cue, &source));
    return source;
}

FoleySourceInfo source_info(Stage *stage, FoleySourceId source) {
    FoleySourceInfo info = {.size = sizeof info};
    OK(foley_audio_source_info(stage->audio, source, &info));
    return info;
}

uint32_t joint(const Stage *stage, const char *name) {
    uint32_t index;
    OK(foley_model_joint(stage->model, name, &index));
    return index;
}

FoleyVec3 joint_position(Stage *stage, const char *name) {
    FoleyVec3 at;
    OK(foley_animation_world_positions(stage->animation, joint(stage, name), &stage->hero, 0, &at,
                                       0, 1));
    return at;
}

FoleyEvent await_event(Stage *stage, FoleyEventKind kind) {
    for (int frame = 0;;) {
        FoleyEvent event;
        size_t count;
        OK(foley_engine_drain_events(stage->engine, &event, sizeof event, 1, &count));
        if (count == 0) {
            CHECK(frame++ < 300);
            run(stage, 1);
        } else if (event.kind == kind) {
            return event;
        }
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    assets = argv[1];
    test_mistakes();
    test_sound();
    test_motion();
    test_host();
    test_axes();
    puts("The C tests pass.");
    return 0;
}
