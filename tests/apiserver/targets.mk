$(OUT)/bin/validate-driver: $(call objects,tests/apiserver) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(SHARED_FLAGS)

conformance: $(OUT)/bin/validate-driver
