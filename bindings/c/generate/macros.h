
/** A value for a FoleyOptional field: `.volume = FOLEY_SOME(0.5f)` or `.at = FOLEY_SOME({1, 2, 3})`. */
#define FOLEY_SOME(...) {1, __VA_ARGS__}

/** Initialises a FoleyTransform that changes nothing. */
#define FOLEY_IDENTITY {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}
