add_custom_target(embedded)

# Compiles text files into a target, so that the tool needs no checkout at run time.
# `function` returns them with their paths relative to the project. `header` declares it.
function(kfcheck_embed target header function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DHEADER=${header} -DFUNCTION=${function}
            -DOUTPUT=${output} "-DFILES=${ARGN}" -P ${PROJECT_SOURCE_DIR}/cmake/WriteEmbedded.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/WriteEmbedded.cmake
    VERBATIM)
  add_custom_target(${function} DEPENDS ${output})
  add_dependencies(embedded ${function})
  add_dependencies(${target} ${function})
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
