#!/bin/bash
# Installs the committed tree from its git URL, with Clang and $OTHER_PYTHON. From outside the checkout and with no extra,
# it runs the command and reads every format. Then it runs the pinned hashes and the tests that are given as arguments.
set -euo pipefail
cd "$(dirname "$0")/.."
project=$PWD python=$PWD/.venv/bin/python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" setup.py -q egg_info --egg-base "$work" sdist --dist-dir "$work" 2> "$work/log" || { cat "$work/log"; exit 1; }
left_out=$(comm -23 <(git ls-files ext raster | sort) <(tar tf "$work"/*.tar.gz | cut -d/ -f2- | sort))
[ -z "$left_out" ] || { echo "The sdist lacks $left_out"; exit 1; }

"$python" tools/every_format.py write "$work/formats"
"${OTHER_PYTHON:-$python}" -m venv "$work/wheel"
cd "$work"
CC=clang LDSHARED="clang -shared" wheel/bin/pip wheel -q --no-deps -w dist "git+file://$project@$(git -C "$project" rev-parse HEAD)"
CC=false wheel/bin/pip install -q dist/*-cp311-abi3-*.whl
wheel/bin/raster --version
wheel/bin/python "$project/tools/every_format.py" check formats
test -e wheel/lib/python*/site-packages/raster/py.typed

CC=false wheel/bin/pip install -q "$(echo dist/*.whl)[test]"
wheel/bin/pytest --help | grep -- --raster-update > /dev/null  # the plugin's entry point, which our own tests bypass
wheel/bin/pytest -q -n auto -p no:cacheprovider "${@/#/$project/}"
wheel/bin/pytest -q -n auto -p no:cacheprovider -k test_pinned "$project/tests"
