//! Drives the real binary in a scratch folder.

#![cfg(test)]

mod chat;
mod confinement;
mod doctor;
mod eval;
mod figures;
mod finding;
mod intake;
mod keeping;
mod limits;
mod overviews;
mod quarantine;
mod reading;
mod server;
mod settings;
mod sql;
mod support;
mod totals;
mod web;
mod written;
