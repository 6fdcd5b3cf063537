#!/bin/bash
# Builds for free-threaded Python 3.14, and runs the tests of threads and the pinned hashes. Arguments replace pytest's.
source "$(dirname "$0")/downloads.sh"
python=$downloads/python3.14t/bin/python work=build/free-threaded

free_threaded() {
    conda python-freethreading=3.14 pip "$1"
    install_with_cython "$1" $(requirements) pytest hypothesis fonttools
}
once python3.14t free_threaded

compiler="$(command -v ccache || true) gcc"
prune "$work/lib"
CC=$compiler LDSHARED="gcc -shared" "$python" setup.py -q build --build-base $work --build-lib $work/lib
pytest=(env "PYTHONPATH=$project/$work/lib" PYTHONSAFEPATH=1 "$python" -m pytest -q -p no:cacheprovider)
"${pytest[@]}" "${@:-tests/test_threads.py}"
[ $# -gt 0 ] || "${pytest[@]}" -k test_pinned $(grep -L '^import cv2' $pinned_files)  # OpenCV has no wheel for this Python
