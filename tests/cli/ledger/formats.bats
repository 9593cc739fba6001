# What each release wrote, later ones must read. tests/formats holds a ledger of each version, dumped
# from a run of the real programs, and a config with every key.

load ../support/helpers

FORMATS=$PROJECT/tests/formats

setup() {
    new_work_tree
}

versions() {
    find "$PROJECT/schema/ledger" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort -n
}

# names FILE TYPE
names() {
    sqlite3 "$1" "SELECT name FROM sqlite_master WHERE type = '$2'"
}

@test "each version of the ledger has a fixture, whose tables are still that version's and all have rows" {
    local layout='SELECT sql FROM sqlite_master ORDER BY name'
    for version in $(versions); do
        cat "$PROJECT/schema/ledger/$version"/*.sql | sqlite3 -bail "$T/made.db"
        sqlite3 -bail "$T/$version.db" <"$FORMATS/ledger-$version.sql"
        same "$(sqlite3 "$T/$version.db" 'PRAGMA user_version')" "$version"
        diff <(sqlite3 "$T/$version.db" "$layout") <(sqlite3 "$T/made.db" "$layout")
        for table in $(names "$T/$version.db" table); do
            [[ $(sqlite3 "$T/$version.db" "SELECT 1 FROM $table") ]] || flunk "$table is empty in version $version"
        done
    done
}

@test "a ledger of each version opens, and its views keep their columns and rows" {
    for version in $(versions); do
        local server=$T/$version.git
        git init -q --bare -b main "$server"
        mkdir "$server/custody"
        sqlite3 "$T/old-$version.db" <"$FORMATS/ledger-$version.sql"
        cp "$T/old-$version.db" "$server/custody/ledger.db"
        custody install -C "$server" --no-import
        for view in $(names "$T/old-$version.db" view); do
            columns=$(sqlite3 "$T/old-$version.db" "SELECT group_concat('\"' || name || '\"') FROM pragma_table_info('$view')")
            rows=$(sqlite3 "$T/old-$version.db" "SELECT $columns FROM $view")
            [[ $rows ]] || flunk "$view is empty in version $version"
            same "$(sqlite3 "$server/custody/ledger.db" "SELECT $columns FROM $view")" "$rows"
        done
        run -0 custody history -C "$server" --format json
        same "$(jq -r '.[] | [.object.name, .from, .to] | join(" ")' <<<"$output")" "data flux-system/core flux-system/infra"
        run -0 custody pushes -C "$server"
        says rejected
    done
}

@test "each config fixture loads, and together they have every key" {
    layered_fleet
    for file in "$FORMATS"/config-*.yaml; do
        CUSTODY_CONFIG=$file run custody doctor
        says "ok config: valid"
    done
    for key in $(jq -r '[.. | .properties? // {} | keys[]] | unique[]' "$PROJECT/schema/config.schema.json"); do
        grep -qE "[ {]$key:|^$key:" "$FORMATS"/config-*.yaml || flunk "no fixture has the key $key"
    done
}
