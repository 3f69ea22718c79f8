# Language levels, warnings and output folders that every target shares.

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${WEFT_WERROR})

add_compile_options(-Wall -Wextra -ffunction-sections -fdata-sections
  "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes>")
add_compile_definitions(_GNU_SOURCE)
# Parts of the C library that are separate files before glibc 2.34.
add_link_options(LINKER:--as-needed)
link_libraries(pthread dl m)
include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

# Sets `variable` to the C and C++ files in the given folders.
function(weft_sources variable)
  set(patterns)
  foreach(folder ${ARGN})
    list(APPEND patterns ${folder}/*.c ${folder}/*.cpp)
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()
