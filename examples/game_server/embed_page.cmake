# Writes page_files.cpp, which defines what http/page_files.hpp declares. FILES are the page's files.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  file(RELATIVE_PATH path ${CMAKE_CURRENT_LIST_DIR}/page ${file})
  string(APPEND entries "{\"/${path}\", R\"end_of_file(${text})end_of_file\"},\n")
endforeach()
file(WRITE page_files.cpp "#include \"game_server/http/page_files.hpp\"\n"
     "const std::map<std::string_view, std::string_view> game::page_files{\n${entries}};\n")
