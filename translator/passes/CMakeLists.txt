dragoman_room(passes PUBLIC dragoman_ir)
