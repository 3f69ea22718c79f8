# A script that writes the checkout's commit to OUTPUT, as a C string. It leaves an unchanged file
# alone, so that nothing is rebuilt. Outside a checkout the string is empty.

if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git -C ${SOURCE} rev-parse --short=10 HEAD
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(commit)
  string(PREPEND commit +)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "#define WEFT_REVISION \"${commit}\"\n")
