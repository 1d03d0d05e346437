# Short names for CMake's steps. Each target first installs the Debian packages that it lacks.
BUILD ?= build
WERROR ?= OFF
PREFIX ?= /usr/local
FOLDER ?= /usr/include
CONFIGURE = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DSTINT_WERROR=$(WERROR)

.PHONY: all demo test sanitize test-aarch64 lint fuzz bench install package clean

all:
	scripts/install-packages src
	$(CONFIGURE)
	cmake --build $(BUILD)

demo: all
	$(BUILD)/bin/stint run -- $(BUILD)/examples/demo/demo "$(FOLDER)"

test:
	scripts/install-packages src examples tests
	$(CONFIGURE) -DSTINT_DEVELOP=ON
	cmake --build $(BUILD)
	ctest --test-dir $(BUILD) --parallel "$$(nproc)" --output-on-failure --no-tests=error

sanitize:
	scripts/install-packages src examples tests
	scripts/sanitize $(BUILD)

test-aarch64:
	scripts/install-packages src examples tests scripts/aarch64
	scripts/aarch64/test $(BUILD)

fuzz:
	scripts/install-packages src examples tests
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
