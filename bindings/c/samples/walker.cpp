// A small game on SDL2: walk over the coins. Each footstep sounds at the foot, on its own sample.
//
//     walker ASSETS                   The arrow keys steer and run, and the space bar jumps.
//     walker ASSETS SCREENSHOT.bmp    Plays itself for four seconds, and saves the last frame.
#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include <foley.hpp>

namespace {

using foley::check;
using foley::sized;

constexpr int width = 960;
constexpr int height = 540;
constexpr float eye_height = 1.7F;
constexpr float eye_distance = 4.0F;

struct Controls {
    float speed;
    float turn;
    bool jumps;
};

struct Mesh {
    std::vector<uint32_t> indices;
    std::vector<FoleyVec3> positions;
    std::vector<FoleyVec3> normals;
    std::vector<std::array<float, 4>> colors;
};

struct Game {
    foley::Engine engine;
    foley::Mixer mixer;
    FoleyAudio *audio = nullptr;
    FoleyAnimation *animation = nullptr;
    FoleyCharacterId hero{};
    FoleyNodeId node{};
    FoleyParamId speed{};
    FoleyTriggerId jump{};
    FoleyMarkerId step{};
    std::vector<Mesh> meshes;

    FoleyVec3 place{-2, 0, 0};
    float heading = 1.0F;
    std::vector<FoleyVec3> coins{{0, 0, 1.3F}, {3, 0, -1}, {-1, 0, -3}, {4, 0, -5}};
    std::vector<FoleyVec3> footprints;
};

void load_meshes(Game &game, const FoleyModel *model) {
    auto counts = sized<FoleyModelInfo>();
    check(foley_model_info(model, &counts));
    for (uint32_t at = 0; at < counts.meshes; at++) {
        auto info = sized<FoleyMeshInfo>();
        check(foley_model_mesh_info(model, at, &info));
        const std::vector<FoleyVec3> room(info.vertices);
        Mesh mesh{std::vector<uint32_t>(info.indices), room, room, {}};
        mesh.colors.resize(info.vertices);
        check(foley_animation_read_mesh(game.animation, model, at, FOLEY_MESH_LIST_COLORS,
                                        mesh.colors.data(), 0, mesh.colors.size()));
        check(foley_animation_read_mesh(game.animation, model, at, FOLEY_MESH_LIST_INDICES,
                                        mesh.indices.data(), 0, mesh.indices.size()));
        game.meshes.push_back(mesh);
    }
}

void load(Game &game, const std::string &assets) {
    auto config = sized<FoleyConfig>();
    config.output = FOLEY_OUTPUT_DETACHED;
    config.rate_hz = 48000;
    config.channels = 2;
    check(foley_engine_create(FOLEY_VERSION, &config, game.engine.out(), game.mixer.out()));
    check(foley_engine_audio(game.engine, &game.audio));
    check(foley_engine_animation(game.engine, &game.animation));

    // The engine shares what it needs of these, so they can go at the end of this function.
    foley::Bank bank;
    foley::Model model;
    foley::Controller controller;
    auto options = sized<FoleyModelOptions>();
    options.meshes = 1;
    check(foley_bank_load((assets + "/level.toml").c_str(), nullptr, bank.out()));
    check(foley_model_load((assets + "/humanoid.glb").c_str(), &options, model.out()));
    check(foley_controller_load((assets + "/humanoid.toml").c_str(), nullptr, model,
                                controller.out()));
    check(foley_controller_param(controller, "speed", &game.speed));
    check(foley_controller_trigger(controller, "jump", &game.jump));
    check(foley_controller_marker(controller, "step", &game.step));
    load_meshes(game, model);

    const FoleyTransform origin = FOLEY_IDENTITY;
    auto footstep = sized<FoleyCue>();
    footstep.event = "footstep";
    check(foley_audio_add_bank(game.audio, bank, nullptr));
    check(foley_engine_spawn(game.engine, controller, &origin, &game.hero));
    check(foley_engine_node_of(game.engine, game.hero, &game.node));
    check(foley_engine_on_marker(game.engine, game.hero, game.step, &footstep));
}

FoleyVec3 eye_of(const Game &game) {
    return {game.place.x - 0.5F, eye_height, game.place.z + eye_distance};
}

void collect_coins(Game &game) {
    const auto coin = std::find_if(game.coins.begin(), game.coins.end(), [&](const FoleyVec3 &it) {
        return std::hypot(it.x - game.place.x, it.z - game.place.z) < 0.4F;
    });
    if (coin != game.coins.end()) {
        auto click = sized<FoleyCue>();
        click.event = "click";
        click.at = FOLEY_SOME(*coin);
        check(foley_audio_play(game.audio, &click, nullptr));
        game.coins.erase(coin);
    }
}

void leave_footprints(Game &game) {
    std::array<FoleyEvent, 16> events;
    for (size_t count = events.size(); count == events.size();) {
        check(foley_engine_drain_events(game.engine, events.data(), sizeof(FoleyEvent),
                                        events.size(), &count));
        for (size_t at = 0; at < count; at++) {
            const FoleyEvent &event = events.at(at);
            if (event.kind == FOLEY_EVENT_KIND_MARKER && event.marker.bits == game.step.bits) {
                FoleyVec3 foot{};
                check(foley_animation_world_positions(game.animation, event.joint, &event.character,
                                                      0, &foot, 0, 1));
                game.footprints.push_back({foot.x, 0, foot.z});
            }
        }
    }
}

void update(Game &game, Controls controls, float dt) {
    // The controller smooths the speed, and the hero moves as fast as its legs then go.
    double speed = 0;
    check(foley_animation_set_float(game.animation, game.hero, game.speed, controls.speed));
    check(foley_animation_param(game.animation, game.hero, game.speed, &speed));
    if (controls.jumps) {
        check(foley_animation_trigger(game.animation, game.hero, game.jump));
    }
    game.heading += controls.turn * dt;
    game.place.x += std::sin(game.heading) * static_cast<float>(speed) * dt;
    game.place.z += std::cos(game.heading) * static_cast<float>(speed) * dt;
    collect_coins(game);

    const float half = game.heading / 2;
    const FoleyTransform hero{game.place, {0, std::sin(half), 0, std::cos(half)}, {1, 1, 1}};
    const FoleyTransform ears{eye_of(game), {0, 0, 0, 1}, {1, 1, 1}};
    check(foley_engine_set_local(game.engine, game.node, &hero));
    check(foley_audio_set_listener(game.audio, 0, &ears));
    check(foley_engine_update(game.engine, dt));
    leave_footprints(game);
}

/// Flat triangles, drawn from the back to the front.
class Painter {
  public:
    explicit Painter(FoleyVec3 eye) : eye_(eye) {}

    void add(const std::array<FoleyVec3, 3> &corners, FoleyVec3 color, float behind = 0) {
        const auto byte = [](float linear) { return static_cast<Uint8>(255 * std::sqrt(linear)); };
        Triangle triangle{behind, {}};
        for (size_t at = 0; at < 3; at++) {
            const FoleyVec3 corner = corners.at(at);
            const float depth = eye_.z - corner.z;
            if (depth < 0.2F) {
                return;
            }
            const SDL_FPoint point{width * 0.5F + 760 * (corner.x - eye_.x) / depth,
                                   height * 0.2F - 760 * (corner.y - eye_.y) / depth};
            triangle.corners.at(at) = {
                point, {byte(color.x), byte(color.y), byte(color.z), 255}, {}};
            triangle.depth += depth;
        }
        triangles_.push_back(triangle);
    }

    void add_tile(FoleyVec3 middle, float radius, FoleyVec3 color, float behind) {
        const auto at = [&](float x, float z) {
            return FoleyVec3{middle.x + x * radius, 0, middle.z + z * radius};
        };
        add({{at(-1, -1), at(1, -1), at(1, 1)}}, color, behind);
        add({{at(-1, -1), at(1, 1), at(-1, 1)}}, color, behind);
    }

    void paint(SDL_Renderer *renderer) {
        std::sort(triangles_.begin(), triangles_.end(),
                  [](const Triangle &a, const Triangle &b) { return a.depth > b.depth; });
        for (const Triangle &triangle : triangles_) {
            SDL_RenderGeometry(renderer, nullptr, triangle.corners.data(), 3, nullptr, 0);
        }
    }

  private:
    struct Triangle {
        float depth;
        std::array<SDL_Vertex, 3> corners;
    };
    FoleyVec3 eye_;
    std::vector<Triangle> triangles_;
};

void add_hero(Game &game, Painter &painter) {
    const float sine = std::sin(game.heading);
    const float cosine = std::cos(game.heading);
    const auto turned = [&](FoleyVec3 it) {
        return FoleyVec3{cosine * it.x + sine * it.z, it.y, cosine * it.z - sine * it.x};
    };
    for (uint32_t at = 0; at < game.meshes.size(); at++) {
        Mesh &mesh = game.meshes[at];
        check(foley_animation_deform(game.animation, game.hero, at, mesh.positions.data(),
                                     mesh.normals.data(), 0, mesh.positions.size()));
        const auto corner = [&](size_t index) {
            const FoleyVec3 it = turned(mesh.positions[mesh.indices[index]]);
            return FoleyVec3{it.x + game.place.x, it.y, it.z + game.place.z};
        };
        for (size_t first = 0; first < mesh.indices.size(); first += 3) {
            const FoleyVec3 normal = turned(mesh.normals[mesh.indices[first]]);
            const float lit = 0.2F + 0.8F * std::max(0.0F, 0.6F * normal.y + 0.8F * normal.z);
            const auto &color = mesh.colors[mesh.indices[first]];
            painter.add({{corner(first), corner(first + 1), corner(first + 2)}},
                        {color[0] * lit, color[1] * lit, color[2] * lit});
        }
    }
}

void draw(Game &game, SDL_Renderer *renderer) {
    Painter painter(eye_of(game));
    for (int x = -12; x <= 12; x++) {
        for (int z = -12; z <= 6; z++) {
            const float grey = (x + z) % 2 == 0 ? 0.16F : 0.2F;
            const FoleyVec3 middle{static_cast<float>(x), 0, static_cast<float>(z)};
            painter.add_tile(middle, 0.5F, {grey, grey, grey}, 2000);
        }
    }
    for (const FoleyVec3 &footprint : game.footprints) {
        painter.add_tile(footprint, 0.07F, {0.02F, 0.02F, 0.03F}, 1000);
    }
    for (const FoleyVec3 &coin : game.coins) {
        painter.add_tile(coin, 0.15F, {1, 0.6F, 0.02F}, 1000);
    }
    add_hero(game, painter);
    SDL_SetRenderDrawColor(renderer, 150, 190, 225, 255);
    SDL_RenderClear(renderer);
    painter.paint(renderer);
}

void require(bool succeeded) {
    if (!succeeded) {
        throw std::runtime_error(SDL_GetError());
    }
}

void SDLCALL fill_speakers(void *mixer, Uint8 *bytes, int count) {
    foley_mixer_render(static_cast<FoleyMixer *>(mixer), reinterpret_cast<float *>(bytes),
                       static_cast<size_t>(count) / sizeof(float));
}

/// SDL's callback, which must stop before the mixer is destroyed.
class Speakers {
  public:
    explicit Speakers(FoleyMixer *mixer) {
        SDL_AudioSpec format{};
        format.freq = 48000;
        format.format = AUDIO_F32SYS;
        format.channels = 2;
        format.samples = 512;
        format.callback = fill_speakers;
        format.userdata = mixer;
        check(foley_mixer_set_output_latency(mixer, 512.0 / 48000));
        device_ = SDL_OpenAudioDevice(nullptr, 0, &format, nullptr, 0);
        require(device_ != 0);
        SDL_PauseAudioDevice(device_, 0);
    }
    Speakers(const Speakers &) = delete;
    Speakers &operator=(const Speakers &) = delete;
    ~Speakers() { SDL_CloseAudioDevice(device_); }

  private:
    SDL_AudioDeviceID device_ = 0;
};

Controls read_keys() {
    const Uint8 *keys = SDL_GetKeyboardState(nullptr);
    const auto held = [&](SDL_Scancode key) { return static_cast<float>(keys[key]); };
    return {1.2F + 2.1F * held(SDL_SCANCODE_UP) - 1.2F * held(SDL_SCANCODE_DOWN),
            2.5F * (held(SDL_SCANCODE_LEFT) - held(SDL_SCANCODE_RIGHT)),
            keys[SDL_SCANCODE_SPACE] != 0};
}

void save_screenshot(SDL_Renderer *renderer, const char *path) {
    const std::unique_ptr<SDL_Surface, void (*)(SDL_Surface *)> picture(
        SDL_CreateRGBSurfaceWithFormat(0, width, height, 24, SDL_PIXELFORMAT_BGR24),
        SDL_FreeSurface);
    require(picture != nullptr);
    require(SDL_RenderReadPixels(renderer, nullptr, SDL_PIXELFORMAT_BGR24, picture->pixels,
                                 picture->pitch) == 0);
    require(SDL_SaveBMP(picture.get(), path) == 0);
}

void play(const std::string &assets, const char *screenshot) {
    SDL_Window *window = nullptr;
    SDL_Renderer *renderer = nullptr;
    require(SDL_Init(SDL_INIT_VIDEO | SDL_INIT_AUDIO) == 0);
    require(SDL_CreateWindowAndRenderer(width, height, 0, &window, &renderer) == 0);
    Game game;
    load(game, assets);
    const Speakers speakers(game.mixer);

    float played = 0;
    for (Uint64 before = SDL_GetTicks64(); SDL_QuitRequested() == SDL_FALSE;) {
        SDL_FlushEvents(SDL_KEYDOWN, SDL_LASTEVENT);
        const Uint64 now = SDL_GetTicks64();
        const float dt = std::min(static_cast<float>(now - before) / 1000, 0.1F);
        before = now;
        played += dt;
        update(game, screenshot != nullptr ? Controls{1.2F, 0, false} : read_keys(), dt);
        draw(game, renderer);
        if (screenshot != nullptr && played >= 4) {
            save_screenshot(renderer, screenshot);
            break;
        }
        SDL_RenderPresent(renderer);
        SDL_Delay(8);
    }
    std::printf("%zu steps, and %zu coins left\n", game.footprints.size(), game.coins.size());
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 2 && argc != 3) {
        std::fprintf(stderr, "usage: walker ASSETS [SCREENSHOT.bmp]\n");
        return 2;
    }
    int status = 0;
    try {
        play(argv[1], argv[2]);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        status = 1;
    }
    SDL_Quit();
    return status;
}
