# shellcheck shell=bash
# Sourced by the other scripts: finds the project, and gets the system packages that they need.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
project=$PWD

# Whether the command in $2 may change the system to get $1. At a terminal it asks. With nobody to
# ask, as in CI, it may. FOLEY_NO_INSTALL=1 forbids it everywhere.
may_install() {
    local answer
    echo "This needs $1, which \`$2\` installs." >&2
    if [[ ${FOLEY_NO_INSTALL:-0} != 0 ]]; then
        echo "FOLEY_NO_INSTALL is set, so nothing is installed." >&2
        return 1
    fi
    [[ -t 0 || -t 1 || -t 2 ]] || return 0
    { printf 'Run that now? [y/N] ' >/dev/tty && read -r answer </dev/tty; } || return 1
    [[ $answer == [yY]* ]]
}

# Installs whichever of the named Debian packages are missing. Fails, and says so, if it does not.
need_packages() {
    local package missing=() root=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [[ ${#missing[@]} -eq 0 ]] && return
    if [[ $EUID -ne 0 ]]; then
        # Ask for a password only where somebody can answer.
        if [[ -t 0 ]]; then root=(sudo); else root=(sudo -n); fi
    fi
    if command -v apt-get >/dev/null && may_install "${missing[*]}" "apt-get install ${missing[*]}"; then
        "${root[@]}" apt-get update -qq >&2 || true
        # Never at the price of a package that is there.
        "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove --no-install-recommends "${missing[@]}" >&2 && return
    fi
    echo "Did not install ${missing[*]}." >&2
    return 1
}

# Unpacks Debian packages into the folder $1, with whatever they need that the system lacks. It
# needs no root and changes nothing outside that folder, so it is the way to get a server.
unpack_packages() {
    local folder=$1 package
    shift
    [[ $(cat "$folder/unpacked" 2>/dev/null) == "$*" ]] && return
    echo "Unpacking $* into $folder" >&2
    local apt=(apt-get -qq -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt" -o Debug::NoLocking=1)
    mkdir -p "$folder"/apt/{lists,archives}/partial
    "${apt[@]}" update >&2 || return
    "${apt[@]}" install --yes --download-only --reinstall --no-install-recommends "$@" >&2 || return
    for package in "$folder"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$folder" || return
    done
    rm -r "$folder/apt"
    echo "$*" >"$folder/unpacked"
}

# Rust needs the system's linker.
need_linker() {
    [[ $OSTYPE != linux* ]] || command -v cc >/dev/null || need_packages gcc libc6-dev
}

# Whether the `device` feature can be built. On Linux it needs ALSA's headers.
can_build_device() {
    [[ $OSTYPE != linux* ]] || pkg-config --exists alsa 2>/dev/null || need_packages pkg-config libasound2-dev || {
        echo "Going on without the sound device." >&2
        return 1
    }
}

# Puts the oldest Rust that we support first on the path, with every target that the rigs need.
use_oldest_rust() {
    local version=1.94.0 toolchain=$project/target/cross/rust target packages
    if [[ ! -x $toolchain/bin/cargo ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "micromamba is not installed, so Rust $version cannot be fetched." >&2
            return 1
        fi
        packages=("rust=$version")
        for target in x86_64-pc-windows-msvc aarch64-apple-darwin wasm32-unknown-unknown aarch64-unknown-linux-gnu; do
            packages+=("rust-std-$target=$version")
        done
        micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge "${packages[@]}" >&2
    fi
    export PATH=$toolchain/bin:$PATH
}

# Runs a cargo command with the packages and features of scripts/test, so that rigs share its build.
cargo_as_tested() {
    local features=inspect,all-codecs,fbx,sofa,tracing,window,sheets
    if can_build_device; then features+=,cli; fi
    # The charts have no tests, and need not be built.
    cargo "$1" --workspace --exclude foley-scaling --no-default-features --features "$features" "${@:2}"
}

# Puts PulseAudio first on the path, and sets $pulse_modules and $pulse_libraries. It is unpacked,
# since installing it could take the place of the desktop's own server.
# shellcheck disable=SC2034 # The rigs read them.
use_private_pulseaudio() {
    local server=$project/target/pulseaudio
    unpack_packages "$server" pulseaudio pulseaudio-utils libasound2-plugins
    pulse_modules=$(dirname "$(find "$server" -name module-null-sink.so)")
    pulse_libraries=$(dirname "$(dirname "$(find "$server" -name libasound_module_pcm_pulse.so)")")
    export PATH=$server/usr/bin:$PATH
    export LD_LIBRARY_PATH=$pulse_libraries:$pulse_libraries/pulseaudio:$pulse_modules${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# Writes the blocks of language $2 in docs/$1.md to files named $3, a number from 1, and $4.
write_samples() {
    awk -v opening="\`\`\`$2" -v to="$3" -v ending="$4" '$0 == opening { file = to (++count) ending; next }
        /^```/ { file = "" } file { print > file }' "$project/docs/$1.md"
}
