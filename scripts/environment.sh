# shellcheck shell=bash
# Chooses where the tools come from. The scripts source this at the top of the checkout.

# Sets `conda` to the first such program that is installed.
find_conda() {
    local program
    for program in "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda; do
        conda=$(type -P "$program") && return
    done
    return 1
}

# Puts the tools of environment.yml first, and installs them if the file has changed.
use_conda_environment() {
    local folder=$PWD/build-environment
    if ! cmp -s environment.yml "$folder/environment.yml"; then
        if ! find_conda; then
            echo "This needs micromamba, mamba or conda, to install environment.yml." >&2
            exit 1
        fi
        echo "Installing environment.yml into $folder"
        rm -rf "$folder"
        "$conda" env create --quiet --yes --prefix "$folder" --file environment.yml
        cp environment.yml "$folder"
    fi
    export PATH=$folder/bin:$PATH CMAKE_PREFIX_PATH=$folder CC=$folder/bin/gcc CXX=$folder/bin/g++
}

is_debian() {
    grep -qsx ID=debian /etc/os-release
}

# Provides what packages.txt lists for the given purposes: from apt on Debian, and from conda-forge
# elsewhere or with USE_CONDA=1. With neither, CMake names what the system lacks.
provide() {
    if [[ ${USE_CONDA:-} == 1 ]] || { ! is_debian && find_conda; }; then
        use_conda_environment
    else
        scripts/install-packages "$@"
    fi
}
