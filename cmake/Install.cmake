# The driver and its compiler go in one private folder, where the driver finds the compiler beside
# itself. Only the vendor file names that folder.

set(WEFT_VENDORS_DIR /etc/OpenCL/vendors CACHE STRING
  "Where weft.icd is installed; a relative path is under the prefix")
set(private_dir ${CMAKE_INSTALL_LIBDIR}/weft)

install(TARGETS weft weft-compiler LIBRARY DESTINATION ${private_dir} RUNTIME DESTINATION ${private_dir})
install(TARGETS weft-cli)
install(FILES src/cli/weft.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/weft)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/weft)

# The prefix is known only when installing: `cmake --install --prefix` may change it.
install(CODE "
  set(library [[${private_dir}/$<TARGET_FILE_NAME:weft>]])
  set(vendors [[${WEFT_VENDORS_DIR}]])
  set(vendor_file [[${PROJECT_BINARY_DIR}/CMakeFiles/weft.icd]])")
install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/." ABSOLUTE)
  cmake_path(ABSOLUTE_PATH library BASE_DIRECTORY "${prefix}")
  cmake_path(ABSOLUTE_PATH vendors BASE_DIRECTORY "${prefix}")
  # A file that root's install left here must not stop a later one by the user.
  file(REMOVE "${vendor_file}" "$ENV{DESTDIR}${vendors}/weft.icd")
  file(WRITE "${vendor_file}" "${library}\n")
  file(INSTALL "${vendor_file}" DESTINATION "${vendors}")]])

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_CONTACT "The Weft project")
set(CPACK_PACKAGE_DESCRIPTION "Weft runs unmodified OpenCL programs on every core of a CPU and in its SIMD
lanes. It registers itself with the system's ICD loader.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see the loader, nor the libraries that the driver opens when it needs them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1, libsleef3")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libffi8)
include(CPack)
