# A sanitized library would need the sanitizers in the outside project too.
if(NOT KFCHECK_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(install PROPERTIES TIMEOUT 1200)
endif()
