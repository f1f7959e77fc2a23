// The C++ header destroys each thing once, which the leak checker judges.
#include <utility>
#include <vector>

#include <foley.hpp>

#include "check.h"

int main() {
    const float sample = 0.5F;
    std::vector<foley::Sound> sounds;
    foley::Sound sound;
    for (int turn = 0; turn < 5; turn++) {
        foley::check(foley_sound_from_samples(8000, 1, &sample, 1, sound.out()));
        foley::check(foley_sound_from_samples(48000, 1, &sample, 1, sound.out()));
        sounds.emplace_back(sound.release());
    }
    sounds[0] = std::move(sounds[1]);
    CHECK(sound.get() == nullptr && sounds[1].get() == nullptr);
    auto info = foley::sized<FoleySoundInfo>();
    OK(foley_sound_info(sounds[0], &info));
    CHECK(info.rate_hz == 48000);
    try {
        foley::check(foley_sound_load("missing.wav", nullptr, sound.out()));
    } catch (const foley::Error &error) {
        CHECK(error.code() == FOLEY_ERROR_IO && std::string(error.what()).find("missing.wav") == 0);
        return 0;
    }
    return 1;
}
