//! `lazaret serve`, over real HTTP on loopback.

mod door;
mod every_route;
mod oidc;
mod sessions;
mod sharing;
mod uploads;
