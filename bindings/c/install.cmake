# Builds the C library and installs it, on any system:
#
#     cmake -DPREFIX=where -P bindings/c/install.cmake
#
# -DFEATURES="device fbx" chooses Cargo features in place of the default, which is "device".
# -DTARGET= and -DPROFILE= choose a Rust target and a Cargo profile.
cmake_minimum_required(VERSION 3.19)

if(NOT PREFIX)
    message(FATAL_ERROR "usage: cmake -DPREFIX=where -P ${CMAKE_CURRENT_LIST_FILE}")
endif()
get_filename_component(PREFIX "${PREFIX}" ABSOLUTE)
set(here "${CMAKE_CURRENT_LIST_DIR}")
if(NOT PROFILE)
    set(PROFILE release)
endif()
set(flags --profile "${PROFILE}")
if(NOT "${TARGET}" STREQUAL "")
    list(APPEND flags --target "${TARGET}")
endif()
if(DEFINED FEATURES)
    list(APPEND flags --no-default-features "--features=${FEATURES}")
endif()

# Cargo's messages name the files that it made, and the system libraries that the static one needs.
execute_process(
    COMMAND cargo rustc --lib --manifest-path "${here}/Cargo.toml" ${flags} --message-format json
            -- --print native-static-libs
    OUTPUT_VARIABLE messages
    RESULT_VARIABLE status)
if(NOT status EQUAL 0)
    message(FATAL_ERROR "cargo failed: ${status}. `cargo build` in ${here} shows why.")
endif()
string(REGEX MATCH "\"message\":\"native-static-libs: ([^\"]*)\"" found "${messages}")
set(FOLEY_SYSTEM_LIBS "${CMAKE_MATCH_1}")
string(REGEX MATCH "[^\n]*\"crate_types\":\\[\"cdylib\"[^\n]*\"name\":\"foley_c\"[^\n]*\"filenames\"[^\n]*"
       artifact "${messages}")
string(JSON package GET "${artifact}" package_id)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+$" FOLEY_VERSION "${package}")

string(JSON count LENGTH "${artifact}" filenames)
math(EXPR last "${count} - 1")
foreach(index RANGE ${last})
    string(JSON path GET "${artifact}" filenames ${index})
    get_filename_component(name "${path}" NAME)
    set(folder lib)
    if(name MATCHES "\\.dll$")
        set(folder bin)
        set(FOLEY_SHARED "bin/${name}")
    elseif(name MATCHES "\\.(so|dylib)$")
        set(FOLEY_SHARED "lib/${name}")
    elseif(name MATCHES "\\.dll\\.(a|lib)$")
        set(FOLEY_IMPORT "lib/${name}")
    elseif(name MATCHES "\\.(a|lib)$")
        set(FOLEY_STATIC "lib/${name}")
    else()
        continue()
    endif()
    file(INSTALL "${path}" DESTINATION "${PREFIX}/${folder}")
endforeach()

file(INSTALL "${here}/include/" DESTINATION "${PREFIX}/include")
file(INSTALL "${here}/../../LICENSE-MIT" "${here}/../../LICENSE-APACHE" DESTINATION "${PREFIX}/share/foley")
foreach(name foley-config.cmake foley-config-version.cmake)
    configure_file("${here}/cmake/${name}.in" "${PREFIX}/lib/cmake/foley/${name}" @ONLY)
endforeach()
configure_file("${here}/cmake/foley.pc.in" "${PREFIX}/lib/pkgconfig/foley.pc" @ONLY)
