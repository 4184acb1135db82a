dragoman_room(resources PUBLIC dragoman_ir)
