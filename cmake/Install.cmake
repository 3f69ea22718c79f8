# The driver, its compiler and SLEEF go in one private folder, where the driver finds them beside
# itself. Only the vendor file names that folder.

set(WEFT_VENDORS_DIR /etc/OpenCL/vendors CACHE STRING
  "Where weft.icd is installed; a relative path is under the prefix, and an empty one is nowhere")
set(private_dir ${CMAKE_INSTALL_LIBDIR}/weft)

install(TARGETS weft weft-compiler weft-relay
  LIBRARY DESTINATION ${private_dir} RUNTIME DESTINATION ${private_dir})
file(REAL_PATH ${SLEEF_LIBRARY} sleef_file)
install(FILES ${sleef_file} DESTINATION ${private_dir} RENAME libsleef.so.3)
install(TARGETS weft-cli)
install(FILES src/cli/weft.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/weft)
install(DIRECTORY docs packaging/licences DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/weft)

# The prefix and the user are known only when installing.
install(CODE "
  set(library [[${private_dir}/$<TARGET_FILE_NAME:weft>]])
  set(vendors [[${WEFT_VENDORS_DIR}]])
  set(build_dir [[${PROJECT_BINARY_DIR}]])")
install(SCRIPT cmake/InstallVendorFile.cmake)
