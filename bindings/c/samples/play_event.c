/* Plays one of a bank's events on the speakers: play_event assets/level.toml reload */
#ifdef _WIN32
#include <windows.h>
#else
#define _POSIX_C_SOURCE 199309L
#include <time.h>
#endif
#include <stdio.h>

#include <foley.h>

static void wait_a_frame(void) {
#ifdef _WIN32
    Sleep(16);
#else
    const struct timespec frame = {0, 16000000};
    nanosleep(&frame, NULL);
#endif
}

static int play(const char *bank_path, const char *event) {
    FoleyAudio *audio = NULL;
    FoleyBank *bank = NULL;
    FoleyCue cue = {.size = sizeof cue, .event = event};
    FoleySourceId source;
    FoleySourceInfo info = {.size = sizeof info};

    const int failed = foley_audio_create(FOLEY_VERSION, NULL, &audio, NULL) ||
                       foley_bank_load(bank_path, NULL, &bank) ||
                       foley_audio_add_bank(audio, bank, NULL) ||
                       foley_audio_play(audio, &cue, &source);
    if (failed) {
        fprintf(stderr, "%s\n", foley_last_error());
    }
    /* A source's id goes stale when it ends. Half a second more lets the reverb ring out. */
    for (int frames_left = 30; !failed && frames_left > 0;) {
        foley_audio_update(audio, 1.0 / 60);
        wait_a_frame();
        frames_left -= foley_audio_source_info(audio, source, &info) != FOLEY_OK;
    }
    foley_bank_destroy(bank);
    foley_audio_destroy(audio);
    return failed;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: play_event BANK EVENT\n");
        return 2;
    }
#ifdef _WIN32
    /* foley takes UTF-8, and Windows gives main its arguments in an older code page. */
    static char utf8[2][4096];
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &argc);
    for (int at = 0; at < 2; at++) {
        WideCharToMultiByte(CP_UTF8, 0, wide[at + 1], -1, utf8[at], sizeof utf8[at], NULL, NULL);
        argv[at + 1] = utf8[at];
    }
    LocalFree(wide);
#endif
    return play(argv[1], argv[2]);
}
