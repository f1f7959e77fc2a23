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
