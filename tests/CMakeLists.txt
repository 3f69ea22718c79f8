# Every C file in a folder of tests/ is a cmocka program that reaches the driver through the ICD
# loader: tests/api/events.c becomes the target test-api-events and the test api/events.
# A folder that needs anything else has a CMakeLists.txt of its own.

find_package(OpenCL REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

weft_sources(sources support)
add_library(weft-test-support STATIC ${sources})
target_include_directories(weft-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(weft-test-support PUBLIC
  TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}" TEST_BUILD_DIR="${PROJECT_BINARY_DIR}")
# The successors of assert_in_range and mallinfo need cmocka 2 and glibc 2.33.
target_compile_options(weft-test-support PUBLIC -Wno-deprecated-declarations)
target_link_libraries(weft-test-support PUBLIC OpenCL::OpenCL ${CMOCKA_LIBRARY} m)

# Registers a command as a test that sees only this build's driver and a cache of the tests' own.
function(weft_add_test name)
  set(environment
    OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors WEFT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
  if(CMAKE_CROSSCOMPILING)
    weft_add_emulated_test(${name} "${environment}" ${ARGN})
    return()
  endif()
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
endfunction()

# Makes a test program of each C file in a folder.
function(weft_add_test_programs folder)
  get_filename_component(group ${folder} NAME)
  weft_sources(programs ${folder})
  foreach(program ${programs})
    get_filename_component(topic ${program} NAME_WE)
    add_executable(test-${group}-${topic} ${program})
    target_link_libraries(test-${group}-${topic} PRIVATE weft-test-support)
    add_dependencies(test-${group}-${topic} weft)
    weft_add_test(${group}/${topic} test-${group}-${topic})
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true ${CMAKE_CURRENT_SOURCE_DIR}/*)
list(REMOVE_ITEM folders ${CMAKE_CURRENT_SOURCE_DIR}/support)
foreach(folder ${folders})
  if(EXISTS ${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  elseif(IS_DIRECTORY ${folder})
    weft_add_test_programs(${folder})
  endif()
endforeach()
