dragoman_room(passes PUBLIC dragoman_lower PRIVATE dragoman_waves)
