# CPack runs this on the staged files, to give them the form that Debian's policy asks for.

set(root "${CPACK_TEMPORARY_DIRECTORY}")
if(NOT EXISTS "${root}/etc/OpenCL/vendors/weft.icd")
  message(FATAL_ERROR "The package would not register Weft. Configure with -UWEFT_VENDORS_DIR.")
endif()

set(share "${root}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
execute_process(COMMAND gzip -9n "${share}/man/man1/weft.1" COMMAND_ERROR_IS_FATAL ANY)

file(RENAME "${share}/doc/weft/LICENSE" "${share}/doc/weft/copyright")
file(APPEND "${share}/doc/weft/copyright" "
The package also contains the work of others, whose notices and licences are in
/usr/share/doc/weft/licences. That of LLVM, Clang, lld and SPIRV-Tools is the
Apache License 2.0: see /usr/share/common-licenses/Apache-2.0.
")

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${share}/doc/weft/changelog" "\
weft (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * See /usr/share/doc/weft/CHANGELOG.md.

 -- ${CPACK_PACKAGE_CONTACT}  ${now}
")
execute_process(COMMAND gzip -9n "${share}/doc/weft/changelog" COMMAND_ERROR_IS_FATAL ANY)

file(WRITE "${share}/lintian/overrides/weft" "\
# A conffile would outlive the removal of the driver that it names.
weft: file-in-etc-not-marked-as-conffile [etc/OpenCL/vendors/weft.icd]
# The compiler starts sooner without relocations.
weft: hardening-no-pie [usr/lib/*weft/weft-compiler]
# CPack adds these calls for any library under /usr/lib. They change nothing.
weft: maintscript-calls-ldconfig [post*]
")
execute_process(COMMAND chmod -R u=rwX,go=rX "${root}" COMMAND_ERROR_IS_FATAL ANY)
