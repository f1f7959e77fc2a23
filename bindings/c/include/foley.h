/*
 * foley: sound and motion for game engines. MIT or Apache-2.0, at your choice.
 *
 * This file is generated from bindings/c/src by `scripts/lint-bindings --write`. docs/c.md is its
 * manual. These rules hold for every function, unless its comment says otherwise.
 *
 * Results    A call gives FOLEY_OK, or a code whose message foley_last_error() has. A call that
 *            fails changes nothing, and writes nothing.
 * Pointers   A null pointer is an error. Any other must point to what its type and its count say,
 *            and what a call writes to must not overlap its other arguments.
 * Owners     An opaque struct is made by foley, and destroyed once by the caller. After that its
 *            pointer must not be used.
 * Ids        An id is a number, and needs no freeing. A stale or made-up one is harmless, and zero
 *            names nothing. The id of a name is the same in every model and controller.
 * Structs    One that starts with `size` can grow. Clear it, and set `size` to its sizeof. A field
 *            that is left at zero takes its default.
 * Arrays     A stride is the bytes from one item to the next, and 0 means that they are packed. A
 *            call on many things skips those that fail, does the rest, and gives a failure's code.
 * Text       It is UTF-8 with a NUL at its end, and so are paths. A function that writes text gives
 *            its length without the NUL, and with a NULL buffer of no capacity does only that.
 * Units      Times are seconds and angles are radians. Places, rotations and matrices are in the
 *            axes and the unit of the FoleyConfig.
 * Callbacks  They must return: no C++ exception or longjmp may pass through foley.
 */

#ifndef FOLEY_H
#define FOLEY_H

#include <stddef.h>
#include <stdint.h>

/** A value for a FoleyOptional field: `.volume = FOLEY_SOME(0.5f)` or `.at = FOLEY_SOME({1, 2, 3})`. */
#define FOLEY_SOME(...) {1, __VA_ARGS__}

/** Initialises a FoleyTransform that changes nothing. */
#define FOLEY_IDENTITY {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}

/** The version of this header. Each release that adds to it counts up by one. */
#define FOLEY_VERSION 1

/** Stands for no joint, or no skin. */
#define FOLEY_NO_INDEX 4294967295

/** How a call went. `foley_last_error` says why it failed. Later versions may add codes. */
enum FoleyResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** It succeeded. */
    FOLEY_OK = 0,
    /** A pointer is null, text is not UTF-8, an enum is unknown, or arguments do not fit together. */
    FOLEY_ERROR_INVALID_ARGUMENT = 1,
    /** The id names something that has ended or been removed, or that belongs to another owner. */
    FOLEY_ERROR_STALE_ID = 2,
    /** A value is NaN, infinite or out of its range. */
    FOLEY_ERROR_BAD_VALUE = 3,
    /** A buffer has too little room. */
    FOLEY_ERROR_SHORT_BUFFER = 4,
    /** The owner is in another call, on another thread or further up this one's stack. */
    FOLEY_ERROR_BUSY = 5,
    /** The program was built against a newer header than this library. */
    FOLEY_ERROR_VERSION = 6,
    /** A file could not be read or written. */
    FOLEY_ERROR_IO = 7,
    /** The data is cut short, damaged or breaks its format's rules. */
    FOLEY_ERROR_MALFORMED = 8,
    /** The data is of a kind or version that foley does not read. */
    FOLEY_ERROR_UNSUPPORTED = 9,
    /** The data needs a feature that the library was built without. The message names it. */
    FOLEY_ERROR_MISSING_FEATURE = 10,
    /** The data is past a stated limit. */
    FOLEY_ERROR_TOO_LARGE = 11,
    /** Nothing has the name or the index that was asked for. */
    FOLEY_ERROR_NOT_FOUND = 12,
    /** More than one thing has the name that was asked for. */
    FOLEY_ERROR_AMBIGUOUS = 13,
    /** A sound device could not be listed or opened. */
    FOLEY_ERROR_DEVICE = 14,
    /** The work was cancelled. */
    FOLEY_ERROR_CANCELLED = 15,
    /** foley has a bug. The owner that met it can only be destroyed. */
    FOLEY_ERROR_PANICKED = 16,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyResult FoleyResult;
#else
typedef uint32_t FoleyResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** How much a line of the log matters. */
enum FoleyLogLevel
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** A call failed. */
    FOLEY_LOG_LEVEL_ERROR = 0,
    /** Something was left out, and the rest went on. */
    FOLEY_LOG_LEVEL_WARNING = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyLogLevel FoleyLogLevel;
#else
typedef uint32_t FoleyLogLevel;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** Where sound goes. */
enum FoleyOutput
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** To a sound device. With none, time is kept in silence and an event says why. */
    FOLEY_OUTPUT_DEVICE = 0,
    /** To a mixer that the host renders in real time, from its own audio callback. */
    FOLEY_OUTPUT_DETACHED = 1,
    /** To a mixer that the host renders at any speed. The same calls give the same samples. */
    FOLEY_OUTPUT_OFFLINE = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyOutput FoleyOutput;
#else
typedef uint32_t FoleyOutput;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** The resampler. */
enum FoleyQuality
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** A windowed sinc. */
    FOLEY_QUALITY_SINC = 0,
    /** Between two frames. */
    FOLEY_QUALITY_LINEAR = 1,
    /** Among four frames. */
    FOLEY_QUALITY_CUBIC = 2,
    /** A longer sinc. */
    FOLEY_QUALITY_BEST = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyQuality FoleyQuality;
#else
typedef uint32_t FoleyQuality;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** One way along one of the host's axes. */
enum FoleyAxis
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** As foley has it: +X is right, +Y is up, and -Z is forward. */
    FOLEY_AXIS_DEFAULT = 0,
    /** +X. */
    FOLEY_AXIS_POSITIVE_X = 1,
    /** -X. */
    FOLEY_AXIS_NEGATIVE_X = 2,
    /** +Y. */
    FOLEY_AXIS_POSITIVE_Y = 3,
    /** -Y. */
    FOLEY_AXIS_NEGATIVE_Y = 4,
    /** +Z. */
    FOLEY_AXIS_POSITIVE_Z = 5,
    /** -Z. */
    FOLEY_AXIS_NEGATIVE_Z = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyAxis FoleyAxis;
#else
typedef uint32_t FoleyAxis;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** What happened, with the fields that it sets. Ignore kinds that you do not know. */
enum FoleyEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** A source ended, and its id is now stale: source, tag, reason and time. */
    FOLEY_EVENT_KIND_ENDED = 1,
    /** A source with loop events went back to the start of its loop: source, tag and time. */
    FOLEY_EVENT_KIND_LOOPED = 2,
    /** A beat of a bank's music was heard: source, tag, time, bar, beat, and the segment's name. */
    FOLEY_EVENT_KIND_BEAT = 3,
    /** A marker of a bank's event or music was heard: source, tag, time and name. */
    FOLEY_EVENT_KIND_AUDIO_MARKER = 4,
    /** It is time to show a caption: source, tag, time, duration, text, and the speaker's name. */
    FOLEY_EVENT_KIND_CAPTION = 5,
    /** A bank that was loading, or whose files have changed, is now in use: bank. */
    FOLEY_EVENT_KIND_BANK_LOADED = 6,
    /** A bank could not be loaded: bank, error and text. */
    FOLEY_EVENT_KIND_BANK_FAILED = 7,
    /** Sound now goes to a device: name. */
    FOLEY_EVENT_KIND_DEVICE_OPENED = 8,
    /** There is no device, and foley keeps looking for one: error and text. */
    FOLEY_EVENT_KIND_DEVICE_LOST = 9,
    /**
     * A character crossed a marker: character, tag, time, marker, joint, weight, layer, clip,
     * payload and occurrence.
     */
    FOLEY_EVENT_KIND_MARKER = 10,
    /** A character came into a range. It sets what a marker does. */
    FOLEY_EVENT_KIND_RANGE_BEGAN = 11,
    /** A range ran out or was cut short. It sets what a marker does. */
    FOLEY_EVENT_KIND_RANGE_ENDED = 12,
    /** A state or a clip began: character, tag, time, layer, and state or clip. */
    FOLEY_EVENT_KIND_ENTERED = 13,
    /** One was left, and may still be fading out. */
    FOLEY_EVENT_KIND_EXITED = 14,
    /** One that plays once reached its end. */
    FOLEY_EVENT_KIND_FINISHED = 15,
    /** A montage ended: character, tag, time, layer, montage, clip and interrupted. */
    FOLEY_EVENT_KIND_MONTAGE_ENDED = 16,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyEventKind FoleyEventKind;
#else
typedef uint32_t FoleyEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** Why a source ended. */
enum FoleyEndReason
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** It played to its end. */
    FOLEY_END_REASON_FINISHED = 0,
    /** The game stopped it, or removed its bus. */
    FOLEY_END_REASON_STOPPED = 1,
    /** It gave way to another under a limit. */
    FOLEY_END_REASON_STOLEN = 2,
    /** A limit or a cooldown kept it from starting. */
    FOLEY_END_REASON_REFUSED = 3,
    /** It had no real voice, and its cue says to stop then. */
    FOLEY_END_REASON_INAUDIBLE = 4,
    /** It was a one-shot past the virtual cap. */
    FOLEY_END_REASON_OVER_VIRTUAL_CAP = 5,
    /** Its sound failed to load. */
    FOLEY_END_REASON_LOAD_FAILED = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyEndReason FoleyEndReason;
#else
typedef uint32_t FoleyEndReason;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** How a sound is held. */
enum FoleyLoadMode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** Decoded on load: the cheapest to play. */
    FOLEY_LOAD_MODE_DECODED = 0,
    /** Transcoded on load to 4.5 bits a sample. */
    FOLEY_LOAD_MODE_ADPCM = 1,
    /** The file's bytes stay in memory, and are decoded ahead of each voice. */
    FOLEY_LOAD_MODE_COMPRESSED = 2,
    /** Read from its file as it plays. */
    FOLEY_LOAD_MODE_STREAM = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyLoadMode FoleyLoadMode;
#else
typedef uint32_t FoleyLoadMode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** The shape of a falloff. */
enum FoleyFalloffKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** As in open air: `near_m` over the distance. */
    FOLEY_FALLOFF_KIND_INVERSE = 0,
    /** A straight line to silence. */
    FOLEY_FALLOFF_KIND_LINEAR = 1,
    /** As in open air, raised to `rolloff`. */
    FOLEY_FALLOFF_KIND_EXPONENTIAL = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyFalloffKind FoleyFalloffKind;
#else
typedef uint32_t FoleyFalloffKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** What gives way when a limit is reached, among sources of one priority. */
enum FoleySteal
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** The source that started first. */
    FOLEY_STEAL_OLDEST = 0,
    /** The least audible source. */
    FOLEY_STEAL_QUIETEST = 1,
    /** The new source. */
    FOLEY_STEAL_REFUSE = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleySteal FoleySteal;
#else
typedef uint32_t FoleySteal;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** What a source does while it has no real voice. */
enum FoleyInaudible
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** It plays on in silence. */
    FOLEY_INAUDIBLE_KEEP_TIME = 0,
    /** It ends. */
    FOLEY_INAUDIBLE_STOP = 1,
    /** It waits where it is. */
    FOLEY_INAUDIBLE_PAUSE = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyInaudible FoleyInaudible;
#else
typedef uint32_t FoleyInaudible;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** What a source does when its start time has already been mixed. */
enum FoleyLate
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** As a cue does by default. */
    FOLEY_LATE_DEFAULT = 0,
    /** It skips what was missed, and so stays on the beat. */
    FOLEY_LATE_KEEP_TIME = 1,
    /** It plays at once from its start. */
    FOLEY_LATE_FROM_START = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyLate FoleyLate;
#else
typedef uint32_t FoleyLate;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** The shape of a fade. */
enum FoleyEasing
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** At an even rate. */
    FOLEY_EASING_LINEAR = 0,
    /** Slow at first. */
    FOLEY_EASING_IN = 1,
    /** Slow at last. */
    FOLEY_EASING_OUT = 2,
    /** Slow at both ends. */
    FOLEY_EASING_IN_OUT = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyEasing FoleyEasing;
#else
typedef uint32_t FoleyEasing;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** Whether a source is heard and, if it is not, the first reason why. Later versions may add more. */
enum FoleySourceState
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** It has a real voice. */
    FOLEY_SOURCE_STATE_REAL = 0,
    /** The real voices are all more important. */
    FOLEY_SOURCE_STATE_VIRTUAL = 1,
    /** A bus that it plays through is at its voice limit. */
    FOLEY_SOURCE_STATE_OVER_BUS_LIMIT = 2,
    /** It is a loop in earshot, and all the virtual voices are more important. */
    FOLEY_SOURCE_STATE_OVER_VIRTUAL_CAP = 3,
    /** It has a voice, and its stream is being fetched. */
    FOLEY_SOURCE_STATE_BUFFERING = 4,
    /** It was played or resumed since the last update. */
    FOLEY_SOURCE_STATE_STARTING = 5,
    /** Its sound is still loading. */
    FOLEY_SOURCE_STATE_LOADING = 6,
    /** Its start has not come. */
    FOLEY_SOURCE_STATE_SCHEDULED = 7,
    /** It is paused. */
    FOLEY_SOURCE_STATE_PAUSED = 8,
    /** A bus that it plays through is paused. */
    FOLEY_SOURCE_STATE_BUS_PAUSED = 9,
    /** It is muted. */
    FOLEY_SOURCE_STATE_MUTED = 10,
    /** Its bus is muted or turned right down, or another is soloed. */
    FOLEY_SOURCE_STATE_BUS_SILENT = 11,
    /** It is placed, and there is no listener. */
    FOLEY_SOURCE_STATE_NO_LISTENER = 12,
    /** It is past the far end of its falloff. */
    FOLEY_SOURCE_STATE_OUT_OF_EARSHOT = 13,
    /** Its gains leave it below -100 dB. */
    FOLEY_SOURCE_STATE_TOO_QUIET = 14,
    /** More important sources fill one of its limits. */
    FOLEY_SOURCE_STATE_OVER_LIMIT = 15,
    /** Rooms or geometry leave it below -100 dB. */
    FOLEY_SOURCE_STATE_HIDDEN = 16,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleySourceState FoleySourceState;
#else
typedef uint32_t FoleySourceState;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** A built-in effect, with the names of its parameters. Their defaults are those of a bank. */
enum FoleyEffectKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** `frequency` and `q`. */
    FOLEY_EFFECT_KIND_LOW_PASS = 0,
    /** `frequency` and `q`. */
    FOLEY_EFFECT_KIND_HIGH_PASS = 1,
    /** `frequency` and `q`. */
    FOLEY_EFFECT_KIND_BAND_PASS = 2,
    /** `frequency` and `q`. */
    FOLEY_EFFECT_KIND_NOTCH = 3,
    /** `frequency`, `q` and `gain_db`. */
    FOLEY_EFFECT_KIND_PEAK = 4,
    /** `frequency` and `gain_db`. */
    FOLEY_EFFECT_KIND_LOW_SHELF = 5,
    /** `frequency` and `gain_db`. */
    FOLEY_EFFECT_KIND_HIGH_SHELF = 6,
    /** `time`, `feedback`, `damping_hz`, `wet` and `dry`. */
    FOLEY_EFFECT_KIND_DELAY = 7,
    /** `decay`, `damping`, `pre_delay`, `diffusion`, `wet` and `dry`, and `size` when it is made. */
    FOLEY_EFFECT_KIND_REVERB = 8,
    /** `threshold_db`, `ratio`, `knee_db`, `attack`, `release` and `makeup_db`. */
    FOLEY_EFFECT_KIND_COMPRESSOR = 9,
    /** `depth_db`, `threshold_db`, `attack`, `hold` and `release`. It needs a side chain. */
    FOLEY_EFFECT_KIND_DUCKER = 10,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyEffectKind FoleyEffectKind;
#else
typedef uint32_t FoleyEffectKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** How much of a character is posed. */
enum FoleyDetailKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** It is seen. */
    FOLEY_DETAIL_KIND_FULL = 0,
    /** Only the joints that sounds play at. */
    FOLEY_DETAIL_KIND_HEARD = 1,
    /** Nothing. Its last pose stays. */
    FOLEY_DETAIL_KIND_TIME_ONLY = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyDetailKind FoleyDetailKind;
#else
typedef uint32_t FoleyDetailKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** What happens at the end of a clip. */
enum FoleyWrap
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** A clip loops, and a state does as its controller says. */
    FOLEY_WRAP_DEFAULT = 0,
    /** It starts again. */
    FOLEY_WRAP_LOOP = 1,
    /** It stays on its last pose. */
    FOLEY_WRAP_ONCE = 2,
    /** It plays back and forth. */
    FOLEY_WRAP_PING_PONG = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyWrap FoleyWrap;
#else
typedef uint32_t FoleyWrap;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** One of a mesh's lists, with the type of its items. */
enum FoleyMeshList
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** A `FoleyVec3` for each vertex, before its skin's matrices or its joint's. */
    FOLEY_MESH_LIST_POSITIONS = 0,
    /** A `FoleyVec3` for each vertex. */
    FOLEY_MESH_LIST_NORMALS = 1,
    /** Four floats for each vertex: its tangent, then 1 or -1 for the side that its bitangent is on. */
    FOLEY_MESH_LIST_TANGENTS = 2,
    /** Two floats for each vertex, from the top left corner of the texture. */
    FOLEY_MESH_LIST_UVS = 3,
    /** Four floats for each vertex: red, green, blue and opacity. */
    FOLEY_MESH_LIST_COLORS = 4,
    /** `weights_per_vertex` of `uint16_t` for each vertex: indices into its skin's joints. */
    FOLEY_MESH_LIST_JOINTS = 5,
    /** As many floats for each vertex, heaviest first. */
    FOLEY_MESH_LIST_WEIGHTS = 6,
    /** A `uint32_t` for each corner of each triangle, anticlockwise as seen from the front. */
    FOLEY_MESH_LIST_INDICES = 7,
    /** Each byte of the image file of its base colour, if that is inside the model's file. */
    FOLEY_MESH_LIST_TEXTURE = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleyMeshList FoleyMeshList;
#else
typedef uint32_t FoleyMeshList;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** How a skin matrix is laid out. */
enum FoleySkinLayout
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /** Sixteen floats: four columns, as a `FoleyMatrix`. */
    FOLEY_SKIN_LAYOUT_COLUMNS = 0,
    /** Twelve floats: the top three rows, each to dot with the vertex. */
    FOLEY_SKIN_LAYOUT_ROWS = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FoleySkinLayout FoleySkinLayout;
#else
typedef uint32_t FoleySkinLayout;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/** Every character of a game: alone, or as half of an engine. */
typedef struct FoleyAnimation FoleyAnimation;

/** Sources, buses and the audio clock: alone, or as half of an engine. */
typedef struct FoleyAudio FoleyAudio;

/** A designer's events, music and mix, with their sounds. */
typedef struct FoleyBank FoleyBank;

/** The rules that choose and blend a model's clips. Any number of characters can share one. */
typedef struct FoleyController FoleyController;

/** Sound, motion and one hierarchy, on one clock. */
typedef struct FoleyEngine FoleyEngine;

/** A file system of the host's, which loads can use in place of the disk. */
typedef struct FoleyFiles FoleyFiles;

/** Triangles that are ready to be put in the world, any number of times. */
typedef struct FoleyGeometry FoleyGeometry;

/** A recording of the last minute, and the page that shows it. */
typedef struct FoleyInspector FoleyInspector;

/** The half of audio that makes samples, for a host that has an audio callback of its own. */
typedef struct FoleyMixer FoleyMixer;

/** A skeleton with its clips, and its meshes if they were asked for. */
typedef struct FoleyModel FoleyModel;

/** What a step changes, for rollback. Keep a ring of them: saving again reuses the memory. */
typedef struct FoleySnapshot FoleySnapshot;

/** A sound, which any number of sources and engines can play. */
typedef struct FoleySound FoleySound;

/** The shapes of the mouth in a line of dialogue. */
typedef struct FoleySpeech FoleySpeech;

/** The threads that share a frame's work. Any number of engines can be made with them. */
typedef struct FoleyWorkers FoleyWorkers;

/** Takes a line of UTF-8, on the thread of the call that it is about. The text lasts until it returns. */
typedef void (*FoleyLogFn)(void *user, FoleyLogLevel level, const char *message);

/** 0 is false, and anything else is true. */
typedef uint32_t FoleyBool;

/** Settings for an engine, or for either half, which ignores the other's. */
typedef struct FoleyConfig {
    /** The struct's size. */
    size_t size;
    /** The id of the device to play on. The default is to follow the system's. */
    const char *device;
    /** Seeds the choice of variants, volumes and pitches. */
    uint64_t seed;
    /** Where sound goes. */
    FoleyOutput output;
    /** The resampler. */
    FoleyQuality quality;
    /** The mixer's rate. The default is the device's, or else 48,000. */
    uint32_t rate_hz;
    /** The mixer's channels: 1, 2, 4, 6 or 8. The default is the device's, or else 2. */
    uint32_t channels;
    /** How many voices are mixed, up to 16,384. The default is 64. */
    uint32_t real_voices;
    /** How many sources in earshot are ranked. The default is 1,024. */
    uint32_t virtual_voices;
    /** The size of buffer to ask the device for. The default is 1,024. */
    uint32_t buffer_frames;
    /**
     * How many threads may be busy at once, up to 256, counting the caller's. The default is the
     * number of cores for an engine, and 1 for animation alone.
     */
    uint32_t threads;
    /** Leaves out the limiter that keeps the output below full scale. */
    FoleyBool no_limiter;
    /** Starts no thread but a device's, so that all other work is done inside the host's calls. */
    FoleyBool is_inline;
    /** The way to a listener's right, in the host's axes. */
    FoleyAxis right;
    /** The way up. */
    FoleyAxis up;
    /** The way that a listener faces. A glTF character faces the other way. */
    FoleyAxis forward;
    /** How many of the host's units make a metre. The default is 1. */
    float units_per_metre;
    /**
     * Shares the frame's work with the host's job system, in place of threads of foley's own.
     * They are shared, and are not used with `is_inline`.
     */
    const FoleyWorkers *workers;
} FoleyConfig;

/** Does a frame's work until none is left. It may be called on any number of threads at once. */
typedef void (*FoleyTaskFn)(void *work);

/**
 * Calls `task(work)` `count` times, on as many threads at once as it can, and returns when every
 * call has. It may make fewer calls, or none: foley does what is left when it returns.
 */
typedef void (*FoleyRunFn)(void *user, uint32_t count, FoleyTaskFn task, void *work);

/** Says that foley will not use `user` again. It may be called on any thread but the mixer's. */
typedef void (*FoleyReleaseFn)(void *user);

/** The host's job system. */
typedef struct FoleyPoolCallbacks {
    /** The struct's size. */
    size_t size;
    /** Passed to each callback. */
    void *user;
    /** Called a few times in a busy frame, on the thread that is calling foley. */
    FoleyRunFn run;
    /** Called once, when the workers and all that were made with them are gone. It may be NULL. */
    FoleyReleaseFn release;
} FoleyPoolCallbacks;

/**
 * Called once the poses are fresh, and before sockets and sounds follow them. It may call the
 * engine's halves, but not the engine.
 */
typedef void (*FoleyAdjustFn)(void *user);

/** One playing of a sound or an event, whether or not it has a voice. */
typedef struct FoleySourceId {
    uint64_t bits;
} FoleySourceId;

/** A bank that has been added, or is being loaded. */
typedef struct FoleyBankId {
    uint64_t bits;
} FoleyBankId;

/** A character. */
typedef struct FoleyCharacterId {
    uint64_t bits;
} FoleyCharacterId;

/** A marker's or a range's name, resolved. */
typedef struct FoleyMarkerId {
    uint64_t bits;
} FoleyMarkerId;

/** A clip's name, resolved. */
typedef struct FoleyClipId {
    uint64_t bits;
} FoleyClipId;

/** A layer's name, resolved. */
typedef struct FoleyLayerId {
    uint64_t bits;
} FoleyLayerId;

/** A state's path, resolved. */
typedef struct FoleyStateId {
    uint64_t bits;
} FoleyStateId;

/** A montage's name, resolved. */
typedef struct FoleyMontageId {
    uint64_t bits;
} FoleyMontageId;

/** Something that happened. Fields that its kind does not set are zero, or empty text. It may grow. */
typedef struct FoleyEvent {
    /** What happened. */
    FoleyEventKind kind;
    /** Why the source ended. */
    FoleyEndReason reason;
    /** Exactly when: audio time for a source, and game time for a character. */
    double time;
    /** The cue's or the character's tag. */
    uint64_t tag;
    /** The source. */
    FoleySourceId source;
    /** The bank. */
    FoleyBankId bank;
    /** The character. */
    FoleyCharacterId character;
    /** The marker or the range. */
    FoleyMarkerId marker;
    /** The clip. */
    FoleyClipId clip;
    /** The layer. */
    FoleyLayerId layer;
    /** The state. */
    FoleyStateId state;
    /** The montage. */
    FoleyMontageId montage;
    /** Which crossing of a marker this is. It is the same when it happens again after a restore. */
    uint64_t occurrence;
    /** The game's number on the marker. */
    double payload;
    /** For how long to show the caption. */
    double duration;
    /** The name of a segment, a marker, a speaker or a device. */
    const char *name;
    /** A caption's words, or an error's message. */
    const char *text;
    /** Where on the body the marker is, or `FOLEY_NO_INDEX`. */
    uint32_t joint;
    /** How much of the pose the clips with the marker make up, from 0 to 1. */
    float weight;
    /** The bar of the segment, from 0. */
    uint32_t bar;
    /** The beat of the bar, from 0. */
    uint32_t beat;
    /** Whether the montage was cut short. */
    FoleyBool interrupted;
    /** What kind of thing went wrong. */
    FoleyResult error;
} FoleyEvent;

/** Opens a path of UTF-8, gives a handle and the file's length, and says whether it could. */
typedef FoleyBool (*FoleyOpenFn)(
    void *user, const char *path, void **out_file, uint64_t *out_length);

/** Reads exactly `count` bytes from an offset, all inside the file, and says whether it could. */
typedef FoleyBool (*FoleyReadFn)(
    void *user, void *file, uint64_t offset, uint8_t *bytes, size_t count);

/** Closes a file. */
typedef void (*FoleyCloseFn)(void *user, void *file);

/**
 * The host's file system. These are called on the thread that loads and on foley's loader threads,
 * and never in a real-time mixer. Several files may be in use at once, but each by one thread.
 */
typedef struct FoleyFileCallbacks {
    /** The struct's size. */
    size_t size;
    /** Passed to each callback. */
    void *user;
    /** Opens a file. */
    FoleyOpenFn open;
    /** Reads from one. */
    FoleyReadFn read;
    /** Closes one. It may be NULL. */
    FoleyCloseFn close;
    /** Called once, when the files and all that streams from them are gone. It may be NULL. */
    FoleyReleaseFn release;
} FoleyFileCallbacks;

/** An option for which 0 is a value, and not the default. `FOLEY_SOME` makes one. */
typedef struct FoleyOptionalFloat {
    FoleyBool is_set;
    float value;
} FoleyOptionalFloat;

/** How to load a sound. */
typedef struct FoleySoundOptions {
    /** The struct's size. */
    size_t size;
    /** Where to read from. The default is the disk. */
    const FoleyFiles *files;
    /** The most memory that the sound may hold. The default is 1 GiB. */
    uint64_t max_bytes;
    /** The loudness to play at, -70 to 0 LUFS. The default is to leave it as it is. */
    FoleyOptionalFloat target_loudness;
    /** How it is held. */
    FoleyLoadMode mode;
    /** Says that its four channels are first-order ambisonics, in AmbiX's order. */
    FoleyBool is_ambisonic;
} FoleySoundOptions;

/** What a sound is. All but `is_loading` is zero until it has loaded. */
typedef struct FoleySoundInfo {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** Its length in seconds. */
    double duration;
    /** Its length in frames. */
    uint64_t frames;
    /** The memory that it holds. */
    uint64_t memory_bytes;
    /** For a feed, how many frames wait to be played. */
    uint64_t queued_frames;
    /** Its sample rate. */
    uint32_t rate_hz;
    /** How many channels it has. */
    uint32_t channels;
    /** Its largest sample. */
    float peak;
    /** Whether it is still loading in the background. */
    FoleyBool is_loading;
} FoleySoundInfo;

/** A bus. */
typedef struct FoleyBusId {
    uint64_t bits;
} FoleyBusId;

/** A point or a direction. */
typedef struct FoleyVec3 {
    float x;
    float y;
    float z;
} FoleyVec3;

/** A point or a direction that may be left out. `FOLEY_SOME` makes one. */
typedef struct FoleyOptionalVec3 {
    FoleyBool is_set;
    FoleyVec3 value;
} FoleyOptionalVec3;

/** An option for which 0 is a value, and not the default. `FOLEY_SOME` makes one. */
typedef struct FoleyOptionalInt {
    FoleyBool is_set;
    uint32_t value;
} FoleyOptionalInt;

/** How a placed sound fades with distance, in metres whatever the host's unit. */
typedef struct FoleyFalloff {
    /** Its shape. */
    FoleyFalloffKind kind;
    /** It is at full volume within this. The default is 1. */
    float near_m;
    /** It is silent, and costs nothing, beyond this. The default is 100. */
    float far_m;
    /** The power of an exponential falloff, up to 100. The default is 1. */
    float rolloff;
} FoleyFalloff;

/** Makes a source louder the way that it faces. All zeros is no cone. */
typedef struct FoleyCone {
    /** The whole width that is at full volume, in radians. */
    float inner_angle;
    /** The whole width outside which it is at `outer_gain`. */
    float outer_angle;
    /** The gain behind it, 0 to 1. */
    float outer_gain;
} FoleyCone;

/** A sound, a choice of sounds or a bank's event, and how to play it. Give exactly one of the three. */
typedef struct FoleyCue {
    /** The struct's size. */
    size_t size;
    /** A sound. */
    const FoleySound *sound;
    /** The name of an event or a piece of music in a bank. */
    const char *event;
    /** Sounds to choose among, at random but never the same twice in a row. */
    const FoleySound *const *variants;
    /** How many of those there are. */
    size_t variant_count;
    /** The bus to play on. The default is the master, or the event's own. */
    FoleyBusId bus;
    /** A bus to play on as well, at `send_gain`. */
    FoleyBusId send;
    /** A source to start after, with no gap. */
    FoleySourceId after;
    /** A number of the game's, which the source's events carry. */
    uint64_t tag;
    /** Who makes the sound, by any number but 0, for a bank's parameters and limits. */
    uint64_t emitter;
    /** The audio time to start at, on its very sample. The default is at once. */
    double start_at;
    /** Starts early, so that this point in the sound lands on the start time or the marker. */
    double lead;
    /** Starts this far into the sound. */
    double skip;
    /** Rises from silence over this long. */
    double fade_in;
    /** Refuses a cue of the same first sound that would start this soon after another. */
    double cooldown;
    /** Places the sound in the world. It is then silent while there is no listener. */
    FoleyOptionalVec3 at;
    /** Its velocity, in place of the one that would be found from its positions. */
    FoleyOptionalVec3 velocity;
    /** The way that its cone points. The default is forward. */
    FoleyOptionalVec3 facing;
    /** The gain, 0 to 1,000. The default is 1. */
    FoleyOptionalFloat volume;
    /** Who gets a voice first, 0 to 255. The default is 128, or the event's own. */
    FoleyOptionalInt priority;
    /** How it fades with distance. */
    FoleyFalloff falloff;
    /** Makes it directional. */
    FoleyCone cone;
    /** The playback speed, 1/1,024 to 1,024. The default is 1. */
    float pitch;
    /** Picks the gain of each play between `volume` and this. */
    float volume_up_to;
    /** Picks the speed of each play between `pitch` and this. */
    float pitch_up_to;
    /** The gain on `send`. */
    float send_gain;
    /** The balance of a sound with no position, -1 to 1. */
    float pan;
    /** How wide a placed sound is, 0 to 1. */
    float spread;
    /** How large a placed sound is, in metres. */
    float radius;
    /** How strongly motion shifts its pitch, 0 to 10, where 1 is as in air. */
    float doppler;
    /** How much it dulls with distance, 0 to 100, where 1 is as in air. */
    float air_absorption;
    /** How much stands in its way, 0 to 1. */
    float occlusion;
    /** Takes away the highs above this, in hertz. The default is off. */
    float low_pass;
    /** Takes away the lows below this, in hertz. */
    float high_pass;
    /** Repeats until stopped. */
    FoleyBool looping;
    /** Plays the loop so many times. */
    uint32_t loops;
    /** Raises an event each time that it loops. */
    FoleyBool loop_events;
    /** Plays backwards. */
    FoleyBool reversed;
    /** Starts paused. */
    FoleyBool paused;
    /** Starts muted. */
    FoleyBool muted;
    /** Sources of one group, by any number but 0, start on one sample and are real together. */
    uint32_t group;
    /** How many cues of the same first sound may sound at once. The default is no limit. */
    uint32_t limit;
    /** What gives way at that limit. */
    FoleySteal steal;
    /** What it does while it has no real voice. */
    FoleyInaudible when_inaudible;
    /** What it does if its start time has passed. */
    FoleyLate when_late;
} FoleyCue;

/** A source as it stands. Its settings are what they were last set or sent fading to. */
typedef struct FoleySourceInfo {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** Its cue's tag. */
    uint64_t tag;
    /** How far into its sound it is, at the time that is being heard. */
    double playhead;
    /** The audio time at which it will end, or infinity while that is not known. */
    double end_time;
    /** Where it is, if it is placed. */
    FoleyOptionalVec3 position;
    /** Whether it is heard. */
    FoleySourceState state;
    /** Its level now, times its volume. It is known for virtual voices too. */
    float loudness;
    /** Its gain. */
    float volume;
    /** Its playback speed. */
    float pitch;
    /** Its balance. */
    float pan;
    /** How wide it is. */
    float spread;
    /** How large it is, in metres. */
    float radius;
    /** How much the game says stands in its way. */
    float occlusion;
    /** Its low-pass filter, in hertz. */
    float low_pass;
    /** Its high-pass filter, in hertz. */
    float high_pass;
    /** Its priority. */
    uint32_t priority;
    /** Whether it loops until it is stopped. */
    FoleyBool is_looping;
    /** Whether it is itself paused. */
    FoleyBool is_paused;
    /** Whether it is itself muted. */
    FoleyBool is_muted;
} FoleySourceInfo;

/** How to load a bank. */
typedef struct FoleyBankOptions {
    /** The struct's size. */
    size_t size;
    /** Where to read it and its sounds from. The default is the disk. */
    const FoleyFiles *files;
    /** The language of its dialogue and captions. The default is the bank's own. */
    const char *language;
    /** Refuses files outside the bank's folder, as for a bank that a player made. */
    FoleyBool confine;
    /** Has `foley_audio_load_bank` load it again each time that one of its files on disk is saved. */
    FoleyBool watch;
} FoleyBankOptions;

/** A bank's preset of the mix. */
typedef struct FoleyPresetId {
    uint64_t bits;
} FoleyPresetId;

/** A room, or the outdoors. */
typedef struct FoleyRoomId {
    uint64_t bits;
} FoleyRoomId;

/** An opening between two rooms. */
typedef struct FoleyPortalId {
    uint64_t bits;
} FoleyPortalId;

/** An effect on a bus. */
typedef struct FoleyEffectId {
    uint64_t bits;
} FoleyEffectId;

/** A bus as it stands. Its settings are its own, as they were last set or sent fading to. */
typedef struct FoleyBusInfo {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** Its loudness in LUFS over the last three seconds, if it is measured. */
    FoleyOptionalFloat short_term_lufs;
    /** Its loudness in LUFS since it began to be measured. */
    FoleyOptionalFloat integrated_lufs;
    /** Its gain. */
    float volume;
    /** The player's slider. */
    float slider;
    /** The speed of its clock. */
    float speed;
    /** Its largest recent sample, where full scale is 1. */
    float peak;
    /** Its RMS level over about the last 0.1 s. */
    float rms;
    /** Whether it is muted. */
    FoleyBool is_muted;
    /** Whether it is soloed. */
    FoleyBool is_soloed;
    /** Whether it is paused. */
    FoleyBool is_paused;
} FoleyBusInfo;

/** The value that one of an effect's parameters starts at. */
typedef struct FoleySetting {
    /** The parameter's name. */
    const char *name;
    /** Its value. */
    double value;
} FoleySetting;

/**
 * Changes 1 to 256 frames of each channel in place. `values` has each parameter's value for them.
 * It is called in the mixer, so it must not allocate, lock, wait or call foley.
 */
typedef void (*FoleyProcessFn)(
    void *user, float *const *channels, size_t channel_count, size_t frames, const float *values);

/** A parameter of the host's own effect. */
typedef struct FoleyParamSpec {
    /** Its name. */
    const char *name;
    /** The value that it starts at. */
    float value;
    /** The least that it can be. */
    float least;
    /** The most that it can be. */
    float most;
    /** Whether it glides by even ratios, as a frequency should. */
    FoleyBool logarithmic;
} FoleyParamSpec;

/** An effect of the host's own. */
typedef struct FoleyEffectCallbacks {
    /** The struct's size. */
    size_t size;
    /** Passed to each callback. */
    void *user;
    /** Does the work. */
    FoleyProcessFn process;
    /** Called once, when the effect is gone. It may be NULL. */
    FoleyReleaseFn release;
    /** Its parameters. */
    const FoleyParamSpec *specs;
    /** How many of those there are, up to 64. */
    size_t spec_count;
    /** For how many seconds it rings on after its input falls silent. */
    double tail;
} FoleyEffectCallbacks;

/** A rotation, as a unit quaternion. */
typedef struct FoleyQuat {
    float x;
    float y;
    float z;
    float w;
} FoleyQuat;

/** A translation, a rotation and a scale, applied scale first. */
typedef struct FoleyTransform {
    FoleyVec3 translation;
    FoleyQuat rotation;
    FoleyVec3 scale;
} FoleyTransform;

/** Takes one sound device. The text lasts until it returns. */
typedef void (*FoleyDeviceFn)(void *user, const char *id, const char *name, FoleyBool is_default);

/** The output and its clock. Audio time is in seconds, and offline it is game time. */
typedef struct FoleyAudioInfo {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** What is coming out of the speakers. It is smooth, so pictures can be driven from it. */
    double heard_time;
    /** The earliest time that has not been mixed, where a sound that is played now starts. */
    double next_time;
    /** The sum of every `dt` so far. */
    double game_time;
    /** How far ahead of game time a sound must be scheduled, to land on its sample. */
    double horizon;
    /** The mixer's rate. */
    uint32_t rate_hz;
    /** The mixer's channels, in WAV order. */
    uint32_t channels;
    /** Whether placed sources play through a head. */
    FoleyBool is_binaural;
    /** Whether night mode is on. */
    FoleyBool is_night_mode;
} FoleyAudioInfo;

/** A share, 0 to 1, for each of three bands. */
typedef struct FoleyBands {
    /** The lows. */
    float low;
    /** The middle. */
    float middle;
    /** The highs. */
    float high;
} FoleyBands;

/** What a surface does to sound. `foley_material_named` has common ones. */
typedef struct FoleyMaterial {
    /** How much it soaks up. */
    FoleyBands absorption;
    /** How much of what it reflects goes every way. */
    FoleyBands scattering;
    /** How much passes through. */
    FoleyBands transmission;
} FoleyMaterial;

/** How a room rings. All zeros has that worked out from its shape and its walls. */
typedef struct FoleyRoomReverb {
    /** How loud it is beside a distant source, 0 to 1. The default is 0.7, and 0 is no reverb. */
    FoleyOptionalFloat level;
    /** A decay time of 0.1 to 30 s. */
    float decay;
    /** With a decay, how much sooner the highs die, 0 to 0.9. */
    float damping;
} FoleyRoomReverb;

/** Settings for all rooms and geometry. */
typedef struct FoleyAcoustics {
    /** The struct's size. */
    size_t size;
    /** The bus that rooms' reverbs play on. The default is the master. */
    FoleyBusId bus;
    /** How the outdoors rings. Without a decay it does not. */
    FoleyRoomReverb outdoors;
    /** How many rooms' reverbs are fed at once, 0 to 8. The default is 4. */
    FoleyOptionalInt reverbs;
    /** How many of the loudest sources get early reflections, 0 to 8. The default is 4. */
    FoleyOptionalInt reflected_sources;
    /** How many sources with no voice are traced in each batch. The default is 128. */
    uint32_t budget;
    /** Whether the game will call `foley_audio_answer_rays` each frame. */
    FoleyBool game_rays;
} FoleyAcoustics;

/** A convex space with walls. */
typedef struct FoleyRoom {
    /** The struct's size. */
    size_t size;
    /** Two opposite corners of a box, or 4 to 64 points that it must hold. */
    const FoleyVec3 *corners;
    /** How many of those there are. */
    size_t corner_count;
    /** What its walls, floor and ceiling are made of. The default is a furnished room's. */
    const FoleyMaterial *walls;
    /** How it rings. */
    FoleyRoomReverb reverb;
} FoleyRoom;

/** A rectangle through which sound passes. It lies along the nearest wall of its rooms. */
typedef struct FoleyPortal {
    /** The struct's size. */
    size_t size;
    /** One room. The default is the outdoors. */
    FoleyRoomId from;
    /** The other. The default is the outdoors. */
    FoleyRoomId to;
    /** What shuts it. The default is wood. */
    const FoleyMaterial *door;
    /** Its middle, within a metre of each room. */
    FoleyVec3 centre;
    /** Its width. */
    float width;
    /** Its height. */
    float height;
    /** How much of it is open at first, 0 to 1. The default is 1. */
    FoleyOptionalFloat open;
    /** Must be zero. */
    uint32_t reserved;
} FoleyPortal;

/** Triangles that block and reflect sound. */
typedef struct FoleyTriangles {
    /** The struct's size. */
    size_t size;
    /** The vertices. */
    const FoleyVec3 *positions;
    /** The bytes from each to the next. */
    size_t position_stride;
    /** How many there are. */
    size_t position_count;
    /** Three vertices for each triangle. */
    const uint32_t *indices;
    /** How many indices there are. */
    size_t index_count;
    /** The materials. */
    const FoleyMaterial *materials;
    /** How many there are: at least 1. */
    size_t material_count;
    /** One for each triangle. The default is the first material for all. */
    const uint32_t *material_indices;
} FoleyTriangles;

/** Geometry that has been put in the world. */
typedef struct FoleyGeometryId {
    uint64_t bits;
} FoleyGeometryId;

/** A line that the game's own physics is asked about. */
typedef struct FoleyRay {
    /** Where it starts. */
    FoleyVec3 from;
    /** Where it ends. */
    FoleyVec3 to;
    /** Set this if it passes through a wall. */
    FoleyBool is_blocked;
    /** Then set how much of the sound passes too. At first none does. */
    FoleyBands transmission;
} FoleyRay;

/** Answers a batch of rays, and keeps their order. It must not call the owner. */
typedef void (*FoleyRaysFn)(void *user, FoleyRay *rays, size_t count);

/** How to load a model. */
typedef struct FoleyModelOptions {
    /** The struct's size. */
    size_t size;
    /** Where to read it and its buffers from. The default is the disk. */
    const FoleyFiles *files;
    /** How far packing may move a joint, in the file's units. The default is 1/18,000 of its size. */
    float tolerance;
    /** How many metres one unit of a BVH file is. The default is 1. */
    float bvh_unit;
    /** Also reads the meshes. */
    FoleyBool meshes;
    /** Refuses buffers outside the model's own folder, as for a model that a player made. */
    FoleyBool confine;
} FoleyModelOptions;

/** How many of each thing a model has. Each is counted from 0, in the file's order. */
typedef struct FoleyModelInfo {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** Its nodes, whether or not a skin uses them. */
    uint32_t joints;
    /** Its clips. */
    uint32_t clips;
    /** Its skins. */
    uint32_t skins;
    /** The joints of all its skins together. */
    uint32_t skin_matrices;
    /** Its meshes. */
    uint32_t meshes;
    /** The warnings that loading it gave the log. */
    uint32_t warnings;
} FoleyModelInfo;

/** A clip. */
typedef struct FoleyClipInfo {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** Its id. */
    FoleyClipId id;
    /** Its length in seconds. */
    double duration;
    /** How many markers it has. */
    uint32_t markers;
    /** Whether root motion has been extracted from it. */
    FoleyBool has_root_motion;
} FoleyClipInfo;

/** A moment of a clip, or a range of it. */
typedef struct FoleyMarker {
    /** The struct's size. */
    size_t size;
    /** Its name. */
    const char *name;
    /** Its time in the clip. */
    double time;
    /** Makes it a range that ends at this time. */
    double until;
    /** A number of the game's, which its events carry. */
    double payload;
    /** Where on the body it happens. */
    FoleyOptionalInt joint;
} FoleyMarker;

/** The name of a controller's float, int or bool, resolved. */
typedef struct FoleyParamId {
    uint64_t bits;
} FoleyParamId;

/** A trigger's name, resolved. */
typedef struct FoleyTriggerId {
    uint64_t bits;
} FoleyTriggerId;

/** A section of a montage, resolved. */
typedef struct FoleySectionId {
    uint64_t bits;
} FoleySectionId;

/** A goal's name, resolved. */
typedef struct FoleyGoalId {
    uint64_t bits;
} FoleyGoalId;

/** The name of a set of clips, resolved. */
typedef struct FoleySetId {
    uint64_t bits;
} FoleySetId;

/** A level of detail. All zeros is every joint on every frame. Events are exact at every level. */
typedef struct FoleyDetail {
    /** How much is posed. */
    FoleyDetailKind kind;
    /** Poses it on one frame in so many, up to 255. */
    uint32_t every;
    /** Animates only about so many joints, nearest the root first. */
    uint32_t joints;
    /** Fades out the controller's feet, looks, reaches, springs and face whose `lod` is below this. */
    uint32_t lod;
} FoleyDetail;

/** What one of a character's layers is playing. */
typedef struct FoleyLayerInfo {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** The state that it is in or fading to, or zero. */
    FoleyStateId state;
    /** The section of a montage that it is playing, or zero. */
    FoleySectionId section;
    /** Its heaviest clip, or zero. */
    FoleyClipId clip;
    /** The time within that clip. */
    double playhead;
    /** Its weight. */
    float weight;
    /** Whether a montage is playing on it. */
    FoleyBool has_montage;
} FoleyLayerInfo;

/** A character as it stands. */
typedef struct FoleyCharacterInfo {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** The game's number for it. */
    uint64_t tag;
    /** The set of clips in use, or zero. */
    FoleySetId set;
    /** Its place in the buffer of `foley_animation_write_skins`. It lasts for life. */
    uint32_t skin_place;
    /** How fast its time runs. */
    float time_scale;
    /** Whether it is enabled. */
    FoleyBool is_enabled;
    /** Whether all of it is posed. */
    FoleyBool is_seen;
} FoleyCharacterInfo;

/** A clip or a state, and how to play it. With neither, the layers below show through. */
typedef struct FoleyPlay {
    /** The struct's size. */
    size_t size;
    /** A clip. */
    FoleyClipId clip;
    /** A state. */
    FoleyStateId state;
    /** The layer to play a clip on. The default is the lowest. */
    FoleyLayerId layer;
    /** Starts this far in. */
    double skip;
    /** Cross-fades from what is playing over this long. */
    double fade;
    /** Or switches at once, and lets the difference in pose die away over this long. */
    double inertial;
    /** The rate. The default is 1, and below 0 plays backwards. */
    FoleyOptionalFloat speed;
    /** The shape of the fade. */
    FoleyEasing easing;
    /** What happens at the end. */
    FoleyWrap wrap;
} FoleyPlay;

/** A montage, a section to start one from, or a bare clip, and how to play it. Give exactly one. */
typedef struct FoleyMontage {
    /** The struct's size. */
    size_t size;
    /** One of the controller's montages. */
    FoleyMontageId id;
    /** A section of one. */
    FoleySectionId section;
    /** Any clip. */
    FoleyClipId clip;
    /** The slot to play it on: a layer that has no states. The default is its own, or the topmost. */
    FoleyLayerId layer;
    /** Its rate, above 0. */
    FoleyOptionalFloat speed;
    /** How long it takes to blend in. */
    FoleyOptionalFloat fade_in;
    /** How long it takes to blend out. */
    FoleyOptionalFloat fade_out;
} FoleyMontage;

/** Where an arm or a leg should reach. Points are in the world. */
typedef struct FoleyReach {
    /** The struct's size. */
    size_t size;
    /** Whose limb it is. */
    FoleyCharacterId character;
    /** The hip or the shoulder. */
    uint32_t upper;
    /** The knee or the elbow. */
    uint32_t middle;
    /** The ankle or the wrist. */
    uint32_t end;
    /** Where to put the end. */
    FoleyVec3 target;
    /** A point to turn the middle toward. The default is the way that it bends already. */
    FoleyOptionalVec3 pole;
    /** How much of the change to make, 0 to 1. The default is 1. */
    FoleyOptionalFloat weight;
} FoleyReach;

/** Where a joint should face. */
typedef struct FoleyLookAt {
    /** The struct's size. */
    size_t size;
    /** Whose joint it is. */
    FoleyCharacterId character;
    /** The joint. */
    uint32_t joint;
    /** The point in the world to face. */
    FoleyVec3 target;
    /** The way that the joint faces at rest, in model space. The default is as glTF has it. */
    FoleyOptionalVec3 forward;
    /** The furthest to turn from the animated pose, in radians. */
    FoleyOptionalFloat max_angle;
    /** How much of the turn to make, 0 to 1. The default is 1. */
    FoleyOptionalFloat weight;
} FoleyLookAt;

/** A ray straight down, which the game casts against its ground. */
typedef struct FoleyGroundQuery {
    /** Whose foot it is for. */
    FoleyCharacterId character;
    /** Where in the world it starts. */
    FoleyVec3 origin;
    /** How far down it goes. */
    float length;
    /** Set this, if it hits, to how far up the ground is from the world's origin. */
    FoleyOptionalFloat height;
    /** Set this too if the ground slopes. At first it is up. */
    FoleyVec3 normal;
    /** Leave this alone. */
    uint32_t reserved;
} FoleyGroundQuery;

/** Answers a batch of queries, and keeps their order. It must not call the owner. */
typedef void (*FoleyGroundFn)(void *user, FoleyGroundQuery *queries, size_t count);

/** Where a joint is in the world and how it is moving, for a rigid body to start from. */
typedef struct FoleyJointMotion {
    /** Its transform in the world. */
    FoleyTransform transform;
    /** How far it goes in a second. */
    FoleyVec3 velocity;
    /** The axis that it turns about, times its radians a second. */
    FoleyVec3 angular_velocity;
} FoleyJointMotion;

/** Where the game's physics has put a joint. */
typedef struct FoleyRagdollJoint {
    /** The joint. */
    uint32_t joint;
    /** Its place and rotation in the world. */
    FoleyTransform transform;
    /** How much of it shows over the animation, 0 to 1. The default is 1. */
    FoleyOptionalFloat weight;
} FoleyRagdollJoint;

/** Triangles of one material. */
typedef struct FoleyMeshInfo {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** How many vertices it has. */
    uint32_t vertices;
    /** How many indices it has: three for each triangle. */
    uint32_t indices;
    /** The joint that holds its morph weights, and that carries it unless it has a skin. */
    uint32_t node;
    /** The skin that moves it, or `FOLEY_NO_INDEX`. */
    uint32_t skin;
    /** How many joints and weights each vertex has: 4 or 8, or 0 without a skin. */
    uint32_t weights_per_vertex;
    /** How many morph targets it has. */
    uint32_t morphs;
    /** How long its texture's image file is, or 0. */
    uint32_t texture_bytes;
    /** A bit for each `FoleyMeshList` that it has, counted from the lowest. */
    uint32_t lists;
    /** Its linear red, green and blue. */
    FoleyVec3 base_color;
    /** Its opacity. */
    float opacity;
} FoleyMeshInfo;

/** A 4x4 matrix, column by column, so that the translation is at 12, 13 and 14. */
typedef struct FoleyMatrix {
    float m[16];
} FoleyMatrix;

/** A node of an engine's hierarchy. */
typedef struct FoleyNodeId {
    uint64_t bits;
} FoleyNodeId;

/** A bus and some nodes whose time runs at one rate. */
typedef struct FoleyTimeGroupId {
    uint64_t bits;
} FoleyTimeGroupId;

/** How to start the inspector. */
typedef struct FoleyInspectOptions {
    /** The struct's size. */
    size_t size;
    /**
     * Where to listen, such as "127.0.0.1:7878". The default is a free port that only this machine
     * can reach. Nothing is encrypted.
     */
    const char *address;
    /** A secret of 16 or more letters and digits, in place of a random one. */
    const char *token;
    /** Only records, for a capture, and opens no port. */
    FoleyBool no_server;
    /** Must be zero. */
    uint32_t reserved;
} FoleyInspectOptions;

/** What an engine's last frame cost on the game's thread, in seconds. */
typedef struct FoleyEngineStats {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** The whole frame. */
    double frame_time;
    /** The part spent on nodes, and on what is attached to them. */
    double transform_time;
    /** The part spent on scheduling the sounds of markers. */
    double marker_time;
    /** Nodes in the hierarchy. */
    uint64_t nodes;
    /** Loads that have not been collected. */
    uint64_t jobs;
    /** Events that were left undrained until they were dropped. */
    uint64_t dropped_events;
} FoleyEngineStats;

/** Counts, and times in seconds. Totals run from the start, so subtract two readings for a rate. */
typedef struct FoleyAudioStats {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** Sources that have not ended. */
    uint64_t sources;
    /** Sources that were ranked in the last update, the real ones included. */
    uint64_t virtual_voices;
    /** Sources that are being mixed. */
    uint64_t real_voices;
    /** How long the last present took on the game's thread. */
    double update_time;
    /** How much sound the mixer has made. */
    double rendered;
    /** How long the mixer took to make it. */
    double mixer_time;
    /** The longest single render. */
    double worst_render_time;
    /** How long decoders have worked. */
    double decode_time;
    /** How long rooms and rays have taken. */
    double acoustics_time;
    /** Times that a source has been traced through rooms and geometry. */
    uint64_t traced_sources;
    /** Rooms whose reverbs are sounding. */
    uint64_t room_reverbs;
    /** Compressed and streamed voices that are being decoded. */
    uint64_t open_streams;
    /** Times that a stream fell behind. */
    uint64_t stream_stalls;
    /** Times that the device ran out of sound, as far as it shows. */
    uint64_t underruns;
    /** Errors that devices have raised. */
    uint64_t device_errors;
    /** Scheduled sources that missed their sample. */
    uint64_t late_starts;
    /** Blocks that were silenced because an effect made a NaN. */
    uint64_t effect_faults;
    /** Updates that were held back because the mixer had not taken the last ones. */
    uint64_t deferred_updates;
    /** Events that were left undrained until they were dropped. */
    uint64_t dropped_events;
} FoleyAudioStats;

/** The last frame of the characters, with times in seconds. */
typedef struct FoleyAnimationStats {
    /** The struct's size, which the caller sets. */
    size_t size;
    /** How many there are. */
    uint64_t characters;
    /** Those at full detail. */
    uint64_t full;
    /** Those that are seen at less. */
    uint64_t reduced;
    /** Those that are only heard. */
    uint64_t heard;
    /** Those that only keep time. */
    uint64_t time_only;
    /** Those that were posed. */
    uint64_t evaluated;
    /** Those that the budget put off. */
    uint64_t deferred;
    /** How long stepping took. */
    double step_time;
    /** How long posing took. */
    double present_time;
    /** Events that were left undrained until they were dropped. */
    uint64_t dropped_events;
} FoleyAnimationStats;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Sends the messages of calls that fail, and the warnings of loads and frames, to the host's log.
 * Stale ids are left out, and the mixer never logs. NULL stops it.
 *
 * Thread: any, but not from the log itself.
 * Ownership: `user` is kept. Once this returns, the log before is not called again.
 */
FoleyResult foley_set_log(FoleyLogFn log, void *user);

/**
 * Why the last call that failed on this thread did so, as one line of UTF-8. It is never NULL.
 *
 * Thread: any.
 * Ownership: the text is foley's, and lasts until the next call that fails on this thread.
 */
const char *foley_last_error(void);

/**
 * The version of the library, which runs programs built against any header up to that one.
 *
 * Thread: any.
 * Ownership: it keeps no pointer, and gives none.
 */
uint32_t foley_version(void);

/**
 * Makes an engine. Pass `FOLEY_VERSION`. `config` may be NULL, and so may `out_mixer` when sound
 * goes to a device, which gives no mixer.
 *
 * Thread: any.
 * Ownership: the caller destroys the engine and the mixer, in either order.
 */
FoleyResult foley_engine_create(
    uint32_t version, const FoleyConfig *config, FoleyEngine **out, FoleyMixer **out_mixer);

/**
 * Destroys an engine and its halves. NULL is no error.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: takes the engine.
 */
FoleyResult foley_engine_destroy(FoleyEngine *engine);

/**
 * An engine's audio half.
 *
 * Thread: any.
 * Ownership: the half is the engine's, and lasts as long.
 */
FoleyResult foley_engine_audio(FoleyEngine *engine, FoleyAudio **out);

/**
 * An engine's animation half.
 *
 * Thread: any.
 * Ownership: the half is the engine's, and lasts as long.
 */
FoleyResult foley_engine_animation(FoleyEngine *engine, FoleyAnimation **out);

/**
 * Makes the audio half alone, as `foley_engine_create` makes an engine.
 *
 * Thread: any.
 * Ownership: the caller destroys the audio and the mixer, in either order.
 */
FoleyResult foley_audio_create(
    uint32_t version, const FoleyConfig *config, FoleyAudio **out, FoleyMixer **out_mixer);

/**
 * Destroys audio that was made alone. NULL is no error.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: takes the audio.
 */
FoleyResult foley_audio_destroy(FoleyAudio *audio);

/**
 * Makes the animation half alone. Pass `FOLEY_VERSION`. `config` may be NULL.
 *
 * Thread: any.
 * Ownership: the caller destroys it.
 */
FoleyResult foley_animation_create(
    uint32_t version, const FoleyConfig *config, FoleyAnimation **out);

/**
 * Destroys animation that was made alone. NULL is no error.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: takes the animation.
 */
FoleyResult foley_animation_destroy(FoleyAnimation *animation);

/**
 * Makes workers from a job system of the host's that has 1 to 256 threads. Name them in a
 * `FoleyConfig`.
 *
 * Thread: any.
 * Ownership: the caller destroys them. `user` is kept until `release`, unless this call fails.
 */
FoleyResult foley_workers_from_pool(
    uint32_t threads, const FoleyPoolCallbacks *callbacks, FoleyWorkers **out);

/**
 * Lets go of workers. What was made with them goes on using them. NULL is no error.
 *
 * Thread: any, once no other call is using them.
 * Ownership: takes the workers.
 */
FoleyResult foley_workers_destroy(FoleyWorkers *workers);

/**
 * Runs a frame: one step of `dt` seconds, then a present. It never waits for the mixer or a file.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_update(FoleyEngine *engine, double dt);

/**
 * Advances the game. A fixed-step or rollback game calls this any number of times for each present.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_step(FoleyEngine *engine, double dt);

/**
 * Shows and sounds the game as it will be `ahead` of the last step. A fixed-step game passes the
 * part of a step that is left over, and others pass 0.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_present(FoleyEngine *engine, double ahead);

/**
 * Presents, and calls `adjust` on this thread at the moment for IK.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_present_with(
    FoleyEngine *engine, double ahead, FoleyAdjustFn adjust, void *user);

/**
 * The sum of every step so far.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_time(FoleyEngine *engine, double *out);

/**
 * Runs a frame of audio that was made alone: picks the voices, and sends the mixer what has changed.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_update(FoleyAudio *audio, double dt);

/**
 * The first part of `foley_audio_update`. After it is the best moment to schedule sounds.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_step(FoleyAudio *audio, double dt);

/**
 * The second part of `foley_audio_update`.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_present(FoleyAudio *audio);

/**
 * Runs a frame of animation that was made alone: a step, then a present.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_update(FoleyAnimation *animation, double dt);

/**
 * Moves states, events and root motion on, but no poses.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_step(FoleyAnimation *animation, double dt);

/**
 * Poses the characters as they will be `ahead` of the last step.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_present(FoleyAnimation *animation, double ahead);

/**
 * Limits how long posing may take in a frame. Those left over go first in the next. 0 is no limit.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_budget(FoleyAnimation *animation, double seconds);

/**
 * Takes up to `capacity` events, oldest first. Call it until it gives fewer. `event_size` is
 * `sizeof(FoleyEvent)`. Events that are left for a whole frame may be dropped once 2,048 wait.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the events' text is foley's, and lasts until the next drain.
 */
FoleyResult foley_engine_drain_events(
    FoleyEngine *engine, FoleyEvent *events, size_t event_size, size_t capacity, size_t *out_count);

/**
 * As `foley_engine_drain_events`, for audio that was made alone.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the events' text is foley's, and lasts until the next drain.
 */
FoleyResult foley_audio_drain_events(
    FoleyAudio *audio, FoleyEvent *events, size_t event_size, size_t capacity, size_t *out_count);

/**
 * As `foley_engine_drain_events`, for animation that was made alone.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the events' text is foley's, and lasts until the next drain.
 */
FoleyResult foley_animation_drain_events(
    FoleyAnimation *animation, FoleyEvent *events, size_t event_size, size_t capacity,
    size_t *out_count);

/**
 * Makes a file system from the host's callbacks.
 *
 * Thread: any.
 * Ownership: the caller destroys it. `user` is kept until `release`, unless this call fails.
 */
FoleyResult foley_files_create(const FoleyFileCallbacks *callbacks, FoleyFiles **out);

/**
 * Lets go of a file system. What streams from it goes on. NULL is no error.
 *
 * Thread: any, once no other call is using it.
 * Ownership: takes the files.
 */
FoleyResult foley_files_destroy(FoleyFiles *files);

/**
 * Loads a sound file, whose format is told by its content. `options` may be NULL.
 *
 * Thread: any. It blocks, so it suits a job of the host's.
 * Ownership: the caller destroys the sound.
 */
FoleyResult foley_sound_load(const char *path, const FoleySoundOptions *options, FoleySound **out);

/**
 * Starts to load a sound in the background. It can be played at once, and `foley_sound_info` tells
 * how the load went, after an update. `options` may be NULL.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the caller destroys the sound.
 */
FoleyResult foley_audio_load_sound(
    FoleyAudio *audio, const char *path, const FoleySoundOptions *options, FoleySound **out);

/**
 * Loads a sound file that is in memory. `options` may be NULL.
 *
 * Thread: any.
 * Ownership: the bytes are copied. The caller destroys the sound.
 */
FoleyResult foley_sound_from_bytes(
    const uint8_t *bytes, size_t count, const FoleySoundOptions *options, FoleySound **out);

/**
 * Makes a sound from `count` samples of 1 to 8 interleaved channels. Full scale is 1.
 *
 * Thread: any.
 * Ownership: the samples are copied. The caller destroys the sound.
 */
FoleyResult foley_sound_from_samples(
    uint32_t rate_hz, uint32_t channels, const float *samples, size_t count, FoleySound **out);

/**
 * Makes a feed: an endless sound whose samples are pushed as they come, as for voice chat or video.
 *
 * Thread: any.
 * Ownership: the caller destroys the sound.
 */
FoleyResult foley_sound_create_feed(uint32_t rate_hz, uint32_t channels, FoleySound **out);

/**
 * Queues interleaved samples on a feed. It never waits for the mixer.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_sound_push(const FoleySound *sound, const float *samples, size_t count);

/**
 * Describes a sound, or gives the error that loading it in the background met.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_sound_info(const FoleySound *sound, FoleySoundInfo *info);

/**
 * Lets go of a sound. Sources that are playing it go on. NULL is no error.
 *
 * Thread: any, once no other call is using it.
 * Ownership: takes the sound.
 */
FoleyResult foley_sound_destroy(FoleySound *sound);

/**
 * Plays a cue from the next update on. The source ends by itself, so `out` may be NULL.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the source shares its sound, which the caller may destroy at once.
 */
FoleyResult foley_audio_play(FoleyAudio *audio, const FoleyCue *cue, FoleySourceId *out);

/**
 * Ends a source now, with a fade of 6 ms.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_stop(FoleyAudio *audio, FoleySourceId source);

/**
 * Lets a source come to its own end. An event leaves its loops and plays its tail.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_release(FoleyAudio *audio, FoleySourceId source);

/**
 * Fades a source to silence, then ends it.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_fade_out(
    FoleyAudio *audio, FoleySourceId source, double seconds, FoleyEasing easing);

/**
 * Ends a source at an audio time.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_stop_at(FoleyAudio *audio, FoleySourceId source, double time);

/**
 * Moves the start of a scheduled source to another audio time, unless it has begun.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_reschedule(FoleyAudio *audio, FoleySourceId source, double time);

/**
 * Moves to a time from the start of the sound. An event cannot be sought.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_seek(FoleyAudio *audio, FoleySourceId source, double seconds);

/**
 * Holds a source where it is, or lets it go on.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_paused(FoleyAudio *audio, FoleySourceId source, FoleyBool paused);

/**
 * Silences a source, which keeps time.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_muted(FoleyAudio *audio, FoleySourceId source, FoleyBool muted);

/**
 * Makes a source loop until stopped, or finish this pass and play on to the end.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_looping(FoleyAudio *audio, FoleySourceId source, FoleyBool looping);

/**
 * Turns a source round where it stands.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_reversed(FoleyAudio *audio, FoleySourceId source, FoleyBool reversed);

/**
 * Sets the frames of its sound that a source loops, from `start` up to `end`.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_loop_region(
    FoleyAudio *audio, FoleySourceId source, uint64_t start, uint64_t end);

/**
 * Sets a source's gain, 0 to 1,000, without a click.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_volume(FoleyAudio *audio, FoleySourceId source, float gain);

/**
 * Fades a source's gain.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_fade_volume(
    FoleyAudio *audio, FoleySourceId source, float gain, double seconds, FoleyEasing easing);

/**
 * Sets a source's playback speed, 1/1,024 to 1,024.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_pitch(FoleyAudio *audio, FoleySourceId source, float ratio);

/**
 * Glides a source's playback speed.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_fade_pitch(
    FoleyAudio *audio, FoleySourceId source, float ratio, double seconds, FoleyEasing easing);

/**
 * Sets a source's priority, 0 to 255.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_priority(FoleyAudio *audio, FoleySourceId source, uint32_t priority);

/**
 * Sets the gain of one of a source's own sends, adding it if it is new. It can have four.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_source_send(
    FoleyAudio *audio, FoleySourceId source, FoleyBusId bus, float gain);

/**
 * Sets the balance of a source with no position, -1 to 1.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_pan(FoleyAudio *audio, FoleySourceId source, float pan);

/**
 * Sets how wide a placed source is, 0 to 1.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_spread(FoleyAudio *audio, FoleySourceId source, float spread);

/**
 * Sets how large a placed source is, in metres.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_radius(FoleyAudio *audio, FoleySourceId source, float metres);

/**
 * Sets how much stands in a source's way, 0 to 1.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_occlusion(FoleyAudio *audio, FoleySourceId source, float amount);

/**
 * Sets a source's low-pass filter. At 20,000 it is off.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_low_pass(FoleyAudio *audio, FoleySourceId source, float frequency_hz);

/**
 * Sets a source's high-pass filter. At 0 it is off.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_high_pass(FoleyAudio *audio, FoleySourceId source, float frequency_hz);

/**
 * Moves a source, and makes it a placed one if it was not.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_position(
    FoleyAudio *audio, FoleySourceId source, const FoleyVec3 *position);

/**
 * Moves many sources.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_positions(
    FoleyAudio *audio, const FoleySourceId *sources, size_t source_stride,
    const FoleyVec3 *positions, size_t position_stride, size_t count);

/**
 * Sets the gains of many sources.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_volumes(
    FoleyAudio *audio, const FoleySourceId *sources, size_t source_stride, const float *gains,
    size_t gain_stride, size_t count);

/**
 * Sets the occlusion of many sources.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_occlusions(
    FoleyAudio *audio, const FoleySourceId *sources, size_t source_stride, const float *amounts,
    size_t amount_stride, size_t count);

/**
 * Says that a source's move in this frame is a jump, which must cause no Doppler shift.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_teleport(FoleyAudio *audio, FoleySourceId source);

/**
 * Sets a source's velocity, in place of the one that would be found from its positions.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_velocity(
    FoleyAudio *audio, FoleySourceId source, const FoleyVec3 *velocity);

/**
 * Sets the way that a source's cone points.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_facing(
    FoleyAudio *audio, FoleySourceId source, const FoleyVec3 *direction);

/**
 * Sets a source's cone. NULL, or all zeros, takes it away.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_cone(FoleyAudio *audio, FoleySourceId source, const FoleyCone *cone);

/**
 * Sets how a source fades with distance.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_falloff(
    FoleyAudio *audio, FoleySourceId source, const FoleyFalloff *falloff);

/**
 * Describes a source. Once it has ended, its id is stale.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_source_info(FoleyAudio *audio, FoleySourceId source, FoleySourceInfo *info);

/**
 * Reads a bank's file, and loads its sounds. `options` may be NULL.
 *
 * Thread: any. It blocks, so it suits a job of the host's.
 * Ownership: the caller destroys the bank.
 */
FoleyResult foley_bank_load(const char *path, const FoleyBankOptions *options, FoleyBank **out);

/**
 * Lets go of a bank. Where it has been added, it stays in use. NULL is no error.
 *
 * Thread: any, once no other call is using it.
 * Ownership: takes the bank.
 */
FoleyResult foley_bank_destroy(FoleyBank *bank);

/**
 * Makes a bank's buses and presets, and lets its events be played. `out` may be NULL.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the bank is shared, and the caller may destroy it at once.
 */
FoleyResult foley_audio_add_bank(FoleyAudio *audio, const FoleyBank *bank, FoleyBankId *out);

/**
 * Loads a bank in the background, and adds it in a later update. An event says how it went.
 * `options` may be NULL.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_load_bank(
    FoleyAudio *audio, const char *path, const FoleyBankOptions *options, FoleyBankId *out);

/**
 * Puts another bank in the place of one, as for another language.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the bank is shared, and the caller may destroy it at once.
 */
FoleyResult foley_audio_replace_bank(FoleyAudio *audio, FoleyBankId id, const FoleyBank *bank);

/**
 * Stops a bank's events, and removes the buses and presets that no other bank names.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_remove_bank(FoleyAudio *audio, FoleyBankId id);

/**
 * A bank's bus.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_bus_named(FoleyAudio *audio, const char *name, FoleyBusId *out);

/**
 * A bank's preset.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_preset_named(FoleyAudio *audio, const char *name, FoleyPresetId *out);

/**
 * A bank's room.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_room_named(FoleyAudio *audio, const char *name, FoleyRoomId *out);

/**
 * A bank's portal.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_portal_named(FoleyAudio *audio, const char *name, FoleyPortalId *out);

/**
 * An effect on a bank's bus, by its `name` or else its `type`.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_effect_named(
    FoleyAudio *audio, const char *bus, const char *name, FoleyEffectId *out);

/**
 * Fades a preset to a weight from 0, where it does nothing, to 1.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_fade_preset(
    FoleyAudio *audio, FoleyPresetId preset, float weight, double seconds, FoleyEasing easing);

/**
 * Sets a bank's parameter for the whole world: to `label`, or if that is NULL to `number`.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_parameter(
    FoleyAudio *audio, const char *name, float number, const char *label);

/**
 * Sets a parameter for the events of one emitter, now and to come. `label` may be NULL.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_emitter_parameter(
    FoleyAudio *audio, uint64_t emitter, const char *name, float number, const char *label);

/**
 * Sets a parameter for one event that is playing. `label` may be NULL.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_event_parameter(
    FoleyAudio *audio, FoleySourceId source, const char *name, float number, const char *label);

/**
 * Drops an emitter's parameters.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_forget_emitter(FoleyAudio *audio, uint64_t emitter);

/**
 * What a parameter that takes numbers was last set to for the world, or its default.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_parameter(FoleyAudio *audio, const char *name, float *out);

/**
 * What a parameter that takes labels was last set to for the world, or its default.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_parameter_label(
    FoleyAudio *audio, const char *name, char *buffer, size_t capacity, size_t *out_length);

/**
 * Plays one of a piece of music's stingers over it, on the next beat or as the bank says.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_play_stinger(FoleyAudio *audio, FoleySourceId music, const char *name);

/**
 * The bus that all others end in.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_master(FoleyAudio *audio, FoleyBusId *out);

/**
 * Adds a bus under another. There can be 1,024.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_add_bus(FoleyAudio *audio, FoleyBusId parent, FoleyBusId *out);

/**
 * Fades out and removes a bus, the buses under it, and their effects and sources.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_remove_bus(FoleyAudio *audio, FoleyBusId bus);

/**
 * Moves a bus, with all that is on it, under another.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_bus_parent(FoleyAudio *audio, FoleyBusId bus, FoleyBusId parent);

/**
 * Sets a bus's gain, 0 to 1,000.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_bus_volume(FoleyAudio *audio, FoleyBusId bus, float gain);

/**
 * Fades a bus's gain.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_fade_bus_volume(
    FoleyAudio *audio, FoleyBusId bus, float gain, double seconds, FoleyEasing easing);

/**
 * Sets a player's slider for the sources on or under a bus. It also scales what they send.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_bus_slider(FoleyAudio *audio, FoleyBusId bus, float gain);

/**
 * Silences a bus. Its sources keep time and give up their voices.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_bus_muted(FoleyAudio *audio, FoleyBusId bus, FoleyBool muted);

/**
 * While any bus is soloed, only sources on or under a soloed bus are heard.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_bus_soloed(FoleyAudio *audio, FoleyBusId bus, FoleyBool soloed);

/**
 * Stops or restarts the clock of a bus and of those under it.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_bus_paused(FoleyAudio *audio, FoleyBusId bus, FoleyBool paused);

/**
 * Sets how fast the clock of a bus and of those under it runs, 1/1,024 to 1,024.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_bus_speed(FoleyAudio *audio, FoleyBusId bus, float speed);

/**
 * Starts or stops measuring a bus's loudness.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_bus_measured(FoleyAudio *audio, FoleyBusId bus, FoleyBool measured);

/**
 * Limits the real voices on or under a bus. A limit below 0 is none.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_bus_voice_limit(FoleyAudio *audio, FoleyBusId bus, int32_t limit);

/**
 * Also passes a bus's output, times a gain, to another bus. It can have eight sends.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_add_send(FoleyAudio *audio, FoleyBusId from, FoleyBusId to, float gain);

/**
 * Sets the gain of a send that has been added.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_send(FoleyAudio *audio, FoleyBusId from, FoleyBusId to, float gain);

/**
 * Fades the gain of a send.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_fade_send(
    FoleyAudio *audio, FoleyBusId from, FoleyBusId to, float gain, double seconds,
    FoleyEasing easing);

/**
 * The gain of a send. One that has not been added counts as stale.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_send(FoleyAudio *audio, FoleyBusId from, FoleyBusId to, float *out);

/**
 * Narrows the range between loud and quiet, for playing at night.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_night_mode(FoleyAudio *audio, FoleyBool is_on);

/**
 * Describes a bus.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_bus_info(FoleyAudio *audio, FoleyBusId bus, FoleyBusInfo *info);

/**
 * Adds a built-in effect after a bus's others. A bus can have 16.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_add_effect(
    FoleyAudio *audio, FoleyBusId bus, FoleyEffectKind kind, const FoleySetting *settings,
    size_t count, FoleyEffectId *out);

/**
 * Adds an effect that convolves with a measured response. Its parameters are `wet` and `dry`.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_add_convolver(
    FoleyAudio *audio, FoleyBusId bus, const FoleySound *response, float wet, float dry,
    FoleyEffectId *out);

/**
 * Adds an effect of the host's own.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: `user` is kept until `release`, unless this call fails. The names are copied.
 */
FoleyResult foley_audio_add_host_effect(
    FoleyAudio *audio, FoleyBusId bus, const FoleyEffectCallbacks *callbacks, FoleyEffectId *out);

/**
 * Fades an effect out and removes it.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_remove_effect(FoleyAudio *audio, FoleyEffectId effect);

/**
 * Lets a built-in effect listen to another bus, as a ducker listens to speech.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_side_chain(FoleyAudio *audio, FoleyEffectId effect, FoleyBusId bus);

/**
 * Sets an effect's parameter, without a click.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_param(
    FoleyAudio *audio, FoleyEffectId effect, const char *name, float value);

/**
 * Glides an effect's parameter.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_fade_param(
    FoleyAudio *audio, FoleyEffectId effect, const char *name, float value, double seconds,
    FoleyEasing easing);

/**
 * What an effect's parameter was last set or sent gliding to.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_param(
    FoleyAudio *audio, FoleyEffectId effect, const char *name, float *out);

/**
 * Places listener 0, 1, 2 or 3, adding it if it is new. Unturned, it faces forward.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_listener(
    FoleyAudio *audio, uint32_t listener, const FoleyTransform *transform);

/**
 * Where a listener is. One that has not been placed counts as stale.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_listener(FoleyAudio *audio, uint32_t listener, FoleyTransform *out);

/**
 * Says that a listener's move in this frame is a jump, which must cause no Doppler shift.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_teleport_listener(FoleyAudio *audio, uint32_t listener);

/**
 * Takes a listener away.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_remove_listener(FoleyAudio *audio, uint32_t listener);

/**
 * Makes a point the new zero, for every source, listener and room. Nothing is heard to change.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_shift_origin(FoleyAudio *audio, const FoleyVec3 *origin);

/**
 * Plays placed sources through a modelled head, for headphones, or pans them between speakers.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_binaural(FoleyAudio *audio, FoleyBool binaural);

/**
 * Plays placed sources through the measured head in the bytes of a SOFA file.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_head(FoleyAudio *audio, const uint8_t *bytes, size_t count);

/**
 * Overwrites `count` interleaved samples, a whole number of frames, with the next sound. It never
 * allocates, locks or blocks, except that an offline mixer waits for decoders.
 *
 * Thread: any, but one call at a time on a mixer. It need not wait for its owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_mixer_render(FoleyMixer *mixer, float *samples, size_t count);

/**
 * Says how long the next rendered frame will take to be heard, so that sounds line up with pictures.
 *
 * Thread: any, but one call at a time on a mixer. It need not wait for its owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_mixer_set_output_latency(FoleyMixer *mixer, double seconds);

/**
 * Destroys a mixer. NULL is no error.
 *
 * Thread: any, once the audio callback has stopped.
 * Ownership: takes the mixer.
 */
FoleyResult foley_mixer_destroy(FoleyMixer *mixer);

/**
 * Calls `each` for every sound device, on this thread.
 *
 * Thread: any. It blocks.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_device_list(FoleyDeviceFn each, void *user);

/**
 * Moves to the device with this id, or with NULL follows the system's default.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_device(FoleyAudio *audio, const char *id);

/**
 * Fades out, lets go of the device and stops the audio clock; or takes all that up again.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_suspended(FoleyAudio *audio, FoleyBool suspended);

/**
 * Adds latency that the device does not report, -1 to 1 s.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_extra_latency(FoleyAudio *audio, double seconds);

/**
 * Changes how many voices are mixed, 0 to 16,384.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_real_voices(FoleyAudio *audio, uint32_t count);

/**
 * Changes how many sources in earshot are ranked.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_virtual_voices(FoleyAudio *audio, uint32_t count);

/**
 * The audio time that is heard when the game reaches a time.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_audio_time(FoleyAudio *audio, double game_time, double *out);

/**
 * Describes the output and its clock.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_info(FoleyAudio *audio, FoleyAudioInfo *info);

/**
 * A common material, by the name that banks use, such as "brick", "wood" or "glass".
 *
 * Thread: any.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_material_named(const char *name, FoleyMaterial *out);

/**
 * Changes the settings of all rooms.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_acoustics(FoleyAudio *audio, const FoleyAcoustics *acoustics);

/**
 * The room of all that is in no other.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_outdoors(FoleyAudio *audio, FoleyRoomId *out);

/**
 * Adds a room. A point is in the smallest room that holds it.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_add_room(FoleyAudio *audio, const FoleyRoom *room, FoleyRoomId *out);

/**
 * Changes how a room rings.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_room_reverb(
    FoleyAudio *audio, FoleyRoomId room, const FoleyRoomReverb *reverb);

/**
 * Removes a room, with its portals and its tones.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_remove_room(FoleyAudio *audio, FoleyRoomId room);

/**
 * The room that a point is in.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_room_at(FoleyAudio *audio, const FoleyVec3 *point, FoleyRoomId *out);

/**
 * Loops a cue all around inside a room, and from its doorways outside. `out` may be NULL.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the source shares its sound, which the caller may destroy at once.
 */
FoleyResult foley_audio_play_room_tone(
    FoleyAudio *audio, FoleyRoomId room, const FoleyCue *cue, FoleySourceId *out);

/**
 * Adds a doorway, a window or a hatch.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_add_portal(
    FoleyAudio *audio, const FoleyPortal *portal, FoleyPortalId *out);

/**
 * Sets how much of a portal is open, 0 to 1.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_portal_open(FoleyAudio *audio, FoleyPortalId portal, float open);

/**
 * How much of a portal is open.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_portal_open(FoleyAudio *audio, FoleyPortalId portal, float *out);

/**
 * Removes a portal, which leaves a wall.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_remove_portal(FoleyAudio *audio, FoleyPortalId portal);

/**
 * Prepares triangles, in the host's axes and unit.
 *
 * Thread: any. It blocks, so it suits a job of the host's.
 * Ownership: the arrays are copied. The caller destroys the geometry.
 */
FoleyResult foley_geometry_create(const FoleyTriangles *triangles, FoleyGeometry **out);

/**
 * Lets go of geometry. Where it has been added, it stays. NULL is no error.
 *
 * Thread: any, once no other call is using it.
 * Ownership: takes the geometry.
 */
FoleyResult foley_geometry_destroy(FoleyGeometry *geometry);

/**
 * Puts geometry in the world. This is quick, however many triangles it has.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the geometry is shared, and the caller may destroy it at once.
 */
FoleyResult foley_audio_add_geometry(
    FoleyAudio *audio, const FoleyGeometry *geometry, const FoleyTransform *transform,
    FoleyGeometryId *out);

/**
 * Moves geometry.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_set_geometry_transform(
    FoleyAudio *audio, FoleyGeometryId id, const FoleyTransform *transform);

/**
 * Takes geometry out of the world.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_remove_geometry(FoleyAudio *audio, FoleyGeometryId id);

/**
 * Lets the game's physics say what blocks sound, once `game_rays` is on. Call it each frame,
 * before the update. `cast` is called on this thread, for each batch.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_answer_rays(FoleyAudio *audio, FoleyRaysFn cast, void *user);

/**
 * Loads a glTF, VRM, FBX, BVH or baked file. `options` may be NULL.
 *
 * Thread: any. It blocks, so it suits a job of the host's.
 * Ownership: the caller destroys the model.
 */
FoleyResult foley_model_load(const char *path, const FoleyModelOptions *options, FoleyModel **out);

/**
 * Loads a model's file that is in memory. `options` may be NULL.
 *
 * Thread: any. It blocks, so it suits a job of the host's.
 * Ownership: the bytes are not kept. The caller destroys the model.
 */
FoleyResult foley_model_from_bytes(
    const uint8_t *bytes, size_t count, const FoleyModelOptions *options, FoleyModel **out);

/**
 * Makes a model with one humanoid's skeleton and all of another's clips.
 *
 * Thread: any. It blocks, so it suits a job of the host's.
 * Ownership: the caller destroys the new model.
 */
FoleyResult foley_model_retarget_all(
    const FoleyModel *model, const FoleyModel *source, FoleyModel **out);

/**
 * Lets go of a model. Controllers that were made from it go on. NULL is no error.
 *
 * Thread: any, once no other call is using it.
 * Ownership: takes the model.
 */
FoleyResult foley_model_destroy(FoleyModel *model);

/**
 * Counts what a model has.
 *
 * Thread: any number at once, while none is changing the model.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_info(const FoleyModel *model, FoleyModelInfo *info);

/**
 * Finds a joint's index by its name.
 *
 * Thread: any number at once, while none is changing the model.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_joint(const FoleyModel *model, const char *name, uint32_t *out);

/**
 * A joint's name.
 *
 * Thread: any number at once, while none is changing the model.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_joint_name(
    const FoleyModel *model, uint32_t joint, char *buffer, size_t capacity, size_t *out_length);

/**
 * A joint's parent, or `FOLEY_NO_INDEX`.
 *
 * Thread: any number at once, while none is changing the model.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_joint_parent(const FoleyModel *model, uint32_t joint, uint32_t *out);

/**
 * How many joints a skin has, and so how many matrices.
 *
 * Thread: any number at once, while none is changing the model.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_skin_joints(const FoleyModel *model, uint32_t skin, uint32_t *out);

/**
 * Finds a clip by its name.
 *
 * Thread: any number at once, while none is changing the model.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_clip(const FoleyModel *model, const char *name, FoleyClipId *out);

/**
 * The name of the clip at an index.
 *
 * Thread: any number at once, while none is changing the model.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_clip_name(
    const FoleyModel *model, uint32_t index, char *buffer, size_t capacity, size_t *out_length);

/**
 * Describes the clip at an index.
 *
 * Thread: any number at once, while none is changing the model.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_clip_info(const FoleyModel *model, uint32_t index, FoleyClipInfo *info);

/**
 * Puts a marker or a range on a clip.
 *
 * Thread: any, while no other call is using the model. Controllers that were made from it keep it
 * as it was.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_add_marker(
    FoleyModel *model, FoleyClipId clip, const FoleyMarker *marker, FoleyMarkerId *out);

/**
 * Puts a marker of this name wherever one of these feet lands in a clip.
 *
 * Thread: any, while no other call is using the model. Controllers that were made from it keep it
 * as it was.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_find_footfalls(
    FoleyModel *model, FoleyClipId clip, const char *name, const uint32_t *feet, size_t count,
    FoleyMarkerId *out);

/**
 * Takes a joint's travel over the ground out of a clip, and its turning too if `yaw` is set.
 *
 * Thread: any, while no other call is using the model. Controllers that were made from it keep it
 * as it was.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_extract_root_motion(
    FoleyModel *model, FoleyClipId clip, uint32_t joint, FoleyBool yaw);

/**
 * Adds a clip of another model whose joints have the same names, under a name of its own.
 *
 * Thread: any, while no other call is using the model. Controllers that were made from it keep it
 * as it was.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_bind_clip(
    FoleyModel *model, const char *name, const FoleyModel *source, FoleyClipId clip,
    FoleyClipId *out);

/**
 * Reads a controller's file for a model. `files` is NULL for the disk.
 *
 * Thread: any. It blocks, so it suits a job of the host's.
 * Ownership: the model is shared. The caller destroys the controller.
 */
FoleyResult foley_controller_load(
    const char *path, const FoleyFiles *files, const FoleyModel *model, FoleyController **out);

/**
 * Reads the text of a controller's file.
 *
 * Thread: any.
 * Ownership: the model is shared. The caller destroys the controller.
 */
FoleyResult foley_controller_from_bytes(
    const uint8_t *bytes, size_t count, const FoleyModel *model, FoleyController **out);

/**
 * Makes a controller with one layer and no states, for playing clips directly.
 *
 * Thread: any number at once, while none is changing the model.
 * Ownership: the model is shared. The caller destroys the controller.
 */
FoleyResult foley_controller_from_model(const FoleyModel *model, FoleyController **out);

/**
 * Lets go of a controller. Characters that follow it go on. NULL is no error.
 *
 * Thread: any, once no other call is using it.
 * Ownership: takes the controller.
 */
FoleyResult foley_controller_destroy(FoleyController *controller);

/**
 * Finds a float, an int or a bool by its name.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_param(
    const FoleyController *controller, const char *name, FoleyParamId *out);

/**
 * Finds a trigger by its name.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_trigger(
    const FoleyController *controller, const char *name, FoleyTriggerId *out);

/**
 * Finds a marker or a range, among the model's own and those that the controller's file added.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_marker(
    const FoleyController *controller, const char *name, FoleyMarkerId *out);

/**
 * Finds a layer by its name.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_layer(
    const FoleyController *controller, const char *name, FoleyLayerId *out);

/**
 * Finds a state by its name, or by as much of its path as sets it apart, such as "air/fall".
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_state(
    const FoleyController *controller, const char *name, FoleyStateId *out);

/**
 * Finds a montage by its name.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_montage(
    const FoleyController *controller, const char *name, FoleyMontageId *out);

/**
 * Finds a section of a montage by its path, such as "combo/second".
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_section(
    const FoleyController *controller, const char *name, FoleySectionId *out);

/**
 * Finds a goal by its name.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_goal(
    const FoleyController *controller, const char *name, FoleyGoalId *out);

/**
 * Finds a set of clips by its name.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_set(
    const FoleyController *controller, const char *name, FoleySetId *out);

/**
 * Finds a clip, among the model's own and those that the controller's file added.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_clip(
    const FoleyController *controller, const char *name, FoleyClipId *out);

/**
 * A state's whole path, starting with its layer.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_state_name(
    const FoleyController *controller, FoleyStateId state, char *buffer, size_t capacity,
    size_t *out_length);

/**
 * The name of a marker or a range, if any of the model's clips has it.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_marker_name(
    const FoleyController *controller, FoleyMarkerId marker, char *buffer, size_t capacity,
    size_t *out_length);

/**
 * A montage's name.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_controller_montage_name(
    const FoleyController *controller, FoleyMontageId montage, char *buffer, size_t capacity,
    size_t *out_length);

/**
 * Adds a character. In an engine, `foley_engine_spawn` also gives it a node.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the controller is shared, and the caller may destroy it at once.
 */
FoleyResult foley_animation_spawn(
    FoleyAnimation *animation, const FoleyController *controller, FoleyCharacterId *out);

/**
 * Removes a character, and keeps its memory for the next.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_despawn(FoleyAnimation *animation, FoleyCharacterId character);

/**
 * Changes a character's controller, and keeps all that the new one has a name for.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the controller is shared, and the caller may destroy it at once.
 */
FoleyResult foley_animation_set_controller(
    FoleyAnimation *animation, FoleyCharacterId character, const FoleyController *controller);

/**
 * Changes the controller of all who follow `old`, as when its file has been edited.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the replacement is shared, and the caller may destroy it at once.
 */
FoleyResult foley_animation_replace_controller(
    FoleyAnimation *animation, const FoleyController *old, const FoleyController *replacement);

/**
 * Stops or resumes a character. A disabled one keeps its state and its pose.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_enabled(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyBool enabled);

/**
 * Sets the game's own number, which events carry.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_tag(
    FoleyAnimation *animation, FoleyCharacterId character, uint64_t tag);

/**
 * Sets how fast a character's time runs, from 0, which pauses it, to 1,024.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_time_scale(
    FoleyAnimation *animation, FoleyCharacterId character, float scale);

/**
 * Sets the level of detail of many characters. In an engine, use `foley_engine_set_seen`.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_details(
    FoleyAnimation *animation, const FoleyCharacterId *characters, size_t character_stride,
    const FoleyDetail *details, size_t detail_stride, size_t count);

/**
 * Sets a float parameter.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_float(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyParamId param, float value);

/**
 * Sets one float parameter of many characters.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_floats(
    FoleyAnimation *animation, FoleyParamId param, const FoleyCharacterId *characters,
    size_t character_stride, const float *values, size_t value_stride, size_t count);

/**
 * Sets a float with no damping, as when spawning or teleporting.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_snap_float(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyParamId param, float value);

/**
 * Sets an int parameter.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_int(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyParamId param, int32_t value);

/**
 * Sets a bool parameter.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_bool(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyParamId param, FoleyBool value);

/**
 * A parameter's value now, of whichever type. A damped float may not yet be at what was set.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_param(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyParamId param, double *out);

/**
 * Sets a trigger, until a transition uses it or it expires.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_trigger(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyTriggerId trigger);

/**
 * Takes back a trigger that no transition has used.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_clear_trigger(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyTriggerId trigger);

/**
 * Sets a layer's weight, 0 to 1. The zero id is the lowest layer.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_layer_weight(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyLayerId layer, float weight);

/**
 * Sets the rate of what a layer is playing, until it plays something else.
 * The zero id is the lowest layer.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_speed(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyLayerId layer, float speed);

/**
 * Moves what a layer is playing to a time of its clip. It raises no marker.
 * The zero id is the lowest layer.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_seek(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyLayerId layer, double seconds);

/**
 * Describes a layer. The zero id is the lowest.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_layer_info(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyLayerId layer,
    FoleyLayerInfo *info);

/**
 * Whether a character is in, or fading to, a state or any state of a group.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_is_in(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyStateId state, FoleyBool *out);

/**
 * Describes a character.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_character_info(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyCharacterInfo *info);

/**
 * Plays a clip or a state in place of what its layer is playing.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_play(
    FoleyAnimation *animation, FoleyCharacterId character, const FoleyPlay *play);

/**
 * Plays a montage, and interrupts any other on its slot. One event says how it ended.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_play_montage(
    FoleyAnimation *animation, FoleyCharacterId character, const FoleyMontage *montage);

/**
 * Interrupts the montage on a slot, if there is one.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_stop_montage(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyLayerId slot);

/**
 * Makes a section follow the one that is playing. This is how a combo goes on.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_queue_section(
    FoleyAnimation *animation, FoleyCharacterId character, FoleySectionId section);

/**
 * Fades to a section of the montage that is playing.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_jump_to_section(
    FoleyAnimation *animation, FoleyCharacterId character, FoleySectionId section);

/**
 * Plays a set's clips in place of the usual ones, or with the zero id the usual ones again.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_use_set(
    FoleyAnimation *animation, FoleyCharacterId character, FoleySetId set, double inertial);

/**
 * Puts a goal at a place in the world, to warp to, look at or reach for.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_goal(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyGoalId goal,
    const FoleyTransform *transform);

/**
 * Puts one goal of many characters.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_goals(
    FoleyAnimation *animation, FoleyGoalId goal, const FoleyCharacterId *characters,
    size_t character_stride, const FoleyTransform *transforms, size_t transform_stride,
    size_t count);

/**
 * Takes a goal away.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_clear_goal(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyGoalId goal);

/**
 * Changes a character's rate so that it next crosses a marker `after` seconds from now.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_land(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyMarkerId marker, double after);

/**
 * How long until a character next crosses a marker, or infinity if that is past `horizon`.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_time_until(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyMarkerId marker, double horizon,
    double *out);

/**
 * Takes the travel of each character's root since this was last called. To apply it, make the
 * character's transform `transform * travel`.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_take_root_motions(
    FoleyAnimation *animation, const FoleyCharacterId *characters, size_t character_stride,
    FoleyTransform *travels, size_t travel_stride, size_t count);

/**
 * Bends limbs so that their ends reach points. Call it after a present. It lasts until the next.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_reach(
    FoleyAnimation *animation, const FoleyReach *reaches, size_t count);

/**
 * Turns joints toward points, in order. Call it after a present. It lasts until the next.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_look_at(
    FoleyAnimation *animation, const FoleyLookAt *looks, size_t count);

/**
 * Overrides a joint's transform from its parent, until the next present.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_local(
    FoleyAnimation *animation, FoleyCharacterId character, uint32_t joint,
    const FoleyTransform *local);

/**
 * Has the game cast the rays that the controllers' feet want, in animation that was made alone.
 * Call it after each step, once the characters have been moved. `cast` is called on this thread.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_find_ground(FoleyAnimation *animation, FoleyGroundFn cast, void *user);

/**
 * As `foley_animation_find_ground`, from where the characters' nodes are now.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_find_ground(FoleyEngine *engine, FoleyGroundFn cast, void *user);

/**
 * Moves planted feet and springs along with a lift or a ship.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_carry(
    FoleyAnimation *animation, FoleyCharacterId character, const FoleyTransform *by);

/**
 * Writes where each joint is and how fast it moves, by joint index, to start a ragdoll from.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_write_motions(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyJointMotion *motions,
    size_t motion_stride, size_t capacity);

/**
 * Shows joints where the game's physics has them, until this is called again. With none, the
 * ragdoll ends. The controller must have a `[ragdoll]`.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_ragdoll(
    FoleyAnimation *animation, FoleyCharacterId character, const FoleyRagdollJoint *joints,
    size_t joint_stride, size_t count);

/**
 * Ends a ragdoll by getting up, and gives where in the world the game must now put the character.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_get_up(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyTransform *out);

/**
 * Describes a mesh. A model has meshes only if it was loaded with them.
 *
 * Thread: any number at once, while none is changing the model.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_mesh_info(const FoleyModel *model, uint32_t mesh, FoleyMeshInfo *info);

/**
 * The path of a mesh's texture from the model's folder. It is empty if there is no such file.
 *
 * Thread: any number at once, while none is changing the model.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_model_texture_path(
    const FoleyModel *model, uint32_t mesh, char *buffer, size_t capacity, size_t *out_length);

/**
 * Copies one of a mesh's lists out, in this animation's axes and unit, so that it fits the
 * matrices that it writes. `capacity` counts items.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_read_mesh(
    FoleyAnimation *animation, const FoleyModel *model, uint32_t mesh, FoleyMeshList list,
    void *items, size_t item_stride, size_t capacity);

/**
 * Writes what a morph target adds to every vertex of its mesh at a weight of 1. `normals` may be
 * NULL.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_read_morph(
    FoleyAnimation *animation, const FoleyModel *model, uint32_t mesh, uint32_t morph,
    FoleyVec3 *positions, FoleyVec3 *normals, size_t capacity);

/**
 * Skins and morphs one of a character's meshes on the CPU, into model space. `normals` may be
 * NULL. Both arrays have the one stride and capacity.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_deform(
    FoleyAnimation *animation, FoleyCharacterId character, uint32_t mesh, FoleyVec3 *positions,
    FoleyVec3 *normals, size_t vertex_stride, size_t capacity);

/**
 * Writes a skin's matrices, in the skin's own joint order. They take a vertex to model space.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_write_skin(
    FoleyAnimation *animation, FoleyCharacterId character, uint32_t skin, FoleyMatrix *matrices,
    size_t capacity);

/**
 * How many places the buffer of `foley_animation_write_skins` needs.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_skin_places(FoleyAnimation *animation, size_t *out);

/**
 * Writes the skin matrices of every character that is enabled and seen, as into a GPU buffer.
 * Each character's start at matrix `skin_place * matrices_per_place`, one skin after another.
 * `capacity` counts floats.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_write_skins(
    FoleyAnimation *animation, FoleySkinLayout layout, size_t matrices_per_place, float *floats,
    size_t capacity);

/**
 * Writes each joint's matrix in model space, by joint index.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_write_matrices(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyMatrix *matrices, size_t capacity);

/**
 * Writes each joint's transform from its parent, by joint index.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_write_locals(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyTransform *locals,
    size_t local_stride, size_t capacity);

/**
 * Makes a character's local transforms quicker to read, for a host that reads them each frame.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_keep_locals(
    FoleyAnimation *animation, FoleyCharacterId character, FoleyBool keep);

/**
 * Writes where one joint of each of many characters is in the world.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_world_positions(
    FoleyAnimation *animation, uint32_t joint, const FoleyCharacterId *characters,
    size_t character_stride, FoleyVec3 *positions, size_t position_stride, size_t count);

/**
 * Writes a joint's morph weights, and says how many it has.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_write_weights(
    FoleyAnimation *animation, FoleyCharacterId character, uint32_t joint, float *weights,
    size_t capacity, size_t *out_count);

/**
 * The value of a custom float that the model's clips animate.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_custom_float(
    FoleyAnimation *animation, FoleyCharacterId character, const char *name, float *out);

/**
 * Says where many characters stand in the world. In an engine their nodes do this.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_set_placements(
    FoleyAnimation *animation, const FoleyCharacterId *characters, size_t character_stride,
    const FoleyTransform *placements, size_t placement_stride, size_t count);

/**
 * Adds a character on a new root node. Move that node to move the character.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the controller is shared, and the caller may destroy it at once.
 */
FoleyResult foley_engine_spawn(
    FoleyEngine *engine, const FoleyController *controller, const FoleyTransform *transform,
    FoleyCharacterId *out);

/**
 * Removes a character, with its node and all under it.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_despawn(FoleyEngine *engine, FoleyCharacterId character);

/**
 * The node that a character stands on.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_node_of(FoleyEngine *engine, FoleyCharacterId character, FoleyNodeId *out);

/**
 * A node that follows one of a character's joints. Asking again gives the same node.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_socket(
    FoleyEngine *engine, FoleyCharacterId character, uint32_t joint, FoleyNodeId *out);

/**
 * Says at what detail each of many characters is seen. Any kind but full says that it is not, and
 * the engine then poses it only as far as it can be heard.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_set_seen(
    FoleyEngine *engine, const FoleyCharacterId *characters, size_t character_stride,
    const FoleyDetail *details, size_t detail_stride, size_t count);

/**
 * Plays a cue each time that a character crosses a marker, on the exact sample and at the
 * marker's joint. NULL takes the cue away. Its ranges and its event are checked when it plays, and
 * mistakes go to the log.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the cue is copied and shares its sound, which the caller may destroy at once.
 */
FoleyResult foley_engine_on_marker(
    FoleyEngine *engine, FoleyCharacterId character, FoleyMarkerId marker, const FoleyCue *cue);

/**
 * Loops a cue for as long as a character is in a range. NULL takes the cue away.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the cue is copied and shares its sound, which the caller may destroy at once.
 */
FoleyResult foley_engine_on_range(
    FoleyEngine *engine, FoleyCharacterId character, FoleyMarkerId range, const FoleyCue *cue);

/**
 * Plays a cue that follows a node. `out` may be NULL.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the cue is copied and shares its sound, which the caller may destroy at once.
 */
FoleyResult foley_engine_play_on(
    FoleyEngine *engine, FoleyNodeId node, const FoleyCue *cue, FoleySourceId *out);

/**
 * Makes a source follow a node, or with the zero id lets it go.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_attach_source(FoleyEngine *engine, FoleySourceId source, FoleyNodeId node);

/**
 * Makes listener 0, 1, 2 or 3 follow a node, or with the zero id leaves it where it is.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_attach_listener(FoleyEngine *engine, uint32_t listener, FoleyNodeId node);

/**
 * Sets a bank's parameter for the events on a node and on its character's markers: to `label`, or
 * if that is NULL to `number`.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_set_node_parameter(
    FoleyEngine *engine, FoleyNodeId node, const char *name, float number, const char *label);

/**
 * Finds the shapes of the mouth in a sound.
 *
 * Thread: any. It blocks, so it suits a job of the host's.
 * Ownership: the caller destroys the speech.
 */
FoleyResult foley_speech_analyse(const FoleySound *sound, FoleySpeech **out);

/**
 * Lets go of speech. Characters that are speaking it go on. NULL is no error.
 *
 * Thread: any, once no other call is using it.
 * Ownership: takes the speech.
 */
FoleyResult foley_speech_destroy(FoleySpeech *speech);

/**
 * Moves a character's mouth with a source until that ends. The controller must have a `[face]`.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the speech is shared, and the caller may destroy it at once.
 */
FoleyResult foley_engine_speak(
    FoleyEngine *engine, FoleyCharacterId character, FoleySourceId source,
    const FoleySpeech *speech);

/**
 * Adds a node under another, or with the zero id as a root.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_add_node(
    FoleyEngine *engine, FoleyNodeId parent, const FoleyTransform *local, FoleyNodeId *out);

/**
 * Removes a node with all under it. Its loops stop, and its character ends.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_remove_node(FoleyEngine *engine, FoleyNodeId node);

/**
 * Moves a node under another, or with the zero id makes it a root.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_set_parent(FoleyEngine *engine, FoleyNodeId node, FoleyNodeId parent);

/**
 * Sets a node's transform from its parent.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_set_local(
    FoleyEngine *engine, FoleyNodeId node, const FoleyTransform *local);

/**
 * Sets the transforms of many nodes.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_set_locals(
    FoleyEngine *engine, const FoleyNodeId *nodes, size_t node_stride, const FoleyTransform *locals,
    size_t local_stride, size_t count);

/**
 * A node's transform from its parent, as last set.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_local(FoleyEngine *engine, FoleyNodeId node, FoleyTransform *out);

/**
 * A node's transform in the world, as of the last present.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_world(FoleyEngine *engine, FoleyNodeId node, FoleyTransform *out);

/**
 * Writes the matrices of many nodes in the world, as of the last present.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_world_matrices(
    FoleyEngine *engine, const FoleyNodeId *nodes, size_t node_stride, FoleyMatrix *matrices,
    size_t matrix_stride, size_t count);

/**
 * Adds a group whose sounds are those on or under a bus, for a pause or slow motion.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_add_time_group(FoleyEngine *engine, FoleyBusId bus, FoleyTimeGroupId *out);

/**
 * Removes a group. Its bus goes back to normal speed.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_remove_time_group(FoleyEngine *engine, FoleyTimeGroupId group);

/**
 * Puts the characters on or under a node in a group, or with the zero id in their parent's.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_set_time_group(
    FoleyEngine *engine, FoleyNodeId node, FoleyTimeGroupId group);

/**
 * Sets how fast a group's time runs, 1/1,024 to 1,024.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_set_time_group_scale(
    FoleyEngine *engine, FoleyTimeGroupId group, float scale);

/**
 * Holds a group where it is, or lets it go on.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_set_time_group_paused(
    FoleyEngine *engine, FoleyTimeGroupId group, FoleyBool paused);

/**
 * Starts the inspector in place of any other, and prints its address. `options` may be NULL.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the caller destroys the inspector.
 */
FoleyResult foley_engine_inspect(
    FoleyEngine *engine, const FoleyInspectOptions *options, FoleyInspector **out);

/**
 * Starts the inspector for audio that was made alone.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the caller destroys the inspector.
 */
FoleyResult foley_audio_inspect(
    FoleyAudio *audio, const FoleyInspectOptions *options, FoleyInspector **out);

/**
 * Starts the inspector for animation that was made alone.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: the caller destroys the inspector.
 */
FoleyResult foley_animation_inspect(
    FoleyAnimation *animation, const FoleyInspectOptions *options, FoleyInspector **out);

/**
 * The page's address, with its token. It is empty if there is no server.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_inspector_url(
    const FoleyInspector *inspector, char *buffer, size_t capacity, size_t *out_length);

/**
 * Stops recording, or starts again. While it is stopped, it costs next to nothing.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_inspector_set_recording(const FoleyInspector *inspector, FoleyBool is_recording);

/**
 * Gives a bus that was made in code a name on the page.
 *
 * Thread: any number at once.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_inspector_name_bus(
    const FoleyInspector *inspector, FoleyBusId bus, const char *name);

/**
 * Saves the last minute to a file that `foley inspect` shows.
 *
 * Thread: any. It blocks.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_inspector_save_capture(const FoleyInspector *inspector, const char *path);

/**
 * Lets go of the handle. The inspector runs on for as long as what it inspects. NULL is no error.
 *
 * Thread: any, once no other call is using it.
 * Ownership: takes the inspector.
 */
FoleyResult foley_inspector_destroy(FoleyInspector *inspector);

/**
 * Makes an empty snapshot.
 *
 * Thread: any.
 * Ownership: the caller destroys it.
 */
FoleyResult foley_snapshot_create(FoleySnapshot **out);

/**
 * Destroys a snapshot. NULL is no error.
 *
 * Thread: any, once no other call is using it.
 * Ownership: takes the snapshot.
 */
FoleyResult foley_snapshot_destroy(FoleySnapshot *snapshot);

/**
 * Copies the time, every character and the time groups into a snapshot, which no other call may
 * be using. Nodes are the game's to put back, and sources run on.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_save(FoleyEngine *engine, FoleySnapshot *snapshot);

/**
 * Goes back to a snapshot. Step up to the present again before the next present. Those steps
 * raise their events again, but no cue on a marker sounds twice.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_restore(FoleyEngine *engine, const FoleySnapshot *snapshot);

/**
 * Whether the next step has been simulated before. The game should then hold back its own sounds.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_is_resimulating(FoleyEngine *engine, FoleyBool *out);

/**
 * As `foley_engine_save`, for animation that was made alone.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_save(FoleyAnimation *animation, FoleySnapshot *snapshot);

/**
 * As `foley_engine_restore`, for animation that was made alone.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_restore(FoleyAnimation *animation, const FoleySnapshot *snapshot);

/**
 * Writes a character's state as bytes that every later version reads, for a saved game. With
 * NULL and no capacity, it only says how many there are.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_save_character(
    FoleyAnimation *animation, FoleyCharacterId character, uint8_t *bytes, size_t capacity,
    size_t *out_count);

/**
 * Takes a character back to such bytes.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_restore_character(
    FoleyAnimation *animation, FoleyCharacterId character, const uint8_t *bytes, size_t count);

/**
 * Reads the engine's statistics.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_engine_stats(FoleyEngine *engine, FoleyEngineStats *stats);

/**
 * Reads the audio's statistics.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_audio_stats(FoleyAudio *audio, FoleyAudioStats *stats);

/**
 * Reads the animation's statistics.
 *
 * Thread: any, but one call at a time on an owner. An engine and its halves are one owner.
 * Ownership: it keeps no pointer, and gives none.
 */
FoleyResult foley_animation_stats(FoleyAnimation *animation, FoleyAnimationStats *stats);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FOLEY_H */
