# What is installed beside the libraries and tools, and the Debian package.

install(DIRECTORY include/quant-opt ${PROJECT_BINARY_DIR}/include/quant-opt
  TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE)

set(documentation ${CMAKE_INSTALL_DATADIR}/doc/quant-opt)
install(FILES README.md DESTINATION ${documentation})
install(DIRECTORY docs DESTINATION ${documentation}
  FILES_MATCHING PATTERN *.md PATTERN *.svg)
install(DIRECTORY examples DESTINATION ${documentation} USE_SOURCE_PERMISSIONS)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/QuantOpt)
include(CMakePackageConfigHelpers)
# The tools serve a project for any target, whatever its pointer size.
write_basic_package_version_file(QuantOptConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(EXPORT QuantOptLibraries NAMESPACE QuantOpt:: DESTINATION ${package})
install(EXPORT QuantOptTools NAMESPACE QuantOpt:: DESTINATION ${package})
install(FILES cmake/QuantOptConfig.cmake cmake/QuantAddModel.cmake
  ${PROJECT_BINARY_DIR}/QuantOptConfigVersion.cmake DESTINATION ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME quant-opt)
set(CPACK_PACKAGE_CONTACT "The quant-opt developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# quant-compile runs ld.lld to write a shared library.
set(CPACK_DEBIAN_PACKAGE_DEPENDS lld-22)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, libmlir-22-dev, mlir-22-tools, clang-tools-22")
include(CPack)
