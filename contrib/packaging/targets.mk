PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d

make_man_pages = umask 022 && python3 contrib/packaging/manpages.py $(OUT)/bin docs "$1" $(VERSION)
# The archives of which the programs hold a part, other than those that the compiler adds to every program.
static_libraries = $$(sed -n 's|^(\(/[^)]*\)).*|\1|p' $(OUT)/*.trace | grep -v -e /libgcc -e _nonshared | sort -u)

.PHONY: man install install-data uninstall deb

man: $(PROGRAMS) ## make the man pages, from the programs' help and the manual
	@$(call make_man_pages,$(OUT)/man)

# Writes nothing into a finished build, which root would then own.
install: install-data ## install under PREFIX, within DESTDIR
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $(PROGRAMS)
	install -D -m 644 -t "$(DESTDIR)$(UNITDIR)" contrib/systemd/*.service
	sed -i 's|^ExecStart=/usr/bin/|ExecStart=$(BINDIR)/|' "$(DESTDIR)$(UNITDIR)"/custody-*.service

# All that goes under share/. The bundle has it too.
install-data: $(PROGRAMS)
	$(call make_man_pages,$(DESTDIR)$(DATADIR)/man)
	install -D -m 644 contrib/completions/custody.bash "$(DESTDIR)$(DATADIR)/bash-completion/completions/custody"
	install -D -m 644 contrib/completions/custody.zsh "$(DESTDIR)$(ZSHDIR)/_custody"
	install -D -m 644 -t "$(DESTDIR)$(FISHDIR)" contrib/completions/custody.fish
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/custody" schema/config.schema.json
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/custody" contrib/checks.yaml
	for dir in recipes rbac prometheus; do install -D -m 644 -t "$(DESTDIR)$(DATADIR)/custody/$$dir" contrib/$$dir/*; done
	chmod 755 "$(DESTDIR)$(DATADIR)/custody/recipes/pre-push"
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/doc/custody" README.md LICENSE
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/doc/custody/docs" docs/web.png
	for dir in docs docs/rules docs/reference; do install -D -m 644 -t "$(DESTDIR)$(DATADIR)/doc/custody/$$dir" $$dir/*.md; done

uninstall: ## remove what `make install` put there; run `custody uninstall` on each repository first
	$(RM) $(addprefix "$(DESTDIR)$(BINDIR)"/,$(notdir $(PROGRAMS))) "$(DESTDIR)$(DATADIR)"/man/man?/custody* \
	  "$(DESTDIR)$(DATADIR)/bash-completion/completions/custody" "$(DESTDIR)$(ZSHDIR)/_custody" \
	  "$(DESTDIR)$(FISHDIR)/custody.fish" "$(DESTDIR)$(UNITDIR)"/custody-*.service
	$(RM) -r "$(DESTDIR)$(DATADIR)/custody" "$(DESTDIR)$(DATADIR)/doc/custody"

deb: ## make a Debian package in build/
	@tools/packages build deb
	@$(RM) -r $(OUT)/deb
	@$(MAKE) -s -j$(JOBS) install DESTDIR=$(OUT)/deb/debian/custody PREFIX=/usr UNITDIR=/lib/systemd/system \
	  ZSHDIR=/usr/share/zsh/vendor-completions
	@contrib/packaging/debian/pack $(OUT)/deb $(VERSION) $(OUT) $(static_libraries)
