dragoman_room(base PUBLIC fmt::fmt)
