# `make picture` and `make test` need Python 3.11 or later and a C compiler, and set up the rest in .venv.

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
SOURCES := $(wildcard ext/*/* raster/_native/*.pxd) setup.py pyproject.toml
requirements = $(BIN)/python -c 'import tomllib; \
	print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]["$(1)"], sep="\n")'

.PHONY: picture test foreign old-manual lint checked packages free-threaded wheels cross windows fuzz bench site clean

picture: .venv/built
	$(BIN)/raster render models/knot.obj -o knot.png

test: .venv/built .venv/with-test
	$(BIN)/pytest -q -n auto

# The tests with Open3D and PyVista, which `make test` skips. They are kept apart, out of reach of the sanitizers.
foreign: .venv/built .venv/with-test build/foreign
	PYTHONPATH=build/foreign $(BIN)/python -c 'import open3d, pyvista'
	PYTHONPATH=build/foreign $(BIN)/pytest -q tests/formats/test_foreign.py

build/foreign: .venv/ready
	rm -rf $@
	$(call requirements,test-foreign) > .venv/foreign.txt
	$(BIN)/pip install -q --no-compile --target $@ -r .venv/foreign.txt

# The examples in the manual of release 0.1 still run. It needs the git history.
old-manual: .venv/built .venv/with-test
	$(BIN)/python tools/check_old_manual.py 3eec9e3

lint: .venv/built .venv/with-test .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" cython-lint ext/*/*.pyx ext/*/*.px[di] raster/_native/*.pxd
	$(BIN)/mypy
	$(BIN)/pytest -q tests/test_typing.py -k mypy

# These tests add nothing under the sanitizers. They run on the wheel instead, with another Python.
ABOVE_THE_KERNELS := tests/cli tests/testing tests/tools tests/test_docs.py tests/test_typing.py

# The other tests on a build with bounds checks, AddressSanitizer and UBSan (GCC, Linux).
CHECKED := LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 PYTHONPATH=$(CURDIR)/build/checked/lib:$(CURDIR)/tests
build/checked/lib: .venv/built $(shell find raster -name '*.py')
	CC=gcc RASTER_CHECKED=1 $(BIN)/python setup.py -q build --build-lib $@
	touch $@

checked: build/checked/lib .venv/with-test
	$(CHECKED) $(BIN)/pytest -q -n auto $(addprefix --ignore=,$(ABOVE_THE_KERNELS))

fuzz: build/checked/lib .venv/with-test
	$(CHECKED) RASTER_FUZZ_SECONDS=600 $(BIN)/pytest -q tests/scanline/test_wild_input.py
	for kind in obj mtl text.ply strips.ply binary.ply text.stl binary.stl text.off binary.off ply.gz; do \
		$(CHECKED) $(BIN)/python tests/formats/test_fuzz.py $$kind 600 || exit; done
	$(CHECKED) $(BIN)/python tests/formats/test_gltf_fuzz.py 600

packages: .venv/built
	tools/check_packages.sh $(ABOVE_THE_KERNELS)

# These four keep what they download in $RASTER_DOWNLOADS, by default build/downloads. They need Debian and micromamba.
free-threaded:
	tools/check_free_threaded.sh $(TESTS)

wheels:
	for platform in linux-aarch64 linux-x86_64 win-amd64 macosx-11.0-arm64 macosx-11.0-x86_64; do \
		tools/build_wheel.sh $$platform || exit; done

cross:
	tools/check_other_architecture.sh $(TESTS)

windows: .venv/built
	tools/check_windows.sh $(TESTS)

bench: .venv/built .venv/with-bench
	$(BIN)/python benchmarks/rasterizing.py
	$(BIN)/python benchmarks/marks.py

site: .venv/built .venv/with-docs
	PATH="$(BIN):$$PATH" mkdocs build

clean:
	rm -rf .venv build dist *.egg-info raster/_native/*.so

.venv/ready: pyproject.toml
	rm -f $(addsuffix /_native/*.cpython-3??-*.so,raster build/lib*/raster build/checked/lib/raster)  # they would hide abi3 modules
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q "setuptools>=77" "Cython>=3.1"
	$(BIN)/pip install -q --no-build-isolation -e .
	touch $@ .venv/built

# A new .venv has just built everything, which make does not see.
.venv/built: .venv/ready $(SOURCES)
	@[ -e $@ ] && [ -z "$$(find $(SOURCES) -newer $@)" ] || $(BIN)/python setup.py -q build_ext --inplace
	touch $@

# An extra's requirements alone: `pip install -e ".[extra]"` would compile everything again.
.venv/with-%: .venv/ready
	$(call requirements,$*) > $@.txt
	$(BIN)/pip install -q -r $@.txt
	touch $@
