/* A sound that is never silent, and in which each sample says exactly which frame it is. */
#ifndef RAMP_H
#define RAMP_H

enum { RAMP_FRAMES = 4 * 48000 };

static inline float ramp_at(long frame) { return (float)(65536 + frame) / 1048576; }

#endif
