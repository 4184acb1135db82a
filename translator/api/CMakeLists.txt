dragoman_room(api PUBLIC dragoman_cache dragoman_device)
target_compile_definitions(dragoman_api PRIVATE DRAGOMAN_VERSION="${PROJECT_VERSION}")
