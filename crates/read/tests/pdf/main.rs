//! PDFs and pictures, read through the library's one door.

#![cfg(test)]

mod annotations;
mod files;
mod fixture;
mod layout;
mod scans;
mod sight;
mod tables;
