# fake_i915.c is built by scripts/on-chip, which has the headers for it.
add_library(strict_driver MODULE strict_driver.cpp)
target_link_libraries(strict_driver PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
set_property(TARGET strict_driver PROPERTY CXX_VISIBILITY_PRESET default)
dragoman_warnings(strict_driver)
set(strict ${CMAKE_CURRENT_BINARY_DIR}/strict.json)
file(GENERATE OUTPUT ${strict} CONTENT
     [[{"file_format_version": "1.0.0", "ICD": {"library_path": "$<TARGET_FILE:strict_driver>", "api_version": "1.3.230"}}]])

dragoman_test(drivers strict.cpp)
add_dependencies(test_drivers strict_driver)
set_property(TEST drivers PROPERTY ENVIRONMENT VK_DRIVER_FILES=${strict})
