$(OUT)/bin/cel-driver: $(call objects,tests/cel) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(SHARED_FLAGS)

conformance: $(OUT)/bin/cel-driver
