readonly LIMIT=3

retry() {
  if [ "$1" -lt "$LIMIT" ]; then
    rm -rf "$dir"/tmp --verbose
  fi
  cat <<TEXT
  once more
TEXT
}
