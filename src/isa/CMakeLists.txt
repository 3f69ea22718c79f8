# The compiler knows every architecture's sets. The rest of a folder runs on its architecture alone.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(FATAL_ERROR "Weft runs on x86_64 and aarch64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

weft_sources(sources . ${CMAKE_SYSTEM_PROCESSOR})
add_library(weft-isa STATIC ${sources} x86_64/sets.c aarch64/sets.c)
set_target_properties(weft-isa PROPERTIES POSITION_INDEPENDENT_CODE ON)
