# A script that packs ROOT/kernels/SOURCE into OUTPUT and lists its headers in OUTPUT.d. If SHARED
# names a folder, results are kept there under a hash of everything that went into them.
cmake_minimum_required(VERSION 3.25)

set(include_folders ${ROOT}/kernels ${ROOT}/include)

# Adds `file`, and all that it might include, to `inputs`.
function(add_input file)
  if(file IN_LIST inputs OR NOT EXISTS ${file})
    return()
  endif()
  list(APPEND inputs ${file})
  cmake_path(GET file PARENT_PATH own_folder)
  file(STRINGS ${file} headers REGEX "^ *# *include *\"")
  list(TRANSFORM headers REPLACE "^[^\"]*\"([^\"]*)\".*" "\\1")
  foreach(header ${headers})
    foreach(folder ${own_folder} ${include_folders})
      cmake_path(SET candidate NORMALIZE ${folder}/${header})
      add_input(${candidate})
    endforeach()
  endforeach()
  return(PROPAGATE inputs)
endfunction()

set(inputs "")
add_input(${ROOT}/kernels/${SOURCE})
list(TRANSFORM inputs REPLACE " " "\\\\ " OUTPUT_VARIABLE rule)
list(JOIN rule " " rule)
string(REPLACE " " "\\ " target ${OUTPUT})
file(WRITE ${OUTPUT}.d "${target}: ${rule}\n")

if(SHARED)
  file(GLOB packer_sources ${ROOT}/src/compiler/packer/* ${ROOT}/src/compiler/frontend/clang/*
    ${ROOT}/src/compiler/ir/query.c ${ROOT}/src/compiler/lower/library_archive.h)
  set(key "${LLVM_VERSION} ${SOURCE}")
  foreach(file ${inputs} ${packer_sources})
    file(SHA1 ${file} hash)
    string(SHA1 key "${key} ${hash}")
  endforeach()
  if(EXISTS ${SHARED}/${key})
    file(COPY_FILE ${SHARED}/${key} ${OUTPUT})
    return()
  endif()
endif()

list(TRANSFORM include_folders PREPEND -I)
execute_process(COMMAND ${PACKER} compile ${OUTPUT} ${SOURCE} ${include_folders}
  COMMAND_ERROR_IS_FATAL ANY)

if(SHARED)
  # Another build may be reading the folder, so the file appears there whole or not at all.
  string(RANDOM suffix)
  file(MAKE_DIRECTORY ${SHARED})
  file(COPY_FILE ${OUTPUT} ${SHARED}/${key}.${suffix})
  file(RENAME ${SHARED}/${key}.${suffix} ${SHARED}/${key})
endif()
