/* Judges a recording of raw stereo floats.
 *
 *     listen loud FILE          It holds a sound.
 *     listen steps FILE COUNT   It holds about so many separate sounds.
 *     listen ramp FILE GAPS     It holds the whole ramp, with at least so many gaps.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ramp.h"

static int is_loud(FILE *file) {
    float peak = 0;
    for (float frame[2]; fread(frame, sizeof frame, 1, file) == 1;) {
        peak = fmaxf(peak, fabsf(frame[0]));
    }
    printf("The recording peaks at %.3f.\n", peak);
    return peak > 0.01 && peak <= 1;
}

static int has_steps(FILE *file, long expected) {
    long steps = 0;
    long quiet_for = 48000;
    for (float frame[2]; fread(frame, sizeof frame, 1, file) == 1; quiet_for++) {
        if (fabsf(frame[0]) > 0.01) {
            steps += quiet_for > 4800;
            quiet_for = 0;
        }
    }
    printf("The recording has %ld sounds.\n", steps);
    return steps >= 4 && labs(steps - expected) <= 2;
}

static int has_ramp(FILE *file, long least_gaps) {
    long next = 0;
    long gaps = 0;
    long silent = 0;
    long wrong = 0;
    for (float frame[2]; next < RAMP_FRAMES && fread(frame, sizeof frame, 1, file) == 1;) {
        if (frame[0] == 0) {
            silent++;
            continue;
        }
        const long at = lroundf((frame[0] - ramp_at(0)) / (ramp_at(1) - ramp_at(0)));
        if (next > 0 && (silent > 0 || at != next)) {
            printf("At frame %ld: %ld frames of silence, and %ld lost.\n", next, silent, at - next);
            gaps++;
        }
        wrong += at < next || frame[0] != ramp_at(at) || frame[1] != frame[0];
        next = at + 1;
        silent = 0;
    }
    printf("The recording reaches frame %ld of %d, with %ld gaps and %ld wrong frames.\n", next,
           RAMP_FRAMES, gaps, wrong);
    return next == RAMP_FRAMES && wrong == 0 && gaps >= least_gaps;
}

int main(int argc, char **argv) {
    FILE *file = argc > 2 ? fopen(argv[2], "rb") : NULL;
    const long count = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
    if (!file) {
        return 2;
    }
    const int passes = strcmp(argv[1], "loud") == 0    ? is_loud(file)
                       : strcmp(argv[1], "steps") == 0 ? has_steps(file, count)
                                                       : has_ramp(file, count);
    fclose(file);
    return !passes;
}
