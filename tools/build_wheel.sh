#!/bin/bash
# Builds the abi3 wheel for a platform into dist/, on Debian: with GCC for Linux, and with zig's Clang for the others.
# It prints the wheel's path. All platforms share the C in build/c, and a rerun compiles only what has changed.
source "$(dirname "$0")/downloads.sh"
platform=${1:-} zig="$tools/python -m ziglang cc -target"
case $platform in
    linux-aarch64) conda=linux-aarch64 compiler=aarch64-linux-gnu-gcc ;;
    linux-x86_64) conda=linux-64 compiler=x86_64-linux-gnu-gcc ;;
    macosx-11.0-arm64) conda=osx-arm64 compiler="$zig aarch64-macos.11.0" linking="-undefined dynamic_lookup" ;;
    macosx-11.0-x86_64) conda=osx-64 compiler="$zig x86_64-macos.11.0" linking="-undefined dynamic_lookup" ;;
    win-amd64) conda=win-64 compiler=false checks=-Wshorten-64-to-32 ;;  # setup.py calls zig, as it does on Windows
    *) echo "usage: $0 linux-aarch64|linux-x86_64|macosx-11.0-arm64|macosx-11.0-x86_64|win-amd64" >&2; exit 2 ;;
esac
if [[ $platform = linux-* ]]; then
    command -v $compiler > /dev/null || { apt-get update -q; apt-get install -qy "gcc-$(tr _ - <<< "${compiler%-gcc}")"; } >&2
    ! command -v ccache > /dev/null || compiler="ccache $compiler"
fi

build_tools() {
    "${PYTHON:-python3}" -m venv "$1"
    install_with_cython "$1" "$(grep -o 'ziglang[~=][^;]*' pyproject.toml)" auditwheel abi3audit patchelf
}
once tools build_tools
once python-$conda conda --platform $conda python=3.11  # for its headers
python=$downloads/python-$conda work=build/wheels/$platform
prune "$work/lib"
rm -rf "$work/wheel"
mkdir -p dist

_PYTHON_HOST_PLATFORM=$platform CC=$compiler LDSHARED="$compiler -shared -s ${linking:-}" CFLAGS="-DNDEBUG ${checks:-}" \
    "$tools/python" setup.py -q build --build-base "$work" --build-lib "$work/lib" \
    build_ext -I "$python/include/python3.11:$python/include" -L "$python/libs" \
    bdist_wheel --plat-name "$platform" --dist-dir "$work/wheel" > "$work/log" 2>&1 ||
    { grep -A3 -i 'error' "$work/log" >&2; exit 1; }

# Cython takes int64_t for `long`, and may keep one in a `long` of its own, which has 32 bits on Windows.
if narrowed=$(grep -E "loses integer precision: .* to '(unsigned )?long'|shift count >=" "$work/log"); then
    echo "$narrowed" >&2
    grep -o '^build/c/[^:]*' <<< "$narrowed" | sort -u | while read -r file; do echo >> "$file"; done  # or a rerun would pass
    exit 1
fi

tag=${platform//[-.]/_}
rm -f dist/*${tag/linux_/linux*_}.whl
if [[ $platform = linux-* ]]; then
    PATH=$tools:$PATH auditwheel repair -w dist "$work"/wheel/*.whl 2> "$work/log" ||
        { cat "$work/log" >&2; exit 1; }
else
    cp "$work"/wheel/*.whl dist
fi
wheel=$(echo dist/*${tag/linux_/linux*_}.whl)
[[ $platform != linux-* || $wheel = *manylinux_2_17* ]] || { echo "$wheel needs a newer glibc than 2.17" >&2; exit 1; }
"$tools/abi3audit" --strict "$wheel" >&2
echo "$wheel"
