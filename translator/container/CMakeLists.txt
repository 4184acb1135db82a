find_package(absl REQUIRED)
dragoman_room(container PUBLIC dragoman_base nlohmann_json::nlohmann_json PRIVATE absl::strings)
