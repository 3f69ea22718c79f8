# How the tests of a cross build for AArch64 run under qemu: see docs/testing.md.

find_program(QEMU qemu-aarch64 REQUIRED)

# weft_add_machine(NAME CPU DEVICE [SETTINGS NAME=VALUE...] [TESTS PATTERN...])
# CPU is qemu's. DEVICE is what the driver must find: its name, vector bits and KiB in a page.
# Tests that match a pattern run on the machine as NAME/TEST. Without patterns, all do as TEST.
macro(weft_add_machine name cpu device)
  cmake_parse_arguments(${name} "" "" "SETTINGS;TESTS" ${ARGN})
  list(APPEND ${name}_SETTINGS QEMU_CPU=${cpu} "EXPECTED_MACHINE=${device}")
  list(APPEND machines ${name})
endmacro()

set(kernel_tests "^(aarch64|builtins|images|math|miscompiles|sub_groups|vectoriser)/"
  "^differential/(every_width|item_loops|many_kernels|themes)$" "^launch/.*/vector$")
set(memory_tests "^(aarch64|programs)/" "^api/(buffers|margins|shared_memory)$" "^build/cache$"
  "^images/sampling$" "^launch/(limits|ndrange.*)$" "^tools/faults$")
# qemu 7.2 has no Neoverse V1 or V2. Cores with their versions of SVE take their lengths and ids.
set(v1 a64fx,sve-default-vector-length=32,midr=0x411fd401)
set(v2 max,sve-default-vector-length=16,midr=0x410fd4f0,pauth=off)

weft_add_machine(neoverse-n1 neoverse-n1 "Arm Neoverse N1,128,4")
weft_add_machine(neoverse-v1 ${v1} "Arm Neoverse V1,256,4" TESTS ${kernel_tests})
weft_add_machine(neoverse-v2 ${v2} "Arm Neoverse V2,128,4" TESTS ${kernel_tests})
weft_add_machine(a64fx a64fx "Fujitsu A64FX,512,4"
  TESTS "^(aarch64|miscompiles)/" "^vectoriser/transformations$" "^differential/every_width$")
weft_add_machine(cortex-a72 cortex-a72 "Arm Cortex-A72,128,4"
  TESTS "^aarch64/" "^builtins/(atomics|conversions)$")
weft_add_machine(unknown-core max,sve-default-vector-length=48,midr=0x410f1230,pauth=off
  "AArch64 CPU (implementer 0x41, part 0x123),128,4" TESTS "^aarch64/")
weft_add_machine(16k-pages neoverse-n1 "Arm Neoverse N1,128,16"
  SETTINGS QEMU_PAGESIZE=16384 TESTS ${memory_tests})
weft_add_machine(64k-pages neoverse-n1 "Arm Neoverse N1,128,64"
  SETTINGS QEMU_PAGESIZE=65536 TESTS ${memory_tests})
weft_add_machine(own-compiler ${v1} "Arm Neoverse V1,256,4"
  SETTINGS OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/cross/libweft.so
  TESTS "^aarch64/" "^examples/(headers|printf|vector_add)$" "^spirv/compiled$"
    "^miscompiles/(masks|same_bits)$")

# What qemu cannot run. Single cases say so themselves, with fixture_skip_under_qemu.
set(disabled_tests
  cli/doctor cli/install # start copies of `weft`, for which the system would need binfmt_misc
  cli/run                # starts the system's clinfo, which cannot load a driver for Arm
  examples/all_platforms # loads the system's PoCL
  tools/gdb tools/perf)  # would see qemu, not the kernel

# What .ci/run has time for.
set(quick_tests "(^|/)aarch64/" "^(neoverse-v./)?(miscompiles/|vectoriser/transformations$)"
  "^(neoverse-v./)?differential/every_width$" "^(64k-pages/)?(api/margins|launch/ndrange)$"
  "^(own-compiler/)?examples/vector_add$" "^ir/(arm_ordering|sve)$" "^builtins/atomics$")

# Writes a script that runs a program of this build under qemu.
function(weft_add_launcher script program)
  file(GENERATE OUTPUT ${script}
    CONTENT "#!/bin/sh
export QEMU_CPU=\"\${QEMU_CPU:-neoverse-n1}\"
exec '${QEMU}' -L '${CMAKE_SYSROOT}' '$<TARGET_FILE:${program}>' \"$@\"\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE)
endfunction()

# A driver looks for its compiler beside itself, and this copy finds the cross-built one. The disk
# cache tells compilers apart by the time of that file.
set(cross ${PROJECT_BINARY_DIR}/cross)
weft_add_launcher(${cross}/launcher weft-compiler)
add_custom_command(OUTPUT ${cross}/libweft.so ${cross}/weft-compiler DEPENDS weft weft-compiler
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:weft> ${cross}/libweft.so
  COMMAND ${CMAKE_COMMAND} -E copy ${cross}/launcher ${cross}/weft-compiler)
file(MAKE_DIRECTORY ${cross})
file(CREATE_LINK ${SLEEF_LIBRARY} ${cross}/libsleef.so.3 SYMBOLIC)
add_custom_target(weft-cross-pair ALL DEPENDS ${cross}/libweft.so)

# A test's program leaves its own name to its launcher, so that `weft run` can start it too.
function(weft_find_launcher variable program)
  get_target_property(launcher ${program} WEFT_LAUNCHER)
  if(NOT launcher)
    set(launcher $<TARGET_FILE_DIR:${program}>/$<TARGET_FILE_BASE_NAME:${program}>)
    if(program STREQUAL weft-cli) # is installed under its name
      string(APPEND launcher -emulated)
    else()
      set_target_properties(${program} PROPERTIES SUFFIX .aarch64)
    endif()
    set_target_properties(${program} PROPERTIES WEFT_LAUNCHER ${launcher})
    weft_add_launcher(${launcher} ${program})
  endif()
  set(${variable} ${launcher} PARENT_SCOPE)
endfunction()

# Replaces this build's programs in the list `words` by their launchers.
function(weft_emulate_programs)
  set(emulated)
  foreach(word IN LISTS words)
    string(REGEX REPLACE "^[$]<TARGET_FILE:(.*)>$" "\\1" program "${word}")
    if(program STREQUAL weft-compiler)
      set(word ${cross}/weft-compiler)
    elseif(TARGET "${program}")
      get_target_property(type ${program} TYPE)
      if(type STREQUAL EXECUTABLE)
        weft_find_launcher(word ${program})
      endif()
    endif()
    list(APPEND emulated "${word}")
  endforeach()
  set(words "${emulated}" PARENT_SCOPE)
endfunction()

function(weft_add_emulated_test name environment)
  set(words "${ARGN}")
  weft_emulate_programs()
  list(JOIN quick_tests "|" quick)
  foreach(machine ${machines})
    list(JOIN ${machine}_TESTS "|" pattern)
    if(NOT pattern)
      set(test ${name})
    elseif(name MATCHES "${pattern}")
      set(test ${machine}/${name})
    else()
      continue()
    endif()
    add_test(NAME ${test} COMMAND ${words})
    set_tests_properties(${test} PROPERTIES
      TIMEOUT 1800 ENVIRONMENT "${environment};${${machine}_SETTINGS}")
    if(name IN_LIST disabled_tests)
      set_tests_properties(${test} PROPERTIES DISABLED TRUE)
    elseif(test MATCHES "${quick}")
      set_tests_properties(${test} PROPERTIES LABELS quick)
    endif()
  endforeach()
endfunction()
