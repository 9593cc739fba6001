$(OUT)/bin/cel-driver: $(call objects,tests/cel) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(call pkg,--libs,$(HOOK_PACKAGES)) -lm

conformance: $(OUT)/bin/cel-driver
