FUZZ_SECONDS ?= 600
FUZZ_CFLAGS := -O1 -gline-tables-only -fno-omit-frame-pointer -fsanitize=fuzzer-no-link,address,undefined \
  -fno-sanitize-recover=all
FUZZ_TARGETS := $(addprefix $(OUT)/obj/,tests/fuzz/targets.o hooks/protocol.o)

$(OUT)/bin/fuzzer: $(OUT)/obj/tests/fuzz/libfuzzer.o $(FUZZ_TARGETS) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $(SHARED_FLAGS)

$(OUT)/bin/fuzz-replay: $(OUT)/obj/tests/fuzz/replay.o $(FUZZ_TARGETS) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(SHARED_FLAGS)

unit-tests: $(OUT)/bin/fuzz-replay

.PHONY: fuzz
fuzz: ## fuzz each parser for FUZZ_SECONDS under ASan and UBSan; ONLY= picks some
	@tools/packages build fuzz
	@$(MAKE) -s -j$(JOBS) OUT=build/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' build/fuzz/bin/fuzzer
	@tests/fuzz/run build/fuzz $(FUZZ_SECONDS) $(ONLY)
