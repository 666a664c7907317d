# The package for find_package(cs2cu). `cs2cu cmake-dir` prints this folder.
#
#   cs2cu_add_kernels(NAME [STATIC | SHARED] SOURCES path... [OPTIONS flag...])
#
# makes a library NAME from the kernels in the files, folders or projects. What links to it can #include "NAME.h".
# OPTIONS go to `cs2cu translate`. Set CS2CU_COMMAND to run cs2cu in another way, such as "python;-m;translator".

if(CMAKE_VERSION VERSION_LESS 3.21)
    set(cs2cu_FOUND FALSE)
    set(cs2cu_NOT_FOUND_MESSAGE "cs2cu needs CMake 3.21 or later.")
    return()
endif()
cmake_policy(VERSION 3.21)

# The command of the installation that holds this file comes before any on the PATH.
cmake_path(SET cs2cu_packages NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../..")
find_program(CS2CU_COMMAND cs2cu DOC "The command that runs cs2cu" HINTS
    "${cs2cu_packages}/../../../bin" "${cs2cu_packages}/../../Scripts"
    "${cs2cu_packages}/.venv/bin" "${cs2cu_packages}/.venv/Scripts")
unset(cs2cu_packages)
if(NOT CS2CU_COMMAND)
    set(cs2cu_FOUND FALSE)
    set(cs2cu_NOT_FOUND_MESSAGE "The cs2cu command was not found. Put it on the PATH, or set CS2CU_COMMAND.")
    return()
endif()

enable_language(CUDA)
include(CMakeFindDependencyMacro)
find_dependency(CUDAToolkit)

function(cs2cu_add_kernels name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;SHARED" "" "SOURCES;OPTIONS")
    if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES OR (arg_STATIC AND arg_SHARED))
        message(FATAL_ERROR "Usage: cs2cu_add_kernels(NAME [STATIC | SHARED] SOURCES path... [OPTIONS flag...])")
    endif()

    set(sources)
    set(source_files)
    set(source_folders)
    foreach(source IN LISTS arg_SOURCES)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        list(APPEND sources "${source}")
        if(NOT IS_DIRECTORY "${source}")
            list(APPEND source_files "${source}")
            cmake_path(GET source PARENT_PATH source)
        endif()
        list(APPEND source_folders "${source}")
    endforeach()

    # With makefiles, CMake only ever adds to its record of a depfile, so a deleted source would be missed at every build.
    set(forget_old_sources)
    if(CMAKE_GENERATOR MATCHES "Makefiles")
        set(record "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dir/compiler_depend.internal")
        set(forget_old_sources COMMAND "${CMAKE_COMMAND}" -E rm -f "${record}")
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/cs2cu/${name}")
    set(formats cu header)
    set(outputs "${folder}/${name}.cu" "${folder}/${name}.h")
    foreach(format output IN ZIP_LISTS formats outputs)
        cmake_path(GET output FILENAME file_name)
        # Installing cs2cu again renews this file, and so the output.
        add_custom_command(OUTPUT "${output}"
            COMMAND ${CS2CU_COMMAND} translate ${sources} ${arg_OPTIONS} --emit ${format} -o "${output}" --depfile "${output}.deps"
            ${forget_old_sources}
            DEPENDS ${source_files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
            DEPFILE "${output}.deps"
            WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
            COMMENT "Translating kernels into ${file_name}"
            VERBATIM)
    endforeach()

    set(kind)
    if(arg_STATIC)
        set(kind STATIC)
    elseif(arg_SHARED)
        set(kind SHARED)
    endif()
    add_library(${name} ${kind} ${outputs})
    # Hand-written CUDA lies beside the sources.
    target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${folder}>")
    foreach(source_folder IN LISTS source_folders)
        target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${source_folder}>")
    endforeach()
    target_compile_features(${name} PUBLIC cxx_std_17 PRIVATE cuda_std_17)
    target_link_libraries(${name} PUBLIC CUDA::cudart_static)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)

    get_target_property(kind ${name} TYPE)
    if(kind STREQUAL "SHARED_LIBRARY")
        set_source_files_properties("${folder}/${name}.cu" PROPERTIES
            COMPILE_DEFINITIONS CS2CU_EXPORT_LAUNCHERS
            COMPILE_OPTIONS "-include;${name}.h"
            OBJECT_DEPENDS "${folder}/${name}.h")
    endif()
endfunction()
