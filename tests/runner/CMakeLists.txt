find_package(CLI11 REQUIRED)
add_executable(case_runner main.cpp names.cpp run.cpp statistics.cpp)
target_link_libraries(case_runner PRIVATE test_support CLI11::CLI11)
target_precompile_headers(case_runner REUSE_FROM test_support)
dragoman_test_options(case_runner)
add_dependencies(case_runner dragoman_layer)

find_package(Python3 REQUIRED)
foreach(folder IN ITEMS suites field)
    add_test(NAME cases_${folder} COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/conformance ${folder}
                                          --own --no-build --build ${PROJECT_BINARY_DIR})
    set_tests_properties(cases_${folder} PROPERTIES LABELS cases PROCESSORS 2 ENVIRONMENT DRAGOMAN_VERIFY=1)
endforeach()
add_test(NAME cases_unlisted COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/conformance maxwell-raw gcn-scenes
                                     --own --unlisted --no-build --build ${PROJECT_BINARY_DIR})
set_tests_properties(cases_unlisted PROPERTIES LABELS cases PROCESSORS 2)
add_test(NAME runner COMMAND Python3::Interpreter -B -m unittest verdicts WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_property(TEST runner PROPERTY ENVIRONMENT DRAGOMAN_BUILD=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts)
