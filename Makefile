# A thin front for CMake. `make verify HEADERS=dir` checks a copy of the vendor's headers.
CMAKE_FLAGS ?=
HEADERS ?=
PREFIX ?= /usr/local
# Folders of tests/, for test-sanitize. Empty means all.
SUITES ?=
# Of build, rates, faults and verdicts, for bench-search. Empty means all.
PARTS ?=

.PHONY: all configure-tests install package verify test test-sanitize lint coverage bench bench-search bench-spin mutants \
	fuzzers fuzz-rates clean

# The tests need more packages, so a new build folder leaves them out until they are asked for.
all:
	@scripts/install-packages.sh build program
	@cmake --preset default $(if $(wildcard build/build.ninja),,-DBUILD_TESTING=OFF) $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	cmake --build build --target installable

configure-tests:
	@scripts/install-packages.sh build program test
	@cmake --preset default -DBUILD_TESTING=ON $(CMAKE_FLAGS) --log-level=WARNING >/dev/null

install: all
	cmake --install build --prefix "$(PREFIX)"

package: all
	cpack --config build/CPackConfig.cmake -B build

verify: all
	build/kfcheck verify $(if $(HEADERS),--headers "$(HEADERS)")

test: configure-tests
	@scripts/install-packages.sh browser
	cmake --build build
	ctest --test-dir build --output-on-failure -j "$$(nproc)"

test-sanitize:
	@scripts/install-packages.sh build program test
	@cmake --preset sanitize $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	cmake --build build-sanitize $(foreach suite,$(SUITES),--target $(suite)_tests)
	ctest --test-dir build-sanitize --output-on-failure -j "$$(nproc)" $(if $(SUITES),-R "^($$(echo $(SUITES) | tr ' ' '|'))$$")

bench: configure-tests
	cmake --build build --target matmul_bench
	build/matmul_bench

mutants: configure-tests
	cmake --build build --target kfcheck mutants
	build/mutants $(MUTANTS_FLAGS)
	build/mutants --cube --count 24 $(MUTANTS_FLAGS)
	build/mutants --faulty $(MUTANTS_FLAGS)
	build/mutants --harmless $(MUTANTS_FLAGS)

fuzzers: all
	cmake --build build --target fuzzers
	@cmake --preset readers --log-level=WARNING >/dev/null
	cmake --build build-readers --target scenario_reader_fuzzer npy_reader_fuzzer

fuzz-rates: configure-tests
	cmake --build build --target kfcheck empty_fuzzer
	scripts/fuzz-rates.sh "$(or $(HEADERS),../shared/headers)"

bench-search: configure-tests
	@scripts/install-packages.sh bench
	cmake --build build --target kfcheck empty_fuzzer mutants
	scripts/bench-search.sh "$(or $(HEADERS),../shared/headers)" $(PARTS)

coverage: all
	scripts/coverage.sh "$(or $(HEADERS),../shared/headers)"

bench-spin: all
	@scripts/install-packages.sh spin
	scripts/spin-benchmark.sh build/kfcheck "$(HEADERS)"

lint:
	@scripts/install-packages.sh build program test lint
	scripts/lint.sh

clean:
	rm -rf build build-*
