# Sourced by the scripts that build and test for other platforms. What they fetch is kept in $RASTER_DOWNLOADS, which
# checkouts may share, and the system is left as it is.
set -euo pipefail
cd "$(dirname "$0")/.."
project=$PWD downloads=${RASTER_DOWNLOADS:-$PWD/build/downloads}
tools=$downloads/tools/bin
mkdir -p "$downloads"

# once NAME COMMAND...: fills $downloads/NAME, unless that has been done.
once() {
    [ ! -e "$downloads/$1/ready" ] || return 0
    rm -rf "${downloads:?}/$1"
    "${@:2}" "$downloads/$1" >&2
    touch "$downloads/$1/ready"
}

# conda ARGUMENT... FOLDER
conda() { micromamba create -qy -c conda-forge "${@:1:$#-1}" -p "${!#}"; }

# debian SUITE ARCHITECTURE PACKAGE... FOLDER: unpacks them with their dependencies, as a root for qemu.
debian() {
    local root=${!#} state=${!#}/apt package
    mkdir -p "$state"/{lists,archives}/partial
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $1 main" > "$state/sources"
    local apt=(apt-get -qqy -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o Dir::State::status=/dev/null
               -o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state" -o "Dir::Etc::SourceList=$state/sources"
               -o Dir::Etc::SourceParts=- -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=1)
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends "${@:3:$#-3}"
    for package in "$state"/archives/*.deb; do dpkg -x "$package" "$root"; done
    rm -r "$state"
    for package in lib lib64; do [ -e "$root/$package" ] || ln -s usr/$package "$root/$package"; done
    find "$root" -lname '/*' -exec sh -c 'ln -sfn "$1$(readlink "$2")" "$2"' _ "$root" {} \;
}

# requirements [EXTRA]: the package's, one a line, those for other systems included.
requirements() {
    "${PYTHON:-python3}" -c 'import sys, tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
listed = project["optional-dependencies"][sys.argv[1]] if sys.argv[1:] else project["dependencies"]
print(*(line.partition(";")[0].replace(" ", "") for line in listed), sep="\n")' "$@"
}

# install_with_cython PREFIX PACKAGE...
install_with_cython() {
    "$1/bin/python" -m pip install -q "setuptools>=77" Cython "${@:2}"
    find "$1" -path '*/Cython/Includes/*' -exec touch -t 200001010000 {} +  # or the C in build/c would look out of date
}

# install_foreign ARGUMENT... FOLDER: wheels that this machine cannot run.
install_foreign() { "$tools/pip" install -q --only-binary :all: "${@:1:$#-1}" --target "${!#}"; }

# prune FOLDER: removes from an earlier build all that may have lost its source, and keeps what is costly to make.
prune() {
    mkdir -p "$1"
    find "$1" -type f ! -name '*.so' ! -name '*.pyd' -delete
    for module in $(find "$1" -type f ! -name 'cython_support.*' -printf '%f\n'); do
        compgen -G "ext/*/${module%%.*}.pyx" > /dev/null || rm "$1/raster/_native/$module"
    done
}

pinned_files=$(grep -rl --include='*.py' 'def test_pinned' tests)
