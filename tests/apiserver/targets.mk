$(OUT)/bin/validate-driver: $(call objects,tests/apiserver) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(call pkg,--libs,$(HOOK_PACKAGES)) -lm

conformance: $(OUT)/bin/validate-driver
