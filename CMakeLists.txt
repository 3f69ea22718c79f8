cmake_minimum_required(VERSION 3.25)
project(Weft VERSION 0.1.0 DESCRIPTION "An OpenCL driver for CPUs" LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Conventions)
include(Sanitizers)

add_subdirectory(src/base)
add_subdirectory(src/protocol)
add_subdirectory(src/runtime)
if(NOT WEFT_SANITIZE)
  include(LLVM22)
  add_subdirectory(src/compiler)
  add_subdirectory(kernels)
endif()

enable_testing()
add_subdirectory(tests)
add_subdirectory(examples)
add_subdirectory(bench)

if(NOT WEFT_SANITIZE)
  include(Install)
endif()
