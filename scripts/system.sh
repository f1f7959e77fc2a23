# shellcheck shell=bash
# Sourced by the other scripts: finds the project, and gets the system packages that they need.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
project=$PWD

# Installs whichever of the named Debian packages are missing. Fails, and says so, if it cannot.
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
    if command -v apt-get >/dev/null; then
        echo "Installing ${missing[*]}" >&2
        "${root[@]}" apt-get update -qq >&2 || true
        "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 && return
    fi
    echo "Could not install ${missing[*]}." >&2
    return 1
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
