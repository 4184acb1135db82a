dragoman_room(container PUBLIC dragoman_base)
