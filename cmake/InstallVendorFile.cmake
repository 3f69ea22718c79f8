# Runs at install time, and writes the vendor file that names `library` into the folder `vendors`.

if(vendors STREQUAL "")
  return()
endif()

get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/." ABSOLUTE)
execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
if(vendors STREQUAL "/etc/OpenCL/vendors" AND NOT user EQUAL 0 AND "$ENV{DESTDIR}" STREQUAL "")
  set(vendors etc/OpenCL/vendors)
endif()
cmake_path(ABSOLUTE_PATH library BASE_DIRECTORY "${prefix}")
cmake_path(ABSOLUTE_PATH vendors BASE_DIRECTORY "${prefix}")

# Files that root's install left in the build folder must not stop a later one by the user.
set(vendor_file "${build_dir}/CMakeFiles/weft.icd")
file(REMOVE "${vendor_file}" "$ENV{DESTDIR}${vendors}/weft.icd")
if(NOT CMAKE_INSTALL_COMPONENT)
  file(REMOVE "${build_dir}/install_manifest.txt")
endif()

file(WRITE "${vendor_file}" "${library}\n")
file(INSTALL "${vendor_file}" DESTINATION "${vendors}")
if(NOT vendors STREQUAL "/etc/OpenCL/vendors")
  message(STATUS "Programs find Weft after: export OCL_ICD_VENDORS='${vendors}'")
endif()
