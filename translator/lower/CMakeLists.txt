dragoman_room(lower PUBLIC dragoman_ir)
