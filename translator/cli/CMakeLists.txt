if(NOT DRAGOMAN_LAYER)
    return()
endif()

find_package(CLI11 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(dragoman_command ${sources})
target_link_libraries(dragoman_command PRIVATE dragoman_cache dragoman_device dragoman_ir CLI11::CLI11 ${CMAKE_DL_LIBS})
file(READ explain.html page)
file(CONFIGURE OUTPUT explain.html.inc CONTENT [[R"html(@page@)html"]] @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS explain.html)
target_include_directories(dragoman_command PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
dragoman_warnings(dragoman_command)
file(RELATIVE_PATH data_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
target_compile_definitions(dragoman_command PRIVATE DRAGOMAN_DATA_FOLDER="${data_folder}" DRAGOMAN_VERSION="${PROJECT_VERSION}")
# Parsing a command line takes no time, and optimising the parser takes half a minute.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
set_property(SOURCE system.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)  # for the macros of windows.h
set_target_properties(dragoman_command PROPERTIES UNITY_BUILD ${DRAGOMAN_UNITY} UNITY_BUILD_BATCH_SIZE 0)
set_target_properties(dragoman_command PROPERTIES OUTPUT_NAME dragoman
                      RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}>)
