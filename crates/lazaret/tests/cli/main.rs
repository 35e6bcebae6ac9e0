//! Drives the real binary in a scratch folder.

#![cfg(test)]

mod intake;
mod quarantine;
mod settings;
mod support;
