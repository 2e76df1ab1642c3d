//! Codex itself: pins, download and the app-server client.
