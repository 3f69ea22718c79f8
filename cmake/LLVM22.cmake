# Finds LLVM 22 and defines `weft-llvm`, its static libraries. A static compiler starts about 20 ms
# sooner than one linked to the shared libraries, and needs no LLVM on the user's machine.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
if(CMAKE_CROSSCOMPILING) # the linker, Clang and FileCheck run on this machine
  string(REPLACE "${CMAKE_SYSROOT}" "" LLVM_TOOLS_BINARY_DIR ${LLVM_TOOLS_BINARY_DIR})
endif()

llvm_map_components_to_libnames(llvm_libraries
  analysis bitreader bitwriter core irreader linker object passes target transformutils
  X86CodeGen X86AsmParser AArch64CodeGen AArch64AsmParser)

add_library(weft-llvm INTERFACE)
target_include_directories(weft-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(weft-llvm INTERFACE ${llvm_libraries})
target_link_options(weft-llvm INTERFACE
  -B${LLVM_TOOLS_BINARY_DIR} -fuse-ld=lld -no-pie LINKER:--gc-sections)
