find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Vulkan REQUIRED)
get_property(rooms GLOBAL PROPERTY DRAGOMAN_ROOMS)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC ${rooms} Vulkan::Vulkan GTest::gmock)
target_precompile_headers(test_support PRIVATE <gmock/gmock.h> <vulkan/vulkan_core.h> <fmt/format.h> <span> <bit> <cmath>)
set_property(SOURCE support/blobs.cpp PROPERTY COMPILE_DEFINITIONS
             SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}")

# The tests wait for the driver, not for their own code, and compile twice as fast unoptimised.
function(dragoman_test_options target)
    dragoman_warnings(${target})
    target_compile_options(${target} PRIVATE -O0)
    set_property(TARGET ${target} PROPERTY POSITION_INDEPENDENT_CODE OFF)
endfunction()
dragoman_test_options(test_support)

function(dragoman_test name)
    add_executable(test_${name} ${ARGN})
    target_link_libraries(test_${name} PRIVATE test_support GTest::gmock_main)
    target_precompile_headers(test_${name} REUSE_FROM test_support)
    dragoman_test_options(test_${name})
    add_dependencies(test_${name} dragoman_layer)
    add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1)
endfunction()

# A folder of C++ files is the program test_FOLDER, unless it has a CMakeLists.txt of its own.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders support)
foreach(folder IN LISTS folders)
    if(NOT IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
        continue()
    endif()
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    elseif(sources)
        dragoman_test(${folder} ${sources})
    endif()
endforeach()
# These run the command.
foreach(name IN ITEMS api cli gcn layer maxwell)
    add_dependencies(test_${name} dragoman_command)
endforeach()

# Lavapipe with subgroups of 4 and of 16.
foreach(bits IN ITEMS 128 512)
    add_test(NAME waves_${bits} COMMAND test_waves --gtest_brief=1 --gtest_filter=RandomWaves.*)
    set_property(TEST waves_${bits} PROPERTY ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=${bits})
endforeach()

# A front end sees no pass: with its own include paths, a file that includes one does not compile.
file(GENERATE OUTPUT includes_a_pass.cpp CONTENT "#include \"ir/front_end.hpp\"\n#include \"passes/passes.hpp\"\n")
foreach(guest IN ITEMS maxwell gcn dxil)
    add_test(NAME wall_${guest} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -E -o ${guest}.ii includes_a_pass.cpp
             "-I$<JOIN:$<TARGET_PROPERTY:dragoman_${guest},INCLUDE_DIRECTORIES>,;-I>" COMMAND_EXPAND_LISTS)
    set_property(TEST wall_${guest} PROPERTY PASS_REGULAR_EXPRESSION "error: '?passes/passes.hpp")
endforeach()
