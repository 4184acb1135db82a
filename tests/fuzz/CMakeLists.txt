# The same targets and the same damage serve libFuzzer and, with a seeded generator, the ordinary build's test_fuzz.
set(layer ${PROJECT_SOURCE_DIR}/layer)
add_library(own_code_readers STATIC ${layer}/own_code.cpp ${layer}/point_size.cpp)
target_include_directories(own_code_readers PUBLIC ${layer})
target_link_libraries(own_code_readers PUBLIC dragoman_api)
dragoman_warnings(own_code_readers)

add_library(fuzz_targets STATIC targets.cpp programs.cpp damage.cpp bitcode.cpp)
target_link_libraries(fuzz_targets PUBLIC dragoman_cache PRIVATE dragoman_dxil own_code_readers)
dragoman_test_options(fuzz_targets)

if(DRAGOMAN_FUZZERS)
    add_executable(fuzzer fuzzer.cpp)
    target_link_libraries(fuzzer PRIVATE fuzz_targets)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
    # Only the translator's coverage is to steer the search.
    target_compile_options(fuzz_targets PRIVATE -O1 -fno-sanitize=fuzzer-no-link)
endif()

dragoman_test(fuzz rounds.cpp findings.cpp)
target_link_libraries(test_fuzz PRIVATE fuzz_targets)
