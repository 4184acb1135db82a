# The layer's Android branches, compiled against stand-ins for the two functions that it calls there.
set(android_sources ${PROJECT_SOURCE_DIR}/layer/messages.cpp ${PROJECT_SOURCE_DIR}/translator/cache/setting_sources.cpp)
set_property(SOURCE ${android_sources} PROPERTY COMPILE_DEFINITIONS __ANDROID__)
add_executable(test_android system.cpp ${android_sources} ${PROJECT_SOURCE_DIR}/translator/cache/files.cpp)
target_include_directories(test_android PRIVATE . ${PROJECT_SOURCE_DIR}/translator ${PROJECT_SOURCE_DIR}/layer)
target_link_libraries(test_android PRIVATE dragoman_base nlohmann_json::nlohmann_json Vulkan::Headers GTest::gmock_main)
dragoman_test_options(test_android)
add_test(NAME android COMMAND test_android --gtest_brief=1)
