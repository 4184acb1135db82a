if(NOT DRAGOMAN_LAYER)
    return()
endif()

find_package(CLI11 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(dragoman_command ${sources})
target_link_libraries(dragoman_command PRIVATE dragoman_cache CLI11::CLI11)
dragoman_warnings(dragoman_command)
file(RELATIVE_PATH data_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
set_property(SOURCE run.cpp PROPERTY COMPILE_DEFINITIONS DRAGOMAN_DATA_FOLDER="${data_folder}")
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS DRAGOMAN_VERSION="${PROJECT_VERSION}")
# Parsing a command line takes no time, and optimising the parser takes half a minute.
set_property(SOURCE main.cpp PROPERTY COMPILE_OPTIONS -O0)
set_target_properties(dragoman_command PROPERTIES OUTPUT_NAME dragoman
                      RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}>)
