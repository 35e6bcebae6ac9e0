//! The web, on a server that each test sets up on loopback.

mod internet;
mod sources;
