//! Drives the real binary in a scratch folder.

#![cfg(test)]

mod confinement;
mod doctor;
mod intake;
mod quarantine;
mod reading;
mod settings;
mod sql;
mod support;
