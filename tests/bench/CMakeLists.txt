find_package(absl REQUIRED)
find_package(benchmark REQUIRED)
add_executable(bench bench.cpp)
target_link_libraries(bench PRIVATE test_support benchmark::benchmark)
dragoman_warnings(bench)
add_dependencies(bench dragoman_layer)

add_executable(count count.cpp)
target_link_libraries(count PRIVATE dragoman_translate)
dragoman_warnings(count)

add_executable(statistics EXCLUDE_FROM_ALL statistics.cpp)
target_link_libraries(statistics PRIVATE test_support absl::strings)
target_precompile_headers(statistics REUSE_FROM test_support)
dragoman_test_options(statistics)
add_dependencies(statistics dragoman_layer)

add_executable(bench_waves EXCLUDE_FROM_ALL waves.cpp ../dxil/assembler.cpp ../dxil/shaders.cpp ../gcn/wave.cpp
               ../maxwell/assembler.cpp)
target_link_libraries(bench_waves PRIVATE test_support GTest::gmock_main)
target_precompile_headers(bench_waves REUSE_FROM test_support)
dragoman_test_options(bench_waves)
add_dependencies(bench_waves dragoman_layer)
