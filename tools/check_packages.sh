#!/bin/bash
# Installs the project in each way that users do, and runs it from outside the checkout:
# a wheel (Clang, $OTHER_PYTHON, the whole test suite), the sdist that it was built from, and the committed tree by git.
set -euo pipefail
cd "$(dirname "$0")/.."
project=$PWD python=$PWD/.venv/bin/python
other_python=${OTHER_PYTHON:-$python}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

main_job() {
    "$1/bin/raster" --version
    "$1/bin/python" -m raster render "$project/models/knot.obj" -o "$1/knot.png"
    "$1/bin/raster" diff "$work/expected.png" "$1/knot.png"
    test -e "$1"/lib/python*/site-packages/raster/py.typed
}

"$project/.venv/bin/raster" render models/knot.obj -o "$work/expected.png"
"$other_python" -m venv "$work/wheel"
"$work/wheel/bin/pip" install -q build
cd "$work"
CC=clang LDSHARED="clang -shared" wheel/bin/python -m build --outdir dist "$project" > build.log 2>&1 || { cat build.log; exit 1; }
CC=false wheel/bin/pip install -q "$(echo dist/*.whl)[test]"
main_job wheel
wheel/bin/pytest --help | grep -- --raster-update > /dev/null  # the plugin's entry point, which our own tests bypass
wheel/bin/pytest -q -n auto -p no:cacheprovider "$project/tests"

for kind in sdist git; do
    "$python" -m venv $kind
done
sdist/bin/pip install -q dist/*.tar.gz &
sdist_install=$!
git/bin/pip install -q "git+file://$project"
wait $sdist_install
main_job sdist
main_job git
