# Short names for CMake's steps. Each target first installs the Debian packages that it lacks.
BUILD ?= build
WERROR ?= OFF
PREFIX ?= /usr/local
FOLDER ?= /usr/include
CONFIGURE = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DSTINT_WERROR=$(WERROR)
CTEST = ctest --test-dir $(BUILD) --parallel "$$(nproc)" --output-on-failure --no-tests=error

.PHONY: all demo test test-all sanitize test-aarch64 lint fuzz bench install package clean

all:
	scripts/install-packages src
	$(CONFIGURE)
	cmake --build $(BUILD)

demo: all
	$(BUILD)/bin/stint run -- $(BUILD)/examples/demo/demo "$(FOLDER)"
	@echo; echo "And a program that was on the machine already, with no zones and no rebuild:"
	$(BUILD)/bin/stint run --sample -- cmake -E tar cJf /dev/null "$(FOLDER)/linux"

# The tests that need only compilers and small libraries.
test:
	scripts/install-packages --light src examples tests
	$(CONFIGURE) -DSTINT_DEVELOP=ON
	cmake --build $(BUILD)
	$(CTEST) --label-exclude heavy

# Those, and then the ones in tests/*/heavy, which need large packages.
test-all: test
	scripts/install-packages tests
	$(CTEST) --label-regex heavy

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
