# cmake -DFOLDERS=a;b -DOUTPUT=file -P embed.cmake
# Write the files of the folders as a C table. Where two folders have one path, the first wins.
cmake_minimum_required(VERSION 3.21)

set(type.css "text/css; charset=utf-8")
set(type.html "text/html; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")
set(type.wasm "application/wasm")

foreach(folder IN LISTS FOLDERS)
    file(GLOB_RECURSE paths RELATIVE ${folder} ${folder}/*)
    foreach(path IN LISTS paths)
        cmake_path(GET path EXTENSION LAST_ONLY extension)
        if(path IN_LIST written OR NOT DEFINED type${extension})
            continue()
        endif()
        list(LENGTH written number)
        list(APPEND written ${path})
        file(READ ${folder}/${path} hex HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
        set(name file_${number})
        string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}};\n")
        string(APPEND rows "    {\"/${path}\", \"${type${extension}}\", ${name}, sizeof ${name}},\n")
    endforeach()
endforeach()

file(WRITE ${OUTPUT} "${arrays}static const explorer_file files[] = {\n${rows}};\n")
