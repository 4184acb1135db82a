# Writes OUTPUT, a C++ file that holds a digest of all files under FOLDER.
file(GLOB_RECURSE files ${FOLDER}/*)
foreach(path IN LISTS files)
    file(SHA256 ${path} one)
    string(APPEND all ${one})
endforeach()
string(SHA256 digest ${all})
file(WRITE ${OUTPUT} "namespace dragoman {\nconst char* source_digest() { return \"${digest}\"; }\n}\n")
