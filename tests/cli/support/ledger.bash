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
