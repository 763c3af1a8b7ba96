"""What a run will do: config, method specs, catalogue, cells and keys. Imports no numerical library."""
