set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  file(RELATIVE_PATH path ${ROOT} ${file})
  string(APPEND entries "      {\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"

std::span<const kfcheck::EmbeddedFile> kfcheck::${FUNCTION}() {
  static const EmbeddedFile files[] = {
${entries}  };
  return files;
}
")
