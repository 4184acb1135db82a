dragoman_room(flow PUBLIC dragoman_base)
