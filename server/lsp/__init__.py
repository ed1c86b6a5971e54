"""The language server. Changes run in order on the event loop; reads run on snapshots. docs/lsp.md is its contract."""
