# libFuzzer targets. They need clang:
#
#   CXX=clang++ cmake -B build-fuzz -G Ninja -DTONY_FUZZ=ON -DTONY_TESTS=OFF
#   ninja -C build-fuzz fuzz-yaml
#   build-fuzz/bin/fuzz-yaml -dict=test/fuzz/reader.dict -max_len=300 CORPUS

foreach(format Tony YAML JSON)
  string(TOLOWER fuzz-${format} target)
  add_executable(${target} ReaderFuzzer.cpp)
  target_compile_definitions(${target} PRIVATE TONY_FUZZ_FORMAT=${format})
  target_link_libraries(${target} PRIVATE TonyEmit TonyParse)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
endforeach()

# These take -dict=test/fuzz/language.dict.
foreach(language Expression Markers Template)
  string(TOLOWER fuzz-${language} target)
  add_executable(${target} LanguageFuzzer.cpp)
  target_compile_definitions(${target} PRIVATE TONY_FUZZ_LANGUAGE=${language})
  target_link_libraries(${target} PRIVATE TonyLower TonyHost)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
endforeach()

# This takes -dict=test/fuzz/schema.dict.
add_executable(fuzz-schema SchemaFuzzer.cpp)
target_link_libraries(fuzz-schema PRIVATE TonyLower TonyHost)
target_link_options(fuzz-schema PRIVATE -fsanitize=fuzzer)

# Start it from a corpus of .tbc files.
add_executable(fuzz-tbc PrecompiledFuzzer.cpp)
target_include_directories(fuzz-tbc PRIVATE ${PROJECT_SOURCE_DIR}/lib/Driver)
target_link_libraries(fuzz-tbc PRIVATE TonyDriver)
target_link_options(fuzz-tbc PRIVATE -fsanitize=fuzzer)
