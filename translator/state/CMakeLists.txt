dragoman_room(state PUBLIC dragoman_container nlohmann_json::nlohmann_json)
