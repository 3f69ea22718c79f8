weft_add_test_programs(${CMAKE_CURRENT_SOURCE_DIR})

# A locale that needs none of the system's. localedef exits with 1, since it has only one category.
set(comma ${CMAKE_CURRENT_SOURCE_DIR}/comma)
add_custom_command(OUTPUT comma/LC_NUMERIC DEPENDS ${comma}.charmap ${comma}.locale
  COMMAND localedef --quiet --force -f ${comma}.charmap -i ${comma}.locale ./comma
          || test -s comma/LC_NUMERIC)
target_sources(test-guest-output PRIVATE comma/LC_NUMERIC)
