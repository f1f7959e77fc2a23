cmake_minimum_required(VERSION 3.16)
project(foley_samples C CXX)
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)

find_package(foley 0.1 REQUIRED)
add_executable(play_event play_event.c)
target_link_libraries(play_event PRIVATE foley::foley)

find_package(SDL2 2.0.18 QUIET)
if(SDL2_FOUND)
    add_executable(walker walker.cpp)
    target_link_libraries(walker PRIVATE foley::static SDL2::SDL2)
endif()
