"""What the end-to-end tests share: processes, a wire-level client, data and polling."""
