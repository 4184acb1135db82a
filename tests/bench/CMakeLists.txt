find_package(benchmark REQUIRED)
add_executable(bench bench.cpp)
target_link_libraries(bench PRIVATE test_support benchmark::benchmark)
dragoman_warnings(bench)
add_dependencies(bench dragoman_layer)

add_executable(count count.cpp)
target_link_libraries(count PRIVATE dragoman_translate)
dragoman_warnings(count)
