dragoman_room(dxil PUBLIC dragoman_state dragoman_lower)
