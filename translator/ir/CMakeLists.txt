dragoman_room(ir PUBLIC dragoman_flow)
