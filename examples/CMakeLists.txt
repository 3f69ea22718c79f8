find_package(OpenCL REQUIRED)

add_library(example-host STATIC support/host.c)
target_include_directories(example-host PUBLIC .)
target_compile_definitions(example-host PUBLIC
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(example-host PUBLIC OpenCL::OpenCL)
