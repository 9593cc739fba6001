BUNDLE := $(OUT)/custody-$(VERSION)-linux-$(shell uname -m).tar.gz

.PHONY: bundle

$(OUT)/bundle-launcher: contrib/bundle/launcher.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -O2 -static $< -o $@

bundle: $(OUT)/bundle-launcher $(PROGRAMS) ## make an archive in build/ that runs anywhere, as in a forge's container
	@$(RM) -r $(OUT)/bundle-share
	@$(MAKE) -s install-data DESTDIR=$(OUT)/bundle-share DATADIR=
	@STATIC_LIBRARIES=$(static_libraries) contrib/bundle/pack $(BUNDLE) $(OUT)/bundle-share $^

conformance: bundle
