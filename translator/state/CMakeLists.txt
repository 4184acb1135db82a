find_package(absl REQUIRED)
dragoman_room(state PUBLIC dragoman_container nlohmann_json::nlohmann_json PRIVATE absl::strings)
