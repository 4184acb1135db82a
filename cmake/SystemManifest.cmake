# Run by the install. The loader reads one folder's manifests in no fixed order, and in /usr/share the ordering layer's
# would lie beside RenderDoc's. So under the prefix /usr it moves to /etc, which the loader searches earlier.
if(CMAKE_INSTALL_PREFIX MATCHES "^(.*)/usr/?$")
    set(root "${CMAKE_MATCH_1}")
    set(name vulkan/implicit_layer.d/VkLayer_dragoman_order.json)
    set(old "${root}/usr/${data_folder}/${name}")
    file(READ "$ENV{DESTDIR}${old}" manifest)
    string(REPLACE [["../../../]] [["../../../usr/]] manifest "${manifest}")
    file(WRITE "$ENV{DESTDIR}${root}/etc/${name}" "${manifest}")
    file(REMOVE "$ENV{DESTDIR}${old}")
    list(REMOVE_ITEM CMAKE_INSTALL_MANIFEST_FILES "${old}")
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${root}/etc/${name}")
endif()
