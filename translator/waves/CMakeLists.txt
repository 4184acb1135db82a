dragoman_room(waves PUBLIC dragoman_ir)
