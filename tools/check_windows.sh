#!/bin/bash
# Builds the Windows wheel, and tests it under Wine. With no arguments it checks the pinned hashes on SSE2 and AVX2,
# that a batch writes what it does on Linux, and then, unless QUICK is set, all other tests.
# Arguments are for one run of pytest instead.
source "$(dirname "$0")/downloads.sh"
wheel=$(tools/build_wheel.sh win-amd64)
root=$downloads/wine tree=$project/build/windows

# Debian 13's Wine runs under its qemu, whatever this machine's processor and C library are.
wine_under_qemu() {
    debian trixie amd64 wine64 wine "$1"
    cp "$1"/usr/x86_64-w64-mingw32/lib/zlib1.dll "$1"/usr/lib/x86_64-linux-gnu/wine/x86_64-windows
    local qemu="$downloads/qemu/usr/bin/qemu-x86_64 -L $1" programs=$1/usr/lib/wine
    printf '#!/bin/sh\nexec %s "$@"\n' "$qemu" > "$programs/wine64-preloader"
    printf '#!/bin/sh\nexec %s %s "$@"\n' "$qemu" "$programs/wineserver64" > "$programs/wineserver"
    chmod +x "$programs/wine64-preloader"
}
wine() { "$root/usr/lib/wine/wine64-preloader" "$root/usr/lib/wine/wine64" "$@"; }
boot() {
    mkdir "$1"
    wine wineboot -i || test -e "$1/drive_c/users"  # it fails over parts that are not needed
    cp "$root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$1/drive_c/windows/system32"  # for user32.dll
}
install() { install_foreign --platform win_amd64 --python-version 3.11 "$@"; }

# NumPy aborts on Wine's own ucrtbase.
export WINEPREFIX=$downloads/wine-prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b'
export LC_ALL=C.UTF-8
unset TMPDIR PYTHONDONTWRITEBYTECODE
once qemu debian trixie "$(dpkg --print-architecture)" qemu-user
once wine wine_under_qemu
once wine-prefix boot
# pip reads markers as this machine would, so it leaves out what pytest and trio need on Windows alone.
{ requirements; requirements test; echo colorama; echo cffi; } > build/windows.txt
packages=windows-packages-$(cksum < build/windows.txt | cut -d' ' -f1)
once "$packages" install -r build/windows.txt

# The tests get a tree of their own, in which `raster` is the wheel's.
mkdir -p "$tree"
rm -rf "$tree"/{raster,*.dist-info,bin,batch-*}
install --no-deps "$wheel" "$tree"
git ls-files -zco --exclude-standard ':!raster' | xargs -0 cp -pu --parents -t "$tree"
cd "$tree"
ln -sfn "$downloads" "$WINEPREFIX/dosdevices/d:"  # Z: does not work under qemu, which has its own idea of /
ln -sfn "$tree" "$WINEPREFIX/dosdevices/t:"
windows_python() { PYTHONPATH="T:\\;D:\\$packages" wine 'D:\python-win-64\python.exe' "$@" 2>&1 < /dev/null | cat; }
# The tests write text in the default encoding. The batch below runs without UTF-8 mode, as a user's does.
pytest() { PYTHONUTF8=1 windows_python -m pytest -q -p no:cacheprovider "$@"; }

if [ $# -gt 0 ]; then
    pytest "$@"
    exit
fi
for processor in Nehalem max; do  # without AVX, and with AVX2
    export QEMU_CPU=$processor
    windows_python -c 'import sys, raster._native.isa as isa; print(sys.platform, "AVX2:", isa.AVX2)'
    pytest -k test_pinned $pinned_files
done

mkdir -p batch-in/über
cp -r models batch-in/über
batch=(-m raster batch batch-in --views 2 --size 64 --buffers color,depth,face_id -j 2 -o)
windows_python "${batch[@]}" batch-windows
PYTHONPATH=$project "${LINUX_PYTHON:-$project/.venv/bin/python}" -P "${batch[@]}" batch-linux
diff -r batch-linux batch-windows

[ -n "${QUICK:-}" ] || pytest -n auto -k 'not test_pinned'
