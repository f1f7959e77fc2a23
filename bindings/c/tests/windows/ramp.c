/* Plays the ramp on the device, holds the mixer up so many times, and checks that at least so many
 * underruns are counted: ramp STALLS UNDERRUNS */
#include <windows.h>

#include "../check.h"
#include "../ramp.h"

static volatile LONG should_stall;

static void stall(void *user, float *const *channels, size_t count, size_t frames,
                  const float *values) {
    (void)user, (void)channels, (void)count, (void)frames, (void)values;
    if (InterlockedExchange(&should_stall, 0)) {
        Sleep(150);
    }
}

static void count_device(void *count, const char *id, const char *name, FoleyBool is_default) {
    printf("%s%s is %s\n", name, is_default ? ", the default," : "", id);
    ++*(int *)count;
}

int main(int argc, char **argv) {
    static float ramp[RAMP_FRAMES][2];
    CHECK(argc == 3);
    const long stalls = strtol(argv[1], NULL, 10);
    const long least_underruns = strtol(argv[2], NULL, 10);
    const FoleyEffectCallbacks staller = {.size = sizeof staller, .process = stall};
    FoleyAudioStats stats = {.size = sizeof stats};
    FoleySourceInfo info = {.size = sizeof info};
    FoleyCue cue = {.size = sizeof cue, .start_at = 1};
    FoleyAudio *audio;
    FoleySound *sound;
    FoleyBusId master;
    FoleyEffectId effect;
    FoleySourceId source;
    int devices = 0;
    int is_playing = 0;
    for (long at = 0; at < RAMP_FRAMES; at++) {
        ramp[at][0] = ramp[at][1] = ramp_at(at);
    }
    OK(foley_device_list(count_device, &devices));
    CHECK(devices > 0);
    OK(foley_sound_from_samples(48000, 2, ramp[0], sizeof ramp / sizeof(float), &sound));
    OK(foley_audio_create(FOLEY_VERSION, NULL, &audio, NULL));
    OK(foley_audio_master(audio, &master));
    OK(foley_audio_add_host_effect(audio, master, &staller, &effect));
    cue.sound = sound;
    OK(foley_audio_play(audio, &cue, &source));
    for (long done = 0; foley_audio_source_info(audio, source, &info) == FOLEY_OK; Sleep(16)) {
        if (!is_playing && info.playhead > 0.25) {
            is_playing = puts("Playing.") >= 0 && fflush(stdout) == 0;
        }
        if (done < stalls && info.playhead > 0.5 * (double)(done + 1)) {
            InterlockedExchange(&should_stall, 1);
            done++;
        }
        OK(foley_audio_update(audio, 1.0 / 60));
    }
    Sleep(500);
    OK(foley_audio_stats(audio, &stats));
    printf("foley counted %ld underruns, after %ld stalls.\n", (long)stats.underruns, stalls);
    CHECK((long)stats.underruns >= least_underruns && stats.device_errors == 0);
    OK(foley_sound_destroy(sound));
    OK(foley_audio_destroy(audio));
    return 0;
}
