add_library(mock_driver MODULE mock/driver.cpp)
target_link_libraries(mock_driver PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
target_include_directories(mock_driver PRIVATE ${PROJECT_SOURCE_DIR}/translator)
set_property(TARGET mock_driver PROPERTY CXX_VISIBILITY_PRESET default)
dragoman_warnings(mock_driver)
file(GENERATE OUTPUT mock.json CONTENT
     [[{"file_format_version": "1.0.0", "ICD": {"library_path": "$<TARGET_FILE:mock_driver>", "api_version": "1.3.230"}}]])

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
dragoman_test(layer ${sources} ../gcn/wave.cpp)
add_dependencies(test_layer mock_driver)
set_property(TARGET test_layer PROPERTY RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
