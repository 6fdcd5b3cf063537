#!/bin/bash
# Checks the pinned hashes on the Linux wheel for the architecture that this machine is not, under qemu: x86-64 (SSE2
# and AVX2) on ARM, and ARM on x86-64. Arguments replace pytest's.
source "$(dirname "$0")/downloads.sh"
if [ "$(uname -m)" = aarch64 ]; then
    machine=x86_64 debian=amd64 processors="Nehalem max"  # without AVX, and with AVX2
else
    machine=aarch64 debian=arm64 processors=cortex-a72
fi
wheel=$(tools/build_wheel.sh linux-$machine)
root=$downloads/debian-$debian installed=$project/build/cross
platforms=(--platform "manylinux_2_28_$machine" --platform "manylinux2014_$machine" --python-version 3.13)

once qemu debian trixie "$(dpkg --print-architecture)" qemu-user
once debian-$debian debian trixie $debian python3 libstdc++6  # Python 3.13, so the wheel is also tried on a later one
once packages-$machine install_foreign "${platforms[@]}" $(requirements) pytest hypothesis fonttools opencv-python-headless
rm -rf "$installed"
install_foreign "${platforms[@]}" --no-deps "$wheel" "$installed"

[ $# -gt 0 ] || set -- -k test_pinned $pinned_files
for processor in $processors; do
    run=(env "PYTHONPATH=$installed:$downloads/packages-$machine" "$downloads/qemu/usr/bin/qemu-$machine" -cpu "$processor"
         -L "$root" "$root/usr/bin/python3" -P)
    "${run[@]}" -c 'import platform, raster._native.isa as isa; print(platform.machine(), "AVX2:", isa.AVX2)'
    "${run[@]}" -m pytest -q -p no:cacheprovider "$@"
done
