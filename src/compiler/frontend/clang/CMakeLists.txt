# A library of its own, because the built-in library is compiled with it before the compiler exists.

set(base_header ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/opencl-c-base.h)

# Clang's own CMake package would demand every one of its tools, so the libraries are named here.
set(clang_libraries CodeGen Frontend Driver Options Parse Serialization Sema APINotes Edit
  AnalysisLifetimeSafety Analysis ASTMatchers AST Lex Basic Support)
list(TRANSFORM clang_libraries REPLACE ".+" "${LLVM_LIBRARY_DIR}/libclang\\0.a")
llvm_map_components_to_libnames(llvm_libraries_of_clang
  coverage frontenddriver frontendhlsl frontendopenmp lto option plugins windowsdriver)

add_library(weft-clang STATIC bridge.cpp)
target_compile_definitions(weft-clang PRIVATE OPENCL_BASE_HEADER_PATH="${base_header}")
target_compile_options(weft-clang PRIVATE -fno-rtti -fno-exceptions)
target_link_libraries(weft-clang PUBLIC ${clang_libraries} ${llvm_libraries_of_clang} weft-llvm)
