//! `lazaret serve`, over real HTTP on loopback.

mod answers;
mod door;
mod every_route;
mod mcp;
mod oidc;
mod openai;
mod operating;
mod pipelines;
mod replicas;
mod sessions;
mod sharing;
mod uploads;
mod viewer;
