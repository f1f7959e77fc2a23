/* What each test starts from, and the tests themselves. */
#ifndef STAGE_H
#define STAGE_H

#include <math.h>
#include <string.h>

#include "../check.h"

#define NEAR(a, b, within) CHECK(fabs((double)(a) - (double)(b)) <= (within))

enum { JOINTS = 20, FRAME_SAMPLES = 1600 };

/* An offline engine with a listener at the origin, a steady sound, and a hero. */
typedef struct Stage {
    FoleyEngine *engine;
    FoleyMixer *mixer;
    FoleyAudio *audio;
    FoleyAnimation *animation;
    FoleyBusId master;
    FoleySound *tone;
    FoleyModel *model;
    FoleyController *controller;
    FoleyCharacterId hero;
    FoleyNodeId node;
    FoleyParamId speed;
    /* The last frame's samples. */
    float samples[FRAME_SAMPLES];
} Stage;

extern const char *assets;
extern const FoleyTransform origin;

/* `config` may be NULL. */
Stage open_stage(const FoleyConfig *config);
void close_stage(Stage *stage);
void run(Stage *stage, int frames);
/* The RMS level of a channel in the last frame. */
double level(const Stage *stage, int channel);
FoleySourceId play_tone(Stage *stage, FoleyCue cue);
FoleySourceInfo source_info(Stage *stage, FoleySourceId source);
uint32_t joint(const Stage *stage, const char *name);
FoleyVec3 joint_position(Stage *stage, const char *name);
/* Runs frames until an event of a kind comes, for five seconds at most. */
FoleyEvent await_event(Stage *stage, FoleyEventKind kind);

void test_mistakes(void);
void test_sound(void);
void test_motion(void);
void test_host(void);
void test_axes(void);

#endif
