dragoman_room(passes PUBLIC dragoman_ir PRIVATE dragoman_waves)
