.PHONY: conformance
conformance: ## compare with the real programs and real repositories that are at hand
	@tools/packages build test
	@$(MAKE) -s -j$(JOBS) all
	@CUSTODY_BIN=$(abspath $(OUT)/bin) CUSTODY_SHARED=$${CUSTODY_SHARED:-$(abspath ../shared)} \
	  tools/run-each $(or $(addprefix tests/conformance/,$(ONLY)),tests/conformance/*)
