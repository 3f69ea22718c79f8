# The Debian package that `cpack` makes. packaging/try-deb tests it.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME weft)
# Debian's format demands an address. Whoever publishes the package gives a real one.
set(CPACK_PACKAGE_CONTACT "The Weft authors <unpublished@weft.invalid>" CACHE STRING
  "The maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION "Weft runs unmodified OpenCL programs on every core of a CPU and in its SIMD
lanes. It registers itself with the system's ICD loader.")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL driver for CPUs")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/PackageDebianFiles.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1") # which nothing here links to
include(CPack)
