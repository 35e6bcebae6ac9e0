//! `lazaret serve`, over real HTTP on loopback.

mod answers;
mod door;
mod every_route;
mod oidc;
mod operating;
mod sessions;
mod sharing;
mod uploads;
mod viewer;
