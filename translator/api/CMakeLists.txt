dragoman_room(api PUBLIC dragoman_cache)
target_include_directories(dragoman_api PUBLIC ${PROJECT_SOURCE_DIR}/translator/include)
target_compile_definitions(dragoman_api PRIVATE DRAGOMAN_VERSION="${PROJECT_VERSION}")
