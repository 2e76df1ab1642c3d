//! Find a DSH, run its CLI, read a profile.
