cmake_minimum_required(VERSION 3.20)
project(consumer C)
find_package(BMOA 0.1 REQUIRED)
add_compile_options(-O2 -ffast-math -Werror)

add_executable(fast odometer.c)
target_link_libraries(fast PRIVATE BMOA::plugin)

add_executable(guarded odometer.c)
bmoa_apply_policy(guarded "my rules.policy")

add_executable(observed observed.c)
target_link_libraries(observed PRIVATE BMOA::runtime)

enable_testing()
bmoa_add_snapshot_test(gate TARGETS guarded DIR snapshots OPTIONS --function main)
