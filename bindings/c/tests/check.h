/* What the C tests share. A check that fails ends the program. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include <foley.h>

static inline void check_that(int holds, const char *what, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s\nThe last error was: %s\n", file, line, what,
                foley_last_error());
        exit(1);
    }
}

#define CHECK(...) check_that((__VA_ARGS__) != 0, #__VA_ARGS__, __FILE__, __LINE__)
#define OK(...) CHECK((__VA_ARGS__) == FOLEY_OK)
#define FAILS(code, ...) CHECK((__VA_ARGS__) == FOLEY_ERROR_##code)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The path lasts until the next call. */
static inline const char *path_in(const char *folder, const char *name) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

#endif
