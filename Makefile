# The front door. CMake does the building; this supplies it with a conda-forge environment.

BUILD ?= build
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 30

# Runs the rest of the line with the named environments on PATH, creating them if need be.
within = scripts/within.sh

.PHONY: configure build build-cuda demo clean test test-deploy test-frameworks lint format sanitize fuzz
.PHONY: bench bench-budgets bench-files bench-load bench-quality bench-search bench-sweeps bench-tune
.PHONY: trees trees-cuda package package-cuda

build: configure
	@$(within) build -- cmake --build $(BUILD) --parallel $(JOBS) --target programs

build-cuda: $(BUILD)/cuda/environment
	@$(within) cuda -- cmake --build $(BUILD)/cuda --parallel $(JOBS) --target programs

# The demo needs no LibTorch module, but one that has been built must keep step with the worker.
demo_targets = $(if $(wildcard $(BUILD)/lib/libtrawl_libtorch*),programs,trawl trawl-coordinator trawl-worker)
demo: configure
	@$(within) build -- cmake --build $(BUILD) --parallel $(JOBS) --target $(demo_targets)
	@$(within) build -- scripts/demo.sh $(BUILD)

test: configure
	@$(within) build -- cmake --build $(BUILD) --parallel $(JOBS)
	@$(within) build test -- python -B scripts/run_tests.py $(BUILD)

# The folders that the archives and the wheels are made of. The images take them as they are.
trees: build
	@$(within) build package -- python -B scripts/package/trees.py $(BUILD) $(BUILD)/package

trees-cuda: build-cuda
	@$(within) cuda package -- python -B scripts/package/trees.py $(BUILD)/cuda $(BUILD)/cuda/package

package: trees
	@$(within) package -- python -B scripts/package/archives.py $(BUILD)/package
	@$(within) package -- python -B scripts/package/wheels.py $(BUILD)/package
	@$(within) build package -- python -B scripts/package/conda_packages.py $(BUILD) $(BUILD)/package/conda

package-cuda: trees-cuda
	@$(within) package -- python -B scripts/package/archives.py $(BUILD)/cuda/package

test-deploy: package
	@TRAWL_BIN=$(BUILD)/package/trawl/bin $(within) deploy -- \
	  python -B -m pytest tests/deploy $(PYTEST_FLAGS)

test-frameworks: build
	@TRAWL_BIN=$(BUILD)/bin PYTHONPATH=tests/end_to_end $(within) frameworks -- \
	  python -B -m pytest tests/frameworks $(PYTEST_FLAGS)

lint: configure
	@$(within) build -- cmake --build $(BUILD) --target trawl_generated trawl_page
	@$(within) build lint -- scripts/lint.sh $(BUILD)

format:
	@$(within) lint -- scripts/format.sh

sanitize:
	@$(within) build page test -- scripts/sanitize.sh $(BUILD) $(JOBS)

fuzz:
	@$(within) build page fuzz -- cmake --preset fuzz -B $(BUILD)/fuzz
	@$(within) build fuzz -- cmake --build $(BUILD)/fuzz --parallel $(JOBS) --target fuzzers
	@scripts/fuzz.sh $(BUILD)/fuzz $(FUZZ_SECONDS)

bench: configure
	@$(within) build -- cmake --build $(BUILD) --parallel $(JOBS) --target engine_timer
	@$(within) peers -- python bench/training.py --build $(BUILD) $(BENCH_FLAGS)

bench-sweeps: build
	@$(within) build -- python bench/sweeps.py --build $(BUILD) $(BENCH_FLAGS)

bench-files: build
	@$(within) build -- cmake --build $(BUILD) --parallel $(JOBS) --target to_parquet
	@PYTHONPATH=tests/end_to_end $(within) build -- python -B bench/files.py --build $(BUILD) $(BENCH_FLAGS)

bench-search: configure
	@$(within) build -- cmake --build $(BUILD) --parallel $(JOBS) --target suggester programs
	@$(within) search -- python -B bench/search.py --build $(BUILD) $(BENCH_FLAGS)

bench-tune: build
	@TRAWL_BIN=$(abspath $(BUILD))/bin PYTHONPATH=python $(within) python -- python -B bench/tune.py $(BENCH_FLAGS)

bench-quality: configure
	@$(within) build -- cmake --build $(BUILD) --parallel $(JOBS) --target engine_timer programs
	@$(within) forecasts -- python -B bench/forecasts.py --build $(BUILD) $(BENCH_FLAGS)
	@$(within) peers -- python -B bench/quality.py --build $(BUILD) $(BENCH_FLAGS)

bench-budgets: configure
	@$(within) build -- cmake --build $(BUILD) --parallel $(JOBS) --target programs
	@$(within) forecasts -- python -B bench/budgets.py --build $(BUILD) $(BENCH_FLAGS)

bench-load: configure
	@$(within) build -- cmake --build $(BUILD) --parallel $(JOBS) --target load trawl-coordinator
	@$(BUILD)/bench/load $(BUILD)/bin/trawl-coordinator $(BUILD) $(BENCH_FLAGS)

# CMake reconfigures itself when its own files change, but must start afresh in a new environment.
configure: $(BUILD)/environment
$(BUILD)/environment: environments/build.yml environments/page.yml CMakePresets.json
	@$(within) build page -- cmake --preset conda -B $(BUILD) --fresh
	@touch $@

# The override lets the environment be created on a machine with no GPU.
$(BUILD)/cuda/environment: environments/cuda.yml CMakePresets.json
	@CONDA_OVERRIDE_CUDA=12.9 $(within) cuda -- cmake --preset cuda -B $(BUILD)/cuda --fresh
	@touch $@

clean:
	rm -rf $(BUILD)
