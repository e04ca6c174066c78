# Writes the source file that defines PageFiles() of services/web/page_files.h.
# Usage: cmake -DFILES=A;B -DOUTPUT=FILE -P embed.cmake
set(entries "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" escaped "${hex}")
  string(APPEND entries "      {\"${name}\", \"${escaped}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"services/web/page_files.h\"

std::vector<rankmask::PageFile> rankmask::PageFiles() {
  using namespace std::string_view_literals;
  return {
${entries}  };
}
")
