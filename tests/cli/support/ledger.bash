# Reading the ledger of $SERVER.

sql() {
    sqlite3 -readonly -cmd '.timeout 30000' "$SERVER/custody/ledger.db" "$@"
}

history_json() {
    custody history -C "$SERVER" --format json "$@"
}

# The kinds of the changes that history lists, on one line.
changes() {
    history_json "$@" | jq -r 'map(.change) | join(" ")'
}

# repoint FROM TO: two pushes, which turn a root to another directory of clusters/ and remove the old one.
repoint() {
    turn_root "$@"
    accepted
    leave_root "$@"
    accepted
}

turn_root() {
    mkdir "clusters/$2"
    cp "clusters/$1"/*.yaml "clusters/$2"
    (cd "clusters/$1" && printf '%s\n' resources: "- ../$1/flux-system" && printf -- '- %s\n' *.yaml) \
        >"clusters/$2/kustomization.yaml"
    bootstrap "clusters/$1" "clusters/$2"
}

leave_root() {
    rm -r "clusters/$1" "clusters/$2/kustomization.yaml"
    bootstrap "clusters/$2"
}

# name_clusters NAME=DIRECTORY...: in the server's config, for directories of clusters/.
name_clusters() {
    local pair
    {
        echo clusters:
        for pair; do echo "- {name: ${pair%=*}, path: clusters/${pair#*=}}"; done
    } | configure
}

# small_cluster DIRECTORY: a cluster with one ConfigMap of its own, which is named after the directory.
small_cluster() {
    bootstrap "clusters/$1"
    config_map default "${2:-$1}" | write "clusters/$1/${2:-$1}.yaml"
}

# Each cluster of the `owners` view with its number of objects.
owned() {
    sql "SELECT group_concat(line, ' ') FROM (SELECT cluster || '=' || count(*) AS line FROM owners GROUP BY cluster_id ORDER BY 1)"
}

# history_of OBJECT [OPTION...]: its changes, as CHANGE@CLUSTER.
history_of() {
    history_json --change all "$@" | jq -r 'map(.change + "@" + .cluster) | join(" ")'
}

# Runs a command while the ledger and its directory are read-only, which root heeds only without its capabilities.
read_only() {
    local status=0 unprivileged=()
    ((EUID != 0)) || unprivileged=(setpriv --bounding-set=-all --inh-caps=-all)
    chmod a-w "$SERVER/custody" "$SERVER"/custody/ledger.db*
    "${unprivileged[@]}" "$@" || status=$?
    chmod u+w "$SERVER/custody" "$SERVER"/custody/ledger.db*
    return "$status"
}

# Leaves in the ledger only what format 1 has columns for, which is what its release wrote for the same pushes.
downgrade() {
    local ledger=$SERVER/custody/ledger.db
    cat "$PROJECT"/schema/ledger/1/*.sql | sqlite3 -bail "$T/old.db"
    sqlite3 "$T/old.db" "SELECT 'INSERT INTO ' || t || ' SELECT ' || group_concat(c.name) || ' FROM new.' || t || ';'
        FROM (SELECT column1 AS t FROM (VALUES ('push'), ('landing'), ('change'), ('finding'))), pragma_table_info(t) c
        GROUP BY t" >"$T/copy.sql"
    sqlite3 -bail "$T/old.db" "ATTACH '$ledger' AS new" ".read $T/copy.sql" 'PRAGMA user_version = 1'
    rm "$ledger"*
    mv "$T/old.db" "$ledger"
}
