dragoman_room(waves PUBLIC dragoman_lower)
