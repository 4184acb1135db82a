dragoman_room(floats PUBLIC dragoman_ir)
