# Short names for CMake's steps. Each target first installs the Debian packages that it lacks, if it may.
# conda's compilers have a BUILD of their own in the environment, so only the command line sets this.
BUILD = build
WERROR ?= OFF
PREFIX ?= $(shell [ -w /usr/local ] && echo /usr/local || echo "$$HOME/.local")
# conda's pkg-config would take it for the place of its environment.
unexport PREFIX
FOLDER ?= $(CONDA_BUILD_SYSROOT)/usr/include
# The generator is chosen once for each build folder.
GENERATOR = $$([ -f $(BUILD)/CMakeCache.txt ] || ! command -v ninja >/dev/null || echo -GNinja)
CONFIGURE = cmake -S . -B $(BUILD) $(GENERATOR) --log-level=WARNING -DSTINT_WERROR=$(WERROR)
# The job beyond the cores is for the tests that sleep; see cmake/testing.cmake.
CTEST = ctest --test-dir $(BUILD) --parallel "$$(($$(nproc) + 1))" --output-on-failure --no-tests=error

.PHONY: all demo test test-all test-conda sanitize test-aarch64 lint fuzz bench install package clean

all:
	scripts/install-packages --optional src
	$(CONFIGURE)
	cmake --build $(BUILD) --parallel "$$(nproc)"

# The last step may end with 125, where stint says why this build or this system cannot sample.
demo: all
	@[ -x $(BUILD)/examples/demo/demo ] || { echo "The demo needs zlib; see docs/install.md." >&2; exit 1; }
	$(BUILD)/bin/stint run -- $(BUILD)/examples/demo/demo "$(FOLDER)"
	@echo; echo "And a program that was on the machine already, with no zones and no rebuild:"
	$(BUILD)/bin/stint run --sample -- cmake -E tar cJf /dev/null "$(FOLDER)/linux" || [ $$? = 125 ]

# The tests that need only compilers and small libraries.
test:
	scripts/install-packages --light src examples tests
	$(CONFIGURE) -DSTINT_DEVELOP=ON -DSTINT_BENCHMARKS=OFF
	cmake --build $(BUILD)
	$(CTEST) --label-exclude heavy

# Those, and then the ones in tests/*/heavy, which need large packages.
test-all: test
	scripts/install-packages tests
	$(CTEST) --label-regex heavy

# Builds and installs from environment.yml as a user who is not root, and once more with no optional library.
test-conda:
	scripts/install-packages --light src tests/install/conda
	scripts/test-conda

sanitize:
	scripts/install-packages src examples tests scripts/packages.txt
	scripts/sanitize $(BUILD)

test-aarch64:
	scripts/install-packages src examples tests scripts/aarch64
	scripts/aarch64/test $(BUILD)

fuzz:
	scripts/install-packages --light src examples tests scripts/packages.txt
	scripts/fuzz $(BUILD)

lint:
	scripts/install-packages src examples tests benchmarks scripts/lint
	$(CONFIGURE) -DSTINT_DEVELOP=ON -DSTINT_BENCHMARKS=ON
	cmake --build $(BUILD)
	scripts/lint/run $(BUILD)

# `make bench ONLY="zones scan"` runs some of the folders under benchmarks/.
bench:
	scripts/install-packages src examples tests benchmarks
	scripts/install-peers $(BUILD)/peers
	$(CONFIGURE) -DSTINT_DEVELOP=ON -DSTINT_BENCHMARKS=ON
	cmake --build $(BUILD)
	scripts/bench $(BUILD) $(ONLY)

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

package: all
	cd $(BUILD) && cpack && cpack --config CPackSourceConfig.cmake

clean:
	rm -rf $(BUILD)
