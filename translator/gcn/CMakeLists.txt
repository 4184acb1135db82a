dragoman_room(gcn PUBLIC dragoman_state dragoman_lower)
