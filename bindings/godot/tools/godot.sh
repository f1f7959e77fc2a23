# shellcheck shell=bash
# Sourced after scripts/system.sh. Gets a Godot for the rig, the benchmark and the game.

# Sets $godot and $godot_template to Debian testing's editor and release template, which it unpacks
# under target/ with their own libraries. No stable Debian has Godot 4.6.
need_godot() {
    # shellcheck disable=SC2154 # system.sh sets it.
    local root=$project/target/godot mirror loader program
    godot=$root/editor godot_template=$root/template
    export GODOT_SILENCE_ROOT_WARNING=1
    [[ -x $godot && -x $godot_template ]] && return
    need_packages patchelf debian-archive-keyring

    mkdir -p "$root"
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$')
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" >"$root/sources.list"
    # With nothing said to be installed, apt fetches every library, down to libc.
    cat >"$root/apt.conf" <<END
Dir::Etc::SourceList "$root/sources.list";
Dir::Etc::SourceParts "-";
Dir::State::Status "/dev/null";
END
    APT_CONFIG=$root/apt.conf unpack_packages "$root" godot godot-template-release \
        libgl1 libgl1-mesa-dri libxcursor1 libxi6 libxinerama1 libxkbcommon0 libxrandr2

    loader=$(find "$root/usr/lib" -mindepth 2 -maxdepth 2 -name 'ld-linux*' -print -quit)
    # Their own search paths would hide ours.
    find "${loader%/*}" -maxdepth 1 -type f \( -name 'libpulse*' -o -name 'libLLVM*' \) -exec patchelf --remove-rpath {} \;
    cp "$root/usr/bin/godot" "$godot.new"
    cp "$(find "$root/usr" -type f -executable -name '*template*release*' -print -quit)" "$godot_template.new"
    for program in "$godot" "$godot_template"; do
        patchelf --set-interpreter "$loader" --force-rpath --set-rpath "${loader%/*}:${loader%/*}/pulseaudio" "$program.new"
        mv "$program.new" "$program"
    done
}

# Copies the game, and the assets that it uses, into the project at $1.
copy_godot_game() {
    mkdir -p "$1/assets"
    cp -r "$project/bindings/godot/game/." "$1"
    cp -r "$project"/assets/{arena.toml,hero.glb,humanoid.glb,humanoid.toml,level.toml,sounds} "$1/assets"
}

# Lets the project at $1 be exported as "Linux".
add_export_preset() {
    cat >"$1/export_presets.cfg" <<END
[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/release="$godot_template"
END
}
