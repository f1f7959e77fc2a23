// Ownership for foley.h, in C++11. MIT or Apache-2.0, at your choice.
//
// Each owner destroys what it holds, and converts to the pointer that the C functions take.

#ifndef FOLEY_HPP
#define FOLEY_HPP

#include <stdexcept>

#include "foley.h"

namespace foley {

/// A call that failed, with the library's message.
class Error : public std::runtime_error {
  public:
    explicit Error(FoleyResult code) : std::runtime_error(foley_last_error()), code_(code) {}
    FoleyResult code() const noexcept { return code_; }

  private:
    FoleyResult code_;
};

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
/// Throws unless a call succeeded. A game that is built without exceptions reads the codes itself.
inline void check(FoleyResult result) {
    if (result != FOLEY_OK) {
        throw Error(result);
    }
}
#endif

/// A struct that starts with its size, with every other field at its default.
template <class Struct> Struct sized() noexcept {
    Struct value{};
    value.size = sizeof value;
    return value;
}

/// Holds one of foley's opaque structs. It can be moved, and not copied.
template <class Opaque, FoleyResult (*Destroy)(Opaque *)> class Owner {
  public:
    Owner() noexcept = default;
    explicit Owner(Opaque *pointer) noexcept : pointer_(pointer) {}
    Owner(const Owner &) = delete;
    Owner(Owner &&other) noexcept : pointer_(other.release()) {}
    Owner &operator=(const Owner &) = delete;
    Owner &operator=(Owner &&other) noexcept {
        reset(other.release());
        return *this;
    }
    ~Owner() { reset(); }

    Opaque *get() const noexcept { return pointer_; }
    operator Opaque *() const & noexcept { return pointer_; }
    /// The pointer of a temporary would dangle.
    operator Opaque *() const && = delete;

    /// Empties it, and gives the place for a function to put a new one.
    Opaque **out() noexcept {
        reset();
        return &pointer_;
    }

    /// Hands it over to the caller, who must destroy it.
    Opaque *release() noexcept {
        Opaque *const pointer = pointer_;
        pointer_ = nullptr;
        return pointer;
    }

    void reset(Opaque *pointer = nullptr) noexcept {
        Destroy(pointer_);
        pointer_ = pointer;
    }

  private:
    Opaque *pointer_ = nullptr;
};

// The halves of an engine are the engine's, so keep those as plain pointers.
using Engine = Owner<FoleyEngine, foley_engine_destroy>;
using Audio = Owner<FoleyAudio, foley_audio_destroy>;
using Animation = Owner<FoleyAnimation, foley_animation_destroy>;
using Mixer = Owner<FoleyMixer, foley_mixer_destroy>;
using Workers = Owner<FoleyWorkers, foley_workers_destroy>;
using Files = Owner<FoleyFiles, foley_files_destroy>;
using Sound = Owner<FoleySound, foley_sound_destroy>;
using Bank = Owner<FoleyBank, foley_bank_destroy>;
using Geometry = Owner<FoleyGeometry, foley_geometry_destroy>;
using Model = Owner<FoleyModel, foley_model_destroy>;
using Controller = Owner<FoleyController, foley_controller_destroy>;
using Speech = Owner<FoleySpeech, foley_speech_destroy>;
using Snapshot = Owner<FoleySnapshot, foley_snapshot_destroy>;
using Inspector = Owner<FoleyInspector, foley_inspector_destroy>;

} // namespace foley

#endif // FOLEY_HPP
