set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

option(DRAGOMAN_WERROR "Treat warnings in Dragoman's source as errors, as the presets do" OFF)
option(DRAGOMAN_UNITY "Compile each room as one file, which builds faster from scratch and runs faster" ON)

function(dragoman_warnings target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wno-missing-field-initializers
                                             $<$<CXX_COMPILER_ID:Clang>:-Wno-sign-conversion>  # as GCC has it
                                             # libstdc++ 12's stable_sort calls what it has deprecated itself.
                                             $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
                                             $<$<BOOL:${DRAGOMAN_WERROR}>:-Werror>)
endfunction()

# Makes the current folder the library dragoman_NAME. Its headers are "NAME/file.hpp", and only to targets that link it,
# so an include across a wall does not compile.
function(dragoman_room name)
    set(door ${PROJECT_BINARY_DIR}/rooms/${name})
    file(MAKE_DIRECTORY ${door})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${door}/${name} SYMBOLIC COPY_ON_ERROR)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_library(dragoman_${name} STATIC ${sources})
    target_include_directories(dragoman_${name} PUBLIC ${door})
    target_link_libraries(dragoman_${name} ${ARGN})
    dragoman_warnings(dragoman_${name})
    set_target_properties(dragoman_${name} PROPERTIES UNITY_BUILD ${DRAGOMAN_UNITY} UNITY_BUILD_BATCH_SIZE 0)
    set_property(GLOBAL APPEND PROPERTY DRAGOMAN_ROOMS dragoman_${name})
endfunction()

# Passes a flag on if the linker has it.
include(CheckLinkerFlag)
function(dragoman_link_flag target flag)
    string(REGEX REPLACE "=.*" "" name ${flag})
    string(MAKE_C_IDENTIFIER DRAGOMAN_HAS_${name} has_it)
    check_linker_flag(CXX ${flag} ${has_it})
    if(${has_it})
        target_link_options(${target} PRIVATE ${flag})
    endif()
endfunction()

# Lets a shared library export what the version script `map` lists, and nothing of what it links.
function(dragoman_exports target map)
    dragoman_link_flag(${target} LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${map})
    dragoman_link_flag(${target} LINKER:--gc-sections)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${map})
endfunction()
