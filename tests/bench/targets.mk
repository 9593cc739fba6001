$(OUT)/bench/parse: $(OUT)/obj/tests/bench/parse.o
	@mkdir -p $(@D)
	$(LINK) $(call pkg,--libs,yaml-0.1)

.PHONY: bench
bench: ## measure speed and memory, as ratios; wants a quiet machine
	@tools/packages build test bench
	@$(MAKE) -s -j$(JOBS) all $(OUT)/bench/parse
	@CUSTODY_BIN=$(abspath $(OUT)/bin) CUSTODY_SHARED=$${CUSTODY_SHARED:-$(abspath ../shared)} \
	  tools/run-each $(or $(addprefix tests/bench/,$(ONLY)),tests/bench/*)
